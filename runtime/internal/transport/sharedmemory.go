package transport

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// sharedMemory is a participant's inbox and its links to others on the host.
// A nil one offers nothing.
type sharedMemory struct {
	conn     *conn
	inbox    Inbox
	barriers []*barrier
	timers   *clock.Scheduler // of the links and the pool
	pool     Pool
	sweeper  *clock.Timer

	mu    sync.Mutex
	links map[wire.GUIDPrefix]*link // nil once closed
}

func (c *conn) startSharedMemory(done <-chan struct{}) {
	if c.NoSharedMemory {
		return
	}
	var err error
	c.shared, err = newSharedMemory(c, done)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		c.Logger.Warn("shared memory is unavailable; using UDP", "error", err)
	}
}

func newSharedMemory(c *conn, done <-chan struct{}) (*sharedMemory, error) {
	m := &sharedMemory{conn: c, links: map[wire.GUIDPrefix]*link{}}
	for _, s := range c.stacks {
		m.barriers = append(m.barriers, newBarrier(s))
	}
	inbox, err := c.host.OpenInbox(shm.Options{
		CopyAll: c.CopyShared,
		Admit: func() {
			for _, b := range m.barriers {
				b.wait(done)
			}
		},
		Refused: func(err error) {
			first := c.Drops.Add(DropSharedMemoryRefused, 1)
			if first {
				c.Logger.Warn("refused a peer's shared memory; it will use UDP", "error", err)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	alarm, err := c.host.NewAlarm()
	if err != nil {
		return nil, errors.Join(err, inbox.Close())
	}
	m.inbox, m.timers = inbox, clock.NewScheduler(alarm)
	m.pool, m.sweeper = c.host.NewPool(), m.timers.NewTimer(m.sweep)
	return m, nil
}

// allocate returns a buffer from the pool, or nil. What security protects differs for each peer, so it cannot be shared.
func (m *sharedMemory) allocate(size int) *buffer.Buffer {
	if m == nil || m.conn.CopyShared || size < minPooled {
		return nil
	}
	b := m.pool.Get(size)
	m.sweeper.FireBy(m.timers.Now().Add(checkPeriod))
	return b
}

func (m *sharedMemory) sweep(now clock.Time) {
	if !m.pool.Sweep() {
		m.sweeper.FireBy(now.Add(checkPeriod))
	}
}

// dataSource returns the Source for a data socket, which hides its barrier's markers.
func (m *sharedMemory) dataSource(data Socket) Source {
	if m != nil {
		for _, b := range m.barriers {
			if b.socket == data {
				return b.source
			}
		}
	}
	return data
}

func (m *sharedMemory) address() []byte {
	if m == nil {
		return nil
	}
	a := m.inbox.Address()
	return a[:]
}

// route returns the way to a peer on this host, which udp also reaches. It makes no system call.
func (m *sharedMemory) route(p Peer, udp Route) Route {
	address, offered := shm.ParseAddress(p.SharedMemory)
	if m == nil || !offered {
		return Route{}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links == nil {
		return Route{}
	}
	l := m.links[p.Prefix]
	if l == nil || l.address != address {
		l.close()
		l = &link{conn: m.conn, timers: m.timers, peer: p.Prefix, address: address}
		l.timer = m.timers.NewTimer(l.onTimer)
		m.links[p.Prefix] = l
	}
	l.udp.Store(&udp)
	if l.down.Load() {
		return Route{}
	}
	return Route{Locator: wire.Locator{Kind: shm.LocatorKind, Address: address}, MaxDatagram: shm.MaxDatagram, Capacity: shm.Capacity, Lossless: true, link: l}
}

// flush waits for peers to take in the segments that they have just been offered.
func (m *sharedMemory) flush() {
	if m == nil {
		return
	}
	m.mu.Lock()
	links := slices.Collect(maps.Values(m.links))
	m.mu.Unlock()
	for _, l := range links {
		for !l.flush() {
			time.Sleep(startCheckPeriod)
		}
	}
}

func (m *sharedMemory) forget(prefix wire.GUIDPrefix) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.links[prefix].close()
	delete(m.links, prefix)
}

func (m *sharedMemory) close() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	for _, l := range m.links {
		l.close()
	}
	m.links = nil
	m.mu.Unlock()
	m.timers.Close()
	m.pool.Close()
	return m.inbox.Close()
}
