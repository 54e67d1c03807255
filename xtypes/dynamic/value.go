// Package dynamic reads and writes values of types that are known only at run
// time, such as those fetched from a peer or loaded from IDL.
//
// [NewType] prepares a struct or union of the xtypes model. A [Value] of it is a
// [cdr.Message] like any generated type, with the same bytes, keys and JSON.
package dynamic

import (
	"errors"
	"fmt"
	"sync"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// ErrNoType is the error for using a zero [Value] that no reader has filled.
var ErrNoType = errors.New("dynamic: the value has no type")

// A Type is a struct or union that is ready to have values. It is safe for concurrent use.
type Type struct {
	model      xtypes.Named
	desc       cdr.Type
	whole, key slot
	// skimmer reads the key out of a whole sample. It needs a valid value to read into.
	skimmer codec
}

// NewType prepares a struct or union, or an alias of one.
func NewType(model xtypes.Type) (*Type, error) {
	model = xtypes.Resolve(model)
	if model == nil || model.Kind() != xtypes.KindStruct && model.Kind() != xtypes.KindUnion {
		return nil, fmt.Errorf("dynamic: %q is not a struct or union", fmt.Sprint(model))
	}
	t := &Type{model: model.(xtypes.Named)}
	t.desc = layout.Describe(t.model)
	c := newCompiler(t.model)
	t.whole = c.slot(xtypes.Element{Type: model}, false, usage{})
	t.key = c.slot(xtypes.Element{Type: model}, false, usage{key: t.desc.Keyed})
	if err := errors.Join(c.err, c.costs.check()); err != nil {
		return nil, fmt.Errorf("dynamic: type %q: %w", t.desc.Name, err)
	}
	t.skimmer = t.whole.codec
	if whole, ok := t.whole.codec.(*structure); ok {
		t.skimmer = whole.skimmer(t.key.codec.(*structure))
	}
	// A type that TypeObjects cannot describe is matched by its name.
	objects, _ := new(typeobject.Builder).EmbedAll(t.model)
	t.desc.TypeObjects = string(objects)
	return t, nil
}

// allowance is the memory that decoding may take whatever the payload's size. It covers two default
// values, because a nested key is reset with the struct that holds it, and then again by itself.
func (t *Type) allowance() int { return 2 * t.whole.cost }

// Model returns the struct or union that t was made from.
func (t *Type) Model() xtypes.Named { return t.model }

// Equal reports whether u, which may be nil, has the same names and members as t.
func (t *Type) Equal(u *Type) bool {
	return t == u || u != nil && t.desc.TypeObjects != "" && t.desc.TypeObjects == u.desc.TypeObjects
}

// New returns a value of t in which every member has its default.
func (t *Type) New() *Value {
	v := new(Value)
	v.Bind(t)
	return v
}

// A Value is a value of a [Type]. Decoding into it, from CDR or JSON, reuses its
// memory, which a copy made by assignment shares: see [Value.Clone].
//
// The zero Value has no type until [Value.Bind] or a reader gives it one.
type Value struct {
	typ  *Type
	root node
	// valid is clear while root stands for the default: before it is first set,
	// and after a decoding has failed half way.
	valid bool
}

// Type returns v's type, or nil.
func (v *Value) Type() *Type { return v.typ }

// Bind makes v a value of t. If it was not one already, it becomes the default.
func (v *Value) Bind(t *Type) {
	v.typ, v.valid = t, v.valid && t.Equal(v.typ)
}

// Clone returns a copy of v that shares no memory with it.
func (v *Value) Clone() *Value { return &Value{v.typ, v.root.clone(), v.valid} }

// view returns the root to read, without changing v.
func (v *Value) view() *node {
	if v.valid {
		return &v.root
	}
	fresh := new(node)
	v.typ.whole.reset(fresh)
	return fresh
}

// edit returns the root to change in part.
func (v *Value) edit() *node {
	if !v.valid {
		v.typ.whole.reset(&v.root)
		v.valid = true
	}
	return &v.root
}

var untyped = cdr.Type{Name: "a dynamic value with no type", Encoding: cdr.XCDR2}

// CDRType implements [cdr.Message].
func (v *Value) CDRType() *cdr.Type {
	if v == nil || v.typ == nil {
		return &untyped
	}
	return &v.typ.desc
}

// SizeCDR implements [cdr.Message].
func (v *Value) SizeCDR(f cdr.Format) int { return f.Measure(v) }

// Codecs are called through an interface, so their state cannot stay on the stack.
var (
	encoders = sync.Pool{New: func() any { return new(encoder) }}
	decoders = sync.Pool{New: func() any { return new(decoder) }}
)

// MarshalCDR implements [cdr.Message].
func (v *Value) MarshalCDR(dst []byte, m cdr.Mode) ([]byte, error) {
	if v.typ == nil {
		return dst, ErrNoType
	}
	e := encoders.Get().(*encoder)
	e.Begin(dst, m, &v.typ.desc)
	if !m.KeyOnly() {
		v.typ.whole.encode(e, v.view())
	} else if v.typ.desc.Keyed {
		v.typ.key.encode(e, v.view())
	}
	dst, err := e.Finish()
	e.Encoder = cdr.Encoder{}
	encoders.Put(e)
	return dst, err
}

// UnmarshalCDR implements [cdr.Message].
func (v *Value) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	if v.typ == nil {
		return ErrNoType
	}
	d := decoders.Get().(*decoder)
	d.Begin(payload, m, &v.typ.desc)
	d.allowance = v.typ.allowance()
	switch {
	case !m.KeyOnly():
		v.typ.whole.decode(d, &v.root)
	case m.KeyOfSample():
		v.typ.skimmer.decode(d, v.edit())
	case v.typ.desc.Keyed:
		v.typ.key.decode(d, &v.root)
	default:
		v.typ.whole.reset(&v.root)
	}
	err := d.FinishTail(v, m)
	*d = decoder{}
	decoders.Put(d)
	v.valid = err == nil
	return err
}

// EncodeJSON implements [cdr.JSONMessage]. A value with no type is null.
func (v *Value) EncodeJSON(w *cdr.JSONWriter) {
	if v.typ == nil {
		w.Null()
	} else {
		v.typ.whole.writeJSON(w, v.view())
	}
}

// DecodeJSON implements [cdr.JSONMessage].
func (v *Value) DecodeJSON(r *cdr.JSONReader) {
	if v.typ == nil {
		r.Fail(ErrNoType.Error())
		return
	}
	v.typ.whole.readJSON(r, &v.root)
	v.valid = true
}

// AppendJSON appends v's JSON form, which [cdr.JSONMessage] describes, to dst.
func (v *Value) AppendJSON(dst []byte) ([]byte, error) { return cdr.AppendJSON(dst, v) }

// AppendKeyJSON appends the JSON form of v's key members alone, which is {} if it has none.
// That text, read into a value, gives one of the same instance.
func (v *Value) AppendKeyJSON(dst []byte) ([]byte, error) {
	switch {
	case v.typ == nil:
		return dst, ErrNoType
	case !v.typ.desc.Keyed:
		return append(dst, "{}"...), nil
	}
	return cdr.AppendJSON(dst, fieldJSON{v.typ.key.codec, v.view()})
}

// MarshalJSON returns v's JSON form.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil) }

// UnmarshalJSON sets v from its JSON form. Members that are left out get their
// defaults, and an error names the member at fault.
func (v *Value) UnmarshalJSON(data []byte) error { return cdr.UnmarshalJSON(data, v) }

// String returns v's JSON form.
func (v Value) String() string { return jsonString(v.AppendJSON(nil)) }
