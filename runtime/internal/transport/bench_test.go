package transport_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// echoed returns a way to send to a child, and one to await the echo of a datagram.
func echoed(b testing.TB, role string) (send func([]transport.Packet), await func()) {
	n := open(b, transport.System(), sharedConfig)
	_, peer := n.startChild(b, role)
	routes := n.Routes(peer)
	route := cmp.Or(routes.SharedMemory, routes.Data)
	ignore := func([]byte, wire.Locator) {}
	// Warm up until echoes come by the source that is to be measured.
	source := n.Sources()[1]
	if routes.SharedMemory.Exists() {
		source = n.Sources()[len(n.Sources())-1]
	}
	for n.say(route, "warm"); !source.Poll(ignore); {
		if n.Sources()[1] != source && n.Sources()[1].Poll(ignore) {
			n.say(route, "warm")
		}
	}
	for time.Sleep(100 * time.Millisecond); source.Poll(ignore); {
	}
	spin := strings.Contains(role, "spin") && source.Spinnable()
	return func(p []transport.Packet) { n.Send(route, p) }, func() {
		for !source.Poll(ignore) && (spin || source.Wait()) {
		}
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	for _, role := range []string{"udp-wait", "udp-spin", "shared-wait", "shared-spin"} {
		b.Run(role, func(b *testing.B) {
			send, await := echoed(b, role)
			packets, times := []transport.Packet{numbered(0, 128)}, make([]time.Duration, 0, 1<<22)
			for b.Loop() {
				start := time.Now()
				send(packets)
				await()
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2]), "p50-ns")
			b.ReportMetric(float64(times[len(times)*99/100]), "p99-ns")
		})
	}
}

// BenchmarkThroughput sends 1 MiB and waits for the receiver to have copied it.
func BenchmarkThroughput(b *testing.B) {
	for _, role := range []string{"udp-sink-spin", "shared-sink-spin"} {
		for _, size := range []int{1472, 65504} {
			b.Run(fmt.Sprint(role, "-", size), func(b *testing.B) {
				send, await := echoed(b, role)
				var packets []transport.Packet
				for body := range slices.Chunk(make([]byte, 1<<20), size-56) {
					packets = append(packets, transport.Packet{Head: make([]byte, 56), Body: body})
				}
				packets = append(packets, numbered(0, 4))
				b.SetBytes(1 << 20)
				for b.Loop() {
					send(packets)
					await()
				}
			})
		}
	}
}

func BenchmarkOpenAndClose(b *testing.B) {
	var opening time.Duration
	for b.Loop() {
		start := time.Now()
		c, err := transport.Open(transport.System(), sharedConfig)
		opening += time.Since(start)
		if err != nil || c.Close() != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(opening)/float64(b.N), "open-ns")
}
