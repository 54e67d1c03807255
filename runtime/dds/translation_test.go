package dds_test

import (
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
)

// masquerade puts a site behind the strictest kind of router. Each flow gets a port of its own, lets in
// only its answers, and ends after 30 s with nothing going out. restart makes the router forget them all.
func masquerade(t *testing.T, n *ddstest.Network, site *ddstest.Host, public netip.Addr) (restart func()) {
	type flow struct {
		inside, remote netip.AddrPort
		used           time.Time
	}
	var flows []flow // by public port, from firstPort
	const firstPort = 30000
	var oldest atomic.Int64
	var forwarding sync.WaitGroup
	forward := func(from, to netip.AddrPort, data []byte) { forwarding.Go(func() { n.Inject(from, to, data) }) }
	var count atomic.Int64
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
		if d.Sender == site {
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

func TestSiteBehindAddressTranslation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Routed: true})
		inside, outside := n.Host("192.168.1.10/24"), n.Host("203.0.113.10/24")
		restart := masquerade(t, n, inside, netip.MustParseAddr("198.51.100.1"))
		cloud := kit.Join(t, dds.Config{Network: outside})
		var channels []channel
		for range 2 {
			site := kit.Join(t, dds.Config{Network: inside, Peers: []string{"203.0.113.10"}})
			channels = append(channels, openChannel(t, site, cloud), openChannel(t, cloud, site))
		}
		for _, event := range []func(){func() {}, func() { time.Sleep(5 * time.Minute) }, restart} {
			event()
			for _, c := range channels {
				c.carries(1 << 20) // more than an address that is not validated may be sent
			}
		}
	})
}

func TestPortAndAdvertiseFromTheEnvironment(t *testing.T) {
	config := dds.Config{Domain: 95, Discovery: dds.DiscoverLocalhost}
	for _, c := range [][2]string{{"ZDDS_PORT", "65535"}, {"ZDDS_PORT", "http"}, {"ZDDS_ADVERTISE", "127.0.0.1,robot"}, {"ZDDS_ADVERTISE", "0.0.0.0"}} {
		t.Run(c[0]+"="+c[1], func(t *testing.T) {
			t.Setenv(c[0], c[1])
			if _, err := dds.NewParticipant(config); err == nil || !strings.Contains(err.Error(), c[0]) {
				t.Errorf("got %v", err)
			}
		})
	}
	t.Setenv("ZDDS_PORT", "31300")
	kit.Join(t, config)
	if _, err := dds.NewParticipant(config); err == nil || !strings.Contains(err.Error(), ":31300") {
		t.Errorf("a second participant on the port got %v", err)
	}
	config.Port = dds.AnyPort
	kit.Join(t, config)
}
