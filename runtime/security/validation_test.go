package security_test

import (
	"bytes"
	"testing"

	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
)

func TestAuthenticatedPeerIsNotRationed(t *testing.T) {
	run(t, "its challenge is lost", "rtps=NONE", func(w *world) {
		livelinessPair := []byte{0, 2, 0, 0xc7, 0, 2, 0, 0xc2}
		w.Tap(func(d *ddstest.Datagram) bool { return !bytes.Contains(d.Data, livelinessPair) })
		to := w.member("to")
		from := w.joinAt(w.Host("10.1.0.1/24"), kit.Must(security.New(w.issue(anything("from")))), to.host.Addr().String())
		w.connect(from, to).flows(1 << 20)
		if peer, _ := from.LookupParticipant(to.GUID()); peer.Answered || from.count("stranger_rate_limit") != 0 {
			w.Errorf("answered: %v; dropped %v", peer.Answered, from.Stats().Drops)
		}
	})
}
