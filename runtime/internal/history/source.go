package history

import (
	"net/netip"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Source is a writer as one reader's history sees it. It outlives a match that is interrupted.
type Source struct {
	*Origin
	Strength int32
	Lifespan time.Duration // zero means none

	registrations []*registration
	suspended     []wire.KeyHash // the instances that it had when it was lost
	forgotten     bool           // that list has been given up
	freedDisposed bool           // an instance that it disposed has been freed
}

// Origin names a writer. Samples refer to it, so it never changes.
type Origin struct {
	Writer  wire.GUID
	Address netip.AddrPort
	Dialect cdr.Dialect
	// Fed stands in for the payload in a reader that is fed from within its participant.
	Fed any
}

// outranks reports whether s is the stronger writer. The lower GUID wins a tie.
func (s *Source) outranks(other *Source) bool {
	if s.Strength != other.Strength {
		return s.Strength > other.Strength
	}
	return s.Writer.Compare(other.Writer) < 0
}

// registration joins a writer to an instance that it has changed. Both list it, so that
// neither the loss of a writer nor the end of an instance needs a search.
type registration struct {
	pairing
	// claimed is when it last wrote a value, or Never if it has disposed the instance since.
	claimed              clock.Time
	inSource, inInstance int // its places in the two lists
}

type pairing struct {
	source   *Source
	instance *Instance
}

func (r *Reader) registration(i *Instance, s *Source) *registration {
	if i.firstWriter.source == s {
		return &i.firstWriter
	}
	return r.laterWriters[pairing{s, i}]
}

func (r *Reader) register(i *Instance, s *Source, claimed clock.Time) {
	if w := r.registration(i, s); w != nil {
		w.claimed = claimed
		return
	}
	w := &i.firstWriter
	if w.source != nil {
		w = new(registration)
		if r.laterWriters == nil {
			r.laterWriters = make(map[pairing]*registration)
		}
		r.laterWriters[pairing{s, i}] = w
	}
	*w = registration{pairing{s, i}, claimed, len(s.registrations), len(i.writers)}
	s.registrations = append(s.registrations, w)
	i.writers = append(i.writers, w)
}

func (r *Reader) unlink(w *registration) {
	s, i := w.source, w.instance
	s.registrations[len(s.registrations)-1].inSource = w.inSource
	s.registrations = removeAt(s.registrations, w.inSource)
	i.writers[len(i.writers)-1].inInstance = w.inInstance
	i.writers = removeAt(i.writers, w.inInstance)
	if w != &i.firstWriter {
		delete(r.laterWriters, w.pairing)
	}
	if len(r.laterWriters) == 0 {
		r.laterWriters = nil // a map never shrinks
	}
	*w = registration{}
}

// removeAt moves the last of a list into the place of another, and gives back a long list's memory as it empties.
func removeAt(list []*registration, at int) []*registration {
	last := len(list) - 1
	list[at], list[last] = list[last], nil
	if cap(list) > 64 && last < cap(list)/8 {
		return append([]*registration(nil), list[:last]...)
	}
	return list[:last]
}

// unregister ends an instance that is left with no writer.
func (r *Reader) unregister(i *Instance, a *Arrival) {
	if w := r.registration(i, a.Source); w != nil {
		r.unlink(w)
		if len(i.writers) == 0 && i.state == Alive {
			r.end(i, NoWriters, a)
		}
	}
	r.freeIfSpent(i)
}

// ownedByAnother reports whether a stronger writer has the instance, and keeps its deadline.
func (i *Instance) ownedByAnother(a *Arrival, deadline time.Duration) bool {
	for at, w := range i.writers {
		if w.source != a.Source && w.source.outranks(a.Source) && (deadline == 0 || w.claimed.Add(deadline) > a.Received) {
			// It will most likely win against the next change too, so it goes to the front.
			front := i.writers[0]
			i.writers[0], i.writers[at] = w, front
			front.inInstance, w.inInstance = at, 0
			return true
		}
	}
	return false
}

// LoseSource unregisters a writer that has gone from each of its instances.
func (r *Reader) LoseSource(s *Source, at wire.Timestamp, now clock.Time) {
	a := arrivalOf(s, at, now)
	for len(s.registrations) != 0 {
		r.unregister(s.registrations[len(s.registrations)-1].instance, &a)
	}
}

// arrivalOf stands for what happens to a writer's instances with no change from it.
func arrivalOf(s *Source, at wire.Timestamp, now clock.Time) Arrival {
	return Arrival{Attributes: wire.Attributes{Timestamp: at}, Source: s, Received: now, ReceivedAt: at}
}
