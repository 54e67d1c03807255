package history

import (
	"bytes"
	"net/netip"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// InstanceState says whether an instance exists.
type InstanceState uint8

// The states of an instance.
const (
	Alive InstanceState = iota
	Disposed
	NoWriters
)

// Source is a writer as one reader's history sees it.
type Source struct {
	*Origin
	Strength int32
	Lifespan time.Duration // zero means none

	registered int // instances that it has written and not unregistered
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

// Generations count how often an instance has come back to life, by what it came back from.
type Generations struct{ Disposed, NoWriters uint32 }

// Instance is what a reader knows of one key.
type Instance struct {
	// What every sample touches comes first.
	Hash        wire.KeyHash
	state       InstanceState
	viewed      bool
	forgotten   bool
	generations Generations
	first, last *entry
	values      int // entries that are not notices
	writers     []registration
	soleWriter  [1]registration // backs writers until there are two
	withheld    *entry          // the last sample that the time-based filter held back

	deadline          *moment[wire.KeyHash]
	separation, purge *moment[*Instance]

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

// State says whether the instance exists.
func (i *Instance) State() InstanceState { return i.state }

// registration joins a writer to an instance that it has changed.
type registration struct {
	*Source
	// claimed is when it last wrote a value, or Never if it has disposed the instance since.
	claimed clock.Time
}

func (i *Instance) register(a *Arrival) {
	claimed := a.Received
	if a.Status != 0 {
		claimed = clock.Never
	}
	for at := range i.writers {
		if i.writers[at].Source == a.Source {
			i.writers[at].claimed = claimed
			return
		}
	}
	i.writers = append(i.writers, registration{a.Source, claimed})
	a.Source.registered++
}

func (i *Instance) unregister(s *Source) (was bool) {
	at := slices.IndexFunc(i.writers, func(w registration) bool { return w.Source == s })
	if at < 0 {
		return false
	}
	i.writers = slices.Delete(i.writers, at, at+1)
	s.registered--
	return true
}

// ownedByAnother reports whether a stronger writer has the instance, and keeps its deadline.
func (i *Instance) ownedByAnother(a *Arrival, deadline time.Duration) bool {
	for _, w := range i.writers {
		if w.Source != a.Source && w.outranks(a.Source) && (deadline == 0 || w.claimed.Add(deadline) > a.Received) {
			return true
		}
	}
	return false
}

func (i *Instance) revive() {
	if i.state == Disposed {
		i.generations.Disposed++
	} else {
		i.generations.NoWriters++
	}
	i.state, i.viewed = Alive, false
	i.purge.leave()
}

func (r *Reader) addInstance(hash wire.KeyHash, key []byte) *Instance {
	i := &Instance{Hash: hash}
	i.Key, i.writers = keep(key, &i.Hash), i.soleWriter[:0]
	r.instances.add(i)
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
	if i.forgotten || i.alias != nil && i.alias.hash == hash || r.aliases.get(hash[:]) != nil {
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

// forgetIfSpent frees an instance that has no writer and no sample.
func (r *Reader) forgetIfSpent(i *Instance) {
	if len(i.writers) != 0 || i.first != nil || i.forgotten {
		return
	}
	i.forgotten, r.recent = true, nil
	i.deadline.leave()
	i.separation.leave()
	i.purge.leave()
	if r.instances.remove(i); r.instances.count == 0 {
		r.spare, r.spares = nil, 0
	}
	if i.alias != nil {
		r.aliases.remove(i.alias)
	}
}

// end moves an instance out of life, and queues a notice that says so.
func (r *Reader) end(i *Instance, state InstanceState, a *Arrival) {
	r.releaseWithheld(i)
	i.state = state
	i.deadline.leave()
	i.separation.leave()
	i.purge.leave()
	r.purges[state].touch(&i.purge, i, a.Received)
	notice := r.newEntry(i, a)
	notice.announces = state
	r.enqueue(notice)
}

// LoseSource unregisters a writer that has gone, or is no longer alive, from every instance.
func (r *Reader) LoseSource(s *Source, at wire.Timestamp, now clock.Time) {
	if s.registered == 0 {
		return
	}
	a := Arrival{Source: s, Attributes: wire.Attributes{Timestamp: at}, Received: now, ReceivedAt: at}
	for _, i := range r.instances.all() {
		r.unregister(i, &a)
	}
}

func (r *Reader) unregister(i *Instance, a *Arrival) {
	if i.unregister(a.Source) && len(i.writers) == 0 && i.state == Alive {
		r.end(i, NoWriters, a)
	}
	r.forgetIfSpent(i)
}
