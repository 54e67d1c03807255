package typeobject

import (
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// A reader turns objects into the model. It keeps the first error, and gives
// some valid type in place of each that it cannot read.
//
// The contents of a struct or union are read later, from the queue. So a type
// that leads back to itself in any other way runs into a limit on depth.
type reader struct {
	// find returns an object, or nil if there is none.
	find      func(ID) *xt.TypeObject
	named     map[ID]xtypes.Named
	queue     []func()
	aliases   int // that are being read
	anonymous int // collections that are being read, within the innermost alias
	parts     int
	err       error
}

// Uses returns the identifiers that o refers to, perhaps more than once.
func (o Object) Uses() ([]ID, error) {
	var object xt.TypeObject
	if err := decode(o, false, &object); err != nil {
		return nil, err
	}
	var uses []ID
	r := reader{find: func(id ID) *xt.TypeObject {
		uses = append(uses, id)
		return nil
	}}
	r.object(&object)
	r.finish()
	return uses, r.err
}

// model returns the declared type with the given identifier.
func (s Set) model(id ID) (xtypes.Named, error) {
	decoded := map[ID]*xt.TypeObject{}
	r := reader{named: map[ID]xtypes.Named{}}
	r.find = func(id ID) *xt.TypeObject {
		if decoded[id] == nil {
			decoded[id] = new(xt.TypeObject)
			if s[id] == nil {
				r.fail("the object %v is missing", id)
			} else if err := decode(s[id], false, decoded[id]); err != nil {
				r.fail("the object %v: %w", id, err)
			}
		}
		return decoded[id]
	}
	t, declared := r.hashed(id).(xtypes.Named)
	r.finish()
	if !declared {
		r.fail("the object %v is of an anonymous type", id)
	}
	if r.err == nil {
		r.validate(t)
	}
	if r.err != nil {
		return nil, r.err
	}
	return t, nil
}

func (r *reader) finish() {
	for i := 0; i < len(r.queue) && r.err == nil; i++ {
		r.queue[i]()
	}
}

// placeholder stands for a type that could not be read.
const placeholder = xtypes.Int32

func (r *reader) fail(format string, args ...any) xtypes.Type {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	return placeholder
}

// count notes n more parts, and reports whether reading may go on.
func (r *reader) count(n int) bool {
	r.parts += n
	if r.parts > maxParts {
		r.fail("%w: the type has more than %d parts", ErrLimit, maxParts)
	}
	return r.err == nil
}

func (r *reader) hashed(id ID) xtypes.Type {
	if t := r.named[id]; t != nil {
		return t
	}
	if id.Length > maxDepth {
		return r.fail("%w", errTooDeep)
	}
	if !id.valid() {
		return r.fail("the identifier %v is not valid", id)
	}
	object := r.find(id)
	if object == nil || r.err != nil {
		return placeholder
	}
	if Kind(object.Discriminator()) != id.Kind {
		return r.fail("the object %v is not of its identifier's kind", id)
	}
	t := r.object(object)
	if named, ok := t.(xtypes.Named); ok {
		r.named[id] = named
	}
	return t
}

// identifier returns the type that id refers to.
func (r *reader) identifier(id *xt.Identifier) xtypes.Type {
	kind := id.Discriminator()
	if hashed, ok := hashedID(id); ok {
		return r.hashed(hashed)
	} else if bound, ok := id.SmallString(); ok {
		return &xtypes.String{Wide: kind == xt.PlainSmallString16, Bound: uint32(bound)}
	} else if bound, ok := id.LargeString(); ok {
		return &xtypes.String{Wide: kind == xt.PlainLargeString16, Bound: bound}
	} else if s, ok := id.SmallSequence(); ok {
		return r.sequence(use(s.Flags, s.Element), uint32(s.Bound))
	} else if s, ok := id.LargeSequence(); ok {
		return r.sequence(use(s.Flags, s.Element), s.Bound)
	} else if a, ok := id.SmallArray(); ok {
		return r.array(use(a.Flags, a.Element), convert[uint32](a.Dims))
	} else if a, ok := id.LargeArray(); ok {
		return r.array(use(a.Flags, a.Element), a.Dims)
	} else if m, ok := id.SmallMap(); ok {
		return r.mapping(use(m.KeyFlags, m.Key), use(m.Values.Flags, m.Values.Element), uint32(m.Values.Bound))
	} else if m, ok := id.LargeMap(); ok {
		return r.mapping(use(m.KeyFlags, m.Key), use(m.Values.Flags, m.Values.Element), m.Values.Bound)
	} else if xtypes.Kind(kind).IsPrimitive() {
		return xtypes.Primitive(kind)
	}
	return r.fail("a type is of the unknown kind %#x", kind)
}

func use(flags xt.Flags, id *xt.Identifier) xt.Use { return xt.Use{Flags: flags, Type: *id} }

// tryConstruct takes flags of 0, which Fast DDS sends, for the default.
func tryConstruct(flags xt.Flags) xtypes.TryConstruct {
	return xtypes.TryConstruct(max(flags&xt.TryTrim, xt.TryDiscard) - xt.TryDiscard)
}

func (r *reader) element(u xt.Use) xtypes.Element {
	e := xtypes.Element{Type: placeholder, External: u.Flags&xt.IsExternal != 0, TryConstruct: tryConstruct(u.Flags)}
	r.anonymous++
	if r.anonymous > maxAnonymous {
		r.fail("%w: collections nest more than %d deep", ErrLimit, maxAnonymous)
	}
	if r.count(1) {
		e.Type = r.identifier(&u.Type)
	}
	r.anonymous--
	return e
}

func (r *reader) sequence(elem xt.Use, bound uint32) xtypes.Type {
	return &xtypes.Sequence{Elem: r.element(elem), Bound: bound}
}

func (r *reader) array(elem xt.Use, dims []uint32) xtypes.Type {
	r.count(len(dims))
	if len(dims) > maxDims {
		r.fail("%w: an array has more than %d dimensions", ErrLimit, maxDims)
	}
	return &xtypes.Array{Elem: r.element(elem), Dims: dims}
}

func (r *reader) mapping(key, elem xt.Use, bound uint32) xtypes.Type {
	return &xtypes.Map{Key: r.element(key), Elem: r.element(elem), Bound: bound}
}
