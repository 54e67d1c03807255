//go:build interop

package harness

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Link describes a network link. The zero Link is perfect, with the device's own MTU.
type Link struct {
	MTU int
	// LossPercent is the share of UDP packets dropped on arrival, before IP reassembly.
	LossPercent int
	// Mbits limits what is sent, in megabits a second.
	Mbits int
	// Split makes segmentation-offload batches cross as single datagrams, as on a wire. Loss implies it.
	Split bool
	// Delay is added each way. Only [Connect] provides it.
	Delay time.Duration
}

// Shape gives one of the host's devices the link's properties.
func (h *Host) Shape(device string, link Link) {
	h.t.Helper()
	if link.MTU > 0 {
		h.Shell("ip link set %s mtu %d", device, link.MTU)
	}
	if link.Split || link.LossPercent > 0 {
		h.Shell("ip link set %s gso_max_segs 1", device)
	}
	if link.LossPercent > 0 {
		h.Shell(`nft 'add table inet loss; add chain inet loss in { type filter hook prerouting priority -450; }
			add rule inet loss in iifname %s meta l4proto udp numgen random mod 100 < %d drop'`, device, link.LossPercent)
	}
	if link.Mbits > 0 {
		h.Shell("tc qdisc replace dev %s root tbf rate %dmbit burst 32k latency 20ms", device, link.Mbits)
	}
}

// Connect joins two hosts by a cable, and gives its ends addresses such as 10.0.0.1/24 or fd00::1/64,
// or none where empty. A host's devices are eth0, eth1 and so on, in the order of connection.
func Connect(a *Host, addressA string, b *Host, addressB string, link Link) {
	a.t.Helper()
	endA, endB := a.nextDevice(), b.nextDevice()
	if link.Delay > 0 {
		tapA, tapB := a.openTap(endA), b.openTap(endB)
		go delay(tapA, tapB, link.Delay)
		go delay(tapB, tapA, link.Delay)
	} else {
		a.Shell("ip link add name %s type veth peer name %s netns %d", endA, endB, b.pid)
	}
	a.bringUp(endA, addressA, link)
	b.bringUp(endB, addressB, link)
	a.awaitCarrier(endA)
	b.awaitCarrier(endB)
}

// Subnet returns one new host for each address, all on one switch by their eth0.
func Subnet(t T, link Link, addresses ...string) []*Host {
	t.Helper()
	hub := NewHost(t)
	hub.Shell("ip link add name switch up type bridge mcast_snooping 0")
	hosts := make([]*Host, len(addresses))
	for i, address := range addresses {
		hosts[i] = NewHost(t)
		Connect(hosts[i], address, hub, "", link)
		hub.Shell("ip link set eth%d master switch", i)
	}
	return hosts
}

func (h *Host) nextDevice() string {
	h.devices++
	return fmt.Sprintf("eth%d", h.devices-1)
}

func (h *Host) bringUp(device, address string, link Link) {
	h.t.Helper()
	h.Shape(device, link)
	// Duplicate detection would hold back an IPv6 address for a second or two.
	h.Shell("echo 0 >/proc/sys/net/ipv6/conf/%[1]s/accept_dad; ip link set %[1]s txqueuelen 10000 up", device)
	if address != "" {
		h.Shell("ip address add %s dev %s", address, device)
	}
}

// awaitCarrier waits for the kernel to mark the device as running, since Fast DDS skips any other.
func (h *Host) awaitCarrier(device string) {
	h.t.Helper()
	h.Shell("while ip link show %s | grep -q 'state DOWN'; do sleep 0.01; done", device)
}

func (h *Host) openTap(device string) (tap *os.File) {
	h.t.Helper()
	h.Do(func() {
		fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			h.t.Fatalf("a link with a delay needs /dev/net/tun: %v", err)
		}
		request, err := unix.NewIfreq(device)
		check(h.t, err)
		request.SetUint16(unix.IFF_TAP | unix.IFF_NO_PI)
		check(h.t, unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
		tap = os.NewFile(uintptr(fd), device)
	})
	h.t.Cleanup(func() { tap.Close() })
	return tap
}

// delay carries frames until from is closed. It stands in for netem, which some kernels lack.
func delay(from, to *os.File, by time.Duration) {
	type frame struct {
		due  time.Time
		data []byte
	}
	inFlight := make(chan frame, 1<<16)
	defer close(inFlight)
	go func() {
		for f := range inFlight {
			time.Sleep(time.Until(f.due))
			_, _ = to.Write(f.data) // a device that is down drops the frame
		}
	}()
	buffer := make([]byte, 1<<16)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		inFlight <- frame{time.Now().Add(by), append([]byte(nil), buffer[:n]...)}
	}
}
