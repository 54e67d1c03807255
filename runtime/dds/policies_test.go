package dds_test

import (
	"context"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestOnlyReliableReadersGetRepairs(t *testing.T) {
	inLab(t, func(l *lab) {
		w, reliable, bestEffort := l.writer(qos.Writer{}), l.reader(qos.Reader{}), l.reader(qos.Reader{Reliability: qos.BestEffort})
		l.write(w, 1, 1)
		l.net.Block(l.host(w), l.host(reliable))
		l.net.Block(l.host(w), l.host(bestEffort))
		l.write(w, 1, 2, 3)
		l.net.Heal()
		l.write(w, 1, 4)
		l.wait(time.Second)
		l.takes(reliable, "1:1 1:2 1:3 1:4")
		l.takes(bestEffort, "1:1 1:4")
		lost := l.events(bestEffort, dds.Matched, dds.SampleLost)
		equal(l, lost.Count, 2)
		equal(l, lost.Other, w.GUID())
		equal(l, bestEffort.Status().SamplesLost, 2)
		equal(l, reliable.Status().SamplesLost, 0)
		equal(l, w.Stats().Repairs >= 2, true)
	})
}

func TestWhatALateJoinerGets(t *testing.T) {
	durable := qos.Reader{Durability: qos.TransientLocal}
	for name, c := range map[string]struct {
		history qos.History
		reader  qos.Reader
		want    string
	}{
		"no history set":     {0, durable, "1:3 2:1"},
		"keep last":          {qos.KeepLast(2), durable, "1:2 1:3 2:1"},
		"keep all":           {qos.KeepAll, durable, "1:1 1:2 1:3 2:1"},
		"shallow reader":     {qos.KeepAll, qos.LatestStateReader(), "1:3 2:1"},
		"best-effort reader": {qos.KeepLast(2), qos.Reader{Durability: qos.TransientLocal, Reliability: qos.BestEffort}, ""},
		"volatile reader":    {qos.KeepAll, qos.Reader{}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w := l.writer(qos.Writer{Durability: qos.TransientLocal, History: c.history})
				l.write(w, 1, 1, 2, 3)
				l.write(w, 2, 1)
				r := l.reader(c.reader)
				l.takes(r, c.want)
				equal(l, r.Status().SamplesLost, 0)
			})
		})
	}
}

func TestLateJoinerSeesDisposalsButNotUnregisteredInstances(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.LatestStateWriter())
		l.write(w, 1, 1)
		l.write(w, 2, 1)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.ok(w.Unregister(l.Context(), sensor(2)))
		l.takes(l.reader(qos.LatestStateReader()), "1:disposed")
	})
}

func TestKeepLastReaderKeepsEachInstanceApart(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{History: qos.KeepLast(2)})
		l.write(w, 1, 1)
		l.write(w, 2, 1, 2, 3, 4)
		l.takes(r, "1:1 2:3 2:4")
		equal(l, r.Stats().Drops, map[string]uint64{"replaced_before_taken": 2})
	})
}

func TestReaderLimits(t *testing.T) {
	const size = 16 // of a Reading with no data
	for why, limits := range map[dds.Rejection]qos.Limits{
		dds.TooManySamples: {Samples: 2}, dds.TooManyBytes: {Bytes: 2 * size}, dds.TooManySamplesOfInstance: {SamplesPerInstance: 2},
	} {
		inLab(t, func(l *lab) {
			w := l.writer(qos.Writer{})
			reliable, bestEffort := l.reader(qos.Reader{Limits: limits}), l.reader(qos.Reader{Limits: limits, Reliability: qos.BestEffort})
			l.write(w, 1, 1, 2, 3)
			l.wait(3 * time.Second)
			for _, r := range []readingReader{reliable, bestEffort} {
				rejected := l.events(r, dds.Matched, dds.SampleRejected)
				equal(l, rejected.Rejection, why)
				equal(l, rejected.Instance, instanceOf(1))
				equal(l, r.Status().SampleStatus, dds.SampleStatus{SamplesRejected: 1, LastRejected: instanceOf(1), LastRejection: why})
				equal(l, r.Stats().Queued, 2)
			}
			l.mentions(l.log.String(), "stays full")
			l.takes(reliable, "1:1 1:2 1:3")
			l.takes(bestEffort, "1:1 1:2")
		})
	}
}

