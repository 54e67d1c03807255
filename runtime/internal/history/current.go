package history

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// currentValue is the latest value of an instance that has been taken. It belongs to
// the instance, or to its suspension while the instance is freed.
type currentValue struct {
	Sample
	expires clock.Time
}

// KeepCurrent has Take remember the latest value of each instance from now on, whatever the cost.
func (r *Reader) KeepCurrent() { r.config.KeepsCurrent = true }

// noteTaken is told of each sample that is taken.
func (r *Reader) noteTaken(e *entry, s *Sample) {
	i, payload := e.instance, s.Payload.Contents()
	v := i.current
	if !e.isValue() {
		if e.announces != Alive && r.suspensions[i.Hash] == nil {
			r.forgetCurrent(&i.current)
		}
		return
	}
	if v == nil || len(v.Payload.Contents()) != len(payload) {
		v = r.resizeCurrent(i, len(payload))
	}
	if v != nil {
		kept := v.Payload
		copy(kept.Bytes, payload)
		v.Sample, v.expires = *s, e.expires
		v.Payload = kept
	}
}

// resizeCurrent makes room for an instance's value. It returns nil if that is not to be kept, and then forgets the older one.
func (r *Reader) resizeCurrent(i *Instance, size int) *currentValue {
	v := i.current
	r.forgetCurrent(&i.current)
	cheap := size <= maxUnaskedValue && r.currentBytes+size+currentOverhead <= maxUnaskedBytes
	if !cheap && !r.config.KeepsCurrent {
		return nil
	}
	if v == nil {
		v = new(currentValue)
	}
	v.Payload, i.current = r.Buffers.Get(size), v
	r.currentBytes += size + currentOverhead
	return v
}

func (r *Reader) forgetCurrent(place **currentValue) {
	if v := *place; v != nil {
		r.currentBytes -= len(v.Payload.Bytes) + currentOverhead
		r.Buffers.Put(v.Payload)
		*place = nil
	}
}

// suspendCurrent keeps the value of a freed instance if its writer may come back, since no new one need follow.
func (r *Reader) suspendCurrent(i *Instance) {
	if u := r.suspensions[i.Hash]; u != nil && u.current == nil {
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
