package rtps

import (
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// priority says who gives way when memory is short. One fragment can claim any size, so a claim
// counts for as much as its writer has shown.
type priority uint8

const (
	unvalidated priority = iota // anyone could have invented its writer
	early                       // it cannot be delivered before another
	due
	proven // it is due, and its writer has completed one of half the size
	priorities
)

// Reassembly is a hard cap on the sizes of all of a participant's unfinished samples.
// It is safe for concurrent use.
type Reassembly struct {
	MaxSampleSize, MaxMemory int

	mu     sync.Mutex
	used   int
	claims [priorities]struct{ oldest, newest *claim }
}

// claim is one assembly's share of a Reassembly.
type claim struct {
	owner        *WriterProxy
	slot         *slot
	priority     priority
	began        clock.Time
	older, newer *claim
}

func (c *claim) stalled(now clock.Time) bool {
	s := c.slot
	arrived := time.Duration(s.total-s.missing) * time.Duration(s.fragmentSize)
	return now.Sub(c.began) > stallGrace+arrived*time.Second/slowestPace
}

// reserve enters a claim, if need be in the place of others, and reports whether it could.
func (r *Reassembly) reserve(c *claim) bool {
	r.mu.Lock()
	for c.slot.size > r.MaxMemory-r.used {
		victim := r.victimFor(c)
		r.mu.Unlock()
		if victim == nil {
			return false
		}
		p := victim.owner
		p.sink.Drop(DropReassemblyFull)
		p.vacate(victim.slot.Seq)
		c.owner.reader.unlock(p.reader)
		r.mu.Lock()
	}
	list := &r.claims[c.priority]
	c.older = list.newest
	if c.older == nil {
		list.oldest = c
	} else {
		c.older.newer = c
	}
	list.newest = c
	r.used += c.slot.size
	r.mu.Unlock()
	return true
}

// victimFor returns a claim that must give way to c, and has locked its reader.
func (r *Reassembly) victimFor(c *claim) *claim {
	ours := c.owner.reader
	for priority := range priorities {
		other := r.claims[priority].oldest
		for n := 0; other != nil && n < maxExamined; n, other = n+1, other.newer {
			if !ours.tryLock(other.owner.reader) {
				continue
			}
			if priority < c.priority || other.stalled(c.began) {
				return other
			}
			ours.unlock(other.owner.reader)
		}
		if c.priority == unvalidated {
			break
		}
	}
	return nil
}

func (r *Reassembly) release(c *claim) {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := &r.claims[c.priority]
	if c.older == nil {
		list.oldest = c.newer
	} else {
		c.older.newer = c.newer
	}
	if c.newer == nil {
		list.newest = c.older
	} else {
		c.newer.older = c.older
	}
	r.used -= c.slot.size
	*c = claim{}
}

// tryLock takes another reader's lock. Waiting for it while we hold our own could deadlock.
func (r *Reader) tryLock(other *Reader) bool { return other == r || other.Lock.TryLock() }

func (r *Reader) unlock(other *Reader) {
	if other != r {
		other.Lock.Unlock()
	}
}
