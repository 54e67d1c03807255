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
	// NoNotices queues values only.
	NoNotices bool
	// Filtered says that values may be refused, so that the end of an unknown instance is no news.
	Filtered bool
	// KeepsCurrent remembers the latest value taken of every instance, and not only where that is cheap.
	KeepsCurrent bool
	// Verbatim queues each change as it came, payload included, and tracks no instance.
	Verbatim bool
	// SharesStandIns suits a verbatim history whose keys come again and again.
	SharesStandIns bool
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

// Reader is the history of one reader. It queues values, and notices of the state of
// instances, in the order of their arrival.
type Reader struct {
	Buffers buffer.Cache
	// DeferTrim lets instances grow past their depth until Trim, for a taker that is about to run.
	DeferTrim bool
	// OnQueue, unless nil, is told of each instance that gets a sample.
	OnQueue func(*Instance)

	config    ReaderConfig
	dropped   *drops.Counters
	instances table[Instance, *Instance]
	aliases   table[alias, *alias]
	recent    *Instance
	standIns  map[wire.KeyHash]*Instance
	overfull  []*Instance
	// currentBytes is the memory of the values that are kept for Current.
	currentBytes int
	// laterWriters holds the registrations that are not part of their instances.
	laterWriters map[pairing]*registration
	suspensions  map[wire.KeyHash]*suspension
	// sweepAt is when to look for expired samples behind one that outlives them.
	sweepAt, sweepNotBefore clock.Time
	queue

	deadlines   timeline[wire.KeyHash]
	separations timeline[*Instance]
	purges      [NoWriters + 1]timeline[*Instance]
	retained    timeline[*Instance]
}

// NewReader returns an empty history.
func NewReader(config ReaderConfig, dropped *drops.Counters) *Reader {
	return &Reader{config: config, dropped: dropped, sweepAt: clock.Never, retained: timeline[*Instance]{period: retention}}
}

