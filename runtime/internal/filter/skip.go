package filter

import (
	"math"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// skip steps over a value. One that has its length ahead of it takes a single step.
func (s *Sample) skip(t *shape) {
	d := &s.decoder
	if t.size != 0 {
		d.Skip(t.size, t.size)
		return
	}
	var unused string
	switch model := t.model.(type) {
	case *xtypes.String:
		if model.Wide {
			d.WString(&unused)
		} else {
			d.String(&unused)
		}
	case *xtypes.Fixed:
		d.Skip(1, model.Size())
	case *xtypes.Struct, *xtypes.Union:
		if d.Enter() {
			s.skipAggregate(t)
			d.Leave()
		}
	case *xtypes.Sequence, *xtypes.Array, *xtypes.Map:
		frame, length := s.beginCollection(t)
		if !frame.HasLength() {
			s.skipElements(t, length)
		}
		d.End(frame)
	default:
		if t.holder != 0 {
			s.readBits(t)
		} else {
			d.LongDouble()
		}
	}
}

func (s *Sample) skipAggregate(t *shape) {
	d := &s.decoder
	if t.extensibility == xtypes.Mutable {
		var found cdr.Members
		d.BeginMutable(&found)
		for s.spend(1) && d.NextMember(&found) {
			continue
		}
		return
	}
	switch frame := s.beginOrdered(t); {
	case frame.HasLength():
		d.End(frame)
	case t.union == nil:
		s.skipMembers(frame, t.members)
	default:
		if i := s.selectBranch(t); i != 0 && d.More(frame, t.members[i].align) {
			s.skip(t.members[i].shape)
		}
	}
}

func (s *Sample) skipMembers(frame cdr.Frame, members []member) {
	d := &s.decoder
	for i := 0; i < len(members) && s.spend(1) && d.More(frame, members[i].align); i++ {
		if !members[i].Optional {
			s.skip(members[i].shape)
		} else if optional, ok := d.BeginOptional(); optional.HasLength() {
			d.End(optional)
		} else if ok {
			s.skip(members[i].shape)
		}
	}
}

func (s *Sample) skipElements(t *shape, count int) {
	if size := t.element.size; size != 0 && t.key == nil && count > 0 {
		s.decoder.Skip(size, min(count, math.MaxInt32/size)*size)
		return
	}
	// Elements may take no room, so their claimed number is held to what a decoded value may have.
	if !s.decoder.Reserve(count, 1) {
		return
	}
	for ; count > 0 && s.spend(1) && !s.decoder.Broken(); count-- {
		if t.key != nil {
			s.skip(t.key)
		}
		s.skip(t.element)
	}
}
