package transport_test

import (
	"testing"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
)

func TestZeroConfigReachesTheSubnet(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	host := n.Host()
	a, b, local := open(t, host, transport.Config{}), open(t, n.Host(), transport.Config{}), open(t, host, transport.Config{})
	if r := a.reach(t, b); r.Data.Locator != at("10.0.0.2:7411") || r.Data.MaxDatagram != 1472 || r.Multicast.Locator != at("239.255.0.1:7401") {
		t.Errorf("routes to a neighbour: %+v", r)
	}
	if r := a.reach(t, local); r.Data.Locator.Port != 7413 || r.Data.MaxDatagram != 65504 || r.Multicast.Exists() {
		t.Errorf("routes within the host: %+v", r)
	}
	a.reach(t, a)
}
