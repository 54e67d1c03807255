package transport

import (
	"net/netip"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Conn is one participant's attachment to the network. Its methods are safe for concurrent use.
type Conn interface {
	// Addresses returns where the participant now receives.
	Addresses() Addresses
	// AddressesVia is Addresses as they are announced by routes with that Via. Cyclone picks
	// any address that it is given, so those of other interfaces are marked as spare.
	// Within the host, loopback's address is among them.
	AddressesVia(index int) Addresses
	// AnnounceRoutes returns where the participant's announcements now go.
	AnnounceRoutes() []Route
	// Routes chooses how to reach a remote participant, or this one. It does not block.
	Routes(Peer) Routes
	// IsNeighbour reports whether an address is this host's, or on one of its subnets.
	IsNeighbour(netip.Addr) bool
	// Forget releases what is held for a participant that has gone.
	Forget(wire.GUIDPrefix)
	// Send transmits packets in order, and keeps no reference to them. What cannot be
	// sent within a short wait is dropped and counted. It never calls a Source's receiver.
	Send(Route, []Packet)
	// Allocate returns a buffer that routes by shared memory may carry without a copy, or nil.
	Allocate(size int) *buffer.Buffer
	// Flush returns once peers on this host can find all that was sent by polling their Sources,
	// so that a goodbye cannot overtake it. Mostly there is nothing to wait for.
	Flush()
	// Sources returns the fixed set of places where datagrams arrive.
	Sources() []Source
	// Changed signals that Addresses, AnnounceRoutes or Routes may give another answer.
	Changed() <-chan struct{}
	// WallTime reads the host's wall clock.
	WallTime() time.Time
	// Close ends every Wait and every goroutine. Send and Poll do nothing afterwards.
	Close() error
}

// Addresses are where a participant or an endpoint receives.
type Addresses struct {
	DiscoveryUnicast, DiscoveryMulticast []wire.Locator
	DataUnicast, DataMulticast           []wire.Locator
	// SharedMemory is opaque, and travels in a vendor parameter. It is empty if not offered.
	SharedMemory []byte
	// AnswerAtSource says that these are the host's own addresses, so an announcement from any
	// other has been translated on the way, and that the discovery port takes data too.
	AnswerAtSource bool
}

// Peer is what discovery knows of where a participant is.
type Peer struct {
	Prefix wire.GUIDPrefix
	Addresses
	HeardFrom wire.Locator // the source of its announcement
}

// Routes are the ways to one participant. One that does not exist is zero.
type Routes struct {
	Discovery    Route
	Data         Route
	Multicast    Route // for data; equal for peers that one datagram reaches together
	SharedMemory Route
	// Translated says that they lead to the source of its announcement, which it does not announce.
	Translated bool
}

// Route is one way to a destination. Routes are comparable.
type Route struct {
	Locator wire.Locator
	// Interface is the index of the interface to send from, where Locator does not decide it.
	Interface int
	// Via is the index of the interface that the route takes. It is zero for a route that leaves
	// the host from an address of the loopback interface.
	Via int
	// Local says that Locator is one of this host's own addresses.
	Local bool
	// MaxDatagram is the longest packet that arrives in one piece: at most 65504.
	MaxDatagram int
	// SubmessageOverhead is the room to leave in a packet for protecting each submessage.
	SubmessageOverhead int
	// Capacity is the most bytes worth having in flight.
	Capacity int
	// Lossless says that a packet is lost only by some fault, so that looking for loss can wait.
	Lossless bool

	// discovery sends from the discovery socket, so that bulk data cannot crowd it out.
	discovery bool
	// offLink says that a router lies on the way, which may translate addresses.
	offLink bool
	link    *link // set for shared memory
}

// Exists reports whether r leads anywhere.
func (r Route) Exists() bool { return r.MaxDatagram != 0 }

// IsShared reports whether r leads through shared memory.
func (r Route) IsShared() bool { return r.link != nil }

// Offer reports whether a packet on r can now have a payload attached.
func (r Route) Offer(payload *buffer.Buffer) bool {
	return r.link != nil && payload.Owner() != nil && r.link.offer(payload)
}

// IsDiscovery reports whether r is for the built-in topics.
func (r Route) IsDiscovery() bool { return r.discovery }

// WithPort returns r, leading to another port unless that is zero.
func (r Route) WithPort(port uint32) Route {
	if port != 0 {
		r.Locator.Port = port
	}
	return r
}

// Packet is one datagram: Head, then Body. Body lets a fragment of a large sample be sent
// from where it lies. Consecutive heads are often adjacent in memory, and consecutive
// packets often of one length, which suits segmentation offload.
type Packet struct {
	Head, Body []byte
	// Attached, in place of a Body, is a payload that the route has accepted in Offer.
	Attached *buffer.Buffer
}

func (p *Packet) size() int { return len(p.Head) + len(p.Body) }

// Source is a place where datagrams arrive.
type Source interface {
	// Poll passes some of the datagrams that have arrived to receive, and reports whether
	// there were any. So once it reports none, all that came before the call has been passed on,
	// whatever Wait is doing. It does not block, and does bounded work. The bytes are valid only
	// during the call, and unless Config.CopyShared is set, a faulty peer may change them
	// meanwhile. One goroutine polls at a time, possibly while another is in Wait.
	Poll(receive func(datagram []byte, from wire.Locator)) bool
	// Wait blocks until Poll may have something, and returns at once if it already has.
	// It returns false once the Conn is closed. One goroutine waits at a time.
	Wait() bool
	// Hold is like Wait, but keeps the caller's processor, and so returns within milliseconds whatever
	// has come. It reports false if the source cannot do that, or is closed.
	Hold() bool
	// Spinnable reports whether calling Poll in a loop finds datagrams sooner than Wait would.
	Spinnable() bool
	// Yield lets others run between two empty polls of such a loop. The caller holds no lock.
	Yield()
}

// Attachments is what a Source also is, if its datagrams can have payloads attached.
type Attachments interface {
	// Attached returns the payload that came with the datagram which Poll is passing on, or nil.
	// It is valid only during that call, but its owner can be referred to for longer. It must only
	// be read, and a faulty peer may change it at any time.
	Attached() *buffer.Buffer
}
