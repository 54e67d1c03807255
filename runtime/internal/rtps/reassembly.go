package rtps

import (
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// An assembly has stalled once it is more than stallGrace behind slowestPace, in bytes a second.
const (
	stallGrace  = time.Second
	slowestPace = 64 << 10
	// maxExamined bounds the search for a stalled assembly among those of one rank.
	maxExamined = 16
)

// rank says who gives way when memory is short. One fragment can claim any size, so a claim
// counts for as much as its writer has shown.
type rank uint8

const (
	ofStranger rank = iota // anyone could have invented its writer
	early                  // it cannot be delivered before another
	due
	accustomed // it is due, and its writer has completed one of half the size
	ranks
)

// Reassembly is a hard cap on the sizes of all of a participant's unfinished samples.
// It is safe for concurrent use.
type Reassembly struct {
	MaxSampleSize, MaxMemory int

	mu     sync.Mutex
	used   int
	claims [ranks]struct{ oldest, newest *claim }
}

// claim is one assembly's share of a Reassembly.
type claim struct {
	owner        *WriterProxy
	slot         *slot
	rank         rank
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
		loser := r.loserTo(c)
		if r.mu.Unlock(); loser == nil {
			return false
		}
		p := loser.owner
		p.sink.Drop(DropReassemblyFull)
		p.vacate(loser.slot.Seq)
		c.owner.reader.leave(p.reader)
		r.mu.Lock()
	}
	list := &r.claims[c.rank]
	if c.older = list.newest; c.older == nil {
		list.oldest = c
	} else {
		c.older.newer = c
	}
	list.newest = c
	r.used += c.slot.size
	r.mu.Unlock()
	return true
}

// loserTo returns a claim that must give way to c, and has entered its reader.
func (r *Reassembly) loserTo(c *claim) *claim {
	ours := c.owner.reader
	for rank := range ranks {
		other := r.claims[rank].oldest
		for n := 0; other != nil && n < maxExamined; n, other = n+1, other.newer {
			if !ours.enter(other.owner.reader) {
				continue
			}
			if rank < c.rank || other.stalled(c.began) {
				return other
			}
			ours.leave(other.owner.reader)
		}
		if c.rank == ofStranger {
			break
		}
	}
	return nil
}

func (r *Reassembly) release(c *claim) {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := &r.claims[c.rank]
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

// enter takes another reader's lock. Waiting for it while we hold our own could deadlock.
func (r *Reader) enter(other *Reader) bool { return other == r || other.Lock.TryLock() }

func (r *Reader) leave(other *Reader) {
	if other != r {
		other.Lock.Unlock()
	}
}
