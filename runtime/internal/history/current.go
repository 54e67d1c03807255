package history

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// current is the latest value of each instance that has been taken. Its values count against no limit.
type current map[wire.KeyHash]*currentValue

type currentValue struct {
	Sample
	expires clock.Time
}

// KeepCurrent has Take remember the latest value of each instance from now on.
func (r *Reader) KeepCurrent() {
	if r.current == nil {
		r.current = current{}
	}
}

// noteTaken is told of each sample that is taken, once KeepCurrent has been called.
func (r *Reader) noteTaken(e *entry, s *Sample) {
	v := r.current[e.instance.Hash]
	switch {
	case e.isValue():
		if v == nil {
			v = new(currentValue)
			r.current[e.instance.Hash] = v
		}
		r.Buffers.Put(v.Payload)
		v.Sample, v.expires = *s, e.expires
		v.Payload = r.Buffers.Copy(s.Payload.Contents())
	case v != nil && e.announces != Alive && r.suspensions[e.instance.Hash] == nil:
		r.forgetCurrent(v)
	}
}

func (r *Reader) forgetCurrent(v *currentValue) {
	r.Buffers.Put(v.Payload)
	delete(r.current, v.Instance.Hash)
}

// Current shows visit the latest value taken of each instance that is alive, in the order of their hashes.
// The value of an instance whose writer may come back is kept, since no new one need follow.
func (r *Reader) Current(now clock.Time, visit func(s *Sample, left int)) {
	var alive []*currentValue
	for hash, v := range r.current {
		i := r.Lookup(hash)
		switch {
		case v.expires != 0 && v.expires <= now:
			r.forgetCurrent(v)
		case i != nil && i.accepted && i.state == Alive && i.generations.Disposed == v.Generations.Disposed:
			alive = append(alive, v)
		case r.suspensions[hash] == nil:
			r.forgetCurrent(v)
		}
	}
	slices.SortFunc(alive, func(a, b *currentValue) int { return slices.Compare(a.Instance.Hash[:], b.Instance.Hash[:]) })
	for i, v := range alive {
		v.State = Alive
		visit(&v.Sample, len(alive)-i)
		v.Read, v.New = true, false
	}
}
