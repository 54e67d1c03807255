package dds_test

import (
	"bytes"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// channel is a writer, and a reader that it has matched.
type channel struct {
	t *testing.T
	w *dds.Writer[kit.Reading]
	r *dds.Reader[kit.Reading]
}

func openChannel(t *testing.T, from, to *dds.Participant) channel {
	t.Helper()
	topic := "t" + from.GUID().Prefix.String() + to.GUID().Prefix.String()
	c := channel{t, kit.Must(kit.NewReadingWriter(from, topic, qos.Writer{})), kit.Must(kit.NewReadingReader(to, topic, qos.Reader{}))}
	kit.Check(t, c.w.WaitMatched(kit.Within(t, 20*time.Second), 1))
	return c
}

// carries checks that a sample gets through and is acknowledged before a lease could run out.
func (c channel) carries(size int) {
	c.t.Helper()
	ctx, sent, got := kit.Within(c.t, 9*time.Second), kit.Reading{Data: kit.Pattern(uint32(size), size)}, kit.Reading{}
	kit.Check(c.t, c.w.Write(ctx, &sent))
	if _, err := c.r.Take(ctx, &got); err != nil || !bytes.Equal(got.Data, sent.Data) {
		c.t.Fatalf("took %d bytes of %d: %v", len(got.Data), size, err)
	}
	kit.Check(c.t, c.w.WaitAcked(ctx))
}

var lan = ddstest.Link{Delay: 200 * time.Microsecond}

func TestReaderOnTwoSubnets(t *testing.T) {
	for _, addresses := range [][]string{{"10.1.0.1/24", "10.2.0.1/24"}, {"10.2.0.1/24", "10.1.0.1/24"}} {
		synctest.Test(t, func(t *testing.T) {
			n := ddstest.NewNetwork(ddstest.Config{Link: lan})
			reading := kit.Join(t, dds.Config{Network: n.Host(addresses...)})
			r := kit.Must(kit.NewReadingReader(reading, "t", qos.Reader{}))
			for _, address := range []string{"10.1.0.2/24", "10.2.0.2/24"} {
				w := kit.Must(kit.NewReadingWriter(kit.Join(t, dds.Config{Network: n.Host(address)}), "t", qos.Writer{}))
				kit.Check(t, w.WaitMatched(kit.Within(t, time.Second), 1))
				channel{t, w, r}.carries(5000)
			}
		})
	}
}

func TestAddressChangesWhileRunning(t *testing.T) {
	for _, multicast := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			n := ddstest.NewNetwork(ddstest.Config{Link: lan, NoMulticast: !multicast})
			moving := n.Host("10.0.0.1/24")
			a := kit.Join(t, dds.Config{Network: moving})
			b := kit.Join(t, dds.Config{Network: n.Host("10.0.0.2/24"), Peers: []string{"10.0.0.1:7410"}})
			there, back := openChannel(t, a, b), openChannel(t, b, a)
			moving.SetAddresses()
			time.Sleep(time.Second)
			moving.SetAddresses("10.0.0.9/24")
			there.carries(100)
			back.carries(100)

			oldLocator := append(make([]byte, 12), 10, 0, 0, 1)
			defer n.Tap(func(d *ddstest.Datagram) bool {
				if d.Sender == moving && bytes.Contains(d.Data, oldLocator) {
					t.Error("the old address is still announced")
				}
				return true
			})()
			time.Sleep(time.Minute)
			back.carries(200)
		})
	}
}

func TestSecondLinkTakesOver(t *testing.T) {
	for _, dead := range []string{"10.1.0.0/24", "10.2.0.0/24"} {
		synctest.Test(t, func(t *testing.T) {
			n := ddstest.NewNetwork(ddstest.Config{Link: lan})
			a := kit.Join(t, dds.Config{Network: n.Host("10.1.0.1/24", "10.2.0.1/24")})
			c := openChannel(t, a, kit.Join(t, dds.Config{Network: n.Host("10.1.0.2/24", "10.2.0.2/24")}))
			n.Tap(func(d *ddstest.Datagram) bool { return !netip.MustParsePrefix(dead).Contains(d.From.Addr()) })
			c.carries(100)
		})
	}
}

func TestPeersBehindAName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Link: lan, NoMulticast: true, Routed: true})
		join := func(h *ddstest.Host) *dds.Participant {
			return kit.Join(t, dds.Config{Network: h, Discovery: dds.DiscoverPeers, Peers: []string{"pods.example"}})
		}
		client := join(n.Host("10.1.0.1/24"))
		for _, address := range []string{"10.2.0.1/24", "10.3.0.1/24"} {
			time.Sleep(time.Minute)
			pod := n.Host(address)
			n.SetName("pods.example", pod.Addr())
			openChannel(t, client, join(pod)).carries(100)
			pod.Kill()
		}
	})
}

func TestLargeSampleThroughStockBuffers(t *testing.T) {
	const stock = 208 << 10
	t.Run("simulated", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			n := ddstest.NewNetwork(ddstest.Config{Link: lan, SocketBuffer: stock})
			openChannel(t, kit.Join(t, dds.Config{Network: n.Host()}), kit.Join(t, dds.Config{Network: n.Host()})).carries(4 << 20)
		})
	})
	t.Run("loopback", func(t *testing.T) {
		config := dds.Config{Domain: 96, Discovery: dds.DiscoverLocalhost, SharedMemory: dds.Off}
		writing := kit.Join(t, config) // which supposes that the reader's buffer is as large as its own
		config.SocketBuffer = stock
		openChannel(t, writing, kit.Join(t, config)).carries(8 << 20)
	})
}

func TestDescribeNetwork(t *testing.T) {
	host := ddstest.NewNetwork(ddstest.Config{}).Host("10.0.0.1/24")
	report, err := dds.DescribeNetwork(t.Context(), dds.Config{Network: host, Peers: []string{"gone.example"}})
	if err != nil || len(report.Interfaces) != 2 || report.Announced[0] != host.Addr() || !strings.Contains(report.Peers[0].Problem, "does not resolve") {
		t.Errorf("%+v, %v", report, err)
	}
}
