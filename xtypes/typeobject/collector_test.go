package typeobject

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// objectsOf describes a model that may break the rules, as a hostile peer could.
func objectsOf(t *testing.T, model xtypes.Named) (ID, Set) {
	t.Helper()
	var b Builder
	_, id, err := b.IDs(model)
	if err != nil {
		t.Fatal(err)
	}
	objects := Set{}
	for _, built := range b.built {
		objects[built.ids[1]] = built.objects[1]
	}
	return id, objects
}

func structOf(name string, types ...xtypes.Type) *xtypes.Struct {
	st := &xtypes.Struct{Decl: xtypes.Decl{Name: name}}
	for i, t := range types {
		st.Members = append(st.Members, &xtypes.Member{Name: fmt.Sprint(name, i), ID: uint32(i), Type: t})
	}
	return st
}

func repeated(n int, each func(i int) xtypes.Type) (types []xtypes.Type) {
	for i := range n {
		types = append(types, each(i))
	}
	return types
}

func wrapped(depth int, wrap func(xtypes.Type) xtypes.Type) xtypes.Type {
	if depth == 0 {
		return xtypes.Int32
	}
	return wrap(wrapped(depth-1, wrap))
}

func sequenceOf(t xtypes.Type) xtypes.Type { return &xtypes.Sequence{Elem: xtypes.Element{Type: t}} }

func TestCollectorRefusesImpossibleTypes(t *testing.T) {
	holdsItself, extendsItself, twins := structOf("T", nil), structOf("T"), structOf("T", xtypes.Int32, xtypes.Int32)
	holdsItself.Members[0].Type = &xtypes.Array{Elem: xtypes.Element{Type: holdsItself}, Dims: []uint32{1}}
	extendsItself.Base = &xtypes.Alias{Target: extendsItself}
	twins.Members[1].ID = 0
	loop := &xtypes.Alias{}
	loop.Target = sequenceOf(loop)
	ints := func(int) xtypes.Type { return xtypes.Int32 }
	base := structOf("B", repeated(1000, ints)...)
	for _, c := range []struct {
		model xtypes.Type
		want  string
	}{
		{holdsItself, "contains itself"},
		{extendsItself, "contains itself"},
		{loop, "nest more than 256 deep"},
		{twins, "two members with one id"},
		{&xtypes.Struct{Base: xtypes.Int32}, "extends what is not a struct"},
		{&xtypes.Array{Elem: xtypes.Element{Type: xtypes.Byte}, Dims: []uint32{0}}, "impossible dimensions"},
		{&xtypes.Array{Elem: xtypes.Element{Type: xtypes.Byte}, Dims: []uint32{1 << 16, 1 << 16}}, "impossible dimensions"},
		{&xtypes.Map{Key: xtypes.Element{Type: twins}, Elem: xtypes.Element{Type: xtypes.Byte}}, "key that is no number"},
		{&xtypes.Union{Discriminator: xtypes.Discriminator{Type: xtypes.Float32}}, "discriminator"},
		{&xtypes.Enum{BitBound: 32}, "no literals"},
		{&xtypes.Bitmask{BitBound: 8, Flags: []*xtypes.Flag{{Position: 8}}}, "do not fit"},
		{&xtypes.Array{Elem: xtypes.Element{Type: xtypes.Byte}, Dims: slices.Repeat([]uint32{1}, maxDims+1)}, "more than 32 dimensions"},
		{wrapped(maxAnonymous+1, sequenceOf), "collections nest more than 32 deep"},
		{wrapped(maxDepth, func(t xtypes.Type) xtypes.Type { return structOf("T", t) }), "nest more than 256 deep"},
		{structOf("T", repeated(maxObjects, func(i int) xtypes.Type { return structOf(fmt.Sprint("S", i)) })...), "more than 4096 objects"},
		{structOf(strings.Repeat("n", 250), repeated(MaxSize/250, ints)...), "more than 2097152 bytes"},
		{structOf("T", repeated(maxParts/1000, func(i int) xtypes.Type {
			return &xtypes.Struct{Decl: xtypes.Decl{Name: fmt.Sprint("D", i)}, Base: base}
		})...), "more than 100000 parts"},
	} {
		_, err := collect(objectsOf(t, structOf("Root", c.model)))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrLimit) != strings.Contains(c.want, "more than") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestCollectorChecksEveryHash(t *testing.T) {
	types := typetest.Vectors(t, idl.Options{})
	for _, name := range []string{"mix::Mission", "opt::Call"} {
		root, objects := objectsOf(t, types[name])
		for id, object := range objects {
			forged := maps.Clone(objects)
			forged[id] = slices.Clone(object)
			forged[id][len(object)-1] ^= 1
			if _, err := collect(root, forged); err == nil || !strings.Contains(err.Error(), "another hash") {
				t.Errorf("%s with %v changed: got %v", name, id, err)
			}
		}
	}
}

func TestBigEndianObjectIsTheSame(t *testing.T) {
	for id, object := range describe(t, typetest.Vectors(t, idl.Options{})["mix::LogRecord"]).Objects {
		var decoded xt.TypeObject
		if err := decode(object, false, &decoded); err != nil {
			t.Fatal(err)
		}
		payload, err := cdr.Format{Encoding: cdr.XCDR2, BigEndian: true}.Append(nil, &decoded)
		if err != nil || !slices.Equal(NewObject(payload[8:][:len(object.Body())], true), object) {
			t.Errorf("%v differs: %v", id, err)
		}
	}
}
