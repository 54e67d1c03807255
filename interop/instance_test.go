//go:build interop

package interop

import (
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
)

func TestInstanceEnds(t *testing.T) {
	t.Parallel()
	keep := harness.Options{NoAutoDispose: true}
	for name, c := range map[string]struct {
		options harness.Options
		command string
		state   string
	}{
		"dispose":                {keep, "dispose", "disposed"},
		"unregister":             {keep, "unregister", "no-writers"},
		"unregister-and-dispose": {harness.Options{}, "unregister", "disposed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
				pub, sub := startPair(t, pair, c.options)
				pub.Write(7, 0, 64)
				sub.AwaitSample(7, 0, 64)
				pub.Do("%s 7", c.command)
				if got := sub.Await("instance"); !got.Is("key=7 state=" + c.state) {
					t.Errorf("took %q, want instance 7 %s", got, c.state)
				}
			})
		})
	}
}

func TestWriterDeathLeavesNoWriters(t *testing.T) {
	t.Parallel()
	eachEnd(t, func(t *testing.T, pair harness.Pair, end func(*harness.Peer)) {
		// A Fast DDS reader gets no notice, so there the state is read off a sample that is not yet taken.
		silent := pair.Sub.Vendor == harness.VendorFastDDS
		pub, sub := startPair(t, pair, harness.Options{NoAutoDispose: true, ParticipantLease: 2 * lease, Hold: silent})
		pub.Write(7, 0, 64)
		pub.Do("wait-acked")
		if !silent {
			sub.AwaitSample(7, 0, 64)
		}
		end(pub)
		sub.Await("matched count=0")
		if silent {
			repeatUntil(t, func() { sub.Do("take") }, sub, "sample key=7 state=no-writers")
		} else {
			sub.Await("instance key=7 state=no-writers")
		}
	})
}

// eachEnd runs a test for each pair, with a writer that says goodbye and with one that is killed.
func eachEnd(t *testing.T, test func(t *testing.T, pair harness.Pair, end func(*harness.Peer))) {
	for name, end := range map[string]func(*harness.Peer){"closed": (*harness.Peer).Close, "killed": (*harness.Peer).Kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) { test(t, pair, end) })
		})
	}
}

func TestDisposedInstanceComesBack(t *testing.T) {
	t.Parallel()
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) {
		pub, sub := startPair(t, pair, harness.Options{})
		pub.Write(1, 0, 64)
		pub.Write(2, 0, 64)
		sub.Await("sample key=1")
		sub.Await("sample key=2")
		pub.Do("dispose 1")
		sub.Await("instance key=1 state=disposed")
		pub.Write(1, 1, 64)
		sub.Await("sample key=1 seq=1 state=alive")
		sub.Never(0, "instance")
	})
}
