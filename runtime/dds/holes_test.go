package dds_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A dispose does not expire, so the writer's heartbeat still starts before the values.
func TestValuesThatExpireBehindADisposeAreCounted(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Lifespan: time.Second}), l.reader(qos.Reader{Limits: qos.Limits{Samples: 1}})
		l.write(w, 1, 1)
		l.takes(r, "1:1")
		l.part(w, r)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.write(w, 2, 1, 2, 3)
		l.wait(3 * time.Second)
		l.heal()
		l.write(w, 2, 4)
		l.takes(r, "1:disposed 2:4")
		equal(l, r.Status().SamplesLost, 3)
	})
}

// The reader is stopped, so it never loses the writer, for longer than the writer keeps disposes for it.
func TestInstanceEndedDuringALongPauseDoesNotStayAlive(t *testing.T) {
	for durability, want := range map[qos.Durability]string{
		qos.Volatile:       "2:no writers 1:no writers",
		qos.TransientLocal: "2:no writers 1:no writers 1:alive",
	} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{Durability: durability}), l.reader(qos.Reader{Durability: durability})
			l.write(w, 1, 1)
			l.write(w, 2, 1)
			l.ok(w.WaitAcked(l.Context()))
			l.takes(r, "1:1 2:1")
			l.host(r).Pause()
			l.wait(16 * time.Minute)
			l.ok(w.Unregister(l.Context(), sensor(2)))
			l.host(r).Resume()
			l.wait(pastTheLease)
			l.takes(r, want)
			l.write(w, 3, 1)
			l.undelivered(w.WaitAcked(l.Context()), r, 1)
			l.takes(r, "3:1")
			equal(l, r.Status().SamplesLost, 1)
		})
	}
}

func TestBacklogDoesNotHideAnotherVendorsOutage(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writerIn(l.join(dds.Config{Vendor: 0x7001}), qos.Writer{}), l.reader(qos.Reader{Limits: qos.Limits{Samples: 1}})
		l.write(w, 1, 1, 2)
		l.part(w, r)
		l.wait(pastTheLease)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.heal()
		l.write(w, 2, 1)
		l.takes(r, "1:1 1:2 1:no writers 2:1")
		equal(l, r.Status().SamplesLost, 1)
	})
}
