package ddstest

import (
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// pollBatch bounds the datagrams of one Poll.
	pollBatch = 64
	// yieldTime is about what it takes a real system to run another thread.
	yieldTime = 5 * time.Microsecond
)

// source is what a socket and an inbox share. It is guarded by its network's lock.
type source struct {
	process   *Process
	spinnable bool
	ready     chan struct{}
	closed    bool
	lent      []byte // belongs to Poll
}

func (p *Process) newSource(bulk bool) source {
	return source{process: p, spinnable: bulk && p.network.config.BusyPolling, ready: make(chan struct{}, 1)}
}

func (s *source) Spinnable() bool { return s.spinnable }

// Hold is refused, since there is no processor to keep in virtual time.
func (s *source) Hold() bool { return false }

// Yield sleeps, so that virtual time passes for a goroutine that is busy polling.
func (s *source) Yield() { time.Sleep(yieldTime) }

func (s *source) wake() {
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// wait blocks until the source is closed, or has something while its process runs.
// It calls pending with the network's lock held.
func (s *source) wait(pending func() bool) (open bool) {
	n := s.process.network
	for {
		n.mu.Lock()
		closed, resumed, found := s.closed, s.process.resumed, pending()
		n.mu.Unlock()
		if closed || found && resumed == nil {
			return !closed
		}
		select {
		case <-s.ready:
		case <-resumed:
		}
	}
}

// lend passes on a copy of a datagram, and then zeroes it, as a real buffer would be overwritten.
func (s *source) lend(datagram []byte, from wire.Locator, receive func([]byte, wire.Locator)) {
	s.lent = append(s.lent[:0], datagram...)
	receive(slices.Clip(s.lent), from)
	clear(s.lent)
}
