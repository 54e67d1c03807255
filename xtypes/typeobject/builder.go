package typeobject

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// A Builder makes the objects of types, and remembers them for the types that
// use them. The zero value is ready to use.
type Builder struct {
	built map[xtypes.Named]*built
	// narrowed holds the types made up for members with KeyPaths.
	narrowed map[*xtypes.Member]xtypes.Type
	madeUp   map[xtypes.Type]bool
}

// built holds a type's minimal and complete forms, or why it has none.
type built struct {
	ids     [2]ID
	objects [2]Object
	err     error
}

var kinds = [2]Kind{Minimal, Complete}

// IDs returns the identifiers of t's objects. It fails if t or a type that it
// uses has something that TypeObjects cannot say, such as a fixed.
func (b *Builder) IDs(t xtypes.Named) (minimal, complete ID, err error) {
	if b.built == nil {
		*b = Builder{map[xtypes.Named]*built{}, map[*xtypes.Member]xtypes.Type{}, map[xtypes.Type]bool{}}
	}
	if b.built[t] == nil {
		unbuilt := func(t xtypes.Type) []xtypes.Named {
			return slices.DeleteFunc(b.uses(t), func(used xtypes.Named) bool { return b.built[used] != nil })
		}
		for _, group := range xtypes.Components(t, unbuilt) {
			b.build(group)
		}
	}
	result := b.built[t]
	return result.ids[0], result.ids[1], result.err
}

// uses is [xtypes.Uses] as the objects have it.
func (b *Builder) uses(t xtypes.Type) []xtypes.Named {
	switch t := t.(type) {
	case *xtypes.Bitset:
		return nil // its object lists the base's fields as its own
	case *xtypes.Struct:
		narrowed := xtypes.Struct{Base: t.Base}
		for _, m := range t.Members {
			narrowed.Members = append(narrowed.Members, &xtypes.Member{Type: b.memberType(m)})
		}
		return xtypes.Uses(&narrowed)
	}
	return xtypes.Uses(t)
}

// memberType returns m's narrowed type, which is the same one each time.
func (b *Builder) memberType(m *xtypes.Member) xtypes.Type {
	if len(m.KeyPaths) == 0 {
		return m.Type
	}
	if b.narrowed[m] == nil {
		b.narrowed[m] = m.NarrowedType()
		b.nameCopy(b.narrowed[m], fmt.Sprintf("_Key%x", xtypes.HashName(fmt.Sprint(m.KeyPaths))))
	}
	return b.narrowed[m]
}

// nameCopy gives a narrowed type a name of its own, since the original may be in use too.
func (b *Builder) nameCopy(t xtypes.Type, suffix string) {
	switch t := t.(type) {
	case *xtypes.Alias:
		t.Name, b.madeUp[t] = t.Name+suffix, true
		b.nameCopy(t.Target, suffix)
	case *xtypes.Struct:
		t.Name, b.madeUp[t] = t.Name+suffix, true
		b.nameCopy(t.Base, suffix)
	}
}

// build makes the objects of a strongly connected component, given those of all that it uses.
func (b *Builder) build(group []xtypes.Named) {
	slices.SortFunc(group, func(x, y xtypes.Named) int { return strings.Compare(x.String(), y.String()) })
	recursive := len(group) > 1 || slices.Contains(b.uses(group[0]), group[0])
	for _, t := range group {
		b.built[t] = new(built)
	}
	for k, kind := range kinds {
		id := ID{Kind: kind}
		if recursive {
			id.Length = int32(len(group))
		}
		// Within a recursive group, references have a zero hash while it is computed.
		b.identify(group, k, id)
		objects, err := b.write(group, k)
		id.Hash = hashObjects(objects, recursive)
		b.identify(group, k, id)
		if recursive && err == nil {
			objects, err = b.write(group, k)
		}
		for i, t := range group {
			b.built[t].err = err
			if err == nil {
				b.built[t].objects[k] = objects[i]
			}
		}
	}
}

func (b *Builder) identify(group []xtypes.Named, k int, id ID) {
	for i, member := range slices.Collect(id.Members()) {
		b.built[group[i]].ids[k] = member
	}
}

func (b *Builder) write(group []xtypes.Named, k int) ([]Object, error) {
	objects := make([]Object, len(group))
	for i, t := range group {
		w := writer{Builder: b, k: k, owner: t}
		object := w.object(t)
		if w.err != nil {
			return nil, w.err
		}
		var err error
		objects[i], err = encode(&object)
		if err != nil {
			return nil, fmt.Errorf("the TypeObject of %q: %w", t, err)
		}
	}
	return objects, nil
}
