//go:build interop

package interop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Cyclone's releases lay out a dispose's key in different ways, for all but the simplest types.
func TestCycloneDisposesTheSameInstance(t *testing.T) {
	t.Parallel()
	type vector struct {
		Type  string
		Value json.RawMessage
	}
	types, keyed := typetest.Vectors(t, idl.Options{}), map[string]json.RawMessage{}
	for _, v := range typetest.Lines[vector](t, "samples.jsonl") {
		if xtypes.HasKey(types[v.Type]) {
			keyed[v.Type] = v.Value
		}
	}
	for name, value := range keyed {
		t.Run(name, func(t *testing.T) {
			withTypes(t, func(t typeTest) {
				t.types = types
				file := filepath.Join(t.TempDir(), "keyed.idl")
				t.check(os.WriteFile(file, []byte(xtypes.FormatIDL(types[name])), 0o644))
				cyclone, v := harness.Cyclone.WithIDL(file), t.value(name, string(value))
				t.disposeToPeer(cyclone, v)
				t.disposeFromPeer(cyclone, v)
			})
		})
	}
}

func (t typeTest) disposeToPeer(impl harness.Implementation, v *dynamic.Value) {
	sub := t.host.Sub(impl, harness.Options{Topic: "to", Type: v.CDRType().Name, Hold: true})
	w, err := dds.NewDynamicWriter(t.p, "to", v.Type(), qos.Writer{})
	t.check(err)
	t.check(w.WaitMatched(t.ctx, 1))
	t.check(w.Write(t.ctx, v))
	t.check(w.Dispose(t.ctx, v))
	t.check(w.WaitAcked(t.ctx))
	sub.Do("take")
	if got := sub.Await("sample").Field("state"); got != "disposed" {
		t.Errorf("the peer's instance is %s", got)
	}
}

func (t typeTest) disposeFromPeer(impl harness.Implementation, v *dynamic.Value) {
	pub := t.host.Pub(impl, harness.Options{Topic: "from", Type: v.CDRType().Name})
	r, err := dds.NewDynamicReader(t.p, "from", v.Type(), qos.Reader{})
	t.check(err)
	t.check(r.WaitMatched(t.ctx, 1))
	pub.Await("matched count=1")
	payload, err := cdr.Marshal(v, v.CDRType().Encoding)
	t.check(err)
	pub.WritePayload(payload)
	var got dynamic.Value
	written, err := r.Take(t.ctx, &got)
	t.check(err)
	pub.Do("dispose-payload %x", payload)
	notice, err := r.Take(t.ctx, &got)
	t.check(err)
	if notice.Valid || notice.State != dds.Disposed || notice.Instance != written.Instance {
		t.Errorf("after %+v comes %+v", written, notice)
	}
}
