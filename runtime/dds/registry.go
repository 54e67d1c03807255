package dds

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// registry lists a participant's open endpoints, and gives out their ids.
type registry struct {
	mu      sync.Mutex
	closed  bool
	lastKey uint32
	writers map[wire.EntityID]*writer
	readers map[wire.EntityID]*reader
	// retired sums the counters of the endpoints that have closed.
	retired ParticipantStats
	// feeds is guarded by discovery's lock.
	feeds feeds
}

var errNoIDs = errors.New("the participant has used up its 8 million endpoint ids")

// add calls create with a new id. Ids are never used again, so a late packet finds no one.
func (r *registry) add(kind wire.EntityKind, create func(wire.EntityID)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed:
		return ErrClosed
	case r.lastKey == discovery.MaxEntityKey:
		return errNoIDs
	case r.lastKey == 0:
		r.writers, r.readers = make(map[wire.EntityID]*writer), make(map[wire.EntityID]*reader)
	}
	r.lastKey++
	create(wire.UserEntity(r.lastKey, kind))
	return nil
}

func (r *registry) remove(id wire.EntityID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w := r.writers[id]; w != nil {
		r.retired.Writers.add(w.Stats())
	} else if reader := r.readers[id]; reader != nil {
		r.retired.Readers.add(reader.Stats())
	}
	delete(r.writers, id)
	delete(r.readers, id)
}

func (r *registry) list() ([]*writer, []*reader) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.writers)), slices.Collect(maps.Values(r.readers))
}

// close refuses new endpoints, and returns the open ones.
func (r *registry) close() ([]*writer, []*reader) {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	return r.list()
}
