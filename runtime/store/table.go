package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"runtime/debug"

	"go.etcd.io/bbolt"
)

// A store is a bbolt file with one bucket. Its first entry is the format's version, in text. bbolt has no
// checksums, so every other value is followed by the CRC-32C of its key and itself, and one counts the rest.

const version = "1"

var (
	bucketName = []byte("zdds")
	versionKey = []byte("\x00version")
	countKey   = []byte("count")

	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// create makes the bucket of a new store.
func create(db *bbolt.DB) error {
	exists := false
	err := db.View(func(tx *bbolt.Tx) error {
		exists = tx.Bucket(bucketName) != nil
		return nil
	})
	if exists || err != nil {
		return err
	}
	return db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucket(bucketName)
		if err == nil {
			err = bucket.Put(versionKey, []byte(version))
		}
		if err != nil {
			return err
		}
		return (&table{bucket: bucket}).saveCount()
	})
}

// table is the bucket within one transaction. Its methods panic at damage, which [guard] reports.
type table struct {
	bucket *bbolt.Bucket
	count  uint64
}

func openTable(tx *bbolt.Tx) *table {
	t := &table{bucket: tx.Bucket(bucketName)}
	t.bucket.FillPercent = 0.9 // changes are added in order
	t.count = binary.BigEndian.Uint64(t.get(countKey))
	return t
}

// guard reports damage as an error. bbolt panics at a page that makes no sense, or reads outside the file.
func guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return use()
}

func (s *Store) view(read func(*table) error) error {
	return guard(func() error {
		return s.db.View(func(tx *bbolt.Tx) error { return read(openTable(tx)) })
	})
}

// update returns once the changes are on disk. After an error there are none.
func (s *Store) update(change func(*table) error) error {
	return guard(func() error {
		return s.db.Update(func(tx *bbolt.Tx) error {
			t := openTable(tx)
			if err := change(t); err != nil {
				return err
			}
			return t.saveCount()
		})
	})
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

func seal(key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(value, checksum(key, value))
}

func unseal(key, sealed []byte) []byte {
	end := len(sealed) - crc32.Size
	if end < 0 || checksum(key, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		panic("an entry does not have its checksum")
	}
	return sealed[:end:end]
}

func (t *table) saveCount() error {
	return t.bucket.Put(countKey, seal(countKey, binary.BigEndian.AppendUint64(nil, t.count)))
}

// get returns nil if there is no such entry.
func (t *table) get(key []byte) []byte {
	if sealed := t.bucket.Get(key); sealed != nil {
		return unseal(key, sealed)
	}
	return nil
}

// put owns value from then on.
func (t *table) put(key, value []byte) error {
	if t.bucket.Get(key) == nil {
		t.count++
	}
	return t.bucket.Put(key, seal(key, value))
}

func (t *table) delete(key []byte) error {
	cursor := t.bucket.Cursor()
	if found, _ := cursor.Seek(key); !bytes.Equal(found, key) {
		return nil
	}
	t.count--
	return cursor.Delete()
}

// scan yields the entries whose keys have a prefix, in order. The table must not change meanwhile.
func (t *table) scan(prefix []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := t.bucket.Cursor()
		for key, sealed := cursor.Seek(prefix); key != nil && bytes.HasPrefix(key, prefix); key, sealed = cursor.Next() {
			if !yield(key, unseal(key, sealed)) {
				return
			}
		}
	}
}
