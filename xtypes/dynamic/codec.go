package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A node holds one value; its codec gives it meaning. Whatever the codec does
// not use is left over from earlier values, so that its memory serves again.
type node struct {
	bits    uint64  // a scalar; signed ones are sign-extended
	text    string  // a string, or the bytes of a long double or fixed
	numbers numbers // the elements of a collection of plain numbers
	parts   []node  // members, other elements, or a pointer's one value
}

// resize returns n's parts at the given length, with unspecified contents.
func (n *node) resize(length int) []node {
	if spare := cap(n.parts); length > spare {
		n.parts = append(n.parts[:spare], make([]node, length-spare)...)
	}
	n.parts = n.parts[:length]
	return n.parts
}

func (n *node) clone() node {
	copied := node{bits: n.bits, text: n.text, parts: make([]node, len(n.parts))}
	if n.numbers != nil {
		copied.numbers = n.numbers.clone()
	}
	for i := range n.parts {
		copied.parts[i] = n.parts[i].clone()
	}
	return copied
}

// A codec handles the values of one type. All but encode and writeJSON set the whole of n.
type codec interface {
	reset(n *node)
	encode(e *encoder, n *node)
	decode(d *decoder, n *node)
	writeJSON(w *cdr.JSONWriter, n *node)
	readJSON(r *cdr.JSONReader, n *node)
}

type encoder struct {
	cdr.Encoder
	member string // being written, for errors
}

type decoder struct {
	cdr.Decoder
	member string // being read, for errors
	// allowance is what is left of [Type.allowance].
	allowance int
}

// charge reports whether the value may take n more items of the given cost.
func (d *decoder) charge(n, cost int) bool {
	if total := int64(n) * int64(cost); total <= int64(d.allowance) {
		d.allowance -= int(total)
		return true
	}
	return d.Reserve(n, cost)
}

// grow is [node.resize] for a length that a payload claims. It returns none if that is too many.
func (d *decoder) grow(n *node, length int) []node {
	if !d.charge(length, nodeCost) {
		length = 0
	}
	return n.resize(length)
}

// A slot is the use of a type as a member, branch or element.
type slot struct {
	codec
	cost       int          // of the default value
	fallback   xtypes.Value // @default, or nil
	useDefault bool         // @try_construct(USE_DEFAULT)
}

func (s *slot) reset(n *node) {
	if s.fallback == nil || !assign(s.codec, n, s.fallback) {
		s.codec.reset(n)
	}
}

func (s *slot) decode(d *decoder, n *node) {
	if !s.useDefault {
		s.codec.decode(d, n)
		return
	}
	attempt := d.Try()
	s.codec.decode(d, n)
	if d.Failed(attempt) {
		s.absent(d, n)
	}
}

// absent gives n its default because the payload has nothing for it.
func (s *slot) absent(d *decoder, n *node) {
	if d.charge(1, s.cost) {
		s.reset(n)
	}
}

// assign sets n to a constant, and reports whether c has such values.
func assign(c codec, n *node, v xtypes.Value) bool {
	switch c := c.(type) {
	case *scalar:
		n.bits = c.constant(v)
		return true
	case *text:
		s, ok := v.(xtypes.StringValue)
		n.text = string(s)
		return ok
	case *list:
		values, ok := v.(xtypes.ListValue)
		return ok && c.assign(n, values)
	case *pointer:
		return assign(c.target.codec, &n.resize(1)[0], v)
	}
	return false
}

// A pointer is an optional or external value, held as none or one part. Nothing
// is made for one that is not set, which lets a type hold itself.
type pointer struct {
	target   slot
	optional bool
	// nullable is set if an unset value is null in JSON. The default of a recursive type may have no end.
	nullable bool
}

func (p *pointer) reset(n *node) { n.resize(0) }

// value returns what n points to, or the default that an unset external stands for.
func (p *pointer) value(n *node) *node {
	if len(n.parts) > 0 {
		return &n.parts[0]
	}
	fresh := new(node)
	p.target.reset(fresh)
	return fresh
}

func (p *pointer) encode(e *encoder, n *node) { p.target.encode(e, p.value(n)) }

func (p *pointer) decode(d *decoder, n *node) {
	if parts := d.grow(n, 1); len(parts) > 0 {
		p.target.decode(d, &parts[0])
	}
}

func (p *pointer) writeJSON(w *cdr.JSONWriter, n *node) {
	if p.nullable && len(n.parts) == 0 {
		w.Null()
	} else {
		p.target.writeJSON(w, p.value(n))
	}
}

func (p *pointer) readJSON(r *cdr.JSONReader, n *node) {
	if p.nullable && r.Null() {
		p.reset(n)
	} else {
		p.target.readJSON(r, &n.resize(1)[0])
	}
}
