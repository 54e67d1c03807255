package history

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why a reader's history drops samples.
const (
	DropReplaced   drops.Cause = "replaced_before_taken"
	DropNotOwner   drops.Cause = "not_owner"
	DropOutdated   drops.Cause = "older_than_latest"
	DropTimeFilter drops.Cause = "time_filter"
	DropLifespan   drops.Cause = "lifespan_expired"
	DropPurged     drops.Cause = "purged"
)

// ReaderConfig says what a Reader keeps.
type ReaderConfig struct {
	Depth  int // how many values of an instance are kept
	Limits Limits
	// Exclusive lets only the strongest writer of an instance change it.
	Exclusive bool
	// BySourceTime drops a change that is older than its instance's latest.
	BySourceTime bool
	// KeepLastFiltered delivers the last sample that the time-based filter held back, in the end.
	KeepLastFiltered bool
	// Verbatim queues each change as it came, payload included, and tracks no instance.
	Verbatim bool
}

// ReaderTiming holds the periods that can change on a live reader. Zero means none.
type ReaderTiming struct {
	Deadline, MinSeparation, PurgeDisposed, PurgeNoWriters time.Duration
}

// Arrival is a change that is offered to a Reader.
type Arrival struct {
	wire.Attributes
	Source     *Source
	Received   clock.Time
	ReceivedAt wire.Timestamp // the same on the wall clock
	Expires    clock.Time     // zero means never
	Hash       wire.KeyHash
	Key        []byte // copied if the instance is new
	Payload    *buffer.Buffer
}

// Reader is the history of one reader. It queues values, and notices that an instance
// has ended, in the order of their arrival.
type Reader struct {
	Buffers buffer.Cache
	// Lenient lets instances grow past their depth until Trim, for a taker that is about to run.
	Lenient bool

	config    ReaderConfig
	dropped   *drops.Counters
	instances table[Instance, *Instance]
	aliases   table[alias, *alias]
	recent    *Instance
	overfull  []*Instance
	// sweepAt is when to look for expired samples behind one that outlives them.
	sweepAt, sweepNotBefore clock.Time
	queue

	deadlines   timeline[wire.KeyHash]
	separations timeline[*Instance]
	purges      [NoWriters + 1]timeline[*Instance]
}

// NewReader returns an empty history.
func NewReader(config ReaderConfig, dropped *drops.Counters) *Reader {
	return &Reader{config: config, dropped: dropped, sweepAt: clock.Never}
}

// SetTiming changes the periods.
func (r *Reader) SetTiming(t ReaderTiming, now clock.Time) {
	starting := r.deadlines.period == 0
	r.deadlines.setPeriod(t.Deadline)
	r.separations.setPeriod(t.MinSeparation)
	r.purges[Disposed].setPeriod(t.PurgeDisposed)
	r.purges[NoWriters].setPeriod(t.PurgeNoWriters)
	for _, i := range r.instances.all() {
		if starting && i.state == Alive {
			r.deadlines.touch(&i.deadline, i.Hash, now)
		}
		if !i.separation.waiting() {
			r.releaseWithheld(i)
		}
		if i.state != Alive && !i.purge.waiting() {
			r.purges[i.state].touch(&i.purge, i, now)
		}
	}
}

// Held returns what is queued.
func (r *Reader) Held() Usage { return r.used }

// InstanceCount returns how many instances the history knows.
func (r *Reader) InstanceCount() int { return r.instances.count }

// Room says whether a change of an instance, nil if new, fits now.
func (r *Reader) Room(i *Instance, status wire.Status, size int) Refusal {
	switch {
	case i == nil && status == wire.Unregistered:
		return Admitted // it says nothing
	case i == nil && r.instances.count >= r.config.Limits.Instances:
		return TooManyInstances
	case i == nil:
		return r.config.Limits.check(r.used, 0, size)
	case status != 0 && i.state == Alive && (r.config.Depth != Unlimited || i.last == nil || i.last.isValue()):
		return Admitted // a writer that is closing need not wait for room
	case i.values >= r.config.Depth:
		return Admitted // it replaces one
	}
	return r.config.Limits.check(r.used, i.values, size)
}

