package transport

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// listedPeer is one entry of Config.Peers.
type listedPeer struct {
	text      string
	name      string       // empty for a literal address
	port      uint16       // zero for the standard ports
	addresses []netip.Addr // guarded by conn.mu
}

func parseListedPeer(text string) (listedPeer, error) {
	p := listedPeer{text: strings.TrimSpace(text)}
	host, port, err := net.SplitHostPort(p.text)
	if err != nil {
		host = strings.TrimSuffix(strings.TrimPrefix(p.text, "["), "]")
	} else if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return p, fmt.Errorf("peer %q: the port is not between 1 and 65535", text)
	} else {
		p.port = uint16(n)
	}
	a, err := netip.ParseAddr(host)
	switch {
	case err == nil && isUnicast(a):
		p.addresses = []netip.Addr{a.Unmap()}
	case err != nil && isHostName(host):
		p.name = host
	default:
		return p, fmt.Errorf("peer %q is not a host's address or name, with an optional port", text)
	}
	return p, nil
}

func isHostName(s string) bool {
	const numeric, others = "0123456789.", "abcdefghijklmnopqrstuvwxyz-_"
	return strings.Trim(s, numeric) != "" && strings.Trim(strings.ToLower(s), numeric+others) == ""
}

func resolve(ctx context.Context, host Host, name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	found, err := host.Resolve(ctx, name)
	var addresses []netip.Addr
	for _, a := range found {
		if isUnicast(a) {
			addresses = append(addresses, a.Unmap())
		}
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	return slices.Compact(addresses), err
}

// keepResolving keeps a named peer's addresses fresh. While the name server fails, the last ones stand.
func (c *conn) keepResolving(ctx context.Context, p *listedPeer) {
	var failures uint
	for {
		addresses, err := resolve(ctx, c.host, p.name)
		pause := resolvePeriod
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			failures = 0
			c.setAddresses(p, addresses)
		default:
			if failures == 0 {
				c.Logger.Warn("a listed peer does not resolve; still trying", "peer", p.text, "error", err)
			}
			pause = resolveBackoff.Delay(failures)
			failures++
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (c *conn) setAddresses(p *listedPeer, addresses []netip.Addr) {
	c.mu.Lock()
	same := slices.Equal(p.addresses, addresses)
	p.addresses = addresses
	c.mu.Unlock()
	if !same {
		c.warnIfExcluded(p.text, addresses)
		c.notify()
	}
}

func (c *conn) warnIfExcluded(peer string, addresses []netip.Addr) {
	if why := c.excludes(addresses); why != "" {
		c.Logger.Warn("a listed peer is left out: "+why, "peer", peer)
	}
}

// excludes says why none of a peer's addresses will ever be used, if that is so.
func (c *conn) excludes(addresses []netip.Addr) string {
	switch {
	case c.confined && !slices.ContainsFunc(addresses, netip.Addr.IsLoopback):
		return "discovery is confined to this host"
	case !c.IPv6 && !slices.ContainsFunc(addresses, netip.Addr.Is4):
		return "it has only IPv6 addresses, and IPv6 is off"
	case len(addresses) > 0 && !slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !c.beyondSite(c.view.Load(), a) }):
		return "it has only public IPv6 addresses; set Config.IPv6, or list one of them"
	}
	return ""
}
