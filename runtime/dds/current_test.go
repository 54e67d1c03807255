package dds_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestCurrentHasTheLatestValueOfEachLiveInstance(t *testing.T) {
	for _, q := range []qos.Reader{{}, {History: qos.KeepLast(1)}, {Limits: qos.Limits{Samples: 2}}} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{NoAutoDispose: true}), l.reader(q)
			l.write(w, 3, 1)
			l.write(w, 1, 1, 2)
			l.write(w, 2, 1)
			equal(l, brief(r.Current()), "1:2 2:1 3:1")

			l.write(w, 2, 5)
			now := r.Current()
			equal(l, brief(now), "1:2 2:5 3:1")
			equal(l, []bool{now[0].Info.Read, now[1].Info.Read}, []bool{true, false})

			l.ok(w.Dispose(l.Context(), sensor(1)))
			l.ok(w.Unregister(l.Context(), sensor(3)))
			equal(l, brief(r.Current()), "2:5")
			equal(l, r.Stats().Queued, 0)
			l.ok(r.Close())
			equal(l, r.Current(), nil)
		})
	}
}

func TestCurrentFollowsOutagesAndLifespans(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Lifespan: time.Minute}), l.reader(qos.Reader{History: qos.KeepLast(1)})
		l.write(w, 1, 1)
		l.part(w, r)
		l.wait(pastTheLease)
		equal(l, r.Current(), nil)
		l.heal()
		equal(l, brief(r.Current()), "1:1")
		l.wait(time.Minute)
		equal(l, r.Current(), nil)
	})
}

func TestCurrentLeavesAHandlerItsSamples(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		r.Current()
		var seen []string
		r.OnSample(func(*kit.Reading, dds.SampleInfo) { seen = append(seen, brief(r.Current())) })
		l.write(w, 1, 1)
		l.write(w, 2, 1, 2)
		equal(l, seen, []string{"1:1", "1:1 2:1", "1:1 2:2"})
	})
}

func TestCurrentKnowsWhatWasTakenBeforeItsFirstCall(t *testing.T) {
	inLab(t, func(l *lab) {
		w, taken, handled := l.writer(qos.Writer{}), l.reader(qos.Reader{}), l.reader(qos.Reader{})
		handled.OnSample(func(*kit.Reading, dds.SampleInfo) {})
		l.write(w, 1, 1, 2)
		l.write(w, 2, 1)
		l.write(w, 3, 1)
		l.ok(w.Dispose(l.Context(), sensor(3)))
		l.takes(taken, "1:1 1:2 2:1 3:1 3:disposed")
		equal(l, brief(taken.Current()), "1:2 2:1")
		equal(l, brief(handled.Current()), "1:2 2:1")
	})
}

func TestCurrentIsNeverOlderThanTheLastValueTaken(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.takes(r, "1:1")
		l.write(w, 1, 2, 3)
		var first string
		r.OnSample(func(*kit.Reading, dds.SampleInfo) { first = cmp.Or(first, brief(r.Current())) })
		l.settle()
		equal(l, first, "1:3")
	})
}

func TestATakenValueStaysCurrentWhileOthersPass(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		r.OnSample(func(*kit.Reading, dds.SampleInfo) {})
		l.write(w, 1, 7)
		l.write(w, 2, 1, 2, 3, 4) // whose payloads would take the place of one that was given back
		l.write(w, 2, 5)
		equal(l, brief(r.Current()), "1:7 2:5")
	})
}

func TestAReaderThatIsNeverAskedRemembersLittle(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal})
		plain, state := l.reader(qos.Reader{}), l.reader(qos.LatestStateReader())
		plain.OnSample(func(*kit.Reading, dds.SampleInfo) {})
		state.OnSample(func(*kit.Reading, dds.SampleInfo) {})
		write := func(sensor, seq uint32, size int) {
			l.ok(w.Write(l.Context(), &kit.Reading{Sensor: sensor, Seq: seq, Data: make([]byte, size)}))
		}
		write(0, 1, 0)
		write(0, 2, 5000) // the small value before it must not pass for the latest
		const count = 1100
		for n := range uint32(count) {
			write(n+1, 1, 4000)
		}
		l.settle()
		now := plain.Current()
		equal(l, []bool{now[0].Value.Sensor == 1, len(now) > 900, len(now) < count}, []bool{true, true, true})
		equal(l, len(state.Current()), count+1)
		write(0, 3, 5000)
		l.settle()
		equal(l, brief(plain.Current()[:1]), "0:3")
	})
}

func TestEndedInstancesLeaveRoomForCurrentValues(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		r.OnSample(func(*kit.Reading, dds.SampleInfo) {})
		for n := range uint32(1100) {
			l.ok(w.Write(l.Context(), &kit.Reading{Sensor: n, Data: make([]byte, 4000)}))
		}
		l.settle()
		l.part(w, r)
		l.wait(20 * time.Minute) // until the reader gives up that writer's instances
		l.ok(l.writer(qos.Writer{}).Write(l.Context(), &kit.Reading{Sensor: 5000, Seq: 1, Data: make([]byte, 4000)}))
		l.settle()
		equal(l, brief(r.Current()), "5000:1")
	})
}
