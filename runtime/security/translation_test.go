package security_test

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
)

func TestSiteBehindAddressTranslation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, "")
		inside, outside := w.Host(), w.Host()
		restart := kit.Masquerade(t, w.Network, inside, netip.MustParseAddr("10.0.9.9"))
		cloud := w.joinAt(outside, kit.Must(security.New(w.issue(anything("cloud")))))
		site := w.joinAt(inside, kit.Must(security.New(w.issue(anything("site")))), outside.Addr().String())
		s := w.connect(cloud, site)
		s.flows(100, 100_000)
		restart()
		time.Sleep(7 * time.Second)
		s.flows(100, 100_000)
	})
}

func TestUnsignedSourceDrawsNoTrafficAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, "")
		near, far, elsewhere := w.Host(), w.Host(), netip.MustParseAddrPort("10.0.9.9:7410")
		s := w.connect(w.joinAt(near, kit.Must(security.New(w.issue(anything("a"))))), w.joinAt(far, kit.Must(security.New(w.issue(anything("b"))))))
		s.flows(100)
		w.Tap(func(d *ddstest.Datagram) bool {
			if d.Sender == far && d.Receiver == near {
				d.From = elsewhere
			}
			if d.To == elsewhere {
				t.Error("a datagram was sent to the unsigned address")
			}
			return true
		})
		time.Sleep(time.Minute)
		s.flows(100)
	})
}

// A Linux bridge that masquerades its guests' traffic can do so to their multicast too.
func TestRewrittenSourceOfMulticastIsNotAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, "")
		w.Tap(func(d *ddstest.Datagram) bool {
			if d.Sender != d.Receiver && d.To.Addr().IsMulticast() {
				d.From = netip.MustParseAddrPort("10.0.9.9:1024")
			}
			return true
		})
		for _, s := range []*stream{w.connect(w.member("a"), w.member("b")), w.connect(w.join(nil), w.join(nil))} {
			s.flows(100)
			time.Sleep(time.Minute)
			s.flows(100)
		}
	})
}
