package watch

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/dds"
)

// keptReaders is how many readers stay open with no writer. A writer of such a kind finds
// its reader waiting, and so none of its first samples is missed.
const keptReaders = 8

// readers holds a reader for each kind of writer. Several may hear one writer, and the
// samples of only one of them count.
type readers[T any, K comparable] struct {
	mu       sync.Mutex
	byKind   map[kind[K]]*reader[T]
	writers  map[dds.GUID]*writer[T]
	ofClosed map[string]Misses
}

type kind[K comparable] struct {
	policies string
	typ      K
}

type reader[T any] struct {
	*dds.Reader[T]
	policies string
	closed   chan struct{}
	// heard is the writer of the last sample. Only the reader's handler uses it.
	heard *writer[T]
}

type writer[T any] struct {
	guid     dds.GUID
	policies string     // those that suit it, once it is discovered
	served   *reader[T] // the reader of its kind
	changes  int        // how often it has been announced or has gone
	// owner is the first reader with those policies to hear it. It changes under the lock.
	owner atomic.Pointer[reader[T]]
}

func (r *reader[T]) addMisses(to map[string]Misses) {
	drops, total := r.Stats().Drops, to[r.Topic()]
	total.Lost += uint64(r.Status().SamplesLost)
	total.Dropped += drops["replaced_before_taken"] + drops["history_full"]
	if total != (Misses{}) {
		to[r.Topic()] = total
	}
}

// writer is called with the lock held.
func (s *readers[T, K]) writer(guid dds.GUID) *writer[T] {
	if s.writers == nil {
		s.byKind, s.writers, s.ofClosed = map[kind[K]]*reader[T]{}, map[dds.GUID]*writer[T]{}, map[string]Misses{}
	}
	if s.writers[guid] == nil {
		s.writers[guid] = &writer[T]{guid: guid}
	}
	return s.writers[guid]
}

func (s *readers[T, K]) expect(guid dds.GUID, policies string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.writer(guid)
	w.policies = policies
	w.changes++
	if owner := w.owner.Load(); owner != nil && owner.policies != policies {
		w.owner.Store(nil)
	}
}

// open returns a new reader for a writer, or nil if its kind has one.
func (s *readers[T, K]) open(guid dds.GUID, k kind[K], open func() (*dds.Reader[T], error)) (opened *reader[T], err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKind[k] == nil {
		r, err := open()
		if err != nil {
			return nil, err
		}
		opened = &reader[T]{Reader: r, policies: k.policies, closed: make(chan struct{})}
		s.byKind[k] = opened
	}
	if w := s.writer(guid); w.policies == k.policies {
		w.served = s.byKind[k]
	}
	return opened, nil
}

// owns reports whether r is the reader whose samples from a writer count. That need not be the
// one of the writer's type: an older one may have matched first, and has the first samples.
func (s *readers[T, K]) owns(r *reader[T], guid dds.GUID) bool {
	if w := r.heard; w != nil && w.guid == guid && w.owner.Load() == r {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.writer(guid)
	if w.policies == "" || w.policies == r.policies {
		w.owner.CompareAndSwap(nil, r)
	}
	r.heard = w
	return w.owner.Load() == r
}

// depart notes that a writer has gone, and returns a number for forget.
func (s *readers[T, K]) depart(guid dds.GUID) (departure int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.writer(guid)
	w.changes++
	return w.changes
}

// forget drops a writer unless it has come back since a departure, and closes the readers that are left idle.
func (s *readers[T, K]) forget(guid dds.GUID, departure int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	gone := s.writers[guid]
	if gone == nil || gone.changes != departure {
		return false
	}
	gone.owner.Store(nil)
	delete(s.writers, guid)
	if len(s.byKind) <= keptReaders {
		return true
	}
	busy := make(map[*reader[T]]bool)
	for _, w := range s.writers {
		busy[w.served], busy[w.owner.Load()] = true, true
	}
	for k, r := range s.byKind {
		if !busy[r] && len(s.byKind) > keptReaders && r.Stats().Queued == 0 {
			s.close(k)
		}
	}
	return true
}

func (s *readers[T, K]) all() []*reader[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.byKind))
}

func (s *readers[T, K]) closeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k := range s.byKind {
		s.close(k)
	}
}

func (s *readers[T, K]) close(k kind[K]) {
	s.byKind[k].addMisses(s.ofClosed)
	_ = s.byKind[k].Close() // a reader has nothing to lose by closing
	close(s.byKind[k].closed)
	delete(s.byKind, k)
}

func (s *readers[T, K]) missed() map[string]Misses {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := map[string]Misses{}
	maps.Copy(total, s.ofClosed)
	for _, r := range s.byKind {
		r.addMisses(total)
	}
	return total
}
