//go:build interop

package interop

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
)

// networkPairs has zdds at both ends, then Cyclone at each.
var networkPairs = []harness.Pair{
	{Pub: harness.ZDDS, Sub: harness.ZDDS}, {Pub: harness.ZDDS, Sub: harness.Cyclone}, {Pub: harness.Cyclone, Sub: harness.ZDDS},
}

var everyPair = append(networkPairs[:1:1], harness.Pairs...)

// cable returns two hosts that are joined by their eth0.
func cable(t *testing.T, addressA, addressB string) (a, b *harness.Host) {
	a, b = harness.NewHost(t), harness.NewHost(t)
	harness.Connect(a, addressA, b, addressB, harness.Link{})
	return a, b
}

// routed returns hosts at 10.1.0.2 and 10.2.0.2, with a router between them.
func routed(t *testing.T, toB harness.Link) (a, b *harness.Host) {
	a, router := cable(t, "10.1.0.2/24", "10.1.0.1/24")
	b = harness.NewHost(t)
	harness.Connect(b, "10.2.0.2/24", router, "10.2.0.1/24", toB)
	router.Shell("echo 1 >/proc/sys/net/ipv4/ip_forward")
	a.Shell("ip route add default via 10.1.0.1")
	b.Shell("ip route add default via 10.2.0.1")
	return a, b
}

// dropArrivals discards the packets that match an nftables expression, until the result is called.
func dropArrivals(h *harness.Host, match string) (undo func()) {
	h.Shell(`nft 'add table inet cut; add chain inet cut in { type filter hook prerouting priority 0; }; add rule inet cut in %s drop'`, match)
	return func() { h.Shell("nft delete table inet cut") }
}

// carry passes a small sample and a fragmented one, and waits for their acknowledgement.
func carry(pub, sub *harness.Peer, key int) {
	for seq, size := range []int{64, 100_000} {
		pub.Write(key, seq, size)
		sub.AwaitSample(key, seq, size)
	}
	pub.Do("wait-acked")
}

func meet(pub, sub *harness.Peer) {
	harness.AwaitMatch(pub, sub)
	carry(pub, sub, 0)
}

func TestReaderOnTwoSubnets(t *testing.T) {
	t.Parallel()
	pairs := []harness.Pair{{Pub: harness.ZDDS, Sub: harness.ZDDS}, {Pub: harness.Cyclone, Sub: harness.ZDDS}, {Pub: harness.FastDDS, Sub: harness.ZDDS}}
	harness.Each(t, pairs, func(t *testing.T, pair harness.Pair) {
		middle, left := cable(t, "10.1.0.1/24", "10.1.0.2/24")
		right := harness.NewHost(t)
		harness.Connect(middle, "10.2.0.1/24", right, "10.2.0.2/24", harness.Link{})
		sub := middle.Sub(pair.Sub, harness.Options{})
		for i, host := range []*harness.Host{left, right} {
			// A default route makes the wrong address look reachable.
			host.Shell("ip route add default via 10.%d.0.254", i+1)
			pub := host.Pub(pair.Pub, harness.Options{})
			pub.Await("matched count=1")
			sub.Await(fmt.Sprint("matched count=", i+1))
			carry(pub, sub, i)
		}
	})
}

func TestAddressChangesWhileRunning(t *testing.T) {
	t.Parallel()
	harness.Each(t, everyPair, func(t *testing.T, pair harness.Pair) {
		a, b := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		pub, sub := a.Pub(pair.Pub, harness.Options{}), b.Sub(pair.Sub, harness.Options{})
		meet(pub, sub)
		moved := a
		if pair.Sub.Vendor == harness.VendorZDDS {
			moved = b
		}
		moved.Shell("ip -4 address flush dev eth0; ip address add 10.0.0.9/24 dev eth0")
		if pair.Pub.Vendor != pair.Sub.Vendor { // other vendors learn a new address only by matching anew
			harness.AwaitMatch(pub, sub)
		}
		carry(pub, sub, 1)
	})
}

func TestNetworkComesLateAndFlaps(t *testing.T) {
	t.Parallel()
	for name, addresses := range map[string][2]string{"IPv4": {"10.0.0.1/24", "10.0.0.2/24"}, "IPv6": {"fd00::1/64", "fd00::2/64"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := cable(t, "", "")
			a.Shell("ip link set eth0 down")
			pub, sub := a.Pub(harness.ZDDS, harness.Options{}), b.Sub(harness.ZDDS, harness.Options{})
			a.Shell("ip link set eth0 up; ip address add %s dev eth0", addresses[0])
			b.Shell("ip address add %s dev eth0", addresses[1])
			meet(pub, sub)
			a.Shell("ip link delete eth0")
			pub.Write(1, 0, 64)
			harness.Connect(a, addresses[0], b, addresses[1], harness.Link{})
			sub.AwaitSample(1, 0, 64)
		})
	}
}

