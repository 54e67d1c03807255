package dds_test

import (
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
)

func TestSiteBehindAddressTranslation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Routed: true})
		inside, outside := n.Host("192.168.1.10/24"), n.Host("203.0.113.10/24")
		restart := kit.Masquerade(t, n, inside, netip.MustParseAddr("198.51.100.1"))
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
