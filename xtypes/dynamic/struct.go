package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A structure is a struct, or its key. Its parts are all the struct's members,
// with those of small nested structs laid out in their place.
type structure struct {
	aggregate
	members []*member // those that are encoded, in declaration order
	bare    []*member // the same in id order, for a key
	byID    map[uint32]int
	whole   *slot // for a key, the struct that it is the key of
	width   int   // the number of parts
	values  int   // the number of members, with those of inline structs
	plan    plan  // nil for a key or a mutable struct
}

// member returns the member of that name, or nil.
func (s *structure) member(name string) *member {
	for _, m := range s.members {
		if m.name == name {
			return m
		}
	}
	return nil
}

// skimmer returns a copy of s that decodes only the members of key out of a whole sample.
func (s *structure) skimmer(key *structure) *structure {
	copied, needed := *s, 0
	copied.plan, copied.members = nil, nil
	for i, m := range s.members {
		m := *m
		_, isKey := key.byID[m.id()]
		m.unwanted = !isKey
		if isKey || s.extensibility == xtypes.Mutable {
			needed = i + 1
		}
		copied.members = append(copied.members, &m)
	}
	copied.members = copied.members[:needed]
	return &copied
}

func (s *structure) inOrder(bare bool) []*member {
	if bare && s.whole != nil {
		return s.bare
	}
	return s.members
}

func (s *structure) reset(n *node) { s.resetParts(n.resize(s.width)) }

func (s *structure) resetParts(parts []node) {
	if s.whole != nil {
		s = s.whole.codec.(*structure)
	}
	for _, m := range s.members {
		m.resetIn(parts)
	}
}

func (s *structure) encode(e *encoder, n *node) { s.encodeParts(e, n.parts) }

func (s *structure) encodeParts(e *encoder, parts []node) {
	if s.plan != nil && s.unframed() {
		s.plan.encode(e, parts)
		return
	}
	mark, ok := s.begin(e)
	if !ok {
		return
	}
	if s.plan != nil {
		s.plan.encode(e, parts)
	} else {
		for _, m := range s.inOrder(e.Bare()) {
			m.encodeIn(s.extensibility, e, parts)
		}
	}
	s.end(e, mark)
}

func (s *structure) decode(d *decoder, n *node) {
	if s.whole != nil && !d.charge(1, s.whole.cost) || s.whole == nil && !d.charge(s.values, nodeCost) {
		n.resize(0)
		return
	}
	s.decodeParts(d, n.resize(s.width))
}

func (s *structure) decodeParts(d *decoder, parts []node) {
	if s.plan != nil && s.unframed() {
		s.plan.decode(d, parts)
		return
	}
	if s.recursive && !d.Enter() {
		return
	}
	if s.whole != nil {
		s.resetParts(parts)
	}
	switch {
	case s.extensibility == xtypes.Mutable && !d.Bare():
		s.decodeMutable(d, parts)
	case s.extensibility == xtypes.Final && s.plan != nil:
		s.plan.decode(d, parts)
	default:
		s.decodeOrdered(d, parts)
	}
	if s.recursive {
		d.Leave()
	}
}

func (s *structure) decodeOrdered(d *decoder, parts []node) {
	frame, rest := s.beginOrdered(d), s.inOrder(d.Bare())
	rest = rest[s.plan.decodeAppendable(d, frame, parts):]
	for ; len(rest) > 0 && d.More(frame, rest[0].align); rest = rest[1:] {
		rest[0].decodeNext(d, parts)
	}
	for _, m := range rest {
		m.absentIn(d, parts)
	}
	d.End(frame)
}

func (s *structure) decodeMutable(d *decoder, parts []node) {
	var few [64]bool // these stay on the stack
	seen := few[:]
	if len(s.members) > len(few) {
		seen = make([]bool, len(s.members))
	}
	var found cdr.Members
	next := 0
	for d.BeginMutable(&found); d.NextMember(&found); {
		i, known := next, next < len(s.members) && s.members[next].id() == found.ID
		if !known {
			i, known = s.byID[found.ID]
		}
		if known {
			seen[i], next = true, i+1
			s.members[i].decodeValue(d, parts)
		} else {
			d.UnknownMember(&found)
		}
	}
	for i, m := range s.members {
		if !seen[i] {
			m.absentIn(d, parts)
		}
	}
}

func (s *structure) writeJSON(w *cdr.JSONWriter, n *node) { s.writeParts(w, n.parts) }

func (s *structure) writeParts(w *cdr.JSONWriter, parts []node) {
	if s.recursive {
		if !w.Enter() {
			return
		}
		defer w.Leave()
	}
	w.BeginObject()
	for _, m := range s.members {
		w.Name(m.name)
		if m.inline != nil {
			m.inline.writeParts(w, m.span(parts))
		} else {
			m.writeJSON(w, &parts[m.index])
		}
	}
	w.EndObject()
}

func (s *structure) readJSON(r *cdr.JSONReader, n *node) { s.readParts(r, n.resize(s.width)) }

func (s *structure) readParts(r *cdr.JSONReader, parts []node) {
	r.BeginObject()
	for _, m := range s.members {
		switch {
		case !m.inJSON(r):
			m.resetIn(parts)
		case m.inline != nil:
			m.inline.readParts(r, m.span(parts))
		default:
			m.readJSON(r, &parts[m.index])
		}
	}
	r.EndObject()
}
