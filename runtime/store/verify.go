package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"go.etcd.io/bbolt"
	bberrors "go.etcd.io/bbolt/errors"
)

// verify checks a file without the right to write it. bbolt's own check comes last,
// since some damage would make it crash in a goroutine that nothing can guard.
func verify(path string) error {
	isNew := false
	err := inspect(path, bbolt.Options{}, func(tx *bbolt.Tx) error {
		if err := verifyHeaders(tx); err != nil {
			return err
		}
		isNew = tx.ID() <= 1 // bbolt made it, and the program ended before its first commit
		if isNew {
			return nil
		}
		return verifyEntries(tx)
	})
	if err != nil || isNew {
		return err
	}
	return inspect(path, bbolt.Options{PreLoadFreelist: true}, verifyPages)
}

func inspect(path string, options bbolt.Options, check func(*bbolt.Tx) error) error {
	options.ReadOnly, options.Timeout = true, lockWait
	return guard(func() (err error) {
		db, err := bbolt.Open(path, 0, &options)
		_, ofFile := errors.AsType[*fs.PathError](err)
		_, ofSystem := errors.AsType[syscall.Errno](err)
		if ofFile || ofSystem || errors.Is(err, bberrors.ErrTimeout) {
			return err
		}
		if err != nil {
			return damage("%v", err)
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		return db.View(check)
	})
}

func damage(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// verifyHeaders checks the file's length, and both of bbolt's meta pages. With one of them
// damaged, bbolt would go back to the commit before the last, and say nothing.
func verifyHeaders(tx *bbolt.Tx) (err error) {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if _, err := file.ReadAt(make([]byte, 1), tx.Size()-1); err != nil {
		return damage("it is shorter than its %d bytes: %v", tx.Size(), err)
	}
	// A meta follows its page's header, and ends with the FNV-1a of the rest.
	const pageHeader, summed = 16, 56
	for page := range 2 {
		var meta [summed + 8]byte
		if _, err := file.ReadAt(meta[:], int64(page*tx.DB().Info().PageSize+pageHeader)); err != nil {
			return err
		}
		sum := fnv.New64a()
		_, _ = sum.Write(meta[:summed]) // it never fails
		if sum.Sum64() != binary.NativeEndian.Uint64(meta[summed:]) {
			return damage("header %d does not have its checksum", page)
		}
	}
	return nil
}

func verifyEntries(tx *bbolt.Tx) error {
	bucket := tx.Bucket(bucketName)
	if bucket == nil {
		return damage("it is a database of something else")
	}
	if found := string(bucket.Get(versionKey)); found != version {
		if n, err := strconv.ParseUint(found, 10, 16); err == nil && n > 1 {
			return fmt.Errorf("%w: its format is %d, and this one reads up to %s", ErrNewer, n, version)
		}
		return damage("it has no format version")
	}
	t, count := openTable(tx), uint64(0)
	for key := range t.scan([]byte{historyMark}) {
		if bucket.Get(key) == nil {
			return damage("an entry is missing from the index")
		}
		count++
	}
	if keys := uint64(bucket.Inspect().KeyN); count != t.count || keys != count+2 {
		return damage("it has %d of its %d entries", count, t.count)
	}
	return nil
}

func verifyPages(tx *bbolt.Tx) (err error) {
	pages := tx.Size() / int64(tx.DB().Info().PageSize)
	for id := 2; int64(id) < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		if page.Type == "free" {
			continue
		}
		if page.OverflowCount < 0 || int64(id)+int64(page.OverflowCount) >= pages {
			return damage("page %d goes on past the end", id)
		}
		id += page.OverflowCount
	}
	for fault := range tx.Check(bbolt.WithKVStringer(unread{})) {
		if err == nil {
			err = damage("%v", fault)
		}
	}
	return err
}

// unread keeps bbolt from reading a damaged key to put it in a message.
type unread struct{}

func (unread) KeyToString([]byte) string   { return "" }
func (unread) ValueToString([]byte) string { return "" }
