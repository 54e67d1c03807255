package history

import (
	"cmp"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Record is what is fixed about a sample when it arrives.
type Record struct {
	wire.Attributes
	Origin      *Origin
	ReceivedAt  wire.Timestamp
	Generations Generations
	Read        bool // it has been read before
}

// Sample is a value, or a notice that the state of an instance has changed.
type Sample struct {
	Record
	Payload *buffer.Buffer
	// Instance is for its Hash and Key, which need no lock.
	Instance *Instance
	// State is the one that a notice announces, or else the instance's present state.
	State InstanceState
	// Valid is false for a notice.
	Valid bool
	// New is set until a sample of this generation of the instance has been read or taken.
	New bool
}

// entry is a sample in two lists: the reader's and its instance's.
type entry struct {
	Record
	payload   *buffer.Buffer
	instance  *Instance
	expires   clock.Time
	notice    bool
	announces InstanceState // in a notice

	prev, next     *entry
	older, younger *entry
}

func (e *entry) isValue() bool               { return !e.notice }
func (e *entry) expired(now clock.Time) bool { return e.expires != 0 && e.expires <= now }

type queue struct {
	first, last *entry
	used        Usage
	spare       *entry
	spares      int
}

func (q *queue) newEntry(i *Instance, a *Arrival) *entry {
	e := q.spare
	if e == nil {
		e = new(entry)
	} else {
		q.spare, q.spares = e.next, q.spares-1
	}
	e.Attributes, e.Origin, e.ReceivedAt = a.Attributes, a.Source.Origin, a.ReceivedAt
	e.Generations, e.Read = i.generations, false
	e.payload, e.instance, e.expires, e.notice = a.Payload, i, a.Expires, false
	return e
}

func (q *queue) recycle(e *entry) {
	if q.spares < maxSpares {
		e.payload, e.instance, e.Extras, e.prev, e.older, e.younger = nil, nil, nil, nil, nil, nil
		e.next, q.spare = q.spare, e
		q.spares++
	}
}

func (r *Reader) enqueue(e *entry) {
	i := e.instance
	if e.isValue() {
		i.values++
	}
	if e.expires != 0 && r.last != nil && !r.last.expired(e.expires) {
		r.sweepAt = min(r.sweepAt, max(e.expires, r.sweepNotBefore))
	}
	e.prev, e.next, e.older, e.younger = r.last, nil, i.last, nil
	if r.last != nil {
		r.last.next = e
	} else {
		r.first = e
	}
	if i.last != nil {
		i.last.younger = e
	} else {
		i.first = e
	}
	r.last, i.last = e, e
	r.used.add(len(e.payload.Contents()))
	if r.OnQueue != nil {
		r.OnQueue(i)
	}
	if r.config.Depth == Unlimited {
		return
	}
	// Keeping the last few values needs only the latest notice.
	if e.older != nil && !e.older.isValue() && !r.DeferTrim {
		r.remove(e.older)
	}
	if !r.DeferTrim {
		r.trim(i)
	} else if i.values == r.config.Depth+1 {
		r.overfull = append(r.overfull, i)
	}
}

func (r *Reader) trim(i *Instance) {
	for i.values > r.config.Depth {
		r.drop(i.first, DropReplaced)
	}
}

// sweep frees the room of expired samples wherever they lie. Take and Read skip them anyway,
// so the longer the queue, the less often it is walked.
func (r *Reader) sweep(now clock.Time) {
	next, latest := clock.Never, clock.Time(0)
	for e := r.first; e != nil; {
		following := e.next
		switch expires := cmp.Or(e.expires, clock.Never); {
		case expires <= now:
			r.drop(e, DropLifespan)
		case expires < latest:
			next = min(next, expires)
		default:
			latest = expires
		}
		e = following
	}
	r.sweepNotBefore = now.Add(time.Duration(r.used.Samples) * time.Microsecond)
	r.sweepAt = max(next, r.sweepNotBefore)
}

// Overfull reports whether Trim may have work.
func (r *Reader) Overfull() bool { return len(r.overfull) != 0 }

// Trim drops what was let in past the depth.
func (r *Reader) Trim() {
	for _, i := range r.overfull {
		r.trim(i)
	}
	clear(r.overfull)
	r.overfull = r.overfull[:0]
}

func (r *Reader) drop(e *entry, cause drops.Cause) {
	r.dropped.Add(cause, 1)
	payload := e.payload
	r.remove(e) // which reads the payload's length
	r.Buffers.Put(payload)
}

// remove unlinks an entry, and leaves its payload to the caller.
func (r *Reader) remove(e *entry) {
	i := e.instance
	if e.prev != nil {
		e.prev.next = e.next
	} else {
		r.first = e.next
	}
	if e.next != nil {
		e.next.prev = e.prev
	} else {
		r.last = e.prev
	}
	if e.older != nil {
		e.older.younger = e.younger
	} else {
		i.first = e.younger
	}
	if e.younger != nil {
		e.younger.older = e.older
	} else {
		i.last = e.older
	}
	if e.isValue() {
		i.values--
	}
	r.used.remove(len(e.payload.Contents()))
	r.recycle(e)
	if i.state != Alive {
		r.freeIfSpent(i)
	}
}

func (e *entry) describe(s *Sample) {
	i := e.instance
	s.Record, s.Payload, s.Instance = e.Record, e.payload, i
	s.State, s.Valid, s.New = e.announces, e.isValue(), !i.viewed
	if s.Valid {
		s.State = i.state
	}
	if e.Generations == i.generations {
		i.viewed = true
	}
}

// Close recycles the payloads, some of which the garbage collector cannot free.
func (r *Reader) Close() {
	for e := r.first; e != nil; e = e.next {
		buffer.Put(e.payload)
	}
	for _, i := range r.instances.all() {
		if i.withheld != nil {
			buffer.Put(i.withheld.payload)
		}
	}
}

// Empty reports whether nothing is queued.
func (r *Reader) Empty() bool { return r.first == nil }

// oldest returns the first entry of an instance, or of all if that is nil.
func (r *Reader) oldest(of *Instance) *entry {
	if of != nil {
		return of.first
	}
	return r.first
}

// Take removes the oldest sample of an instance, or of all if that is nil. The caller owns
// its payload. The clock is read only for a sample that has a lifespan.
func (r *Reader) Take(of *Instance, s *Sample, c *clock.Clock) bool {
	for e := r.oldest(of); e != nil; e = r.oldest(of) {
		if e.expires != 0 && e.expired(c.Now()) {
			r.drop(e, DropLifespan)
			continue
		}
		e.describe(s)
		if !r.config.Verbatim {
			r.noteTaken(e, s)
		}
		r.remove(e)
		return true
	}
	return false
}

// Read appends the oldest samples of an instance, or of all if that is nil, until there are limit,
// and leaves them queued. It holds their payloads for the caller, who puts them back.
func (r *Reader) Read(samples []Sample, of *Instance, limit int, now clock.Time) []Sample {
	for e := r.oldest(of); e != nil && len(samples) < limit; {
		if !e.expired(now) {
			samples = append(samples, Sample{})
			e.describe(&samples[len(samples)-1])
			e.Read = true
			if e.payload != nil {
				e.payload.Hold()
			}
		}
		if of != nil {
			e = e.younger
		} else {
			e = e.next
		}
	}
	return samples
}