// Add applies a change to its instance, nil if new, which it returns if there then is one.
// It owns the payload from then on.
func (r *Reader) Add(i *Instance, a *Arrival) *Instance {
	if r.config.Verbatim {
		r.enqueue(r.newEntry(&Instance{Hash: a.Hash, forgotten: true}, a))
		return nil
	}
	if a.Status != 0 {
		r.Buffers.Put(a.Payload)
		a.Payload = nil
	}
	if i == nil && a.Status == wire.Unregistered {
		return nil
	}
	if i == nil {
		i = r.addInstance(a.Hash, a.Key)
	}
	if a.Status != wire.Unregistered {
		i.register(a)
		r.apply(i, a)
	}
	if a.Status&wire.Unregistered != 0 {
		r.unregister(i, a)
	}
	return i
}

func (r *Reader) apply(i *Instance, a *Arrival) {
	if cause := r.arbitrate(i, a); cause != "" {
		r.Buffers.Put(a.Payload)
		r.dropped.Add(cause, 1)
		return
	}
	if a.Status != 0 {
		if i.state != Disposed {
			r.end(i, Disposed, a)
		}
		return
	}
	if i.state != Alive {
		i.revive()
	}
	r.deadlines.touch(&i.deadline, i.Hash, a.Received)
	e := r.newEntry(i, a)
	if i.separation.waiting() && i.separation.at.Add(r.separations.period) > a.Received {
		r.withhold(e)
		return
	}
	r.dropWithheld(i)
	r.separations.touch(&i.separation, i, a.Received)
	r.enqueue(e)
}

// arbitrate returns why a change loses to another writer's or a later one, if it does.
func (r *Reader) arbitrate(i *Instance, a *Arrival) drops.Cause {
	if r.config.Exclusive && i.ownedByAnother(a, r.deadlines.period) {
		return DropNotOwner
	}
	if r.config.BySourceTime {
		tie := a.Timestamp == i.latest && i.latestBy != nil
		if a.Timestamp < i.latest || tie && i.latestBy.Writer.Compare(a.Source.Writer) < 0 {
			return DropOutdated
		}
		i.latest, i.latestBy = a.Timestamp, a.Source.Origin
	}
	return ""
}

func (r *Reader) withhold(e *entry) {
	i := e.instance
	r.dropWithheld(i)
	if i.withheld = e; !r.config.KeepLastFiltered {
		r.dropWithheld(i)
	}
}

func (r *Reader) dropWithheld(i *Instance) {
	if e := i.withheld; e != nil {
		i.withheld = nil
		r.Buffers.Put(e.payload)
		r.recycle(e)
		r.dropped.Add(DropTimeFilter, 1)
	}
}

func (r *Reader) releaseWithheld(i *Instance) (released bool) {
	e := i.withheld
	if e == nil || r.Room(i, 0, len(e.payload.Contents())) != Admitted {
		r.dropWithheld(i)
		return false
	}
	i.withheld = nil
	r.enqueue(e)
	return true
}

// Due returns when Expire next has work.
func (r *Reader) Due() clock.Time {
	due := min(r.sweepAt, r.deadlines.due(), r.separations.due(), r.purges[Disposed].due(), r.purges[NoWriters].due())
	if r.first != nil && r.first.expires != 0 {
		due = min(due, r.first.expires)
	}
	return due
}

// Expire applies the policies that depend on time, and passes each instance that has
// missed its deadline to missed.
func (r *Reader) Expire(now clock.Time, missed func(wire.KeyHash)) {
	for r.first != nil && r.first.expired(now) {
		r.drop(r.first, DropLifespan)
	}
	if now >= r.sweepAt {
		r.sweep(now)
	}
	for i := r.separations.popDue(now); i != nil; i = r.separations.popDue(now) {
		if r.releaseWithheld(i) {
			r.separations.touch(&i.separation, i, now)
		}
	}
	for state := range r.purges {
		for i := r.purges[state].popDue(now); i != nil; i = r.purges[state].popDue(now) {
			for i.first != nil {
				r.drop(i.first, DropPurged)
			}
		}
	}
	r.deadlines.restartDue(now, missed)
}