// SetTiming changes the periods.
func (r *Reader) SetTiming(t ReaderTiming, now clock.Time) {
	starting := r.deadlines.period == 0
	r.deadlines.setPeriod(t.Deadline)
	r.separations.setPeriod(t.MinSeparation)
	r.purges[Disposed].setPeriod(t.PurgeDisposed)
	r.purges[NoWriters].setPeriod(t.PurgeNoWriters)
	for _, i := range r.instances.all() {
		if starting && i.state == Alive && i.accepted {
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

// SetFiltered changes [ReaderConfig.Filtered].
func (r *Reader) SetFiltered(filtered bool) { r.config.Filtered = filtered }

// Held returns what is queued.
func (r *Reader) Held() Usage { return r.used }

// InstanceCount returns how many instances the history knows.
func (r *Reader) InstanceCount() int { return r.instances.count }

// Concerns reports whether a change that ends an instance, nil if unknown, means anything to the reader.
func (r *Reader) Concerns(i *Instance, a *Arrival) bool {
	switch {
	case i != nil || r.config.Verbatim:
		return true
	case a.Status&wire.Disposed == 0:
		return false
	case r.suspensions[a.Hash] != nil || r.config.Exclusive:
		return true
	}
	// A writer that unregisters what it disposed long ago says that it is disposed once more.
	repeated := a.Status&wire.Unregistered != 0 && a.Source.freedDisposed
	return !r.config.Filtered && !repeated
}

// Room says whether a change of an instance, nil if new, fits now.
// Instances that are merely retained give way to a new one.
func (r *Reader) Room(i *Instance, status wire.Status, size int) Refusal {
	if i == nil {
		for r.instances.count >= r.config.Limits.Instances {
			if !r.endOldestRetention() {
				return TooManyInstances
			}
		}
		return r.config.Limits.check(r.used, 0, size)
	}
	switch {
	case status != 0 && (r.config.NoNotices || !i.accepted):
		return Admitted // it queues nothing
	case status != 0 && i.state == Alive && (r.config.Depth != Unlimited || i.last == nil || i.last.isValue()):
		return Admitted // a writer that is closing need not wait for room
	case i.values >= r.config.Depth:
		return Admitted // it replaces one
	}
	return r.config.Limits.check(r.used, i.values, size)
}

// Add applies a change to its instance, nil if new, and returns the instance. A value has
// passed Arbitrate. The history owns the payload from then on.
func (r *Reader) Add(i *Instance, a *Arrival) *Instance {
	if r.config.Verbatim {
		r.enqueue(r.newEntry(r.standIn(a.Hash), a))
		return nil
	}
	if i == nil {
		i = r.instanceFor(a)
	}
	if a.Status == 0 {
		r.addValue(i, a)
		return i
	}
	r.Buffers.Put(a.Payload)
	a.Payload = nil
	r.NoteEnd(a)
	if a.Status&wire.Disposed != 0 {
		r.dispose(i, a)
	}
	if a.Status&wire.Unregistered != 0 {
		r.unregister(i, a)
	}
	return i
}

// instanceFor adds the instance of a change. A suspended one goes on from where it was.
func (r *Reader) instanceFor(a *Arrival) *Instance {
	i := r.addInstance(a.Hash, a.Key)
	i.accepted = !r.config.Filtered
	if u := r.suspensions[a.Hash]; u != nil {
		i.state, i.generations, i.accepted = NoWriters, u.generations, true
	}
	return i
}

// standIn returns an instance that only carries the hash of a verbatim change. Where no depth applies,
// changes of one key can share it, so that a warm one allocates nothing.
func (r *Reader) standIn(hash wire.KeyHash) *Instance {
	if !r.config.SharesStandIns {
		return &Instance{Hash: hash, freed: true}
	}
	if r.standIns == nil || len(r.standIns) > maxStandIns {
		r.standIns = map[wire.KeyHash]*Instance{}
	}
	i := r.standIns[hash]
	if i == nil {
		i = &Instance{Hash: hash, freed: true}
		r.standIns[hash] = i
	}
	return i
}

func (r *Reader) addValue(i *Instance, a *Arrival) {
	r.register(i, a.Source, a.Received)
	r.noteLatest(i, a)
	if i.state != Alive {
		i.revive()
	}
	i.accepted = true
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

func (r *Reader) dispose(i *Instance, a *Arrival) {
	r.register(i, a.Source, clock.Never)
	if cause := r.Arbitrate(i, a); cause != "" {
		r.dropped.Add(cause, 1)
		return
	}
	r.noteLatest(i, a)
	r.dropSuspension(a.Hash)
	if i.state != Disposed {
		r.end(i, Disposed, a)
	}
}

// Claim takes a value of an instance, nil if new, that is not to be queued: it lost in Arbitrate,
// or the filter refused it. Its writer still has the instance, and may own it.
func (r *Reader) Claim(i *Instance, a *Arrival) {
	if i == nil && r.config.Exclusive && r.Room(nil, 0, 0) != TooManyInstances {
		i = r.instanceFor(a)
	}
	if i == nil {
		return
	}
	r.register(i, a.Source, a.Received)
	if r.Arbitrate(i, a) == "" {
		r.noteLatest(i, a)
	}
}

// Refuse takes a value that has passed Arbitrate and that the filter has refused. Its writer has kept the deadline.
func (r *Reader) Refuse(i *Instance, a *Arrival) {
	r.Claim(i, a)
	r.Confirm(a)
	if i != nil && i.accepted && i.state == Alive {
		r.deadlines.touch(&i.deadline, i.Hash, a.Received)
	}
}

func (r *Reader) noteLatest(i *Instance, a *Arrival) {
	if r.config.BySourceTime {
		i.latest, i.latestBy = a.Timestamp, a.Source.Origin
	}
}

// Arbitrate returns why a change of an instance loses to another writer's or to a later one, if it does.
func (r *Reader) Arbitrate(i *Instance, a *Arrival) drops.Cause {
	if r.config.Exclusive && i.ownedByAnother(a, r.deadlines.period) {
		return DropNotOwner
	}
	if i.latestBy != nil && (a.Timestamp < i.latest || a.Timestamp == i.latest && i.latestBy.Writer.Compare(a.Source.Writer) < 0) {
		return DropOutdated
	}
	return ""
}

func (r *Reader) withhold(e *entry) {
	i := e.instance
	r.dropWithheld(i)
	i.withheld = e
	if !r.config.KeepLastFiltered {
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
	due := min(r.sweepAt, r.deadlines.due(), r.separations.due(), r.purges[Disposed].due(), r.purges[NoWriters].due(), r.retained.due())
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
	for r.retained.due() <= now {
		r.endOldestRetention()
	}
	r.deadlines.restartDue(now, missed)
}
