package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Participant is what a participant announces of itself.
type Participant struct {
	Prefix  wire.GUIDPrefix
	Version wire.ProtocolVersion
	Vendor  wire.VendorID
	// Product is read from the vendors that announce it, and never written.
	Product vendors.ProductVersion
	// ZDDS marks a participant that understands our vendor parameters and submessages.
	ZDDS      bool
	Domain    uint32
	DomainTag string
	Lease     time.Duration // may be wire.Infinite
	// PaddedLease, if set, is announced as the lease, and only zdds is told Lease too. Other implementations
	// count a lease from the last message, which may be older than an outage. It is never read.
	PaddedLease time.Duration
	Endpoints   EndpointSet
	// EndpointQoS and OpenDDSFlags are read, and never written.
	EndpointQoS, OpenDDSFlags uint32
	transport.Addresses
	Name       string
	UserData   []byte
	Properties []Property

	// Order is the byte order of the parameter list, and so of the values in Security.
	Order wire.ByteOrder
	// Security holds the parameters 0x1001 to 0x1007.
	Security []wire.Parameter
}

// Property is a named text that a participant announces.
type Property struct{ Name, Value string }

// Property returns the value of the first property that has one of names, or "".
func (p *Participant) Property(names ...string) string {
	for _, property := range p.Properties {
		if slices.Contains(names, property.Name) {
			return property.Value
		}
	}
	return ""
}

// Host returns the name of the participant's host, if it tells it.
func (p *Participant) Host() string { return vendors.HostName(p.Property(vendors.HostProperties...)) }

// GUID returns the participant's GUID.
func (p *Participant) GUID() wire.GUID {
	return wire.GUID{Prefix: p.Prefix, Entity: wire.EntityParticipant}
}

// Implementation returns the participant's software, which is zdds under whatever vendor id if it has our mark.
func (p *Participant) Implementation() vendors.Implementation {
	i := vendors.Implementation{Vendor: vendors.ID(p.Vendor), ProtocolMinor: p.Version.Minor, Product: p.Product}
	if p.ZDDS {
		i.Vendor = vendors.ZDDS
	}
	return i
}

// Quirks returns how the participant's implementation departs from ours.
func (p *Participant) Quirks() vendors.Quirks {
	const fractionDurations = 0x8
	q := p.Implementation().Quirks()
	q.NanosecondDurations = q.NanosecondDurations && p.OpenDDSFlags&fractionDurations == 0
	return q
}

// BestEffortLiveliness reports whether the participant's reader of liveliness messages is best effort (RTPS 2.5, 8.4.13.3).
func (p *Participant) BestEffortLiveliness() bool { return p.EndpointQoS&1 != 0 }

// defaultLease applies to a participant that announces none.
const defaultLease = 100 * time.Second

var mark = [4]byte{'z', 'd', 'd', 's'}

func (p *Participant) standardTable() []parameter {
	return []parameter{
		{0x0015, "protocol version", always, func(c *codec) {
			b := [2]byte{p.Version.Major, p.Version.Minor}
			c.fixed(b[:])
			store(c, &p.Version, wire.ProtocolVersion{Major: b[0], Minor: b[1]})
		}},
		{0x0016, "vendor id", always, func(c *codec) {
			b := [2]byte{byte(p.Vendor >> 8), byte(p.Vendor)}
			c.fixed(b[:])
			store(c, &p.Vendor, wire.VendorID(wire.BigEndian.Uint16(b[:])))
		}},
		{pidParticipantGUID, "participant GUID", always, func(c *codec) {
			guid := p.GUID()
			c.guid(&guid)
			store(c, &p.Prefix, guid.Prefix)
		}},
		{0x000f, "domain id", always, func(c *codec) { word(c, &p.Domain) }},
		text(pidDomainTag, "domain tag", &p.DomainTag),
		{0x0002, "lease", always, func(c *codec) {
			lease := cmp.Or(p.PaddedLease, p.Lease)
			c.duration(&lease)
			store(c, &p.Lease, lease)
		}},
		{0x0058, "built-in endpoint set", always, func(c *codec) { word(c, &p.Endpoints) }},
		{0x0077, "built-in endpoint QoS", never, func(c *codec) { word(c, &p.EndpointQoS) }},
		locators(0x0032, &p.DiscoveryUnicast),
		locators(0x0033, &p.DiscoveryMulticast),
		locators(0x0031, &p.DataUnicast),
		locators(0x0048, &p.DataMulticast).writtenIf(!p.ZDDS),
		text(0x0062, "participant name", &p.Name),
		octets(pidUserData, "UserData", &p.UserData),
		{0x0059, "property list", when(len(p.Properties) > 0), func(c *codec) {
			sequence(c, &p.Properties, 8, func(c *codec, property *Property) {
				c.string(&property.Name)
				c.string(&property.Value)
			})
		}},
	}
}