func TestReaderInstanceLimit(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{Limits: qos.Limits{Instances: 1}})
		l.write(w, 1, 1)
		l.write(w, 2, 1)
		l.ok(w.Unregister(l.Context(), sensor(1)))
		l.takes(r, "1:1 1:disposed")
		equal(l, l.events(r, dds.Matched, dds.SampleRejected).Rejection, dds.TooManyInstances)
		l.write(w, 2, 2)
		l.takes(r, "2:2")
	})
}

func TestWriterLimits(t *testing.T) {
	for name, limits := range map[string]qos.Limits{"Samples": {Samples: 2}, "Bytes": {Bytes: 32}, "SamplesPerInstance": {SamplesPerInstance: 2}} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{Limits: limits, MaxBlockingTime: time.Second}), l.reader(qos.Reader{})
			l.net.Block(l.host(r), l.host(w))
			l.write(w, 1, 1, 2)
			began := time.Now()
			err := w.Write(l.Context(), sensor(1))
			l.fails(err, dds.ErrFull, "Limits."+name, r.GUID().String()+" has not acknowledged sample 1")
			l.fails(err, context.DeadlineExceeded)
			equal(l, time.Since(began), time.Second)
			l.net.Heal()
			l.ok(w.WaitAcked(l.Context()))
			l.write(w, 1, 3)
			l.takes(r, "1:1 1:2 1:3")
		})
	}
}

func TestWriterThatWaitingCannotHelpFailsAtOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal, History: qos.KeepAll, Limits: qos.Limits{Samples: 2, Instances: 1}})
		l.write(w, 1, 1)
		l.fails(w.Write(l.Context(), sensor(2)), dds.ErrFull, "Limits.Instances")
		l.write(w, 1, 2)
		l.fails(w.Write(l.Context(), sensor(1)), dds.ErrFull, "Limits.Samples")
		l.ok(w.Unregister(l.Context(), sensor(1)))
		l.write(w, 2, 1)
	})
}

func TestDeadline(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Deadline: time.Second}), l.reader(qos.Reader{Deadline: 2 * time.Second})
		l.wait(time.Minute) // with no instance there is no deadline
		l.write(w, 1, 1)
		for range 5 {
			l.write(w, 2, 1)
			l.wait(900 * time.Millisecond)
		}
		equal(l, w.Status().Status, dds.Status{Matches: 1, DeadlinesMissed: 4, LastMissed: instanceOf(1)})
		equal(l, l.events(r, dds.Matched, dds.DeadlineMissed, dds.DeadlineMissed).Instance, instanceOf(1))

		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.ok(w.Unregister(l.Context(), sensor(2)))
		l.wait(time.Minute)
		equal(l, w.Status().DeadlinesMissed, 4)
		equal(l, r.Status().DeadlinesMissed, 2)
	})
}

func TestDeadlineSetOnLiveEndpoints(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.ok(w.SetQoS(qos.Writer{Deadline: time.Second}))
		l.ok(r.SetQoS(qos.Reader{Deadline: time.Second}))
		l.wait(time.Second)
		l.ok(r.SetQoS(qos.Reader{}))
		l.ok(w.SetQoS(qos.Writer{}))
		l.wait(time.Minute)
		l.events(w, dds.Matched, dds.DeadlineMissed)
		l.events(r, dds.Matched, dds.DeadlineMissed)
	})
}

func TestLifespan(t *testing.T) {
	inLab(t, func(l *lab) {
		durable := qos.Reader{Durability: qos.TransientLocal}
		w, r := l.writer(qos.Writer{Durability: qos.TransientLocal, History: qos.KeepAll, Lifespan: time.Second}), l.reader(durable)
		l.write(w, 1, 1)
		l.wait(600 * time.Millisecond)
		l.write(w, 1, 2)
		l.wait(400 * time.Millisecond)
		equal(l, brief(r.Read()), "1:2")
		late := l.reader(durable)
		equal(l, brief(late.Read()), "1:2")
		l.wait(500 * time.Millisecond) // it runs from the write, not from the arrival
		equal(l, w.Stats().Queued+r.Stats().Queued+late.Stats().Queued, 0)
		equal(l, r.Stats().Drops["lifespan_expired"], 2)

		l.ok(w.WriteAt(l.Context(), sensor(1), time.Now().Add(-time.Second)))
		l.takes(r, "")
	})
}

