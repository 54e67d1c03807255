package dds_test

import (
	"testing"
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
