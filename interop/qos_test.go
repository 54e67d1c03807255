//go:build interop

package interop

import (
	"fmt"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

// lease is short enough to wait for, and long enough to keep on a busy machine.
const lease = time.Second

func TestDeadline(t *testing.T) {
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		pub, sub := startPair(t, pair, harness.Options{Deadline: 333 * time.Millisecond})
		pub.Never(0, "deadline-missed")
		sub.Never(0, "deadline-missed")
		pub.Write(1, 0, 64)
		sub.AwaitSample(1, 0, 64)
		pub.Await("deadline-missed total=1")
		sub.Await("deadline-missed total=1")
	})
}

// keepUp does something often for two leases, in which the reader must not give up on the writer.
func keepUp(do func(), sub *harness.Peer) {
	const pause = lease / 10
	for range 2 * lease / pause {
		do()
		sub.Never(pause, "liveliness not-alive=1")
	}
}

func TestAutomaticLiveliness(t *testing.T) {
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		pub, sub := startPair(t, pair, harness.Options{Lease: lease, ParticipantLease: time.Hour})
		sub.Await("liveliness alive=1")
		keepUp(func() {}, sub)
		pub.Kill()
		sub.Await("liveliness alive=0 not-alive=1")
	})
}

func TestManualLiveliness(t *testing.T) {
	t.Parallel()
	for kind, command := range map[qos.Liveliness]string{qos.ManualByParticipant: "assert-participant", qos.ManualByTopic: "assert"} {
		t.Run(kind.String(), func(t *testing.T) {
			t.Parallel()
			harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
				pub, sub := startPair(t, pair, harness.Options{Liveliness: kind, Lease: lease})
				assert := func() { pub.Do("%s", command) }
				pub.Write(1, 0, 64)
				sub.AwaitSample(1, 0, 64)
				sub.Await("liveliness alive=1")
				keepUp(assert, sub)
				sub.Await("liveliness alive=0 not-alive=1")
				pub.Await("liveliness-lost")

				revive := assert
				if pair.Sub.Vendor == harness.VendorCyclone {
					revive = func() { pub.Write(1, 1, 64) } // only data brings a writer back for Cyclone
				}
				repeatUntil(t, revive, sub, "liveliness alive=1 not-alive=0")
			})
		})
	}
}

func TestOwnershipFailsOver(t *testing.T) {
	t.Parallel()
	eachEnd(t, func(t *testing.T, pair harness.Pair, end func(*harness.Peer)) {
		host := harness.Loopback(t, harness.Link{})
		o := harness.Options{Ownership: qos.Exclusive, Lease: 2 * lease, NoAutoDispose: true, Durability: qos.TransientLocal}
		if pair.Sub.Vendor == harness.VendorFastDDS {
			o.ParticipantLease = 2 * lease // Fast DDS keeps a silent owner for as long as its participant
		}
		sub := host.Sub(pair.Sub, o)
		o.Strength = 1
		weak := host.Pub(pair.Pub, o)
		weak.Write(1, 0, 64)
		sub.AwaitSample(1, 0, 64)
		o.Strength = 2
		strong := host.Pub(pair.Pub, o)
		strong.Write(1, 1, 64)
		sub.AwaitSample(1, 1, 64)

		// Ownership is by instance, so the second of these shows that the first was refused.
		weak.Write(1, 2, 64)
		weak.Write(2, 3, 64)
		sub.AwaitSample(2, 3, 64)
		sub.Never(0, "sample")

		end(strong)
		repeatUntil(t, func() { weak.Write(1, 4, 64) }, sub, "sample key=1 seq=4")
	})
}

func TestPartitions(t *testing.T) {
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		host := harness.Loopback(t, harness.Link{})
		in := func(partitions ...string) harness.Options {
			return harness.Options{Partitions: partitions, Durability: qos.TransientLocal}
		}
		strangers := []*harness.Peer{host.Sub(pair.Sub, in()), host.Sub(pair.Sub, in("kitchen", "lab"))}
		pub := host.Pub(pair.Pub, in("lab/1", "hall*"))
		pub.Write(1, 0, 64)
		for _, o := range []harness.Options{in("attic", "lab/1"), in("lab/?"), in("hallway")} {
			host.Sub(pair.Sub, o).AwaitSample(1, 0, 64)
		}
		pub.Await("matched count=3")
		pub.Never(200*time.Millisecond, "matched count=4")
		for _, sub := range strangers {
			sub.Never(0, "matched")
		}
	})
}

func TestLifespan(t *testing.T) {
	t.Parallel()
	const lifespan = 2 * time.Second
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		host := harness.Loopback(t, harness.Link{})
		o := harness.Options{Lifespan: lifespan, Durability: qos.TransientLocal}
		prompt, pub := host.Sub(pair.Sub, o), host.Pub(pair.Pub, o)
		o.Hold = true
		slow := host.Sub(pair.Sub, o)
		pub.Await("matched count=2")
		slow.Await("matched count=1")
		prompt.Await("matched count=1")

		pub.Write(1, 0, 64)
		prompt.AwaitSample(1, 0, 64)
		time.Sleep(lifespan + lifespan/4)

		// By now the sample has left both the reader that held it and the writer's history.
		o.Hold = false
		late := host.Sub(pair.Sub, o)
		late.Await("matched count=1")
		pub.Await("matched count=3")
		pub.Write(1, 1, 64)
		repeatUntil(t, func() { slow.Do("take") }, slow, "sample seq=1")
		slow.Never(0, "sample seq=0")
		late.AwaitSample(1, 1, 64)
	})
}

func TestIncompatibleQoSIsReportedOnBothSides(t *testing.T) {
	t.Parallel()
	type options = harness.Options
	for policy, c := range map[qos.Policy]struct{ offered, requested options }{
		qos.PolicyReliability: {options{Reliability: qos.BestEffort}, options{}},
		qos.PolicyDurability:  {options{}, options{Durability: qos.TransientLocal}},
		qos.PolicyDeadline:    {options{Deadline: 2 * time.Second}, options{Deadline: time.Second}},
		qos.PolicyLiveliness:  {options{}, options{Liveliness: qos.ManualByTopic}},
		qos.PolicyOwnership:   {options{Ownership: qos.Exclusive}, options{}},
	} {
		t.Run(policy.String(), func(t *testing.T) {
			t.Parallel()
			harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
				host := harness.Loopback(t, harness.Link{})
				for _, p := range []*harness.Peer{host.Pub(pair.Pub, c.offered), host.Sub(pair.Sub, c.requested)} {
					p.Await(fmt.Sprintf("incompatible policy=%d", policy))
					p.Never(0, "matched")
				}
			})
		})
	}
}
