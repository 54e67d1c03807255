package dynamic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A mapping is a map. Its parts are the entries in key order, each of which
// holds its key itself and its value as its one part.
type mapping struct {
	key, elem slot
	compare   func(a, b node) int
	framing   cdr.Framing
	minSize   int // of an encoded entry
	limit     limit
}

// comparison returns the order of keys, or nil if they have none.
func comparison(key codec) func(a, b node) int {
	switch key := key.(type) {
	case *text, *opaque:
		return func(a, b node) int { return strings.Compare(a.text, b.text) }
	case *scalar:
		if key.holder.IsFloat() {
			return func(a, b node) int { return cmp.Compare(key.float(a.bits), key.float(b.bits)) }
		}
		if key.signed {
			return func(a, b node) int { return cmp.Compare(int64(a.bits), int64(b.bits)) }
		}
		return func(a, b node) int { return cmp.Compare(a.bits, b.bits) }
	}
	return nil
}

// ordered reports whether each entry's key is after the one before, as most writers send them.
func (m *mapping) ordered(entries []node) bool {
	for i := 1; i < len(entries); i++ {
		if m.compare(entries[i-1], entries[i]) >= 0 {
			return false
		}
	}
	return true
}

// order sorts the entries. Of those with one key it keeps the last, as a Go map would.
func (m *mapping) order(n *node) {
	if m.ordered(n.parts) {
		return
	}
	slices.SortStableFunc(n.parts, m.compare)
	kept := 0
	for i := range n.parts {
		if i+1 == len(n.parts) || m.compare(n.parts[i], n.parts[i+1]) != 0 {
			n.parts[kept], n.parts[i] = n.parts[i], n.parts[kept] // no two nodes may share memory
			kept++
		}
	}
	n.resize(kept)
}

func (*mapping) reset(n *node) { n.resize(0) }

func (m *mapping) encode(e *encoder, n *node) {
	mark := e.BeginCollection(m.framing)
	m.limit.encode(e, len(n.parts))
	e.Length(len(n.parts))
	for i := range n.parts {
		m.key.encode(e, &n.parts[i])
		m.elem.encode(e, &n.parts[i].parts[0])
	}
	e.End(mark)
}

func (m *mapping) decode(d *decoder, n *node) {
	frame := d.BeginCollection(m.framing)
	length := d.Length(m.minSize)
	for i := range d.grow(n, length) {
		m.key.decode(d, &n.parts[i])
		m.elem.decode(d, &n.parts[i].resize(1)[0])
	}
	m.order(n)
	n.resize(m.limit.decode(d, len(n.parts)))
	d.End(frame)
}

func (m *mapping) writeJSON(w *cdr.JSONWriter, n *node) {
	w.BeginObject()
	for i := range n.parts {
		w.BeginKey()
		m.key.writeJSON(w, &n.parts[i])
		w.EndKey()
		m.elem.writeJSON(w, &n.parts[i].parts[0])
	}
	w.EndObject()
}

func (m *mapping) readJSON(r *cdr.JSONReader, n *node) {
	r.BeginObject()
	keys := r.Keys()
	for i := range n.resize(len(keys)) {
		r.Key(keys[i])
		m.key.readJSON(r, &n.parts[i])
		r.NonNull(keys[i])
		m.elem.readJSON(r, &n.parts[i].resize(1)[0])
	}
	m.order(n)
	r.EndObject()
}
