package history

import (
	"slices"
	"sort"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Change is one write, dispose or unregistration.
type Change struct {
	wire.Attributes
	Payload  *buffer.Buffer // the key alone when Status is set
	Instance *Written       // nil once the change is removed
	// BareKeyAt, unless zero, is where in Payload the key is repeated in Cyclone 0.10's layout.
	BareKeyAt uint32

	written        clock.Time
	nextOfInstance wire.SequenceNumber
}

// Log holds a writer's changes in order. A *Change is good until the log next changes.
//
// Removed changes stay in place until they outnumber the rest, so that removal is cheap and
// recent changes, among which there are few holes, are found by subtraction.
type Log struct {
	changes []Change
	head    int // changes before this are all removed
	live    int
	last    wire.SequenceNumber
	expired wire.SequenceNumber
}

// LastExpired returns the number of the latest value that outlived its lifespan, or zero.
func (l *Log) LastExpired() wire.SequenceNumber { return l.expired }

// Last returns the number of the latest change, held or not.
func (l *Log) Last() wire.SequenceNumber { return l.last }

// First returns the number of the oldest change held, or Last()+1 if there is none.
func (l *Log) First() wire.SequenceNumber {
	if l.live == 0 {
		return l.last + 1
	}
	return l.changes[l.head].Seq
}

// From returns the oldest change numbered seq or later, or nil.
func (l *Log) From(seq wire.SequenceNumber) *Change {
	if seq > l.last {
		return nil
	}
	held := l.changes[l.head:]
	i := int(max(wire.SequenceNumber(len(held))-1-(l.last-seq), 0))
	if i >= len(held) || held[i].Seq != seq {
		i = sort.Search(len(held), func(i int) bool { return held[i].Seq >= seq })
	}
	for ; i < len(held); i++ {
		if held[i].Instance != nil {
			return &held[i]
		}
	}
	return nil
}

// Skip sets aside the next n numbers, which no change will have, and returns the first.
func (l *Log) Skip(n wire.SequenceNumber) wire.SequenceNumber {
	l.last += n
	return l.last - n + 1
}

func (l *Log) append(a wire.Attributes) *Change {
	if len(l.changes) == cap(l.changes) && l.live <= len(l.changes)/2 {
		l.compact()
	}
	l.last++
	l.live++
	a.Seq = l.last
	l.changes = append(l.changes, Change{})
	c := &l.changes[len(l.changes)-1]
	c.Attributes = a
	return c
}

func (l *Log) remove(c *Change) {
	c.Payload, c.Instance, c.Extras = nil, nil, nil
	l.live--
	for l.head < len(l.changes) && l.changes[l.head].Instance == nil {
		l.head++
	}
}

// shrink compacts a log that is mostly holes, and frees one that has shrunk from a great size.
func (l *Log) shrink() {
	const roomy = 1 << 16
	switch {
	case cap(l.changes) > roomy && l.live < cap(l.changes)/16:
		l.compact()
		l.changes = append([]Change(nil), l.changes...)
	case l.live == 0:
		l.changes, l.head = l.changes[:0], 0
	case len(l.changes)-l.head > 2*l.live+32:
		l.compact()
	}
}

func (l *Log) compact() {
	held := l.changes[l.head:]
	if len(held) != l.live {
		held = slices.DeleteFunc(held, func(c Change) bool { return c.Instance == nil })
	}
	n := copy(l.changes, held)
	clear(l.changes[max(n, l.head):]) // the changes before head hold nothing
	l.changes, l.head = l.changes[:n], 0
}
