package security

import (
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/manager"
)

// store holds the latest credentials of a plugin. It is a manager.Source.
type store struct {
	dir folder

	// updating is held while files are read and checked. It comes before mu.
	updating sync.Mutex
	seen     stamps // of the folder when it was last read
	failure  error  // of that reading

	mu          sync.Mutex
	credentials *manager.Credentials
	replaced    chan struct{}
}

func (s *store) Latest() (*manager.Credentials, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.credentials, s.replaced
}

func (s *store) HasFolder() bool { return s.dir != "" }

// Refresh also tries again after a failure: a certificate may not have been valid yet.
func (s *store) Refresh() error {
	s.updating.Lock()
	defer s.updating.Unlock()
	if s.failure != nil || !s.seen.equal(s.dir.stamps()) {
		s.readFolder()
	}
	return s.failure
}

func (s *store) reload() error {
	s.updating.Lock()
	defer s.updating.Unlock()
	s.readFolder()
	return s.failure
}

func (s *store) readFolder() {
	s.seen = s.dir.stamps() // first, so that a change during the reading is seen next time
	files, err := s.dir.read()
	if err != nil {
		s.takeRevocations(files)
	} else {
		err = s.take(files)
	}
	s.failure = err
}

func (s *store) update(files Files) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	return s.take(files)
}

func (s *store) take(files Files) error {
	credentials, err := s.dir.parse(files, s.credentials, time.Now())
	if err != nil {
		s.takeRevocations(files)
		return err
	}
	s.publish(credentials)
	return nil
}

// takeRevocations obeys the lists in files that are otherwise no good, as well as those in use.
func (s *store) takeRevocations(files Files) {
	if s.credentials == nil {
		return
	}
	next := *s.credentials
	next.Authority = next.Authority.Clone()
	// The caller has the error. What is sound still counts.
	_, _ = s.dir.applyRevocations(&next, files, time.Now())
	if !next.Authority.SameRevocations(s.credentials.Authority) {
		s.publish(&next)
	}
}

func (s *store) publish(credentials *manager.Credentials) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replaced != nil {
		close(s.replaced)
	}
	s.credentials, s.replaced = credentials, make(chan struct{})
}
