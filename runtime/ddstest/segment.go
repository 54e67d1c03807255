package ddstest

import (
	"errors"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
)

// stalledChecks is how many times in a row Check may find that nothing was read, as on Linux.
const stalledChecks = 2

var (
	errGone    = errors.New("the receiver has gone, or has let the segment go")
	errStalled = errors.New("the receiver has stopped reading")
)

// segment carries datagrams one way through shared memory, and is the sender's transport.Outbox.
// It is guarded by its network's lock.
type segment struct {
	sender *Process
	inbox  *inbox

	queue                     []record
	queued                    int // bytes, with those that a paused sender has written
	written, consumed         int // datagrams
	answered, damaged, closed bool

	lastWritten, lastConsumed int // at the previous Check
	stalls                    int
}

// record is a datagram, and the payload that is attached to it, if any.
type record struct{ datagram, attached []byte }

// DialInbox starts to send through shared memory. It is for participants to call.
func (p *Process) DialInbox(address shm.Address) (transport.Outbox, error) {
	in := p.findInbox(address)
	if in == nil {
		return nil, shm.ErrUnreachable
	}
	s := &segment{sender: p, inbox: in}
	p.whenRunning(func() {
		in.process.whenRunning(func() { in.accept(s) })
	})
	return s, nil
}

func (p *Process) findInbox(address shm.Address) *inbox {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	for _, in := range p.inboxes {
		if in.address == address && !in.gone() && !p.dead {
			return in
		}
	}
	return nil
}

func (s *segment) pending() bool { return len(s.queue) > 0 }

func (s *segment) read() record {
	r := s.queue[0]
	s.queue[0] = record{}
	s.queue = s.queue[1:]
	s.queued -= len(r.datagram)
	s.consumed++
	return r
}

// Write does not wait for room, since no time passes while its caller holds a lock.
func (s *segment) Write(head, body []byte) error {
	return s.write(record{datagram: slices.Concat(head, body)})
}

func (s *segment) Offer(*buffer.Buffer) bool { return s.Started() && !s.inbox.options.CopyAll }

func (s *segment) Attach(datagram []byte, payload *buffer.Buffer) error {
	return s.write(record{slices.Clone(datagram), slices.Clone(payload.Bytes)})
}

func (s *segment) write(r record) error {
	if err := s.reserve(len(r.datagram)); err != nil {
		return err
	}
	s.sender.whenRunning(func() { s.publish(r) })
	return nil
}

func (s *segment) reserve(size int) error {
	s.sender.network.mu.Lock()
	defer s.sender.network.mu.Unlock()
	switch {
	case size > shm.MaxDatagram:
		return errTooLong
	case s.queued >= shm.Capacity:
		return shm.ErrFull
	}
	s.queued += size
	s.written++
	return nil
}

func (s *segment) publish(r record) {
	s.sender.network.mu.Lock()
	defer s.sender.network.mu.Unlock()
	if !s.sender.dead {
		s.queue = append(s.queue, r)
		s.inbox.wake()
	}
}

func (s *segment) Answered() (bool, error) {
	s.sender.network.mu.Lock()
	defer s.sender.network.mu.Unlock()
	if !s.answered && s.inbox.gone() {
		return false, errGone
	}
	return s.answered, nil
}

func (s *segment) Started() bool {
	s.sender.network.mu.Lock()
	defer s.sender.network.mu.Unlock()
	return s.consumed > 0
}

func (s *segment) Check() (idle bool, err error) {
	s.sender.network.mu.Lock()
	defer s.sender.network.mu.Unlock()
	if s.consumed == s.lastConsumed && s.consumed != s.lastWritten {
		s.stalls++
	} else {
		s.stalls = 0
	}
	idle = s.consumed == s.written && s.written == s.lastWritten
	s.lastConsumed, s.lastWritten = s.consumed, s.written
	switch {
	case s.damaged || s.inbox.gone():
		return false, errGone
	case s.stalls >= stalledChecks:
		return false, errStalled
	}
	return idle, nil
}

func (s *segment) Salvage(each func(datagram []byte)) {
	var unread []record
	s.sender.network.mu.Lock()
	if s.consumed == 0 && !s.damaged {
		unread = slices.Clone(s.queue)
	}
	s.sender.network.mu.Unlock()
	for _, r := range unread {
		each(r.datagram)
	}
}

func (s *segment) Close() {
	s.sender.whenRunning(func() {
		s.sender.network.mu.Lock()
		defer s.sender.network.mu.Unlock()
		s.closed = true
	})
}
