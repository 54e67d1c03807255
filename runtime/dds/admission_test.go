package dds_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func (l *lab) filteredReader(q qos.Reader, keep func(*kit.Reading) bool) readingReader {
	defer l.settle()
	return kit.Must(dds.NewFilteredReader(l.join(dds.Config{}), "readings", q, keep))
}

func TestOwnershipIsJudgedBeforeTheFilter(t *testing.T) {
	inLab(t, func(l *lab) {
		primary, standby := l.writer(qos.Writer{Ownership: qos.Exclusive, Strength: 2}), l.writer(qos.Writer{Ownership: qos.Exclusive, Strength: 1})
		r := l.filteredReader(qos.Reader{Ownership: qos.Exclusive}, func(v *kit.Reading) bool { return v.Seq > 90 })
		l.write(primary, 1, 20)
		l.write(standby, 1, 95)
		_, _, known := r.Lookup(sensor(1))
		equal(l, known, false)
		l.ok(primary.Close())
		l.settle()
		l.takes(r, "")
		l.write(standby, 1, 96)
		l.takes(r, "1:96")
	})
}

func TestReaderHearsNothingOfInstancesThatItRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.filteredReader(qos.Reader{}, func(v *kit.Reading) bool { return v.Sensor == 1 })
		for n := range uint32(50) {
			l.write(w, n, 1)
		}
		equal(l, r.Stats().Instances, 1)
		l.ok(w.Close())
		l.takes(r, "1:1 1:disposed")
	})
}

func TestWaitingForTheFilterIsNoStall(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.filteredReader(qos.Reader{}, func(*kit.Reading) bool {
			time.Sleep(3 * time.Second)
			return true
		})
		l.write(w, 1, 1, 2)
		l.wait(5 * time.Second)
		equal(l, l.participant(r).Diagnose().Problems, nil)
		l.wait(2 * time.Second)
		l.takes(r, "1:1 1:2")
		equal(l, r.Status().SamplesRejected, 0)
	})
}

func TestTopicWithNoKeyHandsOutNoNotices(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := kit.Must(kit.NewTickWriter(l.join(dds.Config{}), "t", qos.Writer{})), kit.Must(kit.NewTickReader(l.join(dds.Config{}), "t", qos.Reader{}))
		l.settle()
		l.ok(w.Write(l.Context(), &kit.Tick{Seq: 1}))
		l.ok(w.Close())
		l.settle()
		all := takeAll(r)
		equal(l, len(all) == 1 && all[0].Info.Valid, true)
		equal(l, r.Stats().Instances, 0)
	})
}

func TestReaderThatDropsAllIsAProblem(t *testing.T) {
	for cause, write := range map[string]func(*lab, *dds.Participant){
		"lifespan_expired": func(l *lab, p *dds.Participant) {
			l.host(p).StepClock(-time.Minute)
			l.write(l.writerIn(p, qos.Writer{Lifespan: time.Second}), 1, 1, 2)
		},
		"undecodable": func(l *lab, p *dds.Participant) {
			w := kit.Must(dds.NewRawWriter(p, "readings", dds.RawType{Name: "Reading", Keyed: true}, qos.Writer{}))
			l.settle()
			for range 2 {
				l.ok(w.Write(l.Context(), &dds.Raw{Payload: []byte{0, 1, 0, 0, 1, 0, 0, 0}}))
			}
		},
	} {
		inLab(t, func(l *lab) {
			r := l.reader(qos.Reader{})
			write(l, l.join(dds.Config{}))
			l.takes(r, "")
			equal(l, r.Status().SamplesLost, 2)
			l.mentions(l.participant(r).Diagnose().String(), "drops all that it gets", cause)
		})
	}
}

func TestStallIsSeenFromBothEndsAndFromOutside(t *testing.T) {
	inLab(t, func(l *lab) {
		w, third := l.writer(qos.Writer{Limits: qos.Limits{Samples: 1}}), l.join(dds.Config{})
		r := l.readerIn(l.join(dds.Config{Name: "forgetful"}), qos.Reader{Limits: qos.Limits{Samples: 1}})
		l.write(w, 1, 1, 2)
		l.fails(w.Write(kit.Within(l, 100*time.Millisecond), sensor(1)), dds.ErrFull)
		l.wait(3 * time.Second)
		l.mentions(l.log.String(), "a reader holds a writer up", "reader="+r.GUID().String()+" program=forgetful host=")
		l.mentions(l.participant(w).Diagnose().String(), r.GUID().String(), "holds the writer up", "forgetful")
		l.mentions(l.participant(r).Diagnose().String(), "stays full")
		equal(l, third.Subscriptions()[0].Stalled, true)

		l.takes(r, "1:1 1:2")
		l.settle()
		equal(l, append(l.participant(w).Diagnose().Problems, l.participant(r).Diagnose().Problems...), nil)
		equal(l, third.Subscriptions()[0].Stalled, false)
	})
}

func TestSlowHandlerDelaysOtherTopicsOnlyOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		camera, frames := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		control := kit.Must(kit.NewTickWriter(l.participant(camera), "control", qos.Writer{}))
		var late []uint32
		kit.Must(kit.NewTickReader(l.participant(frames), "control", qos.Reader{})).OnSample(func(v *kit.Tick, info dds.SampleInfo) {
			if time.Since(info.SourceTime) > time.Millisecond {
				late = append(late, v.Seq)
			}
		})
		frames.OnSample(func(v *kit.Reading, _ dds.SampleInfo) { time.Sleep(time.Duration(v.Seq%5/4) * 25 * time.Millisecond) })
		l.settle()
		for seq := range uint32(30) {
			l.write(camera, 1, seq)
			l.ok(control.Write(l.Context(), &kit.Tick{Seq: seq}))
			l.settle()
		}
		equal(l, late, []uint32{4})
	})
}

func TestWaitHandlerOutlastsTheLastCall(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		returned := false
		r.OnSample(func(*kit.Reading, dds.SampleInfo) {
			time.Sleep(time.Minute)
			returned = true
		})
		l.write(w, 1, 1)
		l.ok(r.Close())
		l.fails(r.WaitHandler(kit.Within(l, time.Second)), nil, "deadline")
		kit.Check(l, r.WaitHandler(l.Context()))
		equal(l, returned, true)
	})
}

func TestExclusiveReaderTellsOfARevivalThoughTheFilterRefusesTheLastValue(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Ownership: qos.Exclusive, Durability: qos.TransientLocal})
		r := l.filteredReader(qos.Reader{Ownership: qos.Exclusive, Durability: qos.TransientLocal}, func(v *kit.Reading) bool { return v.Seq == 1 })
		l.write(w, 1, 1, 2)
		l.part(w, r)
		l.wait(pastTheLease)
		l.takes(r, "1:1 1:no writers")
		l.heal()
		l.takes(r, "1:alive")
	})
}

func TestReaderThatMakesRoomForALargeSampleIsNotStalled(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{Limits: qos.Limits{Bytes: 1000}})
		l.write(w, 1, 1, 2, 3, 4, 5)
		l.ok(w.Write(l.Context(), &kit.Reading{Sensor: 1, Seq: 6, Data: make([]byte, 1000)}))
		for range 4 {
			l.wait(time.Second)
			r.TryTake(new(kit.Reading))
			equal(l, l.participant(r).Diagnose().Problems, nil)
		}
		l.takes(r, "1:5 1:6")
	})
}
