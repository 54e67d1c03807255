package dynamic

import (
	"slices"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A plan is the members of a final or appendable struct as a series of steps. As in generated
// code, numbers that adjoin share a step. The plan of a final struct includes the steps of its inline structs.
type plan []step

// A step is a run of numbers, or one member of another kind.
type step struct {
	kind stepKind
	// first is the step's first part, or for anyMember that of the struct that holds it.
	first   int
	member  *member   // the first, in a run
	numbers []*scalar // of a run, with no padding between them in any encoding
	bytes   int       // of a run
}

type stepKind uint8

const (
	anyMember stepKind = iota
	plainString
	numberArray
	numberRun
	longRun // every number has 8 bytes
)

// Once a plan has maxSteps, nested structs are no longer flattened into it. A peer's type could make it huge.
const maxSteps = 256

func newPlan(s *structure) plan {
	p := plan{}
	for _, m := range s.members {
		if s.extensibility != xtypes.Final || m.inline == nil || m.inline.plan == nil || !m.inline.unframed() || len(p) > maxSteps {
			p = p.with(stepOf(m))
			continue
		}
		for _, nested := range m.inline.plan {
			nested.first += m.index
			nested.numbers = slices.Clip(nested.numbers)
			p = p.with(nested)
		}
	}
	return p
}

func stepOf(m *member) step {
	t, isText := m.codec.(*text)
	l, isList := m.codec.(*list)
	switch {
	case m.number != nil && m.size == 8:
		return step{longRun, m.index, m, []*scalar{m.number}, m.size}
	case m.number != nil:
		return step{numberRun, m.index, m, []*scalar{m.number}, m.size}
	case isText && !t.wide && t.limit.bound == 0:
		return step{kind: plainString, first: m.index, member: m}
	case isList && l.block:
		return step{kind: numberArray, first: m.index, member: m}
	}
	return step{kind: anyMember, member: m}
}

// with returns p with one more step, or with a longer run at its end.
func (p plan) with(next step) plan {
	if len(p) == 0 || next.numbers == nil {
		return append(p, next)
	}
	last := &p[len(p)-1]
	if last.numbers == nil || next.member.size > last.member.size || last.bytes%next.member.size != 0 {
		return append(p, next)
	}
	last.numbers = append(last.numbers, next.numbers...)
	last.bytes += next.bytes
	if next.kind != longRun {
		last.kind = numberRun
	}
	return p
}

func (p plan) encode(e *encoder, parts []node) {
	for i := range p {
		switch s := &p[i]; s.kind {
		case longRun:
			b, run := e.Block(8, s.bytes), parts[s.first:s.first+len(s.numbers)]
			for j := range run {
				b.PutUint64(8*j, run[j].bits)
			}
		case numberRun:
			s.put(e.Block(s.member.size, s.bytes), parts[s.first:])
		case plainString:
			e.String(parts[s.first].text)
		case numberArray:
			parts[s.first].numbers.write(&e.Encoder)
		default:
			s.member.encodeIn(xtypes.Final, e, parts[s.first:])
		}
	}
}

func (s *step) put(b cdr.Block, run []node) {
	at := 0
	for i, number := range s.numbers {
		switch bits := run[i].bits; number.size {
		case 4:
			b.PutUint32(at, uint32(bits))
		case 8:
			b.PutUint64(at, bits)
		case 1:
			b.PutUint8(at, uint8(bits))
		default:
			b.PutUint16(at, uint16(bits))
		}
		at += number.size
	}
}

func (p plan) decode(d *decoder, parts []node) {
	for i := range p {
		switch s := &p[i]; s.kind {
		case longRun:
			if d.Has(8, s.bytes) {
				b, run := d.Take(s.bytes), parts[s.first:s.first+len(s.numbers)]
				for j := range run {
					run[j].bits = b.Uint64(8 * j)
				}
			}
		case numberRun:
			if d.Has(s.member.size, s.bytes) {
				s.get(d.Take(s.bytes), parts[s.first:])
			}
		case plainString:
			d.String(&parts[s.first].text)
		case numberArray:
			l, n := s.member.codec.(*list), &parts[s.first]
			if n.numbers == nil || !n.numbers.reread(&d.Decoder, l.plain.size, l.count) {
				l.decode(d, n)
			}
		default:
			s.member.decodeNext(d, parts[s.first:])
		}
	}
}

func (s *step) get(b cdr.Block, run []node) {
	at := 0
	for i, number := range s.numbers {
		switch number.size {
		case 4:
			run[i].bits = number.widen(uint64(b.Uint32(at)))
		case 8:
			run[i].bits = b.Uint64(at)
		case 1:
			run[i].bits = number.widen(uint64(b.Uint8(at)))
		default:
			run[i].bits = number.widen(uint64(b.Uint16(at)))
		}
		at += number.size
	}
}

// decodeAppendable takes steps for as long as the value in frame has the whole of them,
// and returns how many members that covers.
func (p plan) decodeAppendable(d *decoder, frame cdr.Frame, parts []node) (members int) {
	for i := range p {
		s := &p[i]
		if !d.More(frame, s.member.align) || s.numbers != nil && !d.Holds(s.member.size, s.bytes) {
			break
		}
		p[i:i+1].decode(d, parts)
		members += max(len(s.numbers), 1)
	}
	return members
}
