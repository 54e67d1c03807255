package store_test

import (
	"testing"
	"testing/fstest"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

func compile(t *testing.T, text, name string) *dynamic.Type {
	program, err := idl.Load([]string{"t.idl"}, idl.Options{FS: fstest.MapFS{"t.idl": {Data: []byte(text)}}})
	kit.Check(t, err)
	return kit.Must(dynamic.NewType(program.Lookup(name).Type))
}

func TestAChangedTypeIsMigratedOrRefused(t *testing.T) {
	const (
		first  = `@mutable struct V { @key @id(1) string name; @id(2) int32 level; @id(3) wstring note; };`
		sample = `{"name":"valve","level":3,"note":"stiff"}`
	)
	for _, test := range []struct {
		idl           string
		layout        qos.Layout
		want, refusal string
	}{
		{idl: first, layout: qos.FastDDS3Layout, want: sample},
		{idl: `@mutable struct V { @id(4) @default(9) int8 zone; @id(2) int32 level; @key @id(1) string name; };`, want: `{"zone":9,"level":3,"name":"valve"}`},
		{idl: `@mutable struct V { @key @id(1) string name; @id(2) double level; };`, refusal: "level"},
		{idl: `@mutable struct V { @key @id(1) string name; @key @id(2) int32 level; };`, refusal: "key"},
		{idl: `@mutable struct V { @id(1) string name; };`, refusal: "key"},
		{idl: `@mutable struct V { @key @id(1) string name; @id(3) wstring<2> note; };`, refusal: "sample 1"},
	} {
		inLab(t, func(l *lab) {
			// restart returns what the history holds for a writer of some type.
			restart := func(text string, layout qos.Layout, write string) (string, error) {
				r, typ := l.join(), compile(t, text, "V")
				defer r.stop()
				w, err := dds.NewDynamicWriter(r.participant, "T", typ, qos.Writer{Durability: qos.Persistent, Layout: layout})
				if err != nil {
					return "", err
				}
				v := typ.New()
				if write != "" {
					l.check(v.UnmarshalJSON([]byte(write)))
					l.check(w.Write(l.Context(), v))
				}
				kit.Must(kit.Must(dds.NewDynamicReader(r.participant, "T", typ, durable)).Take(l.Context(), v))
				return string(kit.Must(v.AppendJSON(nil))), nil
			}
			kit.Must(restart(first, 0, sample))
			got, err := restart(test.idl, test.layout, "")
			if test.refusal != "" {
				l.fails(err, store.ErrType, test.refusal)
				got, err = restart(first, 0, "")
				test.want = sample
			}
			if got != test.want || err != nil {
				t.Errorf("%s: got %s, %v", test.idl, got, err)
			}
		})
	}
}
