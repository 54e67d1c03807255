package testkit

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
)

// Masquerade puts a site behind the strictest kind of router. Each flow gets a port of its own, lets in
// only its answers, and ends after 30 s with nothing going out. restart makes the router forget them all.
func Masquerade(t *testing.T, n *ddstest.Network, site *ddstest.Host, public netip.Addr) (restart func()) {
	type flow struct {
		inside, remote netip.AddrPort
		used           time.Time
	}
	var flows []flow // by public port, from firstPort
	const firstPort = 30000
	var oldest, count atomic.Int64 // of flows, for restart
	var forwarding sync.WaitGroup
	forward := func(from, to netip.AddrPort, data []byte) { forwarding.Go(func() { n.Inject(from, to, data) }) }
	remove := n.Tap(func(d *ddstest.Datagram) bool {
		if d.Sender == d.Receiver {
			return true
		}
		for i := int(oldest.Load()); i < len(flows); i++ {
			f, outside := &flows[i], netip.AddrPortFrom(public, uint16(firstPort+i))
			switch {
			case time.Since(f.used) > 30*time.Second:
			case d.From == f.inside && d.To == f.remote:
				f.used = time.Now()
				forward(outside, d.To, d.Data)
				return false
			case d.From == f.remote && d.To == outside:
				forward(d.From, f.inside, d.Data)
			}
		}
		if d.Sender == site && !d.To.Addr().IsMulticast() {
			forward(netip.AddrPortFrom(public, uint16(firstPort+len(flows))), d.To, d.Data)
			flows = append(flows, flow{d.From, d.To, time.Now()})
			count.Add(1)
		}
		return false
	})
	t.Cleanup(func() {
		remove()
		forwarding.Wait()
	})
	return func() { oldest.Store(count.Load()) }
}
