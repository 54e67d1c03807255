package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A limit is the bound of a string or collection.
type limit struct {
	bound uint32 // 0 is none
	trim  bool   // @try_construct(TRIM)
}

func (l limit) encode(e *encoder, length int) {
	if l.bound != 0 {
		e.Bound(e.member, length, l.bound)
	}
}

// decode returns how much to keep of a value that has the given length.
func (l limit) decode(d *decoder, length int) int {
	if l.bound == 0 || uint64(length) <= uint64(l.bound) {
		return length
	}
	if !l.trim {
		d.Bound(d.member, length, l.bound)
	}
	return int(l.bound)
}

// A text is a string or wstring.
type text struct {
	limit limit
	wide  bool
}

func (*text) reset(n *node) { n.text = "" }

func (t *text) encode(e *encoder, n *node) {
	if t.wide {
		t.limit.encode(e, cdr.WideLen(n.text))
		e.WString(n.text)
	} else {
		t.limit.encode(e, len(n.text))
		e.String(n.text)
	}
}

func (t *text) decode(d *decoder, n *node) {
	if !t.wide {
		d.String(&n.text)
		n.text = n.text[:t.limit.decode(d, len(n.text))]
		return
	}
	d.WString(&n.text)
	if length := cdr.WideLen(n.text); t.limit.decode(d, length) < length {
		n.text = cdr.TrimWide(n.text, t.limit.bound)
	}
}

func (*text) writeJSON(w *cdr.JSONWriter, n *node) { w.String(n.text) }
func (*text) readJSON(r *cdr.JSONReader, n *node)  { n.text = r.Text() }

// An opaque is a long double or fixed, which Go has no number for.
type opaque struct {
	size       int
	longDouble bool
}

func newOpaque(t xtypes.Type) *opaque {
	if fixed, ok := t.(*xtypes.Fixed); ok {
		return &opaque{size: fixed.Size()}
	}
	return &opaque{size: xtypes.Float128.Size(), longDouble: true}
}

func (o *opaque) reset(n *node) { n.text = string(make([]byte, o.size)) }

func (o *opaque) encode(e *encoder, n *node) {
	if o.longDouble {
		e.LongDouble(cdr.LongDouble([]byte(n.text)))
	} else {
		cdr.WriteArray(&e.Encoder, []byte(n.text))
	}
}

func (o *opaque) decode(d *decoder, n *node) {
	bytes := make([]byte, o.size)
	if o.longDouble {
		*(*cdr.LongDouble)(bytes) = d.LongDouble()
	} else {
		cdr.ReadArray(&d.Decoder, bytes)
	}
	n.text = string(bytes)
}

func (*opaque) writeJSON(w *cdr.JSONWriter, n *node) { w.Bytes([]byte(n.text)) }

func (o *opaque) readJSON(r *cdr.JSONReader, n *node) {
	bytes := make([]byte, o.size)
	r.ByteArray(bytes)
	n.text = string(bytes)
}
