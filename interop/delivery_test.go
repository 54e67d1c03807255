//go:build interop

package interop

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

// localPairs adds zdds with itself, by shared memory and by UDP.
var localPairs = slices.Concat(harness.Pairs, []harness.Pair{
	{Pub: harness.ZDDS, Sub: harness.ZDDS},
	{Pub: harness.ZDDS.Tuned("udp"), Sub: harness.ZDDS.Tuned("udp")},
})

// startPair starts and matches a writer and a reader on a new host.
func startPair(t *testing.T, pair harness.Pair, o harness.Options) (pub, sub *harness.Peer) {
	t.Helper()
	host := harness.Loopback(t, harness.Link{})
	sub, pub = host.Sub(pair.Sub, o), host.Pub(pair.Pub, o)
	harness.AwaitMatch(pub, sub)
	return pub, sub
}

// eachDelivery runs a test for every pair, keyed and keyless, with either side starting first.
func eachDelivery(t *testing.T, reliability qos.Reliability, test func(t *testing.T, pub, sub *harness.Peer)) {
	for _, typeName := range []string{"KeyedSeq", "KeylessSeq"} {
		o := harness.Options{Type: typeName, Reliability: reliability}
		t.Run(typeName+"-reader-first", func(t *testing.T) {
			t.Parallel()
			harness.Each(t, localPairs, func(t *testing.T, pair harness.Pair) {
				pub, sub := startPair(t, pair, o)
				test(t, pub, sub)
			})
		})
		t.Run(typeName+"-writer-first", func(t *testing.T) {
			t.Parallel()
			harness.Each(t, localPairs, func(t *testing.T, pair harness.Pair) {
				host := harness.Loopback(t, harness.Link{})
				pub, sub := host.Pub(pair.Pub, o), host.Sub(pair.Sub, o)
				harness.AwaitMatch(pub, sub)
				test(t, pub, sub)
			})
		})
	}
}

func TestReliable(t *testing.T) {
	t.Parallel()
	eachDelivery(t, qos.Reliable, func(_ *testing.T, pub, sub *harness.Peer) {
		sizes := []int{64, 13, 64 << 10, 64<<10 + 1, 4 << 20, 64}
		for seq, size := range sizes {
			pub.Write(1, seq, size)
		}
		for seq, size := range sizes {
			sub.AwaitSample(1, seq, size)
		}
		sub.Close()
		pub.Await("matched count=0")
	})
}

func TestLoansCrossToOtherVendors(t *testing.T) {
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		pub, sub := startPair(t, harness.Pair{Pub: pair.Pub.Tuned("loans"), Sub: pair.Sub.Tuned("loans")}, harness.Options{})
		for seq, size := range []int{64, 64<<10 + 1, 1 << 20} {
			pub.Write(1, seq, size)
			sub.AwaitSample(1, seq, size)
		}
	})
}

func TestBestEffort(t *testing.T) {
	t.Parallel()
	eachDelivery(t, qos.BestEffort, func(t *testing.T, pub, sub *harness.Peer) {
		for seq, size := range []int{64, 64 << 10} {
			repeatUntil(t, func() { pub.Write(1, seq, size) }, sub, fmt.Sprintf("sample key=1 seq=%d size=%d intact=1", seq, size))
		}
		sub.Never(0, "sample intact=0")
		pub.Close()
		sub.Await("matched count=0")
	})
}

// repeatUntil does something every so often, until the peer prints the event.
func repeatUntil(t *testing.T, do func(), p *harness.Peer, event string) {
	t.Helper()
	const pause = 50 * time.Millisecond
	for range harness.Patience / pause {
		do()
		if _, ok := p.Within(pause, event); ok {
			return
		}
	}
	t.Fatalf("%v never printed %q", p.Implementation, event)
}

func TestLateJoinerGetsTheHistory(t *testing.T) {
	t.Parallel()
	harness.Each(t, localPairs, func(t *testing.T, pair harness.Pair) {
		host := harness.Loopback(t, harness.Link{})
		o := harness.Options{Durability: qos.TransientLocal, Depth: 2}
		pub := host.Pub(pair.Pub, o)
		for seq := range 4 {
			pub.Write(1, seq, 64)
			pub.Write(2, seq, 64<<10)
		}
		sub := host.Sub(pair.Sub, o)
		for _, seq := range []int{2, 3} {
			for key, size := range map[int]int{1: 64, 2: 64 << 10} {
				want := fmt.Sprintf("seq=%d size=%d intact=1", seq, size)
				if got := sub.Await(fmt.Sprint("sample key=", key)); !got.Is(want) {
					t.Fatalf("took %q, want %q", got, want)
				}
			}
		}
		pub.Do("wait-acked")
	})
}

func TestVolatileJoinerGetsNoHistory(t *testing.T) {
	t.Parallel()
	harness.Each(t, localPairs, func(t *testing.T, pair harness.Pair) {
		host := harness.Loopback(t, harness.Link{})
		pub := host.Pub(pair.Pub, harness.Options{Durability: qos.TransientLocal})
		pub.Write(1, 0, 64)
		sub := host.Sub(pair.Sub, harness.Options{})
		harness.AwaitMatch(pub, sub)
		pub.Write(1, 1, 64)
		sub.AwaitSample(1, 1, 64)
	})
}

func TestReliableUnderLoss(t *testing.T) {
	t.Parallel()
	us, cyclone := harness.ZDDS.Tuned("udp"), harness.Cyclone.WithXML(harness.CycloneFastRepair)
	fast := harness.FastDDS.Tuned("udp", "buffers", "timers", "mtu")
	pairs := []harness.Pair{{Pub: us, Sub: us}, {Pub: us, Sub: cyclone}, {Pub: cyclone, Sub: us}, {Pub: us, Sub: fast}, {Pub: fast, Sub: us}}
	harness.Each(t, pairs, func(t *testing.T, pair harness.Pair) {
		host := harness.Loopback(t, harness.Link{MTU: 1500, LossPercent: 5})
		// A volatile reader of another vendor may skip what was written while its first heartbeat was being lost.
		o := harness.Options{Type: "KeylessSeq", Durability: qos.TransientLocal}
		sub, pub := host.Sub(pair.Sub, o), host.Pub(pair.Pub, o)
		harness.AwaitMatch(pub, sub)
		sizes := slices.Concat(slices.Repeat([]int{64, 1000, 5000}, 100), []int{64 << 10, 4 << 20, 64})
		for seq, size := range sizes {
			pub.Write(0, seq, size)
		}
		for seq, size := range sizes {
			sub.AwaitSample(0, seq, size)
		}
		pub.Do("wait-acked")
	})
}
