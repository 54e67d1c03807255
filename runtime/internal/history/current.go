package history

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// currentValue is the latest value of an instance that has been taken. It belongs to
// the instance, or to its suspension while the instance is freed.
type currentValue struct {
	Sample
	expires clock.Time
}

// KeepCurrent has Take remember the latest value of each instance from now on, whatever the cost.
func (r *Reader) KeepCurrent() {
	if r.config.KeepsCurrent {
		return
	}
	r.config.KeepsCurrent = true
	for _, i := range r.instances.all() {
		switch {
		case !i.superseded:
		case i.first != nil && i.first.isValue():
			r.remember(i.first, false)
		default:
			r.forgetCurrent(&i.current)
		}
		i.superseded = false
	}
}

// noteTaken is told of each sample that is taken. Until Current is first called, it passes over a value
// that the next in the queue is sure to supersede.
func (r *Reader) noteTaken(e *entry, s *Sample) {
	i, next := e.instance, e.younger
	i.superseded = !r.config.KeepsCurrent && e.isValue() && next != nil && next.isValue() && next.expires == 0
	switch {
	case i.superseded:
	case e.isValue():
		r.remember(e, s.New)
	case e.announces != Alive && r.suspensions[i.Hash] == nil:
		r.forgetCurrent(&i.current)
	}
}

// remember makes a value its instance's current one. If that is not to be kept, it forgets the older one.
func (r *Reader) remember(e *entry, isNew bool) {
	i := e.instance
	v, size := i.current, len(e.payload.Contents())
	r.forgetCurrent(&i.current)
	cheap := size <= maxUnaskedValue && r.currentBytes+size+currentOverhead <= maxUnaskedBytes
	if !cheap && !r.config.KeepsCurrent {
		return
	}
	if v == nil {
		v = new(currentValue)
	}
	v.Record, v.Payload, v.Instance, v.expires = e.Record, r.retain(e.payload), i, e.expires
	v.Valid, v.New, i.current = true, isNew, v
	r.currentBytes += size + currentOverhead
}

// retain returns a payload that outlasts the taker's use of it. One in shared memory is copied, since its writer needs that back.
func (r *Reader) retain(payload *buffer.Buffer) *buffer.Buffer {
	if payload == nil || payload.Owner() != nil {
		return r.Buffers.Copy(payload.Contents())
	}
	payload.Hold()
	return payload
}

func (r *Reader) forgetCurrent(place **currentValue) {
	if v := *place; v != nil {
		r.currentBytes -= len(v.Payload.Contents()) + currentOverhead
		r.Buffers.Put(v.Payload)
		*place = nil
	}
}

// suspendCurrent keeps the value of a freed instance if its writer may come back, since no new one need follow.
func (r *Reader) suspendCurrent(i *Instance) {
	if u := r.suspensions[i.Hash]; u != nil && u.current == nil && !i.superseded {
		u.current, i.current = i.current, nil
	}
	r.forgetCurrent(&i.current)
}

// Current shows visit the latest value taken of each instance that is alive, in the order of their hashes.
func (r *Reader) Current(now clock.Time, visit func(s *Sample, left int)) {
	var alive []*currentValue
	for _, i := range r.instances.all() {
		switch v := i.current; {
		case v == nil:
		case v.expires != 0 && v.expires <= now:
			r.forgetCurrent(&i.current)
		case i.accepted && i.state == Alive && i.generations.Disposed == v.Generations.Disposed:
			alive = append(alive, v)
		}
	}
	slices.SortFunc(alive, func(a, b *currentValue) int { return slices.Compare(a.Instance.Hash[:], b.Instance.Hash[:]) })
	for i, v := range alive {
		v.State = Alive
		visit(&v.Sample, len(alive)-i)
		v.Read, v.New = true, false
	}
}
