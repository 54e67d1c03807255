//go:build interop

package interop

import (
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
)

// Beyond a router, a peer that failed the challenge would take minutes to get this much.
func TestRoutedPeersPassTheChallenge(t *testing.T) {
	t.Parallel()
	const standardPorts, size = `<Discovery><ParticipantIndex>auto</ParticipantIndex></Discovery>`, 4 << 20
	var pairs []harness.Pair
	for _, sub := range []harness.Implementation{harness.ZDDS, harness.Cyclone.WithXML(standardPorts), harness.FastDDS} {
		pairs = append(pairs, harness.Pair{Pub: harness.ZDDS, Sub: sub})
	}
	harness.Each(t, pairs, func(t *testing.T, pair harness.Pair) {
		a, b := routed(t, harness.Link{})
		pub, sub := a.Pub(pair.Pub, harness.Options{Env: []string{"ZDDS_PEERS=10.2.0.2"}}), b.Sub(pair.Sub, harness.Options{})
		harness.AwaitMatch(pub, sub)
		pub.Write(0, 0, size)
		sub.AwaitSample(0, 0, size)
	})
}
