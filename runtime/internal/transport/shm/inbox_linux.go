package shm

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/poller"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// inboxes finds an Inbox in this process by its Address, to wake it with no system call.
var inboxes sync.Map

// Inbox receives from any number of Outboxes. It has the contract of a transport.Source.
type Inbox struct {
	Options
	address  Address
	listener *poller.File
	bell     *poller.File // an event counter, which senders add to and only Hold reads
	bellFD   int
	ctx      context.Context
	cancel   context.CancelFunc
	workers  sync.WaitGroup
	closed   atomic.Bool
	holding  atomic.Bool  // only the bell itself can end the wait
	count    atomic.Int32 // senders, with those still in their handshake

	// A segment is unmapped only with both locks held, so either makes it safe to read.
	polling sync.Mutex
	mu      sync.Mutex
	senders atomic.Pointer[[]*sender] // replaced under mu

	drainer // Poll's

	ready func(uintptr) bool // askToRing, bound once
}

// Listen returns an Inbox with a new Address.
func Listen(options Options) (in *Inbox, err error) {
	in = &Inbox{Options: options, address: NewAddress(), drainer: drainer{copyAll: options.CopyAll}}
	in.senders.Store(new([]*sender))
	in.ready = in.askToRing
	in.bellFD, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	if err := claim(in.bellFD); err != nil {
		return nil, err
	}
	in.bell, err = poller.Adopt(in.bellFD, "doorbell")
	if err != nil {
		return nil, err
	}
	in.listener, err = bind(in.address)
	if err != nil {
		return nil, errors.Join(err, in.bell.Close())
	}
	in.ctx, in.cancel = context.WithCancel(context.Background())
	inboxes.Store(in.address, in)
	in.workers.Go(in.accept)
	return in, nil
}

// Address returns what a sender needs for Dial.
func (in *Inbox) Address() Address { return in.address }

// Spinnable is true: an empty Poll reads one cached word for each sender.
func (in *Inbox) Spinnable() bool { return true }

// Yield lets another process have this core.
func (in *Inbox) Yield() { poller.Yield() }

func (in *Inbox) add(s *sender) {
	in.mu.Lock()
	defer in.mu.Unlock()
	s.moveTo(0)
	s.watched.Store(int32(s.at))
	senders := append(slices.Clip(*in.senders.Load()), s)
	in.senders.Store(&senders)
	in.bell.Interrupt()
}

// remove is called with polling held.
func (in *Inbox) remove(s *sender) {
	in.mu.Lock()
	defer in.mu.Unlock()
	senders := slices.DeleteFunc(slices.Clone(*in.senders.Load()), func(other *sender) bool { return other == s })
	in.senders.Store(&senders)
	for slot := range s.chunks {
		s.recall(slot)
	}
	s.segment.unmap()
	close(s.removed)
	s.link.Interrupt() // closing it tells the sender, if that is still there
	in.count.Add(-1)
}

// Poll passes some datagrams from each sender to receive, and reports whether there were any.
func (in *Inbox) Poll(receive func([]byte, wire.Locator)) (found bool) {
	if in.closed.Load() || !in.polling.TryLock() {
		return false
	}
	for _, s := range *in.senders.Load() {
		if !s.pending() {
			continue
		}
		ended := s.ended.Load()
		count, err := in.drain(s, receive)
		if err != nil {
			in.Refused(err)
		}
		if err != nil || ended && count == 0 {
			in.remove(s)
		}
		found = found || count > 0
	}
	in.polling.Unlock()
	if in.closed.Load() {
		in.removeAll()
	}
	return found
}

// Wait blocks until Poll may have something. It returns false once the Inbox is closed.
func (in *Inbox) Wait() bool { return in.bell.Sleep(in.ready) }

// Hold is like Wait, but keeps the caller's processor for a few milliseconds at most.
func (in *Inbox) Hold() bool {
	in.holding.Store(true)
	defer in.holding.Store(false)
	in.bell.Control(func(bell uintptr) {
		if !in.askToRing(bell) && poller.Hold(bell) {
			clearBell(bell)
		}
	})
	return !in.closed.Load()
}

// wake is for a sender in this process.
func (in *Inbox) wake() {
	if in.holding.Load() {
		in.bell.Control(func(bell uintptr) { ringBell(int(bell)) })
	} else {
		in.bell.Interrupt()
	}
}

// askToRing asks the senders to ring, and reports whether one has something already.
func (in *Inbox) askToRing(uintptr) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	senders := *in.senders.Load()
	if slices.ContainsFunc(senders, (*sender).pending) {
		return true
	}
	for _, s := range senders {
		s.segment.word(asleepWord).Store(1)
	}
	return slices.ContainsFunc(senders, (*sender).pending)
}

// Close does not wait for a Poll that is running, which then releases the segments itself.
func (in *Inbox) Close() error {
	inboxes.Delete(in.address)
	in.cancel()
	err := in.listener.Close()
	in.workers.Wait()
	in.mu.Lock()
	in.closed.Store(true)
	in.mu.Unlock()
	in.removeAll()
	return errors.Join(err, in.bell.Close())
}

func (in *Inbox) removeAll() {
	if in.polling.TryLock() {
		defer in.polling.Unlock()
		for _, s := range *in.senders.Load() {
			in.remove(s)
		}
	}
}
