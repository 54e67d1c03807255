package transport

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
)

// Host is a machine's network and clocks: the real one, or a simulated one.
// Its methods are safe for concurrent use.
type Host interface {
	// Interfaces lists every interface, up or not.
	Interfaces() ([]Interface, error)
	// Watch calls changed whenever Interfaces or PathTo may give another answer,
	// until stop returns. changed does not block.
	Watch(changed func()) (stop func(), err error)
	// PathTo consults the routing table, and sends nothing.
	PathTo(netip.Addr) (path Path, ok bool)
	// Listen opens a UDP socket. If the port is taken, the error is ErrPortTaken.
	Listen(Binding) (Socket, error)
	// BoundPorts lists the UDP ports that any program has, and fails where the system does not tell.
	BoundPorts() ([]uint16, error)
	// OpenInbox starts to receive through shared memory. A host without it fails with errors.ErrUnsupported.
	OpenInbox(shm.Options) (Inbox, error)
	// DialInbox offers an Inbox a new segment. It does not block, and the Outbox is ready at once.
	DialInbox(shm.Address) (Outbox, error)
	// NewPool returns memory for large samples. It is called only once OpenInbox has worked.
	NewPool() Pool
	// Resolve looks up the addresses of a name.
	Resolve(ctx context.Context, name string) ([]netip.Addr, error)
	// WallTime reads the wall clock.
	WallTime() time.Time
	// NewAlarm returns an alarm for a scheduler.
	NewAlarm() (clock.Alarm, error)
}

// ErrPortTaken says that another socket has the port.
var ErrPortTaken = errors.New("address already in use")

// Interface is a network interface.
type Interface struct {
	Index     int
	Name      string
	MTU       int
	Up        bool // and with a carrier
	Loopback  bool
	Multicast bool
	Wireless  bool
	Addresses []netip.Prefix // each with the length of its subnet
}

// Path is how a host reaches an address.
type Path struct {
	Source netip.Addr // the address that it sends from
	MTU    int        // zero if no less than the interface's
}

// Binding describes a socket to open.
type Binding struct {
	// Address decides the family. Port zero takes any free port. With a multicast
	// address the port is shared with other programs.
	Address netip.AddrPort
	// Buffer is the size to ask for, in each direction.
	Buffer int
	// Bulk says that the socket carries users' data, and not only discovery.
	Bulk bool
	// Overflowed is told, during Poll, of datagrams that found the buffer full.
	Overflowed func(count int)
	// Oversized is told, during Send, that a path's MTU may have shrunk.
	Oversized func()
}

// Destination is where a socket sends.
type Destination struct {
	Address netip.AddrPort
	// Interface and Source are set for multicast and link-local addresses.
	Interface int
	Source    netip.Addr
	// KeepPort says that datagrams must leave from the socket's own port, even if that holds them up.
	KeepPort bool
}

// Socket is a UDP socket. Its methods are safe for concurrent use.
type Socket interface {
	Source
	// Port returns the port that was bound.
	Port() uint16
	// Buffer returns about how many bytes can wait to be received.
	Buffer() int
	// Join starts receiving the bound multicast address on an interface.
	Join(index int) error
	// Leave undoes Join, even if the interface has gone.
	Leave(index int)
	// Send returns how many of the packets it dropped, and why.
	Send(Destination, []Packet) (dropped int, err error)
	// Close ends Wait. Send and Poll do nothing afterwards.
	Close() error
}

// Inbox receives through shared memory, from any number of Outboxes on its host.
type Inbox interface {
	Source
	Attachments
	// Address returns what a sender needs for DialInbox.
	Address() shm.Address
	// Close ends Wait. Poll does nothing afterwards.
	Close() error
}

// Outbox writes to one segment of shared memory. It is for one goroutine at a time.
// After any error but shm.ErrFull, only Salvage and Close may be called.
type Outbox interface {
	// Write sends head and body as one datagram.
	Write(head, body []byte) error
	// Offer reports whether a payload can be attached to a datagram.
	Offer(payload *buffer.Buffer) bool
	// Attach sends a datagram, and with it a payload that Offer has accepted, which is not copied.
	Attach(datagram []byte, payload *buffer.Buffer) error
	// Answered reports whether the receiver has taken the segment. It fails if that was refused.
	Answered() (bool, error)
	// Started reports whether the receiver has begun to read.
	Started() bool
	// Check finds a receiver that has died, stopped or lost its place. It is called about
	// once a second after a Write, until it reports idle.
	Check() (idle bool, err error)
	// Salvage passes on all that was written, unless the receiver has begun to read it.
	Salvage(each func(datagram []byte))
	// Close ends the link. The receiver still gets what was written.
	Close()
}

// Pool is memory that Outboxes can share with their receivers. Its methods are safe for concurrent use.
type Pool interface {
	// Get returns a buffer of size bytes, or nil if the pool cannot serve.
	Get(size int) *buffer.Buffer
	// Sweep gives back memory that has not been used for a while, and reports whether none is left.
	// It is called about once a second until then.
	Sweep() (empty bool)
	// Close gives back all memory, as soon as no buffer refers to it.
	Close()
}
