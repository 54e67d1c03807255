package filter

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Each sample of the vectors is followed by one more member, so that all of it is stepped over too.
func TestMembersAreWhatTheCodecReads(t *testing.T) {
	types, compared := typetest.Vectors(t, idl.Options{UnionIDsFromOne: true}), 0
	for _, vector := range typetest.Lines[struct {
		Type  string
		Value json.RawMessage
	}](t, "samples.jsonl") {
		outer := &xtypes.Struct{Members: []*xtypes.Member{{Name: "inner", Type: types[vector.Type]}, {Name: "tail", ID: 1, Type: xtypes.Int64}}}
		outer.Name, outer.Extensibility = "Outer", xtypes.Final
		typ, err := dynamic.NewType(outer)
		if err != nil {
			t.Fatal(err)
		}
		v := typ.New()
		if err := v.UnmarshalJSON(fmt.Appendf(nil, `{"inner":%s,"tail":-7}`, vector.Value)); err != nil {
			t.Fatal(err)
		}
		for _, format := range []cdr.Format{
			{Encoding: cdr.XCDR1}, {Encoding: cdr.XCDR2, BigEndian: true}, {Encoding: cdr.XCDR1, Dialect: cdr.FastDDS2}, {Encoding: cdr.XCDR2, Dialect: cdr.FastDDS3},
		} {
			payload, err := format.Append(nil, v)
			if err != nil {
				t.Fatal(err)
			}
			eachLeaf(v, shapes{}.of(outer), "", func(path string, want any) {
				f, s := fixture{Type: typ}.must(t, path+" = %0", want), new(Sample)
				s.Reset(payload, format.Dialect)
				if passes, ok := f.Passes(s); !passes || !ok {
					t.Errorf("%s in %+v: %s is not %v", vector.Type, format, path, qos.Where("", want).Parameters)
				}
				compared++
			})
		}
	}
	if compared < 1000 {
		t.Errorf("only %d members were compared", compared)
	}
}

// eachLeaf visits the numbers and strings that a value has under a path, and the first few elements of its lists.
func eachLeaf(v *dynamic.Value, t *shape, path string, visit func(path string, value any)) {
	if path == "" {
		for _, m := range t.members {
			eachLeaf(v, m.shape, m.Name, visit)
		}
		return
	}
	f, err := v.Field(path)
	switch {
	case err != nil || !f.Present():
	case t.members != nil:
		for _, m := range t.members {
			eachLeaf(v, m.shape, path+"."+m.Name, visit)
		}
	case t.element != nil && t.key == nil && len(t.dims) < 2:
		for i := range min(f.Len(), 3) {
			eachLeaf(v, t.element, fmt.Sprintf("%s[%d]", path, i), visit)
		}
	case t.isString && len(f.String()) < maxLength/4:
		visit(path, f.String())
	case t.class() != natural:
	case t.holder == xtypes.Bool:
		visit(path, f.Bool())
	case t.holder.IsFloat():
		if x := f.Float(); !math.IsNaN(x) && !math.IsInf(x, 0) {
			visit(path, x)
		}
	case t.signed:
		visit(path, f.Int())
	default:
		visit(path, f.Uint())
	}
}