func TestNoMulticast(t *testing.T) {
	t.Parallel()
	const standardPorts = `<General><AllowMulticast>false</AllowMulticast></General><Discovery><ParticipantIndex>auto</ParticipantIndex></Discovery>`
	harness.Each(t, networkPairs, func(t *testing.T, pair harness.Pair) {
		a, b := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		dropArrivals(a, "ip daddr 224.0.0.0/4")
		dropArrivals(b, "ip daddr 224.0.0.0/4")
		// Only one end lists the other.
		var publishing, subscribing harness.Options
		if pair.Pub.Vendor == harness.VendorZDDS {
			publishing.Env = []string{"ZDDS_PEERS=10.0.0.2"}
		} else {
			subscribing.Env = []string{"ZDDS_PEERS=10.0.0.1"}
		}
		meet(a.Pub(pair.Pub.WithXML(standardPorts), publishing), b.Sub(pair.Sub.WithXML(standardPorts), subscribing))
	})
}

func TestLoopbackWithoutMulticast(t *testing.T) {
	t.Parallel()
	harness.Each(t, everyPair, func(t *testing.T, pair harness.Pair) {
		host := harness.NewHost(t)
		meet(host.Pub(pair.Pub, harness.Options{}), host.Sub(pair.Sub, harness.Options{}))
	})
}

func TestOneHostWithAnEthernet(t *testing.T) {
	t.Parallel()
	harness.Each(t, everyPair, func(t *testing.T, pair harness.Pair) {
		host, _ := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		meet(host.Pub(pair.Pub, harness.Options{}), host.Sub(pair.Sub, harness.Options{}))
	})
}

func TestLocalhostSendsNothingBeyondLoopback(t *testing.T) {
	t.Parallel()
	host, outside := cable(t, "10.0.0.1/24", "10.0.0.2/24")
	host.Shell(`nft 'add table inet watch; add chain inet watch out { type filter hook postrouting priority 0; }
		add rule inet watch out oifname eth0 meta l4proto { udp, igmp } counter'`)
	dropArrivals(host, "iifname lo ip daddr 224.0.0.0/4")
	outside.Sub(harness.ZDDS, harness.Options{})
	local := harness.Options{Env: []string{"ZDDS_DISCOVERY=localhost"}}
	meet(host.Pub(harness.ZDDS, local), host.Sub(harness.ZDDS, local))
	if rules := host.Shell("nft list table inet watch"); !strings.Contains(rules, "packets 0 ") {
		t.Errorf("packets left by eth0:\n%s", rules)
	}
}

func TestIPv6Only(t *testing.T) {
	t.Parallel()
	const udp6 = `<General><Transport>udp6</Transport></General>`
	harness.Each(t, networkPairs, func(t *testing.T, pair harness.Pair) {
		for _, addresses := range [][2]string{{"fd00::1/64", "fd00::2/64"}, {"", ""}} { // then link-local alone
			a, b := cable(t, addresses[0], addresses[1])
			meet(a.Pub(pair.Pub.WithXML(udp6), harness.Options{}), b.Sub(pair.Sub.WithXML(udp6), harness.Options{}))
		}
	})
}

func TestPartitionHeals(t *testing.T) {
	t.Parallel()
	harness.Each(t, networkPairs, func(t *testing.T, pair harness.Pair) {
		a, b := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		partition := func() (heal func()) {
			undoA, undoB := dropArrivals(a, "iifname eth0"), dropArrivals(b, "iifname eth0")
			return func() { undoA(); undoB() }
		}
		options := harness.Options{ParticipantLease: 2 * time.Second}
		pub, sub := a.Pub(pair.Pub, options), b.Sub(pair.Sub, options)
		meet(pub, sub)

		heal := partition() // within the lease, nothing is lost
		pub.Write(1, 0, 64)
		heal()
		sub.AwaitSample(1, 0, 64)

		heal = partition()
		pub.Await("matched count=0")
		sub.Await("matched count=0")
		heal()
		meet(pub, sub)
	})
}

func TestPeerKilledAndRestarted(t *testing.T) {
	t.Parallel()
	harness.Each(t, networkPairs, func(t *testing.T, pair harness.Pair) {
		a, b := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		options := harness.Options{ParticipantLease: 2 * time.Second}
		pub, sub := a.Pub(pair.Pub, options), b.Sub(pair.Sub, options)
		meet(pub, sub)

		sub.Kill()
		pub.Await("matched count=0")
		sub = b.Sub(pair.Sub, options)
		meet(pub, sub)

		pub.Kill() // and back at once, on the same ports, while its lease still runs
		pub = a.Pub(pair.Pub, options)
		pub.Await("matched count=1")
		sub.Await("matched")
		carry(pub, sub, 1)
	})
}

func TestRoutedPathWithASmallerMTU(t *testing.T) {
	t.Parallel()
	a, b := routed(t, harness.Link{MTU: 1400})
	pub, sub := a.Pub(harness.ZDDS, harness.Options{Env: []string{"ZDDS_PEERS=10.2.0.2"}}), b.Sub(harness.ZDDS, harness.Options{})
	meet(pub, sub)
	// Once the router has objected, datagrams soon come to fit, and IP splits no more.
	for key, before := 1, ""; ; key++ {
		carry(pub, sub, key)
		after := a.Shell("nstat -asz IpFragCreates")
		if after == before {
			break
		}
		if key == 100 {
			t.Fatalf("still fragmenting:\n%s", after)
		}
		before = after
	}
}
