//go:build interop

package interop

import (
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
)

func TestPeersPassTheChallenge(t *testing.T) {
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		harness.Inside(t, harness.Link{}, func(host *harness.Host) {
			if pair.Pub.Vendor == harness.VendorZDDS {
				host.Sub(pair.Sub, harness.Options{})
			} else {
				host.Pub(pair.Pub, harness.Options{})
			}
			p, err := dds.NewParticipant(dds.Config{})
			if err != nil {
				t.Fatal(err)
			}
			defer p.Close()
			began := time.Now()
			for !slices.ContainsFunc(p.Participants(), func(peer dds.ParticipantInfo) bool { return !peer.Local && peer.Answered }) {
				if time.Since(began) > harness.Patience {
					t.Fatalf("no peer has passed: %v", p.Diagnose())
				}
				time.Sleep(time.Millisecond)
			}
			t.Logf("passed after %v", time.Since(began))
		})
	})
}
