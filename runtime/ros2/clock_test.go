package ros2_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rosgraph_msgs"
)

// simulator returns what publishes each of some times, in seconds, on /clock.
func (l lab) simulator() func(...int32) {
	w := testkit.Must(ros2.NewWriter[rosgraph_msgs.Clock](l.participant(), "/clock", ros2.QoS{}))
	return func(times ...int32) {
		for _, seconds := range times {
			time.Sleep(time.Minute)
			testkit.Check(l, w.Write(l.ctx, &rosgraph_msgs.Clock{Clock: builtin_interfaces.Time{Sec: seconds}}))
		}
		time.Sleep(time.Second)
	}
}

func TestTicksFollowASimulationThatPausesAndJumps(t *testing.T) {
	inLab(t, func(l lab) {
		node, publish := l.node("sim", "-p", "use_sim_time:=true"), l.simulator()
		same(l, node.Clock().Now(), time.Unix(0, 0))
		ticks := make(chan int64, 100)
		go func() {
			defer close(ticks)
			for now := range node.Clock().Ticks(l.ctx, 2*time.Second) {
				ticks <- now.Unix()
			}
		}()
		publish(1000, 1001, 1001, 1002, 1009, 1010, 1011, 5, 6, 7, 8)
		same(l, node.Clock().Now(), time.Unix(8, 0))
		testkit.Check(l, node.Close())
		var got []int64
		for tick := range ticks {
			got = append(got, tick)
		}
		same(l, got, []int64{1002, 1009, 1010, 6, 8})
		same(l, errors.Is(node.Clock().Sleep(l.ctx, time.Second), dds.ErrClosed), true)
	})
}

func TestSleepOutlastsAChangeOfSource(t *testing.T) {
	inLab(t, func(l lab) {
		node, publish := l.node("robot"), l.simulator()
		others := testkit.Must(ros2.NewParameterClient(l.participant(), "/robot"))
		defer others.Close()
		simulate := func(on bool) {
			testkit.Check(l, ros2.SetParameter(l.ctx, others, "use_sim_time", on))
			synctest.Wait()
			same(l, node.Clock().Simulated(), on)
		}
		simulate(false)
		slept, reached := make(chan error, 1), make(chan error, 1)
		go func() { slept <- node.Clock().Sleep(l.ctx, 30*time.Second) }()
		time.Sleep(10 * time.Second)
		simulate(true)
		go func() { reached <- node.Clock().SleepUntil(l.ctx, time.Unix(105, 0)) }()
		publish(100, 104)
		same(l, len(slept)+len(reached), 0)
		publish(110)
		testkit.Check(l, <-reached)
		simulate(false)
		start := time.Now()
		testkit.Check(l, <-slept)
		same(l, time.Since(start).Round(time.Second), 10*time.Second)
		same(l, node.Clock().Now(), time.Now())
	})
}
