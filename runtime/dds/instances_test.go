package dds_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestStatesAndGenerations(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{NoAutoDispose: true}), l.reader(qos.Reader{})
		states := func(samples []dds.Sample[kit.Reading]) (all []string) {
			for _, s := range samples {
				i := s.Info
				all = append(all, fmt.Sprintf("%v new=%v read=%v %d/%d", i.State, i.New, i.Read, i.DisposedGeneration, i.NoWritersGeneration))
			}
			return all
		}
		l.write(w, 1, 1)
		equal(l, states(r.Read()), []string{"alive new=true read=false 0/0"})
		l.ok(w.Dispose(l.Context(), sensor(1)))
		equal(l, states(takeAll(r)), []string{"disposed new=false read=true 0/0", "disposed new=false read=false 0/0"})
		l.write(w, 1, 2, 3)
		equal(l, states(takeAll(r)), []string{"alive new=true read=false 1/0", "alive new=false read=false 1/0"})
		l.ok(w.Unregister(l.Context(), sensor(1)))
		l.write(w, 1, 4)
		equal(l, states(takeAll(r)), []string{"no writers new=true read=false 1/0", "alive new=true read=false 1/1"})
	})
}

func TestInstanceLivesWhileAnyWriterHasIt(t *testing.T) {
	inLab(t, func(l *lab) {
		a, b, r := l.writer(qos.Writer{NoAutoDispose: true}), l.writer(qos.Writer{NoAutoDispose: true}), l.reader(qos.Reader{})
		l.write(a, 1, 1)
		l.write(b, 1, 2)
		l.ok(a.Close())
		l.takes(r, "1:1 1:2")
		l.ok(b.Unregister(l.Context(), sensor(1)))
		l.takes(r, "1:no writers")
	})
}

func TestSampleInfoNamesTheWriter(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writerIn(l.join(dds.Config{Name: "robot 7"}), qos.Writer{}), l.reader(qos.Reader{})
		then := time.Date(1999, 12, 31, 23, 59, 59, 999_999_999, time.UTC)
		l.write(w, 1, 1)
		l.ok(w.WriteAt(l.Context(), sensor(2), then))
		l.fails(w.WriteAt(l.Context(), sensor(2), time.Time{}), nil, "1970")
		all := takeAll(r)
		info := all[1].Info
		equal(l, []time.Time{all[0].Info.SourceTime, info.SourceTime, info.ReceivedTime}, []time.Time{time.Now(), then, time.Now()})
		equal(l, info.Instance, instanceOf(2))
		equal(l, info.Sequence, 2)
		equal(l, info.Writer, w.GUID())
		equal(l, info.Address.Addr().String(), l.host(w).Addr().String())
		peer, _ := l.participant(r).LookupParticipant(info.Writer)
		equal(l, peer.Name, "robot 7")
	})
}

func TestWaysToTake(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		equal(l, len(r.Ready()), 0)
		l.write(w, 1, 1, 2, 3)
		l.write(w, 2, 1, 2)
		<-r.Ready()

		two, state, ok := r.Lookup(sensor(2))
		equal(l, ok && state == dds.Alive && two == instanceOf(2), true)
		_, _, ok = r.Lookup(sensor(3))
		equal(l, ok, false)
		equal(l, brief(r.ReadInstance(two)), "2:1 2:2")

		var v kit.Reading
		kit.Must(r.TakeInstance(l.Context(), two, &v))
		equal(l, v, kit.Reading{Sensor: 2, Seq: 1})
		_, err := r.TakeInstance(kit.Within(l, time.Second), instanceOf(3), &v)
		l.fails(err, context.DeadlineExceeded)

		batch := make([]dds.Sample[kit.Reading], 3)
		equal(l, brief(batch[:kit.Must(r.TakeBatch(l.Context(), batch))]), "1:1 1:2 1:3")
		equal(l, len(r.Ready()), 1)
		equal(l, brief(batch[:kit.Must(r.TakeBatch(l.Context(), batch))]), "2:2")
		equal(l, len(r.Ready()), 0)
	})
}

func TestFilterComesBeforeHistory(t *testing.T) {
	for _, reliability := range []qos.Reliability{qos.Reliable, qos.BestEffort} {
		inLab(t, func(l *lab) {
			q := qos.Reader{History: qos.KeepLast(2), Reliability: reliability}
			r := kit.Must(dds.NewFilteredReader(l.join(dds.Config{}), "readings", q, func(v *kit.Reading) bool { return v.Seq < 3 }))
			w := l.writer(qos.Writer{})
			for seq := range uint32(100) {
				kit.Check(l, w.Write(l.Context(), &kit.Reading{Sensor: 1, Seq: seq}))
			}
			l.settle()
			l.ok(w.Dispose(l.Context(), sensor(1)))
			l.takes(r, "1:1 1:2 1:disposed")
			equal(l, r.Stats().Drops, map[string]uint64{"filtered": 97, "replaced_before_taken": 1})
		})
	}
}

