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
		host, options := harness.Loopback(t, harness.Link{}), harness.Options{ParticipantLease: lease}
		pub, sub := host.Pub(pair.Pub, options), host.Sub(pair.Sub, options)
		meet(pub, sub)
		time.Sleep(quiet)

		// The kernel ends the outage, so a busy machine cannot make it outlast the lease.
		host.Shell(`nft 'add table inet cut; add set inet cut down { type inet_proto; flags timeout; }; `+
			`add chain inet cut in { type filter hook prerouting priority 0; }; add rule inet cut in meta l4proto @down drop; `+
			`add element inet cut down { udp timeout %dms }'`, outage.Milliseconds())
		pub.Write(1, 0, 64)
		pub.Never(outage+lease/4, "matched count=0")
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
