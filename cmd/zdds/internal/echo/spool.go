package echo

import (
	"io"
	"sync"
	"time"
)

// spoolSize is how much may wait to be printed.
const spoolSize = 32 << 20

// A spool holds lines on their way to an output that may block.
type spool struct {
	limit uint64 // of samples, if not zero
	ready chan struct{}

	mu      sync.Mutex
	pending []byte
	samples uint64

	// These belong to the caller of flush.
	spare   []byte
	flushed time.Time
}

func newSpool(limit uint64) *spool {
	return &spool{limit: limit, ready: make(chan struct{}, 1), flushed: time.Now()}
}

func (s *spool) complete() bool { return s.limit != 0 && s.samples == s.limit }

// full reports whether a line that is wanted would find no room.
func (s *spool) full() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending) >= spoolSize && !s.complete()
}

func (s *spool) add(line []byte, isSample bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.complete() {
		return
	}
	s.pending = append(s.pending, line...)
	if isSample {
		s.samples++
	}
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// flush writes what has gathered, and reports whether that reaches the limit.
func (s *spool) flush(w io.Writer) (complete bool, err error) {
	s.mu.Lock()
	s.pending, s.spare, complete = s.spare[:0], s.pending, s.complete()
	s.mu.Unlock()
	if len(s.spare) > 0 {
		_, err = w.Write(s.spare)
		s.flushed = time.Now()
	}
	return complete, err
}
