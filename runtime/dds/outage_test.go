package dds_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

const pastTheLease = 20 * time.Second

func (l *lab) part(a, b entity) { l.net.Partition(l.host(a), l.host(b)) }

func (l *lab) heal() {
	l.net.Heal()
	l.wait(15 * time.Second)
}

// undelivered checks that an error names one reader, with a count.
func (l *lab) undelivered(err error, r entity, count int64) {
	l.Helper()
	got, ok := errors.AsType[*dds.UndeliveredError](err)
	if !ok || !errors.Is(err, dds.ErrUndelivered) || *got != (dds.UndeliveredError{Reader: r.GUID(), Count: count}) {
		l.Errorf("got %v, want %d samples undelivered to %v", err, count, r.GUID())
	}
}

func TestOutageIsReportedAtBothEnds(t *testing.T) {
	for name, cut := range map[string]func(l *lab, w, r entity){
		"both ways":         (*lab).part,
		"to the reader":     func(l *lab, w, r entity) { l.net.Block(l.host(w), l.host(r)) },
		"from the reader":   func(l *lab, w, r entity) { l.net.Block(l.host(r), l.host(w)) },
		"the reader paused": func(l *lab, _, r entity) { l.host(r).Pause() },
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
				l.write(w, 1, 1)
				l.ok(w.WaitAcked(l.Context()))
				cut(l, w, r)
				l.write(w, 1, 2, 3)
				l.undelivered(w.WaitAcked(l.Context()), r, 2)
				l.ok(w.WaitAcked(l.Context()))
				l.wait(pastTheLease)
				l.write(w, 1, 4, 5, 6)
				l.host(r).Resume()
				l.heal()
				l.write(w, 1, 7)
				l.undelivered(w.WaitAcked(l.Context()), r, 3)
				l.ok(w.Close())

				equal(l, r.Status().SamplesLost, 7-int64(r.Stats().Samples))
				equal(l, r.Status().SamplesLost >= 3, true)
				l.mentions(l.log.String(), "a reliable reader has missed samples", "reader="+r.GUID().String(), "counter=lost")
			})
		})
	}
}

func TestReaderThatPartsOnPurposeHasLostNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{})
		closes, moves := l.reader(qos.Reader{Limits: qos.Limits{Samples: 1}}), l.reader(qos.Reader{})
		l.write(w, 1, 1, 2, 3)
		l.ok(closes.Close())
		l.ok(moves.SetQoS(qos.Reader{Partitions: []string{"away"}}))
		l.settle()
		l.write(w, 1, 4)
		l.ok(moves.SetQoS(qos.Reader{}))
		l.settle()
		l.write(w, 1, 5)
		l.ok(w.Close())
		equal(l, moves.Status().SamplesLost, 0)
		l.takes(moves, "1:1 1:2 1:3 1:no writers 1:5 1:disposed")
	})
}

func TestHoleBehindADeadWriterIsCounted(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		defer l.net.Tap(func(d *ddstest.Datagram) bool { return !bytes.Contains(d.Data, []byte("never")) })()
		l.write(w, 1, 1)
		l.ok(w.Write(l.Context(), &kit.Reading{Sensor: 1, Data: []byte("never")}))
		l.write(w, 1, 3)
		l.host(w).Kill()
		l.wait(pastTheLease)
		l.takes(r, "1:1 1:no writers")
		equal(l, r.Status().SamplesLost, 2)
	})
}

func TestReaderSilenceShorterThanTheLeaseLosesNothing(t *testing.T) {
	for phase := range time.Duration(10) {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
			l.wait(20*time.Second + phase*170*time.Millisecond)
			l.part(w, r)
			l.write(w, 1, 1)
			l.wait(9900 * time.Millisecond)
			l.heal()
			l.ok(w.WaitAcked(l.Context()))
			l.takes(r, "1:1")
		})
	}
}

func TestWritersOwnPauseIsNotItsReadersSilence(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.part(w, r)
		l.write(w, 1, 1)
		l.host(w).Pause()
		l.host(r).Pause()
		l.wait(time.Minute)
		l.host(w).Resume()
		l.wait(2 * time.Second)
		l.host(r).Resume()
		l.heal()
		l.ok(w.WaitAcked(l.Context()))
		l.takes(r, "1:1")
	})
}

