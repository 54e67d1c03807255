package history

import (
	"bytes"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// suspension is what is kept of an instance whose writer was lost, or let its lease run out,
// so that the instance can be alive again when that writer is back.
type suspension struct {
	key         []byte
	generations Generations
	writers     []suspendedWriter
	current     *currentValue
}

type suspendedWriter struct {
	source *Source
	shown  evidence
}

// evidence is what a writer's history has last shown of a suspended instance.
type evidence uint8

const (
	shownNothing evidence = iota
	shownAlive
	shownEnded // a later value may yet follow
)

func (u *suspension) indexOf(s *Source) int {
	if u == nil {
		return -1
	}
	return slices.IndexFunc(u.writers, func(w suspendedWriter) bool { return w.source == s })
}

// Suspended returns how many instances are remembered for the writer.
func (s *Source) Suspended() int { return len(s.suspended) }

// SuspendSource is like LoseSource, for a writer that may come back.
func (r *Reader) SuspendSource(s *Source, at wire.Timestamp, now clock.Time) {
	for _, w := range s.registrations {
		if i := w.instance; i.state == Alive && i.accepted {
			r.suspend(s, i.Hash, i.Key).generations = i.generations
		}
	}
	// What its history showed before this outage may no longer hold.
	for _, hash := range s.suspended {
		u := r.suspensions[hash]
		if at := u.indexOf(s); at >= 0 && u.writers[at].shown == shownAlive {
			u.writers[at].shown = shownNothing
		}
	}
	r.LoseSource(s, at, now)
}

func (r *Reader) suspend(s *Source, hash wire.KeyHash, key []byte) *suspension {
	u := r.suspensions[hash]
	if u == nil {
		if r.suspensions == nil {
			r.suspensions = make(map[wire.KeyHash]*suspension)
		}
		u = &suspension{key: bytes.Clone(key)}
		r.suspensions[hash] = u
	}
	if u.indexOf(s) < 0 {
		u.writers = append(u.writers, suspendedWriter{source: s})
		s.suspended = append(s.suspended, hash)
	}
	return u
}

// unsuspend forgets that a writer had an instance.
func (r *Reader) unsuspend(s *Source, hash wire.KeyHash) {
	u := r.suspensions[hash]
	at := u.indexOf(s)
	if at < 0 {
		return
	}
	u.writers = slices.Delete(u.writers, at, at+1)
	if len(u.writers) == 0 {
		r.dropSuspension(hash)
	}
}

func (r *Reader) dropSuspension(hash wire.KeyHash) {
	if u := r.suspensions[hash]; u != nil {
		r.forgetCurrent(&u.current)
	}
	delete(r.suspensions, hash)
	if len(r.suspensions) == 0 {
		r.suspensions = nil // a map never shrinks
	}
}

// Repeat takes a change that an earlier match has delivered, and that a durable writer still has.
// It is not queued again, but shows what became of its instance.
func (r *Reader) Repeat(a *Arrival) {
	if a.Status != 0 {
		r.show(a, shownEnded)
		return
	}
	if a.Source.forgotten {
		r.suspend(a.Source, a.Hash, a.Key)
	}
	r.Confirm(a)
}

// Confirm takes a value that is not queued, but shows that its writer still has the instance.
func (r *Reader) Confirm(a *Arrival) { r.show(a, shownAlive) }

func (r *Reader) show(a *Arrival, e evidence) {
	u := r.suspensions[a.Hash]
	if at := u.indexOf(a.Source); at >= 0 {
		u.writers[at].shown = e
	}
}

// NoteEnd keeps an instance that a writer has ended from being restored.
func (r *Reader) NoteEnd(a *Arrival) {
	r.unsuspend(a.Source, a.Hash)
	if a.Status&wire.Disposed != 0 && !r.config.Exclusive {
		r.dropSuspension(a.Hash)
	}
}

// RestoreSource gives a writer that is back the instances that it still has. That is all that it has
// not ended, if complete says that no end was missed, and otherwise those that were confirmed.
func (r *Reader) RestoreSource(s *Source, complete bool, at wire.Timestamp, now clock.Time) {
	a := arrivalOf(s, at, now)
	for _, hash := range s.suspended {
		u := r.suspensions[hash]
		at := u.indexOf(s)
		if at < 0 {
			continue
		}
		if shown := u.writers[at].shown; shown == shownAlive || shown == shownNothing && complete {
			a.Hash, a.Key = hash, u.key
			r.restore(u, &a)
		}
		r.unsuspend(s, hash)
	}
	s.suspended, s.forgotten = nil, false
}

func (r *Reader) restore(u *suspension, a *Arrival) {
	i := r.Lookup(a.Hash)
	if i == nil && r.Room(nil, 0, 0) != TooManyInstances {
		i = r.addInstance(a.Hash, a.Key)
		i.state, i.generations = NoWriters, u.generations
	}
	if i == nil || i.state == Disposed {
		return
	}
	i.accepted = true
	r.register(i, a.Source, a.Received)
	if i.state == NoWriters {
		i.revive()
		r.deadlines.touch(&i.deadline, i.Hash, a.Received)
		r.notify(i, a)
	}
}

// ForgetSource gives up the instances of a writer that has been away too long, or will not return.
func (r *Reader) ForgetSource(s *Source) {
	for _, hash := range s.suspended {
		r.unsuspend(s, hash)
	}
	s.suspended, s.forgotten = nil, true
}
