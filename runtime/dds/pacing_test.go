package dds_test

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// rateTo returns the bytes a second of a stream to a vendor's reader. prepare may be nil.
func rateTo(t *testing.T, vendor dds.VendorID, config ddstest.Config, count, size int, prepare func(*ddstest.Network)) (rate float64) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(config)
		if prepare != nil {
			prepare(n)
		}
		w := kit.Must(kit.NewReadingWriter(kit.Join(t, dds.Config{Network: n.Host()}), "t", qos.Writer{}))
		r := kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: n.Host(), Vendor: vendor}), "t", qos.Reader{}))
		rate = float64(count*size) / stream(t, w, []readingReader{r}, count, size).Seconds()
	})
	return rate
}

func TestJitterIsNotTakenForAQueue(t *testing.T) {
	for _, vendor := range []dds.VendorID{vendors.ZDDS, vendors.Cyclone} {
		rate := func(delay, jitter time.Duration) float64 {
			link := ddstest.Link{Delay: delay, Jitter: jitter, Loss: 0.03, Bandwidth: 12_500_000}
			return rateTo(t, vendor, ddstest.Config{Link: link}, 100, 100_000, nil)
		}
		fixed, varying := rate(5500*time.Microsecond, 0), rate(time.Millisecond, 9*time.Millisecond)
		t.Logf("%v: %.1f MB/s with a delay of 1 to 10 ms, and %.1f with its mean", vendor, varying/1e6, fixed/1e6)
		if varying < fixed/2 {
			t.Fail()
		}
	}
}

func TestReorderingIsNotTakenForLoss(t *testing.T) {
	for _, load := range []struct{ count, size, bandwidth int }{
		{100, 100_000, 12_500_000}, {10_000, 1000, 12_500_000}, {10, 1_000_000, 12_500_000}, {200, 100_000, 0},
	} {
		run := func(delay, scatter time.Duration) (rate, spent float64) {
			link := ddstest.Link{Delay: delay, Scatter: scatter, Loss: 0.03, Bandwidth: load.bandwidth}
			var sent interface{ Load() int64 }
			rate = rateTo(t, vendors.ZDDS, ddstest.Config{Link: link}, load.count, load.size, func(n *ddstest.Network) {
				sent = countBytes(n, func(*ddstest.Datagram) bool { return true })
			})
			return rate, float64(sent.Load()) / float64(load.count*load.size)
		}
		fixed, _ := run(5500*time.Microsecond, 0)
		varying, spent := run(time.Millisecond, 9*time.Millisecond)
		t.Logf("%+v: %.1f MB/s with a delay of 1 to 10 ms, and %.1f with its mean; %.2f bytes were sent for each", load, varying/1e6, fixed/1e6, spent)
		if varying < fixed/2 || spent > 1.5 {
			t.Fail()
		}
	}
}

func TestPaceFindsANarrowLink(t *testing.T) {
	for _, vendor := range []dds.VendorID{vendors.Cyclone, vendors.Connext} {
		link := ddstest.Link{Bandwidth: 5_000_000, Delay: time.Millisecond, Queue: 128 << 10}
		var sent interface{ Load() int64 }
		rate := rateTo(t, vendor, ddstest.Config{Link: link}, 20, 1_000_000, func(n *ddstest.Network) {
			sent = countBytes(n, func(*ddstest.Datagram) bool { return true })
		})
		used, spent := rate/float64(link.Bandwidth), float64(sent.Load())/20e6
		t.Logf("%v: payload took %.0f%% of the link; %.2f bytes were sent for each", vendor, 100*used, spent)
		if used < 0.6 || spent > 2 {
			t.Fail()
		}
	}
}

// answerLate holds back a user's ACKNACKs. Only the latest leaves when the wait ends.
func answerLate(n *ddstest.Network, wait func() time.Duration) {
	pending := make(chan ddstest.Datagram, 1)
	n.Tap(func(d *ddstest.Datagram) bool {
		if !has(d, func(s *wire.Submessage) bool {
			var a wire.AckNack
			return s.Kind == wire.KindAckNack && a.Parse(s) == nil && a.Writer.IsUser()
		}) {
			return true
		}
		select {
		case <-pending:
		default:
			time.AfterFunc(wait(), func() {
				latest := <-pending
				n.Inject(latest.From, latest.To, latest.Data)
			})
		}
		pending <- *d
		return false
	})
}

// has reports whether a datagram has a submessage of some sort.
func has(d *ddstest.Datagram, is func(*wire.Submessage) bool) bool {
	for s, rest := (wire.Submessage{}), d.Data[wire.HeaderSize:]; len(rest) != 0; {
		rest = kit.Must(s.Parse(rest))
		if is(&s) {
			return true
		}
	}
	return false
}

func TestLateAnswersDoNotCapTheRate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, wait := range map[string]func() time.Duration{
		"500 ms":       func() time.Duration { return 500 * time.Millisecond },
		"up to 500 ms": func() time.Duration { return time.Duration(1 + random.Int64N(5e8)) },
	} {
		rate := rateTo(t, vendors.Connext, ddstest.Config{}, 3000, 10_000, func(n *ddstest.Network) { answerLate(n, wait) })
		if rate < 10e6 {
			t.Errorf("answers after %s: %.2f MB/s", name, rate/1e6)
		}
	}
}