func TestLifespanFreesAReaderBehindAnEverlastingSample(t *testing.T) {
	inLab(t, func(l *lab) {
		everlasting, brief := l.writer(qos.Writer{}), l.writer(qos.Writer{Lifespan: time.Second})
		r := l.reader(qos.Reader{Limits: qos.Limits{Samples: 3}, Reliability: qos.BestEffort})
		l.write(everlasting, 1, 1)
		l.write(brief, 2, 1, 2)
		l.wait(time.Second)
		l.write(everlasting, 1, 2)
		l.takes(r, "1:1 1:2")
	})
}

func TestDestinationOrder(t *testing.T) {
	inLab(t, func(l *lab) {
		a, b := l.writer(qos.Writer{DestinationOrder: qos.BySource}), l.writer(qos.Writer{DestinationOrder: qos.BySource})
		bySource, byReception := l.reader(qos.Reader{DestinationOrder: qos.BySource}), l.reader(qos.Reader{})
		now := time.Now()
		l.ok(a.WriteAt(l.Context(), &kit.Reading{Sensor: 1, Seq: 2}, now))
		l.ok(b.WriteAt(l.Context(), &kit.Reading{Sensor: 1, Seq: 1}, now.Add(-1)))
		l.ok(b.WriteAt(l.Context(), &kit.Reading{Sensor: 2, Seq: 1}, now.Add(-1)))
		l.ok(a.WriteAt(l.Context(), &kit.Reading{Sensor: 1, Seq: 3}, now))
		l.takes(bySource, "1:2 2:1 1:3")
		l.takes(byReception, "1:2 1:1 2:1 1:3")
	})
}

func TestTimeBasedFilter(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{})
		reliable := l.reader(qos.Reader{MinSeparation: time.Second})
		bestEffort := l.reader(qos.Reader{MinSeparation: time.Second, Reliability: qos.BestEffort})
		for seq := range uint32(6) {
			l.write(w, 1, seq)
			l.wait(300 * time.Millisecond)
		}
		l.write(w, 2, 0)
		l.wait(time.Minute)
		l.takes(bestEffort, "1:0 1:4 2:0")
		l.takes(reliable, "1:0 1:3 2:0 1:5") // it ends with the latest value
		equal(l, reliable.Stats().Drops["time_filter"], 3)

		l.write(w, 1, 6, 7)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.takes(reliable, "1:6 1:7 1:disposed")
		l.ok(reliable.SetQoS(qos.Reader{}))
		l.write(w, 2, 1, 2)
		l.takes(reliable, "2:1 2:2")
	})
}

func TestWriterDataLifecycle(t *testing.T) {
	for want, q := range map[string]qos.Writer{"1:1 2:1 1:disposed 2:disposed": {}, "1:1 2:1 1:no writers 2:no writers": {NoAutoDispose: true}} {
		inLab(t, func(l *lab) {
			w, r := l.writer(q), l.reader(qos.Reader{})
			l.write(w, 1, 1)
			l.write(w, 2, 1)
			l.ok(w.Unregister(l.Context(), sensor(1)))
			l.fails(w.Unregister(l.Context(), sensor(3)), dds.ErrUnknownInstance)
			l.ok(w.Close())
			l.takes(r, want)
			equal(l, r.Stats().Instances, 0)
		})
	}
}

func TestReaderDataLifecycle(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{NoAutoDispose: true})
		r := l.reader(qos.Reader{PurgeDisposedAfter: time.Second, PurgeNoWritersAfter: 2 * time.Second})
		for n := range uint32(3) {
			l.write(w, n, 1)
		}
		l.ok(w.Dispose(l.Context(), sensor(0)))
		l.ok(w.Unregister(l.Context(), sensor(1)))
		l.ok(w.Dispose(l.Context(), sensor(2)))
		l.write(w, 2, 2)
		l.wait(time.Second)
		equal(l, brief(r.Read()), "1:1 2:1 1:no writers 2:disposed 2:2")
		l.wait(time.Second)
		l.takes(r, "2:1 2:disposed 2:2")
	})
}

func TestLifespanSparesTheEndOfAnInstance(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Lifespan: time.Second}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.write(w, 2, 1)
		l.takes(r, "1:1 2:1")
		l.net.Partition(l.host(w), l.host(r))
		l.ok(w.Unregister(l.Context(), sensor(1)))
		l.ok(w.Dispose(l.Context(), sensor(2)))
		l.write(w, 2, 2) // which supersedes the dispose, and expires
		l.wait(2 * time.Second)
		l.net.Heal()
		l.ok(w.WaitAcked(kit.Within(l, 5*time.Second)))
		l.takes(r, "1:disposed")
		equal(l, w.Stats().Queued, 0)
	})
}
