package transport

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/drops"
)

// The causes for which a Conn drops datagrams.
const (
	DropSendFailed          drops.Cause = "send_failed"           // the system would not take them
	DropSocketOverflow      drops.Cause = "socket_overflow"       // they found our receive buffer full
	DropSharedMemoryFull    drops.Cause = "shared_memory_full"    // the peer is not keeping up
	DropSharedMemoryRefused drops.Cause = "shared_memory_refused" // counts links, not datagrams
)

// conn is the Conn on any Host.
type conn struct {
	settings
	host     Host
	confined bool // to loopback
	stacks   []*stack
	sockets  []Socket
	sources  []Source
	changed  chan struct{}
	view     atomic.Pointer[view]

	echoOverdue      atomic.Bool // our first announcement should have come back by now
	lastOversized    atomic.Int64
	multicastSenders multicastSenders
	shared           *sharedMemory // nil if not in use

	mu          sync.Mutex
	probeCounts map[netip.Addr]int // hosts with more standard ports to try than usual

	cancel    context.CancelFunc
	stopWatch func()
	workers   sync.WaitGroup
	closed    atomic.Bool
}

// Open attaches a participant to a host's network. It does not wait for names to resolve.
func Open(host Host, cfg Config) (Conn, error) {
	c, err := open(host, cfg)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func open(host Host, cfg Config) (*conn, error) {
	s, err := cfg.parse()
	if err != nil {
		return nil, err
	}
	c := &conn{settings: s, host: host, changed: make(chan struct{}, 1), probeCounts: map[netip.Addr]int{}}
	// Watching starts first, so that no change is missed.
	hostChanged := make(chan struct{}, 1)
	c.stopWatch, err = host.Watch(func() { signal(hostChanged) })
	if err != nil {
		return nil, fmt.Errorf("watch network interfaces: %w", err)
	}
	var ctx context.Context
	ctx, c.cancel = context.WithCancel(context.Background())
	if err := c.attach(ctx); err != nil {
		_ = c.Close() // the failure to attach is the one to report
		return nil, err
	}
	c.workers.Go(func() { c.watch(ctx, hostChanged) })
	for n := range c.listed {
		if p := &c.listed[n]; p.name != "" {
			c.workers.Go(func() { c.keepResolving(ctx, p) })
		} else {
			c.warnIfExcluded(p.text, p.addresses)
		}
	}
	return c, nil
}

func (c *conn) attach(ctx context.Context) error {
	all, err := c.host.Interfaces()
	if err != nil {
		return fmt.Errorf("list network interfaces: %w", err)
	}
	for _, s := range c.selectors {
		if err := s.check(all); err != nil {
			return err
		}
	}
	c.confined = c.settings.confined(all)
	c.chooseFamilies(all)
	c.stacks = []*stack{{family: ipv4Family}}
	if c.IPv6 {
		c.stacks = append(c.stacks, &stack{family: ipv6Family})
	}
	if err := c.bindUnicast(); err != nil {
		return err
	}
	if err := c.bindMulticast(); err != nil {
		return err
	}
	c.startSharedMemory(ctx.Done())
	for _, s := range c.stacks {
		c.sources = append(c.sources, s.discovery, c.shared.dataSource(s.data))
		if s.discoveryGroup != nil {
			c.sources = append(c.sources, filter(s.discoveryGroup, c.noteMulticast), s.dataGroup.Socket)
		}
	}
	if c.shared != nil {
		c.sources = append(c.sources, c.shared.inbox)
	}
	c.useInterfaces(all)
	c.noteParticipant(c.view.Load(), netip.AddrPortFrom(ipv4Family.loopback, c.stacks[0].discovery.Port()))
	return nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *conn) Flush()                   { c.shared.flush() }
func (c *conn) notify()                  { signal(c.changed) }
func (c *conn) Changed() <-chan struct{} { return c.changed }
func (c *conn) Sources() []Source        { return c.sources }
func (c *conn) WallTime() time.Time      { return c.host.WallTime() }

func (c *conn) Allocate(size int) *buffer.Buffer { return c.shared.allocate(size) }

func (c *conn) Send(r Route, packets []Packet) {
	if r.link != nil {
		r.link.send(packets)
		return
	}
	s := c.stackFor(r.Locator.Kind)
	to := Destination{Address: r.Locator.AddrPort(), Interface: r.Interface}
	if s == nil || !to.Address.IsValid() {
		c.Drops.Add(DropSendFailed, len(packets))
		return
	}
	if r.Interface != 0 {
		from := c.view.Load().usable.withIndex(r.Interface)
		if from == nil {
			c.Drops.Add(DropSendFailed, len(packets))
			return
		}
		to.Source = from.source(s.group)
	}
	socket := s.data
	if r.discovery {
		socket = s.discovery
		to.KeepPort = r.offLink // a translating router knows us by this port
	}
	dropped, err := socket.Send(to, packets)
	if dropped == 0 || c.closed.Load() {
		return
	}
	first := c.Drops.Add(DropSendFailed, dropped)
	if first {
		c.Logger.Warn("cannot send; further failures are only counted", "to", to.Address, "error", err)
	}
}

func (c *conn) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	c.cancel()
	c.stopWatch()
	c.workers.Wait()
	return errors.Join(c.shared.close(), c.closeSockets())
}
