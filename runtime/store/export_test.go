package store

import "go.etcd.io/bbolt"

// LimitSize makes commits fail that would grow the file past a size, as a full disk does. Zero lifts the limit.
func (s *Store) LimitSize(size int) {
	_ = s.db.Update(func(*bbolt.Tx) error {
		s.db.MaxSize = size
		return ErrClosed // any error spares the commit
	})
}

// Commits returns how many transactions have changed the file.
func (s *Store) Commits() (n int) {
	_ = s.db.View(func(tx *bbolt.Tx) error {
		n = tx.ID()
		return nil
	})
	return n
}

// Entries returns how many entries the histories have.
func (s *Store) Entries() (n int) {
	_ = s.view(func(t *table) error {
		n = int(t.count)
		return nil
	})
	return n
}

// Stall keeps commits from starting until resume is called.
func (s *Store) Stall() (resume func()) {
	s.committing.Lock()
	return s.committing.Unlock
}

// Gathered returns how many updates wait for the next commit.
func (s *Store) Gathered() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gathering != nil {
		for _, updates := range s.gathering.updates {
			n += len(updates)
		}
	}
	return n
}
