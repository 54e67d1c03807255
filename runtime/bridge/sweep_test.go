package bridge_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

const keep = 2 * time.Minute

var (
	keeping     = bridge.Keeping(none, keep)
	lateJoining = qos.Reader{Durability: qos.TransientLocal}
)

func (s *site) durableSubjects() uint64 {
	js := testkit.Must(jetstream.New(s.client()))
	return testkit.Must(js.Stream(s.ctx(), "ZDDS_DURABLE")).CachedInfo().State.NumSubjects
}

func TestEndedKeysLeaveTheStream(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot, cloud, w, _ := f.pair(keeping, keeping, classes["durable"], lateJoining)
		for key, size := range []int{10, 10, 100_000, 10, 100_000} {
			robot.write(w, key, key, size)
		}
		gone := robot.writer("T", qos.Writer{Durability: qos.TransientLocal, NoAutoDispose: true})
		robot.write(gone, 9, 9, 10)
		testkit.Check(f, gone.Close())
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 1}))
		testkit.Check(f, w.Unregister(robot.ctx(), &testkit.Reading{Sensor: 2}))
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 3}))
		robot.write(w, 3, 5, 10)
		time.Sleep(keep - time.Second)
		if n := robot.durableSubjects(); n != 8 {
			f.Errorf("%d subjects wait for importers that are out of reach, want 8", n)
		}
		for _, when := range []string{"after a sweep", "after the exporter has started again"} {
			time.Sleep(2 * keep)
			if n := robot.durableSubjects(); n != 4 {
				f.Errorf("%s, three living keys have %d subjects, want 4", when, n)
			}
			late := f.site("late", importing("T"))
			got := rest(late.reader("T", lateJoining), 2*time.Second)
			slices.Sort(got)
			if !slices.Equal(got, []int{0, 4, 5}) {
				f.Errorf("%s, a late joiner has %v", when, got)
			}
			testkit.Check(f, late.bridge.Close())
			testkit.Check(f, robot.bridge.Close())
			testkit.Check(f, w.Unregister(robot.ctx(), &testkit.Reading{Sensor: 0}))
			robot.write(w, 7, 0, 10)
			robot.start()
		}
		if n := cloud.dropped(bridge.Invalid); n != 0 {
			f.Errorf("%d messages were refused", n)
		}
	})
}

func TestEndedJSONKeysLeaveTheStream(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", bridge.Keeping(bridge.Config{Exports: []bridge.Export{{Pattern: "T", JSON: true}}}, keep))
		w, gone := robot.writer("T", classes["durable"]), robot.writer("T", qos.Writer{Durability: qos.TransientLocal, NoAutoDispose: true})
		for key, size := range []int{10, 10, 1 << 20, 10} {
			robot.write(w, key, key, size)
		}
		robot.write(gone, 9, 9, 10)
		robot.awaitLog("as=durable writer=" + gone.GUID().String()) // only a living writer can be asked for its type
		testkit.Check(f, gone.Close())
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 1}))
		testkit.Check(f, w.Unregister(robot.ctx(), &testkit.Reading{Sensor: 2}))
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 3}))
		robot.write(w, 3, 5, 10)
		time.Sleep(keep - time.Second)
		if n := robot.durableSubjects(); n != 6 {
			f.Errorf("%d subjects wait for clients that are out of reach, want 6", n)
		}
		time.Sleep(2 * keep)
		if n := robot.durableSubjects(); n != 2 {
			f.Errorf("two living keys have %d subjects", n)
		}
	})
}

func TestImporterThatMissedAnErasedEndDropsTheKey(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot, cloud, w, r := f.pair(keeping, keeping, classes["durable"], lateJoining)
		for key := range 2 {
			robot.write(w, key, key, 10)
			cloud.want(r, key, key, 10)
		}
		cloud.cable.cut()
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 0}))
		time.Sleep(2 * keep)
		cloud.cable.mend()
		time.Sleep(20 * time.Second)
		states := make(map[uint32]dds.InstanceState)
		for _, s := range r.Read() {
			states[s.Value.Sensor] = s.Info.State
		}
		if len(states) != 2 || states[0] != dds.NoWriters || states[1] != dds.Alive {
			f.Errorf("the keys are %v, want only key 1 alive", states)
		}
		robot.write(w, 1, 2, 10)
		if got := rest(cloud.reader("T", lateJoining), time.Second); len(got) == 0 || got[len(got)-1] != 2 || slices.Contains(got, 0) {
			f.Errorf("a late joiner has %v", got)
		}
	})
}
