package security_test

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/store"
)

func TestStoredKeysAreHashedToo(t *testing.T) {
	run(t, "", everywhere("NONE", "ENCRYPT"), func(w *world) {
		state := kit.Must(store.Open(filepath.Join(w.TempDir(), "zdds.db")))
		w.Cleanup(func() { kit.Check(w, state.Close()) })
		p := kit.Join(w, dds.Config{Network: w.Host(), Security: kit.Must(security.New(w.issue(anything("a")))), Store: state})
		recording, v := w.record(), kit.Reading{Sensor: 0x5ec2e7a1}
		first := kit.Must(kit.NewReadingWriter(p, topic, qos.Writer{Durability: qos.Persistent}))
		kit.Check(w, errors.Join(first.Write(w.Context(), &v), first.Close()))

		second := kit.Must(kit.NewReadingWriter(p, topic, qos.Writer{Durability: qos.Persistent}))
		r := w.member("b").reader(qos.Reader{Durability: qos.Persistent})
		value := kit.Must(r.Take(w.Context(), &v))
		kit.Check(w, second.Dispose(w.Context(), &v))
		if notice := kit.Must(r.Take(w.Context(), &v)); notice.State != dds.Disposed || notice.Instance != value.Instance {
			w.Errorf("the disposal is %+v", notice)
		}
		for _, d := range recording() {
			if bytes.Contains(d.Data, []byte{0x5e, 0xc2, 0xe7, 0xa1}) {
				w.Fatal("the key is on the wire")
			}
		}
	})
}
