package dds_test

import (
	"testing"
	"time"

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
