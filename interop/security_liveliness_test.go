//go:build interop

package interop

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// Only the secure topic counts for a protected writer, unless its vendor is known not to use it.
func TestSecurityOfLiveliness(t *testing.T) {
	t.Parallel()
	pubFolder, subFolder := secureFolders(t, keystore.Options{})
	for kind, command := range map[qos.Liveliness]string{qos.Automatic: "", qos.ManualByParticipant: "assert-participant", qos.ManualByTopic: "assert"} {
		t.Run(kind.String(), func(t *testing.T) {
			t.Parallel()
			harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
				host, o := harness.Loopback(t, harness.Link{}), harness.Options{Liveliness: kind, Lease: lease, ParticipantLease: time.Hour, Security: subFolder}
				sub := host.Sub(pair.Sub, o)
				o.Security = pubFolder
				pub := host.Pub(pair.Pub, o)
				meet(pub, sub)
				sub.Await("liveliness alive=1")
				keepUp(func() {
					if command != "" {
						pub.Do("%s", command)
					}
				}, sub)
				pub.Kill()
				sub.Await("liveliness alive=0 not-alive=1")
			})
		})
	}
}
