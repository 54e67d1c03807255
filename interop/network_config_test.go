//go:build interop

package interop

import (
	"context"
	"fmt"
	"net/netip"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// takeFrom joins with a Config that the environment cannot express, and takes a large sample from a peer.
func takeFrom(t *testing.T, pub *harness.Peer, config dds.Config) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	p, err := dds.NewParticipant(config)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	r, err := dds.NewRawReader(p, "Probe", dds.RawType{Name: "KeyedSeq", Keyed: true}, qos.Reader{})
	if err == nil {
		err = r.WaitMatched(ctx, 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	const size, header = 1 << 20, 4
	pub.Await("matched count=1")
	pub.Write(1, 0, size)
	var sample dds.Raw
	if _, err := r.Take(ctx, &sample); err != nil || len(sample.Payload) != size+header {
		t.Fatalf("took %d bytes: %v", len(sample.Payload), err)
	}
}

func TestBehindAddressTranslation(t *testing.T) {
	t.Parallel()
	harness.Inside(t, harness.Link{}, func(container *harness.Host) {
		gateway, outside := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		harness.Connect(gateway, "172.17.0.1/16", container, "172.17.0.2/16", harness.Link{})
		container.Shell("ip route add default via 172.17.0.1")
		// Rewriting without connection tracking, which not every kernel has.
		gateway.Shell(`echo 1 >/proc/sys/net/ipv4/ip_forward
			nft 'add table ip translate; add chain ip translate in { type filter hook prerouting priority -300; }
			add chain ip translate out { type filter hook postrouting priority 100; }
			add rule ip translate in iifname eth0 udp dport 9000-9001 ip daddr set 172.17.0.2
			add rule ip translate out oifname eth0 ip saddr 172.17.0.2 ip saddr set 10.0.0.1'`)
		pub := outside.Pub(harness.ZDDS, harness.Options{Env: []string{"ZDDS_PEERS=10.0.0.1:9000"}})
		takeFrom(t, pub, dds.Config{Port: 9000, Advertise: []netip.Addr{netip.MustParseAddr("10.0.0.1")}})
	})
}

// Datagrams for hosts that do not answer ARP fill a send buffer of the stock size.
func TestDeadPeersDoNotSilenceUs(t *testing.T) {
	t.Parallel()
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		living := harness.NewHost(t)
		harness.Connect(host, "10.0.0.1/24", living, "10.0.0.2/24", harness.Link{})
		config := dds.Config{Discovery: dds.DiscoverPeers, SocketBuffer: 208 << 10}
		for n := 100; n < 160; n++ {
			config.Peers = append(config.Peers, fmt.Sprint("10.0.0.", n))
		}
		config.Peers = append(config.Peers, "10.0.0.2")
		takeFrom(t, living.Pub(harness.ZDDS, harness.Options{}), config)
	})
}
