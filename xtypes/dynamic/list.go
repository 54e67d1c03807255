package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A list is a sequence, or an array with all its dimensions laid end to end.
type list struct {
	elem    slot
	plain   *scalar // the element, if elements are kept as numbers and not as parts
	octets  bool
	chars   bool
	block   bool // an array of numbers that needs no header and no check
	framing cdr.Framing
	minSize int   // of an encoded element
	limit   limit // of a sequence
	dims    []int // of an array
	count   int   // of an array's elements
}

func (l *list) length(n *node) int {
	if l.plain != nil {
		return n.numbers.length()
	}
	return len(n.parts)
}

func (l *list) resize(n *node, length int) {
	if l.plain != nil {
		numbersOf(n, l.plain.size).resize(length)
	} else {
		n.resize(length)
	}
}

func (l *list) reset(n *node) {
	l.resize(n, l.count)
	if l.plain != nil {
		n.numbers.fill(l.plain.initial)
		return
	}
	for i := range n.parts {
		l.elem.reset(&n.parts[i])
	}
}

func (l *list) assign(n *node, values xtypes.ListValue) bool {
	if l.dims != nil && len(values) != l.count {
		return false
	}
	l.resize(n, len(values))
	for i, v := range values {
		if l.plain != nil {
			n.numbers.set(i, l.plain.constant(v))
		} else if !assign(l.elem.codec, &n.parts[i], v) {
			return false
		}
	}
	return true
}

func (l *list) encode(e *encoder, n *node) {
	mark := e.BeginCollection(l.framing)
	if l.dims == nil {
		l.limit.encode(e, l.length(n))
		e.Length(l.length(n))
	}
	if l.plain != nil {
		for i := 0; l.plain.ranged && i < n.numbers.length(); i++ {
			l.plain.check(e, l.plain.widen(n.numbers.at(i)))
		}
		n.numbers.write(&e.Encoder)
	} else {
		l.encodeElements(e, n.parts)
	}
	e.End(mark)
}

func (l *list) encodeElements(e *encoder, elements []node) {
	if s := l.flat(); s != nil {
		for i := range elements {
			s.plan.encode(e, elements[i].parts)
		}
		return
	}
	for i := range elements {
		l.elem.encode(e, &elements[i])
	}
}

// flat returns the element if it is a struct that its plan alone can write and read.
func (l *list) flat() *structure {
	if s, ok := l.elem.codec.(*structure); ok && s.plan != nil && s.unframed() {
		return s
	}
	return nil
}

func (l *list) decodeElements(d *decoder, elements []node) {
	s := l.flat()
	switch {
	case l.elem.useDefault:
		for i := range elements {
			l.elem.decode(d, &elements[i])
		}
	case s == nil:
		for i := range elements {
			l.elem.codec.decode(d, &elements[i])
		}
	case d.charge(len(elements), s.values*nodeCost):
		for i := range elements {
			s.plan.decode(d, elements[i].resize(s.width))
		}
	}
}

func (l *list) decode(d *decoder, n *node) {
	frame, length := d.BeginCollection(l.framing), l.count
	if l.dims == nil {
		length = d.Length(l.minSize)
	}
	keep := l.limit.decode(d, length)
	if l.plain != nil {
		l.decodeNumbers(d, n, length)
	} else {
		l.decodeElements(d, d.grow(n, length))
	}
	if keep < l.length(n) {
		l.resize(n, keep)
	}
	d.End(frame)
}

func (l *list) decodeNumbers(d *decoder, n *node, length int) {
	if length > 0 && !d.Has(l.plain.size, length*l.plain.size) {
		length = 0
	}
	l.resize(n, length)
	n.numbers.read(&d.Decoder)
	for i := 0; l.plain.holder == xtypes.Bool && i < length; i++ {
		n.numbers.set(i, l.plain.widen(n.numbers.at(i)))
	}
	for i := 0; l.plain.ranged && i < length; i++ {
		switch {
		case !l.plain.outOfRange(l.plain.widen(n.numbers.at(i))):
		case l.elem.useDefault:
			n.numbers.set(i, l.plain.initial)
		default:
			d.OutOfRange(d.member, l.plain.limits.String())
		}
	}
}

func (l *list) writeJSON(w *cdr.JSONWriter, n *node) { l.writeSpan(w, n, l.dims, 0, l.length(n)) }

// writeSpan writes the elements from start up to end, nested by dims.
func (l *list) writeSpan(w *cdr.JSONWriter, n *node, dims []int, start, end int) {
	if l.octets && len(dims) <= 1 {
		w.Bytes((*wordsOf[uint8](n))[start:end])
		return
	}
	w.BeginList()
	switch {
	case len(dims) > 1:
		for i, step := start, (end-start)/dims[0]; i < end; i += step {
			l.writeSpan(w, n, dims[1:], i, i+step)
		}
	case l.plain != nil:
		for i := start; i < end; i++ {
			l.plain.writeBits(w, l.plain.widen(n.numbers.at(i)))
		}
	default:
		for i := start; i < end; i++ {
			l.elem.writeJSON(w, &n.parts[i])
		}
	}
	w.EndList()
}

func (l *list) readJSON(r *cdr.JSONReader, n *node) {
	switch {
	case l.dims != nil:
		l.resize(n, l.count)
		l.readSpan(r, n, l.dims, 0, l.count)
	case l.octets:
		*wordsOf[uint8](n) = r.Bytes()
	default:
		if l.chars {
			r.Chars()
		}
		l.resize(n, r.BeginList())
		for i := range l.length(n) {
			r.Element(i)
			l.readElement(r, n, i)
		}
		r.EndList()
	}
}

// readSpan is the reverse of writeSpan, for an array.
func (l *list) readSpan(r *cdr.JSONReader, n *node, dims []int, start, end int) {
	switch {
	case len(dims) == 0:
		l.readElement(r, n, start)
	case len(dims) == 1 && l.octets:
		r.ByteArray((*wordsOf[uint8](n))[start:end])
	default:
		if l.chars && len(dims) == 1 {
			r.Chars()
		}
		r.BeginArray(dims[0])
		step := (end - start) / dims[0]
		for i := range dims[0] {
			r.Element(i)
			l.readSpan(r, n, dims[1:], start+i*step, start+(i+1)*step)
		}
		r.EndList()
	}
}

func (l *list) readElement(r *cdr.JSONReader, n *node, i int) {
	if l.plain != nil {
		n.numbers.set(i, l.plain.readBits(r))
	} else {
		l.elem.readJSON(r, &n.parts[i])
	}
}
