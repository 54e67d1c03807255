package transport

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
)

// selector is one entry of Config.Interfaces: a pattern of names, or else a subnet.
type selector struct {
	text   string
	subnet netip.Prefix
}

func parseSelector(text string) (selector, error) {
	s := selector{text: strings.TrimSpace(text)}
	var err error
	if a, notAddress := netip.ParseAddr(s.text); notAddress == nil {
		s.subnet = netip.PrefixFrom(a, a.BitLen())
	} else if strings.Contains(s.text, "/") {
		s.subnet, err = netip.ParsePrefix(s.text)
	} else {
		_, err = path.Match(s.text, "")
	}
	if err != nil {
		return s, fmt.Errorf("interface %q is not a name, pattern, address or subnet: %w", text, err)
	}
	return s, nil
}

func (s selector) matches(name string, address netip.Addr) bool {
	if s.subnet.IsValid() {
		return s.subnet.Contains(address)
	}
	matched, _ := path.Match(s.text, name)
	return matched
}

// check refuses a name or address that the host lacks, as a likely slip.
// A pattern or subnet may match later.
func (s selector) check(all []Interface) error {
	if strings.ContainsAny(s.text, "*?[/") {
		return nil
	}
	var names []string
	for _, i := range all {
		if i.Name == s.text || i.has(s.subnet.Addr()) {
			return nil
		}
		names = append(names, i.Name)
	}
	return fmt.Errorf("no interface %q: this host has %s", s.text, strings.Join(names, ", "))
}

func (i *Interface) has(a netip.Addr) bool {
	return slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Addr() == a })
}

// source returns the interface's first address in the family of a.
func (i *Interface) source(a netip.Addr) netip.Addr {
	for _, p := range i.Addresses {
		if p.Addr().Is4() == a.Is4() {
			return p.Addr()
		}
	}
	return netip.Addr{}
}

// interfaces is a list that is not changed once made.
type interfaces []Interface

func (list interfaces) find(match func(*Interface) bool) *Interface {
	for n := range list {
		if match(&list[n]) {
			return &list[n]
		}
	}
	return nil
}

func (list interfaces) withIndex(index int) *Interface {
	return list.find(func(i *Interface) bool { return i.Index == index })
}

func (list interfaces) owner(a netip.Addr) *Interface {
	return list.find(func(i *Interface) bool { return i.has(a) })
}

func (list interfaces) loopback() *Interface {
	return list.find(func(i *Interface) bool { return i.Loopback })
}

// onLink returns the interface on whose subnet a lies, or nil.
func (list interfaces) onLink(a netip.Addr) *Interface {
	return list.find(func(i *Interface) bool {
		return !i.Loopback && slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Contains(a) })
	})
}

// isLocal reports whether a is this host's. Multicast on loopback may have no source address.
func (list interfaces) isLocal(a netip.Addr) bool {
	return a.IsLoopback() || a.IsUnspecified() || list.owner(a) != nil
}

// selects reports whether the settings let an address of an interface be used.
func (s *settings) selects(i *Interface, a netip.Addr) bool {
	switch {
	case a.IsLoopback():
		return true
	case s.Discovery == DiscoverLocalhost:
		return false
	}
	return len(s.selectors) == 0 || slices.ContainsFunc(s.selectors, func(sel selector) bool { return sel.matches(i.Name, a) })
}

// usable returns the interfaces to use, each with only the addresses to use.
func (s *settings) usable(all interfaces, ipv6 bool) interfaces {
	var list interfaces
	for _, i := range all {
		i.Addresses = slices.DeleteFunc(slices.Clone(i.Addresses), func(p netip.Prefix) bool {
			return p.Addr().Is6() && !ipv6 || !s.selects(&i, p.Addr())
		})
		// A locator cannot say which link it means, so a link-local address is a last resort.
		if slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Addr().Is6() && !isLinkLocal6(p.Addr()) }) {
			i.Addresses = slices.DeleteFunc(i.Addresses, func(p netip.Prefix) bool { return isLinkLocal6(p.Addr()) })
		}
		if i.Up && len(i.Addresses) > 0 {
			list = append(list, i)
		}
	}
	return list
}

func isLinkLocal6(a netip.Addr) bool { return a.Is6() && a.IsLinkLocalUnicast() }

// confined reports whether nothing but loopback can ever be used.
func (s *settings) confined(all interfaces) bool {
	lo := all.loopback()
	beyond := func(sel selector) bool { return !sel.subnet.Addr().IsLoopback() && (lo == nil || sel.text != lo.Name) }
	return s.Discovery == DiscoverLocalhost || len(s.selectors) > 0 && !slices.ContainsFunc(s.selectors, beyond)
}
