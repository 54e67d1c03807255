package security_test

import (
	"bytes"
	"testing"

	"github.com/zdds-go/zdds/runtime/ddstest"
)

func TestAuthenticatedPeerIsNotRationed(t *testing.T) {
	run(t, "its challenge is lost", "rtps=NONE", func(w *world) {
		livelinessPair := []byte{0, 2, 0, 0xc7, 0, 2, 0, 0xc2}
		w.Tap(func(d *ddstest.Datagram) bool { return !bytes.Contains(d.Data, livelinessPair) })
		from, to := w.member("from"), w.member("to")
		w.connect(from, to).flows(1 << 20)
		if peer, _ := from.LookupParticipant(to.GUID()); peer.Answered || from.count("stranger_rate_limit") != 0 {
			w.Errorf("answered: %v; dropped %v", peer.Answered, from.Stats().Drops)
		}
	})
}
