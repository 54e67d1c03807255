package transport

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// translatedRoutes returns the routes to a peer behind address translation, and false for any other.
// Its router lets in only what answers a datagram that went out, by the same two ports. Only
// announcements go out all the time, so data too goes between the discovery ports.
func (c *conn) translatedRoutes(v *view, p Peer) (Routes, bool) {
	source := p.HeardFrom.AddrPort()
	announced := slices.ContainsFunc(p.DiscoveryUnicast, func(l wire.Locator) bool { return l.AddrPort().Addr() == source.Addr() })
	if !p.AnswerAtSource || announced || !source.Addr().IsGlobalUnicast() || v.all.isLocal(source.Addr()) {
		return Routes{}, false
	}
	route := c.unicastRoute(v, p.HeardFrom, "").forDiscovery()
	route.offLink = true
	return Routes{Discovery: route, Data: route, Translated: true}, route.Exists()
}
