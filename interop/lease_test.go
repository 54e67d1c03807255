//go:build interop

package interop

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// The outage comes late in a quiet spell, when the last announcement of a vendor that makes few is old.
func TestOutageShorterThanTheLeaseLosesNothing(t *testing.T) {
	const lease, quiet, outage = 4 * time.Second, 2500 * time.Millisecond, 3500 * time.Millisecond
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		a, b := cable(t, "10.0.0.1/24", "10.0.0.2/24")
		options := harness.Options{ParticipantLease: lease}
		pub, sub := a.Pub(pair.Pub, options), b.Sub(pair.Sub, options)
		meet(pub, sub)
		time.Sleep(quiet)

		began := time.Now()
		undoA, undoB := dropArrivals(a, "iifname eth0"), dropArrivals(b, "iifname eth0")
		pub.Write(1, 0, 64)
		time.Sleep(outage - time.Since(began))
		undoA()
		undoB()
		if took := time.Since(began); took >= lease {
			t.Skipf("the machine is so busy that the outage took %v", took)
		}
		pub.Never(lease/4, "matched count=0")
		sub.AwaitSample(1, 0, 64)
	})
}

const shortLease = 2 * time.Second

// outlastLease cuts the host's network until both ends have given up, calls during, and lets them match anew.
func (t probeTest) outlastLease(pub *harness.Peer, r *dds.Reader[probe.KeyedSeq], during func()) {
	heal := dropArrivals(t.host, "meta l4proto udp")
	pub.Await("matched count=0")
	t.wantNotice(r, 1, dds.NoWriters)
	during()
	heal()
	pub.Await("matched count=1")
	t.check(r.WaitMatched(t.ctx, 1))
}

func TestOutageLongerThanTheLeaseIsCountedAsLoss(t *testing.T) {
	eachVendor(t, dds.Config{Lease: shortLease}, func(t probeTest, impl harness.Implementation) {
		pub := t.host.Pub(impl, harness.Options{ParticipantLease: shortLease})
		r := t.readerOf(pub, qos.Reader{})
		pub.Write(1, 0, 64)
		t.wantSample(r, 1, 0)
		const missed = 3
		t.outlastLease(pub, r, func() {
			for seq := range missed {
				pub.Write(1, 1+seq, 64)
			}
		})
		pub.Write(2, 9, 64)
		t.wantSample(r, 2, 9)
		if lost := r.Status().SamplesLost; lost != missed {
			t.Errorf("%d samples are counted as lost, want %d", lost, missed)
		}
	})
}

func TestDurableReaderResumesAfterAnOutage(t *testing.T) {
	eachVendor(t, dds.Config{Lease: shortLease}, func(t probeTest, impl harness.Implementation) {
		pub := t.host.Pub(impl, harness.Options{ParticipantLease: shortLease, Durability: qos.TransientLocal})
		r := t.readerOf(pub, qos.Reader{Durability: qos.TransientLocal, History: qos.KeepAll})
		for seq, size := range wholeAndFragmented {
			pub.Write(1, seq, size)
			t.wantSample(r, 1, seq)
		}
		t.outlastLease(pub, r, func() { pub.Write(2, 8, 64) })
		t.wantSample(r, 2, 8)
		t.wantNotice(r, 1, dds.Alive)
		pub.Write(2, 9, 64)
		t.wantSample(r, 2, 9)
		if lost := r.Status().SamplesLost; lost != 0 {
			t.Errorf("%d samples are counted as lost", lost)
		}
	})
}