// Sensor 1 is left alone, 2 is disposed, 3 is unregistered and 4 is written twice.
func TestStateAfterAnOutage(t *testing.T) {
	durable := qos.TransientLocal
	for name, c := range map[string]struct {
		writer qos.Writer
		reader qos.Reader
		vendor dds.VendorID
		outage time.Duration
		want   string
		lost   int64
	}{
		"volatile": {outage: pastTheLease, want: "2:disposed 3:disposed 1:alive 4:alive", lost: 2},
		"durable": {
			writer: qos.Writer{Durability: durable}, reader: qos.Reader{Durability: durable},
			outage: pastTheLease, want: "2:disposed 3:disposed 4:3 1:alive", lost: 1,
		},
		"another vendor's durable": {
			writer: qos.Writer{Durability: durable}, reader: qos.Reader{Durability: durable}, vendor: 0x7001,
			outage: pastTheLease, want: "2:disposed 4:3 1:alive", lost: 2,
		},
		// Nothing tells which of its instances were ended in the hole.
		"another vendor's volatile": {vendor: 0x7001, outage: pastTheLease, lost: 4},
		"liveliness alone": {
			writer: qos.Writer{Lease: time.Second}, outage: 3 * time.Second, want: "2:disposed 3:disposed 4:2 4:3 1:alive",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w, r := l.writerIn(l.join(dds.Config{Vendor: c.vendor}), c.writer), l.reader(c.reader)
				for n := range uint32(4) {
					l.write(w, n+1, 1)
				}
				l.ok(w.WaitAcked(l.Context()))
				l.part(w, r)
				l.wait(c.outage)
				l.takes(r, "1:1 2:1 3:1 4:1 4:no writers 3:no writers 2:no writers 1:no writers")
				l.ok(w.Dispose(l.Context(), sensor(2)))
				l.ok(w.Unregister(l.Context(), sensor(3)))
				l.write(w, 4, 2, 3)
				l.net.Heal()
				l.wait(5 * time.Second)
				l.takes(r, c.want)
				equal(l, r.Status().SamplesLost, c.lost)
				_, state, known := r.Lookup(sensor(1))
				equal(l, known && state == dds.Alive, c.want != "")
			})
		})
	}
}

func TestDurableStateIsRestoredAfterAnyOutage(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.LatestStateWriter()), l.reader(qos.LatestStateReader())
		l.write(w, 1, 1)
		l.write(w, 2, 1)
		l.takes(r, "1:1 2:1")
		l.part(w, r)
		l.wait(time.Hour)
		l.takes(r, "2:no writers 1:no writers")
		l.ok(w.Unregister(l.Context(), sensor(2)))
		l.heal()
		l.takes(r, "1:alive")
	})
}

func TestCloseFinishesItsDisposesOrSaysSo(t *testing.T) {
	const instances = 3000
	for linger, finishes := range map[time.Duration]bool{0: true, 100 * time.Millisecond: false} {
		inLab(t, func(l *lab) {
			w, r := l.writerIn(l.join(dds.Config{Linger: linger}), qos.Writer{}), l.reader(qos.Reader{})
			for n := range uint32(instances) {
				kit.Check(l, w.Write(l.Context(), sensor(n)))
			}
			l.ok(w.WaitAcked(l.Context()))
			takeAll(r)
			l.net.SetLink(ddstest.Link{Delay: time.Millisecond, Bandwidth: 400_000})
			err := w.Close()
			l.wait(time.Minute)
			disposed := 0
			for _, s := range takeAll(r) {
				if s.Info.State == dds.Disposed {
					disposed++
				}
			}
			equal(l, err == nil, finishes)
			reported := 0
			if e, ok := errors.AsType[*dds.UndeliveredError](err); ok {
				reported = int(e.Count)
			}
			if disposed+reported < instances {
				l.Errorf("%d of %d instances are disposed, and Close returned %v", disposed, instances, err)
			}
		})
	}
}
