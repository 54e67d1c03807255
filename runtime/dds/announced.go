package dds

import (
	"net/netip"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// VendorID names an implementation of DDS. The OMG assigns the values.
type VendorID uint16

// ProtocolVersion is a version of RTPS.
type ProtocolVersion struct{ Major, Minor uint8 }

// String gives text such as "2.5".
func (v ProtocolVersion) String() string { return wire.ProtocolVersion(v).String() }

// MarshalText gives the same text as String.
func (v ProtocolVersion) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Capabilities are a participant's built-in endpoints, as the bit mask of RTPS.
type Capabilities uint32

// Has reports whether c includes all of members.
func (c Capabilities) Has(members Capabilities) bool { return c&members == members }

// Names lists the members, such as "publications-writer".
func (c Capabilities) Names() []string { return builtin.EndpointSet(c).Names() }

// String gives the names, with commas between them.
func (c Capabilities) String() string { return builtin.EndpointSet(c).String() }

// MarshalText gives the same text as String.
func (c Capabilities) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Locator is an address at which a participant receives.
type Locator struct {
	Kind LocatorKind
	Port uint32
	// Address has an IPv4 address in its last four bytes.
	Address [16]byte
}

// LocatorKind says which transport a Locator belongs to: 1 is UDP on IPv4, and 2 on IPv6. Others are vendors' own.
type LocatorKind int32

// AddrPort returns the UDP address of l, which is invalid for any other locator.
func (l Locator) AddrPort() netip.AddrPort { return l.toWire().AddrPort() }

// String gives a UDP address as "10.0.0.7:7410", and any other in hex.
func (l Locator) String() string { return l.toWire().String() }

// MarshalText gives the same text as String.
func (l Locator) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func (l Locator) toWire() wire.Locator {
	return wire.Locator{Kind: wire.LocatorKind(l.Kind), Port: l.Port, Address: l.Address}
}

func locatorOf(l wire.Locator) Locator { return Locator{LocatorKind(l.Kind), l.Port, l.Address} }

func locatorsOf(list []wire.Locator) (locators []Locator) {
	for _, l := range list {
		locators = append(locators, locatorOf(l))
	}
	return locators
}
