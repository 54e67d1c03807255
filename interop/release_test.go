//go:build interop

package interop

import (
	"flag"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

var earlierPeer = flag.String("earlier-peer", "", "the path of zddspeer as an earlier release builds it")

// Each release has a writer and a reader, and all four are matched at once.
// Build the earlier peer in a checkout of its release: go build -tags interop ./interop/peers/zddspeer
func TestSamplesCrossToAnEarlierRelease(t *testing.T) {
	if *earlierPeer == "" {
		t.Skip("it needs -earlier-peer")
	}
	for name, c := range map[string]struct{ sharedMemory, secured bool }{
		"shm":         {sharedMemory: true},
		"shm-secured": {sharedMemory: true, secured: true},
		"udp":         {},
		"udp-secured": {secured: true},
	} {
		t.Run(name, func(t *testing.T) {
			present := harness.ZDDS.Tuned("loans")
			if !c.sharedMemory {
				present = present.Tuned("udp")
			}
			var options [4]harness.Options
			if c.secured {
				keys := t.TempDir()
				if err := keystore.Create(keys, keystore.Options{}); err != nil {
					t.Fatal(err)
				}
				for i, member := range []string{"a", "b", "c", "d"} {
					options[i].Security = addProbeMember(t, keys, member)
				}
			}
			host := harness.Loopback(t, harness.Link{MTU: 1500})
			earlier := func(role string, o harness.Options) *harness.Peer {
				return &harness.Peer{Process: host.Start(present.Env(), *earlierPeer, append([]string{role}, o.Args()...)...)}
			}
			pubs := []*harness.Peer{host.Pub(present, options[0]), earlier("pub", options[1])}
			subs := []*harness.Peer{host.Sub(present, options[2]), earlier("sub", options[3])}
			for _, p := range append(pubs, subs...) {
				p.Await("matched count=2")
			}

			for seq := range 30 {
				size := []int{64, 5000, 64 << 10, 1 << 20, 6_000_000}[seq%5]
				pubs[seq%2].Write(1, seq, size)
				for _, sub := range subs {
					sub.AwaitSample(1, seq, size)
				}
			}
			if shared := len(segments(t, subs[1])) >= 2; shared != c.sharedMemory {
				t.Errorf("the earlier reader has segments from both writers: %v", shared)
			}
			if chunks(t, subs[1]) != 0 || (chunks(t, subs[0]) != 0) != (c.sharedMemory && !c.secured) {
				t.Error("only the present reader should have chunks, and only in shared memory without security")
			}

			for seq, pub := range pubs {
				pub.Write(2, seq, 64)
				pub.Do("dispose 2")
				for _, sub := range subs {
					sub.AwaitSample(2, seq, 64)
					sub.Await("instance key=2 state=disposed")
				}
				pub.Do("wait-acked")
			}
		})
	}
}
