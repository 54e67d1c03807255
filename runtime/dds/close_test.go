package dds_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestCloseDoesNotOvertakeSamplesInsideAParticipant(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{})
		r := l.readerIn(p, qos.Reader{Reliability: qos.BestEffort})
		for range 20 {
			w := l.writerIn(p, qos.Writer{})
			kit.Check(l, w.Write(l.Context(), sensor(1)))
			l.ok(w.Close())
			l.takes(r, "1:0 1:disposed")
		}
	})
}

func TestParticipantWaitsForAWriterThatIsClosing(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{NoAutoDispose: true}), l.reader(qos.Reader{})
		l.net.SetLink(ddstest.Link{Loss: 1})
		l.write(w, 1, 1)
		l.net.SetLink(ddstest.Link{})
		closed := make(chan error)
		go func() { closed <- w.Close() }()
		l.wait(time.Microsecond)
		l.ok(l.participant(w).Close())
		l.ok(<-closed)
		l.takes(r, "1:1 1:no writers")
	})
}

// Each end finds its segment damaged only when it next uses it, and then turns to UDP.
func TestCloseOutlastsDamageToIdleSharedMemory(t *testing.T) {
	for _, idle := range []time.Duration{0, 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			host := ddstest.NewNetwork(ddstest.Config{SharedMemory: true}).Host()
			// Each direction takes 750 ms, and nothing else may take long.
			config := dds.Config{Network: host, Linger: 1550 * time.Millisecond}
			w, _ := readingPair(t, kit.Join(t, config), kit.Join(t, config), "t")
			for range 100 {
				kit.Check(t, w.Write(t.Context(), sensor(1)))
				kit.Check(t, w.WaitAcked(t.Context()))
				time.Sleep(time.Millisecond)
			}
			time.Sleep(idle)
			host.DamageSharedMemory()
			kit.Check(t, w.Close())
		})
	}
}
