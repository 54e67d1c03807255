package history

import (
	"bytes"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// InstanceState says whether an instance exists.
type InstanceState uint8

// The states of an instance.
const (
	Alive InstanceState = iota
	Disposed
	NoWriters
)

// Generations count how often an instance has come back to life, by what it came back from.
type Generations struct{ Disposed, NoWriters uint32 }

// Instance is what a reader knows of one key.
type Instance struct {
	// What every sample touches comes first.
	Hash        wire.KeyHash
	state       InstanceState
	viewed      bool
	accepted    bool // otherwise the filter has refused all of it, and only its owner is recorded
	freed       bool
	superseded  bool // the last value taken is not in current, since a later one was queued
	generations Generations
	first, last *entry
	values      int // entries that are not notices
	firstWriter registration
	withheld    *entry // the last sample that the time-based filter held back
	current     *currentValue

	writers    []*registration
	soleWriter [1]*registration // backs writers until there are two

	deadline                     *moment[wire.KeyHash]
	separation, purge, retention *moment[*Instance]

	Key      []byte // never changes; nil where the reader does not know the type
	latest   wire.Timestamp
	latestBy *Origin
	alias    *alias
}

// alias is another vendor's hash of an instance's key.
type alias struct {
	hash wire.KeyHash
	of   *Instance
}

func (a *alias) key() []byte    { return a.hash[:] }
func (i *Instance) key() []byte { return i.Hash[:] }

// State says whether the instance exists. It reports false for one that the filter has never accepted.
func (i *Instance) State() (InstanceState, bool) { return i.state, i.accepted }

func (i *Instance) revive() {
	if i.state == Disposed {
		i.generations.Disposed++
	} else {
		i.generations.NoWriters++
	}
	i.state, i.viewed = Alive, false
	i.purge.leave()
	i.retention.leave()
}

func (r *Reader) addInstance(hash wire.KeyHash, key []byte) *Instance {
	i := &Instance{Hash: hash}
	i.Key, i.writers = keep(key, &i.Hash), i.soleWriter[:0]
	r.instances.add(i)
	if u := r.suspensions[hash]; u != nil {
		i.current, u.current = u.current, nil
	}
	return i
}

// keep returns a lasting copy of a key. A short one is the start of its hash, and stays there.
func keep(key []byte, hash *wire.KeyHash) []byte {
	if len(key) != 0 && bytes.HasPrefix(hash[:], key) {
		return hash[:len(key)]
	}
	return bytes.Clone(key)
}

// Lookup returns the instance with a key hash, or nil.
func (r *Reader) Lookup(hash wire.KeyHash) *Instance {
	if r.recent == nil || r.recent.Hash != hash {
		r.recent = r.instances.get(hash[:])
	}
	return r.recent
}

// Alias notes that some vendor hashes the key of i differently, and may dispose by that hash alone.
func (r *Reader) Alias(i *Instance, hash wire.KeyHash) {
	if i.freed || i.alias != nil && i.alias.hash == hash || r.aliases.get(hash[:]) != nil {
		return
	}
	if i.alias != nil {
		r.aliases.remove(i.alias)
	}
	i.alias = &alias{hash, i}
	r.aliases.add(i.alias)
}

// LookupAlias returns the instance that a peer means by a hash, or nil.
func (r *Reader) LookupAlias(hash wire.KeyHash) *Instance {
	if a := r.aliases.get(hash[:]); a != nil {
		return a.of
	}
	return r.Lookup(hash)
}

// freeIfSpent frees an instance that has no sample, once it has no writer or was disposed long enough ago.
// An exclusive reader keeps a disposed one, since its owner still keeps the other writers out.
func (r *Reader) freeIfSpent(i *Instance) {
	outlived := i.state == Disposed && !r.config.Exclusive && !i.retention.waiting()
	if i.first != nil || i.freed || len(i.writers) != 0 && !outlived {
		return
	}
	for len(i.writers) != 0 {
		i.writers[0].source.freedDisposed = true
		r.unlink(i.writers[0])
	}
	i.freed, r.recent = true, nil
	r.suspendCurrent(i)
	i.leaveTimelines()
	r.instances.remove(i)
	if r.instances.count == 0 {
		r.spare, r.spares = nil, 0
	}
	if i.alias != nil {
		r.aliases.remove(i.alias)
	}
}

func (i *Instance) leaveTimelines() {
	i.deadline.leave()
	i.separation.leave()
	i.purge.leave()
	i.retention.leave()
}

// endOldestRetention reports whether any disposed instance was being retained.
func (r *Reader) endOldestRetention() bool {
	i := r.retained.popDue(clock.Never - 1)
	if i != nil {
		r.freeIfSpent(i)
	}
	return i != nil
}

// end moves an instance out of life, and queues a notice that says so.
func (r *Reader) end(i *Instance, state InstanceState, a *Arrival) {
	r.releaseWithheld(i)
	i.state = state
	i.leaveTimelines()
	r.purges[state].touch(&i.purge, i, a.Received)
	if state == Disposed && !r.config.Exclusive {
		r.retained.touch(&i.retention, i, a.Received)
		if r.retained.count > maxRetained {
			r.endOldestRetention()
		}
	}
	r.notify(i, a)
}

// notify queues a notice of the instance's present state.
func (r *Reader) notify(i *Instance, a *Arrival) {
	if r.config.NoNotices || !i.accepted {
		return
	}
	e := r.newEntry(i, a)
	e.notice, e.announces = true, i.state
	r.enqueue(e)
}
