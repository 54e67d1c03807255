package transport

import (
	"net/netip"
	"slices"
)

// chooseFamilies decides how far IPv6 is used, where the Config does not ask for it.
func (s *settings) chooseFamilies(all interfaces) {
	if s.IPv6 || s.confined(all) {
		return
	}
	routable := func(is4 bool) bool {
		return s.usable(all, true).find(func(i *Interface) bool {
			return slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Addr().IsGlobalUnicast() && p.Addr().Is4() == is4 })
		}) != nil
	}
	has4, has6 := routable(true), routable(false)
	// A host with no address yet may turn out to get only IPv6.
	awaited := all.owner(netip.IPv6Loopback()) != nil && all.find(func(i *Interface) bool { return !i.Loopback && i.Multicast }) != nil
	s.IPv6, s.siteIPv6 = has6 || !has4 && awaited, has4 && has6
}

// beyondSite reports whether a is an IPv6 address that is used only when the Config asks for IPv6.
// A host whose IPv4 address is private often has a public IPv6 one, of which its user may not know.
func (s *settings) beyondSite(v *view, a netip.Addr) bool {
	return s.siteIPv6 && a.Is6() && a.IsGlobalUnicast() && !a.IsPrivate() && !v.all.isLocal(a) && v.usable.onLink(a) == nil
}
