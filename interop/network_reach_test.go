//go:build interop

package interop

import (
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
)

// translated returns a host behind a router that has the address 10.0.0.1, and a host at 10.0.0.2
// with no route to the first. rules make the router's translation.
func translated(t *testing.T, rules string) (inside, outside *harness.Host) {
	router, outside := cable(t, "10.0.0.1/24", "10.0.0.2/24")
	inside = harness.NewHost(t)
	harness.Connect(router, "192.168.1.1/24", inside, "192.168.1.2/24", harness.Link{})
	inside.Shell("ip route add default via 192.168.1.1")
	router.Shell(`echo 1 >/proc/sys/net/ipv4/ip_forward
		nft 'add table ip translate; add chain ip translate in { type filter hook prerouting priority -300; }
		add chain ip translate out { type filter hook postrouting priority 100; }
		add rule ip translate out oifname eth0 ip saddr 192.168.1.2 ip saddr set 10.0.0.1
		%s'`, rules)
	return inside, outside
}

func TestSiteBehindAddressTranslation(t *testing.T) {
	t.Parallel()
	// This is the one flow that the site's announcements would open. Not every kernel tracks connections.
	site, cloud := translated(t, `add rule ip translate out oifname eth0 udp sport 7410 udp sport set 40000
		add rule ip translate in iifname eth0 udp sport 7410 udp dport 40000 ip daddr set 192.168.1.2 udp dport set 7410`)
	listing := harness.Options{Env: []string{"ZDDS_PEERS=10.0.0.2"}}
	pub, sub := site.Pub(harness.ZDDS, listing), cloud.Sub(harness.ZDDS, harness.Options{})
	meet(pub, sub)
	pub.Kill()
	sub.Kill()
	meet(cloud.Pub(harness.ZDDS, harness.Options{}), site.Sub(harness.ZDDS, listing))
}

func TestForwardedPortsFromTheEnvironment(t *testing.T) {
	t.Parallel()
	harness.Each(t, []harness.Pair{{Pub: harness.Cyclone, Sub: harness.ZDDS}}, func(t *testing.T, pair harness.Pair) {
		container, outside := translated(t, "add rule ip translate in iifname eth0 udp dport 9000-9001 ip daddr set 192.168.1.2")
		pub := outside.Pub(pair.Pub.WithXML(`<Discovery><Peers><Peer address="10.0.0.1:9000"/></Peers></Discovery>`), harness.Options{})
		meet(pub, container.Sub(pair.Sub, harness.Options{Env: []string{"ZDDS_PORT=9000", "ZDDS_ADVERTISE=10.0.0.1"}}))
	})
}

func TestManyInterfaces(t *testing.T) {
	t.Parallel()
	harness.Each(t, everyPair, func(t *testing.T, pair harness.Pair) {
		many, one := harness.NewHost(t), harness.NewHost(t)
		many.Shell(`for i in $(seq 45); do echo "link add br$i up type veth peer name end$i
			link set end$i up
			address add 172.20.$i.1/24 dev br$i"; done | ip -batch -`)
		harness.Connect(many, "10.0.0.1/24", one, "10.0.0.2/24", harness.Link{})
		publishing, subscribing := many, one
		if pair.Pub.Vendor != harness.VendorZDDS {
			publishing, subscribing = one, many
		}
		meet(publishing.Pub(pair.Pub, harness.Options{}), subscribing.Sub(pair.Sub, harness.Options{}))
	})
}

func TestDualStack(t *testing.T) {
	t.Parallel()
	const udp6 = `<General><Transport>udp6</Transport></General>`
	for name, c := range map[string]struct {
		pairs          []harness.Pair
		addresses, xml string
	}{"IPv6 only": {networkPairs, "fd00::2/64", udp6}, "both": {everyPair, "fd00::2/64 10.0.0.2/24", "<General/>"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.Each(t, c.pairs, func(t *testing.T, pair harness.Pair) {
				publishing, subscribing := cable(t, "", "")
				ours, theirs := publishing, subscribing
				if pair.Pub.Vendor != harness.VendorZDDS {
					ours, theirs = theirs, ours
				}
				ours.Shell("ip address add 10.0.0.1/24 dev eth0; ip address add fd00::1/64 dev eth0")
				theirs.Shell("for a in %s; do ip address add $a dev eth0; done", c.addresses)
				meet(publishing.Pub(pair.Pub.WithXML(c.xml), harness.Options{}), subscribing.Sub(pair.Sub.WithXML(c.xml), harness.Options{}))
			})
		})
	}
}

// The peers are set up as ROS_LOCALHOST_ONLY sets them up, and zdds is not.
func TestPeerOnLoopbackOnly(t *testing.T) {
	t.Parallel()
	const cyclone = `<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>`
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		confined := func(i harness.Implementation) harness.Implementation {
			return i.WithXML(cyclone).Tuned("udp", "loopback")
		}
		host, _ := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		meet(host.Pub(confined(pair.Pub), harness.Options{}), host.Sub(confined(pair.Sub), harness.Options{}))
	})
}
