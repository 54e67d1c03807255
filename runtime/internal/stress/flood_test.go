package stress

import (
	"context"
	"encoding/binary"
	"net/netip"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // pools empty at the second
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// underCap runs a flood in a scene, and checks what the heap has grown by at its end.
func underCap(t *testing.T, limits dds.Limits, allowed int64, flood func(*testing.T, *scene)) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t, ddstest.NewNetwork(ddstest.Config{}), limits)
		s.expectFlow(t, 100_000)
		before := liveHeap()
		flood(t, s)
		grown := liveHeap() - before
		t.Logf("the heap grew by %d KiB", grown>>10)
		if grown > allowed {
			t.Fail()
		}
		s.expectFlow(t, 100_000)
	})
}

func (s *scene) expectDrops(t *testing.T, causes ...string) {
	t.Helper()
	for _, cause := range causes {
		if drops := s.victim.Stats().Drops; drops[cause] == 0 {
			t.Errorf("nothing was counted as %s: %v", cause, drops)
		}
	}
}

func header(prefix wire.GUIDPrefix) []byte {
	return (&wire.Header{Version: wire.Version, Vendor: 0x7a64, Prefix: prefix}).Append(nil)
}

func TestEndlessFragmentsOfHugeSamples(t *testing.T) {
	limits := dds.Limits{SampleSize: 8 << 20, ReassemblyBytes: 16 << 20}
	underCap(t, limits, 24<<20, func(t *testing.T, s *scene) {
		var writers []wire.EntityID
		for range 20 { // on the friend's own topic, so that they share its reader
			w := kit.Must(kit.NewReadingWriter(s.forged, "friends", qos.Writer{}))
			kit.Check(t, w.WaitMatched(t.Context(), 1))
			writers = append(writers, kit.WireGUID(w).Entity)
		}
		sizes := []uint32{1<<32 - 1, 1 << 30, 8 << 20, 1 << 20, 64 << 10, 4000}
		for i := range 20_000 {
			f := wire.DataFrag{First: wire.FragmentNumber(2 + i%2), FragmentSize: 1024, SampleSize: sizes[i/7%len(sizes)]}
			f.Writer, f.Seq, f.Payload = writers[i%len(writers)], wire.SequenceNumber(1+i/len(writers)), pattern[:1024]
			s.inject(f.Append(header(forgedPrefix)))
			if i%500 == 0 {
				s.expectFlow(t, 100_000)
			}
		}
		s.expectDrops(t, "sample_too_large", "reassembly_limit")
	})
}

func TestSamplesFarOutOfOrder(t *testing.T) {
	underCap(t, dds.Limits{OutOfOrderBytes: 4 << 20}, 10<<20, func(t *testing.T, s *scene) {
		w := kit.Must(kit.NewReadingWriter(s.forged, "friends", qos.Writer{}))
		kit.Check(t, w.WaitMatched(t.Context(), 1))
		for i := range 30_000 {
			d := wire.Data{Attributes: wire.Attributes{Seq: wire.SequenceNumber(2 + i)}, Payload: pattern[:1200]}
			d.Writer = kit.WireGUID(w).Entity
			s.inject(d.Append(header(forgedPrefix)))
			if i%500 == 0 {
				s.expectFlow(t, 100_000)
			}
		}
		s.expectDrops(t, "out_of_order_limit")
	})
}

func invented(n int, at netip.Addr) []byte {
	p := builtin.Participant{Version: wire.Version, Vendor: 0x7a64, Lease: wire.Infinite, Endpoints: 0xfc3f}
	binary.BigEndian.PutUint32(p.Prefix[8:], uint32(n+1))
	p.DiscoveryUnicast = []wire.Locator{wire.UDPLocator(netip.AddrPortFrom(at, uint16(1024+n%60_000)))}
	p.DataUnicast = p.DiscoveryUnicast
	d := wire.Data{Attributes: wire.Attributes{Seq: 1}, Payload: kit.Must(p.Append(nil))}
	d.Writer = wire.EntitySPDPWriter
	return d.Append(header(p.Prefix))
}

func TestFloodOfInventedParticipants(t *testing.T) {
	underCap(t, dds.Limits{Participants: 256}, 8<<20, func(t *testing.T, s *scene) {
		bystander := s.network.Host().Addr()
		var reflected atomic.Int64
		s.network.Tap(func(d *ddstest.Datagram) bool {
			if d.To.Addr() == bystander {
				reflected.Add(int64(len(d.Data)))
			}
			return true
		})
		sent, count := 0, 0
		flood := func(d time.Duration) {
			for began := time.Now(); time.Since(began) < d; time.Sleep(10 * time.Millisecond) {
				for range 10 {
					datagram := invented(count, bystander)
					s.inject(datagram)
					sent, count = sent+len(datagram), count+1
				}
			}
		}
		for range 5 {
			flood(time.Second)
			s.expectFlow(t, 64)
		}
		s.expectDrops(t, "participant_limit", "stranger_rate_limit")

		// A real participant still gets in.
		newcomer := kit.Join(t, dds.Config{Network: s.network.Host(), Logger: quiet})
		w := kit.Must(kit.NewReadingWriter(newcomer, "friends", qos.Writer{}))
		flood(3 * time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		kit.Check(t, w.WaitMatched(ctx, 1))

		// And the invented ones are forgotten, whatever lease they claimed.
		time.Sleep(2 * time.Minute)
		if known := len(s.victim.Participants()); known != 4 {
			t.Errorf("%d participants are still known", known)
		}
		t.Logf("%d bytes of announcements drew %d", sent, reflected.Load())
		if reflected.Load() > int64(sent) {
			t.Fail()
		}
	})
}

func TestMalformedPacketsAreCounted(t *testing.T) {
	underCap(t, dds.Limits{}, 1<<20, func(t *testing.T, s *scene) {
		whole := invented(0, s.forgedHost.Addr())
		for end := wire.HeaderSize + 1; end < len(whole); end++ {
			s.inject(whole[:end])
		}
		synctest.Wait()
		if got, want := s.victim.Stats().Drops["malformed_packet"], len(whole)-wire.HeaderSize-1; got != uint64(want) {
			t.Errorf("%d packets were counted as malformed, of %d", got, want)
		}
	})
}
