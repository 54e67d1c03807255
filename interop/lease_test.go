//go:build interop

package interop

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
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