func TestHashedKeysAndNoKeys(t *testing.T) {
	inLab(t, func(l *lab) {
		from, to := l.join(dds.Config{}), l.join(dds.Config{})
		named, names := kit.Must(kit.NewNamedWriter(from, "n", qos.Writer{})), kit.Must(kit.NewNamedReader(to, "n", qos.Reader{}))
		ticker, ticks := kit.Must(kit.NewTickWriter(from, "t", qos.Writer{})), kit.Must(kit.NewTickReader(to, "t", qos.Reader{KeylessNotices: true}))
		l.settle()
		l.ok(named.Dispose(l.Context(), &kit.Named{Seq: 9, Name: "never written"}))
		notice := takeAll(names)[0]
		equal(l, notice.Value, kit.Named{Name: "never written"})
		equal(l, notice.Info.Instance, kit.Must(cdr.KeyHash(&notice.Value)))

		l.ok(ticker.Write(l.Context(), &kit.Tick{Seq: 1}))
		l.ok(ticker.Dispose(l.Context(), &kit.Tick{}))
		last := takeAll(ticks)[1]
		equal(l, !last.Info.Valid && last.Info.State == dds.Disposed && last.Value.Seq == 0, true)
	})
}

func TestBridgeOfRawEndpoints(t *testing.T) {
	inLab(t, func(l *lab) {
		reading, bridge := dds.RawType{Name: "Reading", Keyed: true}, l.join(dds.Config{})
		in := kit.Must(dds.NewRawReader(bridge, "readings", reading, qos.Reader{IgnoreLocal: true}))
		out := kit.Must(dds.NewRawWriter(bridge, "readings", reading, qos.Writer{Partitions: []string{"far"}, NoAutoDispose: true}))
		w, r := l.writer(qos.Writer{NoAutoDispose: true}), l.reader(qos.Reader{Partitions: []string{"far"}})
		l.write(w, 1, 1)
		l.write(w, 2, 1)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.ok(w.Unregister(l.Context(), sensor(2)))
		all := takeAll(in)
		equal(l, all[0].Value, dds.Raw{Payload: kit.Must(cdr.Marshal(&kit.Reading{Sensor: 1, Seq: 1}, cdr.XCDR1)), Instance: instanceOf(1)})
		for _, s := range all {
			switch {
			case s.Info.Valid:
				l.ok(out.WriteAt(l.Context(), &s.Value, s.Info.SourceTime))
			case s.Info.State == dds.Disposed:
				l.ok(out.Dispose(l.Context(), &s.Value))
			default:
				l.ok(out.Unregister(l.Context(), &s.Value))
			}
		}
		l.takes(r, "1:1 2:1 1:disposed 2:no writers")

		l.fails(out.Write(l.Context(), &dds.Raw{Payload: []byte{0}}), nil, "header")
		l.ok(out.Write(l.Context(), &dds.Raw{Payload: []byte{0, 1, 0, 0}, Instance: instanceOf(1)}))
		l.takes(r, "")
		equal(l, r.Stats().Drops["undecodable"], 1)

		in.ReportLost(all[0].Info)
		in.ReportRejected(all[1].Info)
		equal(l, l.events(in, dds.Matched, dds.SampleLost, dds.SampleRejected).Other, w.GUID())
		equal(l, in.Status().SampleStatus, dds.SampleStatus{SamplesLost: 1, SamplesRejected: 1, LastRejected: instanceOf(2), LastRejection: dds.RejectedByApplication})
	})
}

func TestStats(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{History: qos.KeepLast(2)})
		l.net.Block(l.host(r), l.host(w))
		l.write(w, 1, 1, 2, 3)
		equal(l, w.Stats(), dds.Stats{Samples: 3, Bytes: 48, Queued: 3, QueuedBytes: 48, Waiting: 3, Instances: 1})
		replaced := map[string]uint64{"replaced_before_taken": 1}
		equal(l, r.Stats(), dds.Stats{Samples: 3, Bytes: 48, Queued: 2, QueuedBytes: 32, Instances: 1, Drops: replaced})
		l.net.Heal()
		l.ok(r.Close())
		equal(l, l.participant(r).Stats(), dds.ParticipantStats{Readers: dds.Stats{Samples: 3, Bytes: 48, Drops: replaced}, Drops: replaced})
	})
}

func TestRawWriterWithoutHashesKeepsInstancesApart(t *testing.T) {
	inLab(t, func(l *lab) {
		w := kit.Must(dds.NewRawWriter(l.join(dds.Config{}), "readings", dds.RawType{Name: "Reading", Keyed: true}, qos.Writer{}))
		r := l.reader(qos.Reader{History: qos.KeepLast(1)})
		for n := range uint32(3) {
			l.ok(w.Write(l.Context(), &dds.Raw{Payload: kit.Must(cdr.Marshal(sensor(n), cdr.XCDR1))}))
		}
		l.ok(w.Dispose(l.Context(), &dds.Raw{}))
		l.takes(r, "0:0 1:0 2:0 0:disposed")
	})
}
