package dds_test

import (
	"errors"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/deliverytest"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestFullReaderKeepsOrderAcrossARematch(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{Limits: qos.Limits{Samples: 1}})
		l.write(w, 1, 1, 2, 3, 4)
		l.net.Partition(l.host(w), l.host(r))
		l.wait(15 * time.Second)
		l.net.Heal()
		l.ok(w.WaitMatched(kit.Within(l, time.Minute), 1))
		l.write(w, 1, 5, 6)
		l.takes(r, "1:1 1:2 1:3 1:4 1:5 1:6")
	})
}

func TestFullReaderDoesNotHoardWritersThatHaveGone(t *testing.T) {
	inLab(t, func(l *lab) {
		const limit, writers = 4, 20
		r := l.readerIn(l.join(dds.Config{Limits: dds.Limits{OutOfOrderSamples: limit}}), qos.Reader{Limits: qos.Limits{Samples: 1}})
		p := l.join(dds.Config{Linger: time.Millisecond})
		for seq := range uint32(writers) {
			w := l.writerIn(p, qos.Writer{NoAutoDispose: true})
			l.write(w, 1, seq)
			equal(l, errors.Is(w.Close(), dds.ErrUndelivered), seq > 0)
		}
		l.settle()
		equal(l, r.Stats().Waiting, limit)
		equal(l, r.Status().SamplesLost, writers-1-limit)
	})
}

func TestBacklogOfALapsedWriterDoesNotKeepItsInstanceAlive(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Liveliness: qos.ManualByTopic, Lease: time.Second})
		r := l.reader(qos.Reader{Limits: qos.Limits{Samples: 1}})
		l.write(w, 1, 1, 2, 3)
		l.wait(2 * time.Second)
		l.takes(r, "1:1 1:no writers 1:2 1:3 1:no writers")
	})
}

func TestRestartUnderTheSameGUID(t *testing.T) {
	for name, c := range map[string]struct {
		vendor     dds.VendorID
		down, step time.Duration
	}{
		"at once":                        {},
		"with the clock set back":        {step: -time.Hour},
		"another vendor's, when expired": {vendor: 0x7001, down: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				config := dds.Config{GUIDPrefix: dds.GUIDPrefix{7}, Vendor: c.vendor, Linger: -1}
				w, r := l.writerIn(l.join(config), qos.Writer{}), l.reader(qos.Reader{})
				l.write(w, 1, 1, 2, 3)
				l.ok(w.WaitAcked(l.Context()))
				l.host(w).Kill()
				l.wait(c.down)
				host := l.net.Host()
				host.StepClock(c.step)
				config.Network = host
				w = l.writerIn(kit.Join(l, config), qos.Writer{})
				l.ok(w.WaitMatched(kit.Within(l, 10*time.Second), 1))
				l.write(w, 1, 4)
				l.settle()
				l.takes(r, "1:1 1:2 1:3 1:no writers 1:4")
			})
		})
	}
}

// The writer is stopped, so it keeps no record of an outage. Only its history shows what is alive.
func TestInstanceRevivesThoughTheFilterRefusesItsLastValue(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal, History: qos.KeepLast(1)})
		odd := func(v *kit.Reading) bool { return v.Seq%2 == 1 }
		r := kit.Must(dds.NewFilteredReader(l.join(dds.Config{}), "readings", qos.Reader{Durability: qos.TransientLocal}, odd))
		l.settle()
		l.write(w, 1, 1, 2)
		l.ok(w.WaitAcked(l.Context()))
		l.net.Block(l.host(w), l.host(r))
		l.write(w, 2, 4, 6)
		l.host(w).Pause()
		l.wait(20 * time.Second)
		l.net.Heal()
		l.host(w).Resume()
		l.wait(10 * time.Second)
		l.takes(r, "1:1 1:no writers 1:alive")
	})
}

func TestOldDisposeInAHistoryDoesNotKeepItsInstanceFromReviving(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal, History: qos.KeepAll})
		r := l.reader(qos.Reader{Durability: qos.TransientLocal})
		l.write(w, 1, 1)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.takes(r, "1:1 1:disposed")
		l.write(w, 1, 2)
		l.host(w).Pause()
		l.wait(20 * time.Second)
		l.takes(r, "1:2 1:no writers")
		l.host(w).Resume()
		l.wait(10 * time.Second)
		l.takes(r, "1:alive")
	})
}

// The writer's partition changes and changes back before the reader hears of it.
func TestInstanceDisposedWhilePartedDoesNotStayAlive(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.takes(r, "1:1")
		l.net.Block(l.host(w), l.host(r))
		l.ok(w.SetQoS(qos.Writer{Partitions: []string{"away"}}))
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.ok(w.SetQoS(qos.Writer{}))
		l.net.Heal()
		l.wait(5 * time.Second)
		l.write(w, 2, 2)
		l.takes(r, "1:no writers 2:2")
		equal(l, r.Status().SamplesLost, 0)
	})
}

func TestSampleThatTwoOutagesHoldUpIsReportedOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal, History: qos.KeepAll})
		r := l.reader(qos.Reader{Durability: qos.TransientLocal, Limits: qos.Limits{Samples: 1}})
		l.write(w, 1, 1, 2, 3)
		for range 2 {
			l.net.Partition(l.host(w), l.host(r))
			l.wait(20 * time.Second)
			l.net.Heal()
			l.ok(w.WaitMatched(kit.Within(l, time.Minute), 1))
		}
		var count int64
		for _, report := range deliverytest.Undelivered(w.Close()) {
			count += report.Count
		}
		equal(l, count, 2+1) // and the dispose
	})
}
