package wire

import (
	"fmt"
	"net/netip"
)

// LocatorKind says which transport a Locator belongs to.
type LocatorKind int32

// The standard kinds of UDP. Other positive kinds are vendors' own.
const (
	LocatorUDPv4 LocatorKind = 1
	LocatorUDPv6 LocatorKind = 2
)

// LocatorSpare is added to a UDP kind, so that only zdds sees the locator. It marks an
// address that is on another link than the announcement which holds it.
const LocatorSpare LocatorKind = 0x7a640100

// LocatorSize is the length of a Locator on the wire.
const LocatorSize = 24

// Locator is an address at which a participant receives (9.3.2).
type Locator struct {
	Kind    LocatorKind
	Port    uint32
	Address [16]byte // IPv4 takes the last four bytes
}

// UDPLocator returns the locator of a UDP address.
func UDPLocator(a netip.AddrPort) Locator {
	l := Locator{Kind: LocatorUDPv6, Port: uint32(a.Port()), Address: a.Addr().As16()}
	if a.Addr().Unmap().Is4() {
		l.Kind = LocatorUDPv4
		clear(l.Address[:12])
	}
	return l
}

// AddrPort returns the UDP address of l, which is invalid for any other locator.
func (l Locator) AddrPort() netip.AddrPort {
	switch {
	case l.Port == 0 || l.Port > 0xffff:
	case l.Kind == LocatorUDPv4, l.Kind == LocatorSpare+LocatorUDPv4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(l.Address[12:])), uint16(l.Port))
	case l.Kind == LocatorUDPv6, l.Kind == LocatorSpare+LocatorUDPv6:
		return netip.AddrPortFrom(netip.AddrFrom16(l.Address), uint16(l.Port))
	}
	return netip.AddrPort{}
}

func (l Locator) String() string {
	if a := l.AddrPort(); a.IsValid() {
		return a.String()
	}
	return fmt.Sprintf("kind%d/%x:%d", l.Kind, l.Address, l.Port)
}

// MarshalText gives the same text as String.
func (l Locator) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// Locator reads the first LocatorSize bytes of b.
func (o ByteOrder) Locator(b []byte) Locator {
	return Locator{LocatorKind(o.Uint32(b)), o.Uint32(b[4:]), [16]byte(b[8:24])}
}

// AppendLocator appends l to b.
func (o ByteOrder) AppendLocator(b []byte, l Locator) []byte {
	return append(o.AppendUint32(o.AppendUint32(b, uint32(l.Kind)), l.Port), l.Address[:]...)
}
