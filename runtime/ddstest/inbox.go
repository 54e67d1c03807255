package ddstest

import (
	"errors"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// inbox is the receiving end of shared memory. It is guarded by its network's lock.
type inbox struct {
	source
	options    shm.Options
	address    shm.Address
	segments   []*segment // those that it reads
	handshakes sync.WaitGroup
	attached   *buffer.Buffer // belongs to Poll
}

// OpenInbox starts to receive through shared memory. It is for participants to call.
func (p *Process) OpenInbox(options shm.Options) (transport.Inbox, error) {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	if !p.network.config.SharedMemory {
		return nil, errors.ErrUnsupported
	}
	in := &inbox{source: p.newSource(true), options: options, address: shm.NewAddress()}
	p.inboxes = append(p.inboxes, in)
	return in, nil
}

// DamageSharedMemory overwrites the segments that are in use on the host. What they hold is lost,
// as is what is written to them until their senders notice and turn to UDP.
func (h *Host) DamageSharedMemory() {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	for _, in := range h.inboxes {
		for _, s := range in.segments {
			s.damaged = true
		}
		in.segments = nil
	}
}

func (in *inbox) Address() shm.Address { return in.address }

func (in *inbox) Attached() *buffer.Buffer { return in.attached }

func (in *inbox) gone() bool { return in.closed || in.process.dead }

// accept takes a segment, and starts to read it once the owner allows.
func (in *inbox) accept(s *segment) {
	n := in.process.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if in.gone() {
		return
	}
	s.answered = true
	in.handshakes.Go(func() {
		in.options.Admit()
		n.mu.Lock()
		defer n.mu.Unlock()
		in.segments = append(in.segments, s)
		in.wake()
	})
}

// dequeue takes a datagram from each segment in turn.
func (in *inbox) dequeue() (r record, ok bool) {
	in.process.network.mu.Lock()
	defer in.process.network.mu.Unlock()
	in.segments = slices.DeleteFunc(in.segments, func(s *segment) bool { return s.closed && !s.pending() })
	i := slices.IndexFunc(in.segments, (*segment).pending)
	if i < 0 || in.gone() || in.process.paused() {
		return r, false
	}
	s := in.segments[i]
	in.segments = append(slices.Delete(in.segments, i, i+1), s)
	return s.read(), true
}

func (in *inbox) Poll(receive func([]byte, wire.Locator)) bool {
	for count := range pollBatch {
		r, ok := in.dequeue()
		if !ok {
			return count > 0
		}
		if r.attached != nil {
			in.attached = newChunk(r.attached)
		}
		in.lend(r.datagram, wire.Locator{Kind: shm.LocatorKind}, receive)
		buffer.Put(in.attached)
		in.attached = nil
	}
	return true
}

func (in *inbox) Wait() bool {
	return in.wait(func() bool { return !in.gone() && slices.ContainsFunc(in.segments, (*segment).pending) })
}

func (in *inbox) Close() error {
	h := in.process.Host
	h.network.mu.Lock()
	in.closed = true
	h.inboxes = slices.DeleteFunc(h.inboxes, func(other *inbox) bool { return other == in })
	in.wake()
	h.network.mu.Unlock()
	in.handshakes.Wait()
	return nil
}
