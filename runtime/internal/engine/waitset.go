package engine

import (
	"context"
	"slices"
)

// WaitSet lists those of its readers that have samples, in the order in which they came to.
// It waits as an endpoint does, and its lock comes after a reader's.
type WaitSet struct {
	endpoint
	ready []*member // from next on
	next  int
}

// member is a reader's place in a WaitSet, whose lock guards it.
type member struct {
	set    *WaitSet
	id     int
	listed bool
	// empty says that the reader has been emptied, or closed, since it was listed.
	empty bool
}

// NewWaitSet returns a set that has no readers. It lasts as long as the engine.
func (e *Engine) NewWaitSet() *WaitSet {
	s := new(WaitSet)
	s.engine = e
	e.waitSets.Store(s, nil)
	select {
	case <-e.closing:
		s.close()
	default:
	}
	return s
}

// Add has Wait return id for a reader, and reports false if that is in a set already.
func (s *WaitSet) Add(r *Reader, id int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.takers.member != nil {
		return false
	}
	r.takers.member = &member{set: s, id: id}
	r.takers.member.update(r)
	return true
}

// Wait returns the id of a reader that has samples. It returns that again only once the reader has changed.
func (s *WaitSet) Wait(ctx context.Context) (id int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.until(ctx, &s.waiters, func() bool {
		for s.next < len(s.ready) {
			m := s.pop()
			if !m.empty {
				id = m.id
				return true
			}
		}
		return false
	}, nil)
	return id, err
}

func (s *WaitSet) pop() *member {
	m := s.ready[s.next]
	m.listed = false
	s.next++
	if 2*s.next >= len(s.ready) {
		s.ready, s.next = slices.Delete(s.ready, 0, s.next), 0
	}
	return m
}

func (s *WaitSet) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.waiters.wakeAll()
}

func (e *Engine) closeWaitSets() {
	for s := range e.waitSets.Range {
		s.(*WaitSet).close()
	}
}

// update lists the member if its reader has samples, and reports whether that woke a goroutine. The reader's lock is held.
func (m *member) update(r *Reader) (woke bool) {
	s := m.set
	s.mu.Lock()
	defer s.mu.Unlock()
	m.empty = r.history.Empty()
	if m.empty || m.listed {
		return false
	}
	m.listed, s.ready = true, append(s.ready, m)
	if r.loop != nil {
		s.loop = r.loop
	}
	return s.waiters.wakeAll()
}
