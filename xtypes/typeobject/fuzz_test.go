package typeobject_test

import (
	"maps"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// FuzzRemoteType does with a peer's object, and a sample of it, all that the
// runtime and the zdds tool do. A peer can hash anything, so the hash is no hurdle.
func FuzzRemoteType(f *testing.F) {
	types := typetest.Vectors(f, idl.Options{})
	types["bits"] = typetest.Compile(f, `bitset B { bitfield<3> a; bitfield<9>; };
		struct T { B b; @key map<string, B, 4> m; @range(min = 1, max = 2) @unit("m") long double d; };`)["T"]
	known := typeobject.Set{}
	for _, model := range types {
		maps.Copy(known, typeobject.Describe(f, model).Objects)
	}
	for _, object := range known {
		f.Add(object.Body(), []byte("\x01\x00\x00\x00\x01\x00\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, body, sample []byte) {
		_, _ = typeobject.ParseInformation(body, false)
		object := typeobject.NewObject(body, false)
		model, err := typeobject.ModelOfUnchecked(object, known)
		if err != nil {
			return
		}
		if err := xtypes.Assignable(model, model, xtypes.Consistency{}); err != nil {
			t.Fatal(err)
		}
		_ = xtypes.Assignable(types["mix::LogRecord"], model, xtypes.Consistency{})
		_ = typeobject.OldCycloneProblem(model)
		typetest.Compile(t, xtypes.FormatIDL(model))
		if typ, err := dynamic.NewType(model); err == nil {
			exercise(t, typ.New(), sample)
		}
	})
}

func exercise(t *testing.T, v *dynamic.Value, sample []byte) {
	for encapsulation := range byte(12) {
		payload := append([]byte{0, encapsulation, 0, 0}, sample...)
		_ = cdr.Standard.UnmarshalKeyPayload(payload, v, cdr.KeyLayout(encapsulation&1))
		if cdr.Unmarshal(payload, v) == nil {
			_, _ = cdr.KeyHash(v)
			_, _ = v.AppendJSON(nil)
			if again, err := cdr.Marshal(v, cdr.XCDR2); err == nil {
				if err := cdr.Unmarshal(again, v); err != nil {
					t.Fatalf("%x was read, and written as %x: %v", payload, again, err)
				}
			}
		}
	}
}