func (p *Participant) ownTable() []parameter {
	return []parameter{
		{pidMark, "mark", when(p.ZDDS), func(c *codec) {
			b := mark
			c.fixed(b[:])
			store(c, &p.ZDDS, b == mark)
		}},
		octets(pidSharedMemory, "shared memory address", &p.SharedMemory),
		{pidAnswerAtSource, "answer at source", when(p.ZDDS && p.AnswerAtSource), func(c *codec) { store(c, &p.AnswerAtSource, true) }},
		// Only zdds is told: a Fast DDS 2 writer can abort once two of its readers share a multicast locator.
		locators(pidDataMulticast, &p.DataMulticast).writtenIf(p.ZDDS),
		// This follows the standard parameter, and so replaces it.
		{pidLease, "lease", when(p.ZDDS && p.PaddedLease != 0), func(c *codec) { c.duration(&p.Lease) }},
	}
}

// Append appends the participant as a payload.
func (p *Participant) Append(b []byte) ([]byte, error) {
	return p.AppendList(appendHeader(b, p.Order))
}

// AppendList appends the participant as a parameter list with no payload header.
func (p *Participant) AppendList(b []byte) ([]byte, error) {
	return appendList(b, p.Order, append(p.standardTable(), p.ownTable()...), p.Security)
}

// ParseParticipant reads a payload that local received in a message with the header from.
// The header's version and vendor and local's domain stand in for any that it leaves out.
// Our vendor parameters are read only under local's vendor id.
func ParseParticipant(payload []byte, from wire.Header, local *Participant) (*Participant, error) {
	list, order, err := parseHeader(payload)
	if err != nil {
		return nil, err
	}
	return ParseParticipantList(list, order, from, local)
}

// ParseParticipantList is like ParseParticipant, for a list with no payload header.
func ParseParticipantList(list []byte, order wire.ByteOrder, from wire.Header, local *Participant) (*Participant, error) {
	p := &Participant{Version: from.Version, Vendor: from.Vendor, Domain: local.Domain, Lease: defaultLease, Order: order}
	table := p.standardTable()
	if from.Vendor == local.Vendor {
		table = append(table, p.ownTable()...)
	}
	if vendors.AnnouncesProductVersion(vendors.ID(from.Vendor)) {
		table = append(table, parameter{0x8000, "product version", never, func(c *codec) { c.fixed(p.Product[:]) }})
	}
	if from.Vendor == vendors.FastDDS {
		table = append(table, parameter{0x8007, "network configuration", never, func(*codec) { p.Product = cmp.Or(p.Product, vendors.FastDDSOnCDR2) }})
	}
	if from.Vendor == vendors.OpenDDS {
		table = append(table, parameter{0xb005, "participant flags", never, func(c *codec) { word(c, &p.OpenDDSFlags) }})
	}
	var err error
	p.Security, err = parseList(list, order, table)
	if err != nil {
		return nil, err
	}
	if p.Prefix == (wire.GUIDPrefix{}) {
		return nil, fmt.Errorf("%w: no participant GUID", wire.ErrMalformed)
	}
	if !p.ZDDS {
		p.SharedMemory, p.AnswerAtSource = nil, false
	}
	return p, nil
}
