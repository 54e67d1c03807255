package security_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
)

func TestOwnPauseIsNotAMembersSilence(t *testing.T) {
	run(t, "", "", func(w *world) {
		// Its lease is long, so the other waits for it.
		paused := &node{host: w.Host(), log: new(kit.Log)}
		plugin := kit.Must(security.New(w.issue(anything("a"))))
		paused.Participant = kit.Join(w, dds.Config{Network: paused.host, Security: plugin, Lease: time.Hour, Logger: paused.logger()})
		other := w.member("b")
		s := w.connect(other, paused)

		w.Partition(paused.host, other.host)
		paused.host.Pause()
		time.Sleep(time.Minute)
		paused.host.Resume()
		time.Sleep(time.Second)
		w.Heal()
		time.Sleep(time.Minute)
		s.flows(64)
		if matches := s.reader.Status().Matches; matches != 1 {
			w.Errorf("the reader matched %d times: %s", matches, paused.log)
		}
	})
}
