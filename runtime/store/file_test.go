package store_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
)

var flips = flag.Int("flips", 150, "how many damaged copies of a store to open")

func TestALockedStoreIsNamed(t *testing.T) {
	inLab(t, func(l *lab) {
		l.join()
		_, err := store.Open(l.path)
		l.fails(err, store.ErrLocked, "zdds.db: in use by another program")
	})
}

// refuses requires that a file is not opened, and stays as it is.
func (l *lab) refuses(content []byte, want error, text string) {
	l.Helper()
	path := filepath.Join(l.TempDir(), "other.db")
	l.check(os.WriteFile(path, content, 0o600))
	_, err := store.Open(path)
	l.fails(err, want, text)
	if !bytes.Equal(kit.Must(os.ReadFile(path)), content) {
		l.Error("the file has changed")
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	inLab(t, func(l *lab) {
		database := func(bucket, version string) []byte {
			path := filepath.Join(l.TempDir(), "bolt.db")
			db := kit.Must(bbolt.Open(path, 0o600, nil))
			l.check(db.Update(func(tx *bbolt.Tx) error {
				return kit.Must(tx.CreateBucket([]byte(bucket))).Put([]byte("\x00version"), []byte(version))
			}))
			l.check(db.Close())
			return kit.Must(os.ReadFile(path))
		}
		l.refuses([]byte("notes"), store.ErrDamaged, "other.db")
		l.refuses(make([]byte, 1<<16), store.ErrDamaged, "other.db")
		l.refuses(database("users", "1"), store.ErrDamaged, "something else")
		l.refuses(database("zdds", "2"), store.ErrNewer, "its format is 2")
		_, err := store.Open(l.TempDir())
		l.fails(err, nil, "not a regular file")
	})
}

func TestDamageIsFoundOrHarmless(t *testing.T) {
	inLab(t, func(l *lab) {
		const samples = 40
		w := l.start(keepAll)
		for seq := range uint32(samples) {
			l.check(w.writer.Write(l.Context(), &kit.Reading{Seq: seq, Data: kit.Pattern(seq, 500)}))
		}
		entries := w.store.Entries()
		w.crash()
		whole := kit.Must(os.ReadFile(l.path))
		used := len(bytes.TrimRight(whole, "\x00"))
		l.refuses(whole[:used/2], store.ErrDamaged, "shorter")
		for page := range 2 {
			damaged := bytes.Clone(whole)
			damaged[page*os.Getpagesize()+40] ^= 1
			l.refuses(damaged, store.ErrDamaged, "header")
		}

		random, found := rand.New(rand.NewPCG(1, 2)), 0
		for i := range *flips {
			damaged, at := bytes.Clone(whole), random.IntN(used)
			if i%2 == 0 {
				at = at&^4095 + random.IntN(64) // where a page says what it holds
			}
			damaged[at] ^= 1 << random.IntN(8)
			path := filepath.Join(l.TempDir(), "damaged.db")
			l.check(os.WriteFile(path, damaged, 0o600))
			s, err := store.Open(path)
			switch {
			case err == nil && s.Entries() == entries:
				l.check(s.Close())
			case (errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNewer)) && bytes.Equal(kit.Must(os.ReadFile(path)), damaged):
				found++
			default:
				t.Fatalf("damage at %d gives %v", at, err)
			}
			l.check(os.Remove(path))
		}
		if found < *flips/4 {
			t.Errorf("only %d of %d were found", found, *flips)
		}
	})
}

// testdata/format1.db.gz was written by the first release that had a store, and is never made again.
func TestTheFirstFormatOpens(t *testing.T) {
	inLab(t, func(l *lab) {
		l.path = filepath.Join(l.TempDir(), "format1.db")
		zipped := kit.Must(gzip.NewReader(bytes.NewReader(kit.Must(os.ReadFile("testdata/format1.db.gz")))))
		l.check(os.WriteFile(l.path, kit.Must(io.ReadAll(zipped)), 0o600))
		w := l.start(keepAll)
		l.reader(durable).gets("1:1 1:2 2:1 2:disposed")

		// The other history has a type that has since grown.
		grown := compile(t, "@appendable struct Named { uint32 seq; @key string name; @default(5) int16 level; };", "Named")
		kit.Must(dds.NewDynamicWriter(w.participant, "Names", grown, qos.Writer{Durability: qos.Persistent, Partitions: []string{"north"}}))
		r := kit.Must(dds.NewDynamicReader(w.participant, "Names", grown, qos.Reader{Durability: qos.Persistent, Partitions: []string{"north"}}))
		v := grown.New()
		info := kit.Must(r.Take(l.Context(), v))
		got := string(kit.Must(v.AppendJSON(nil)))
		if got != `{"seq":7,"name":"a name that is longer than a hash","level":5}` || !info.SourceTime.Equal(time.Unix(1_800_000_000, 9)) || info.Related.Sequence != 4 {
			t.Errorf("got %s with %+v", got, info)
		}
	})
}
