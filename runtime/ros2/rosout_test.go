package ros2_test

import (
	"context"
	"log/slog"
	"path"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

func TestLogsReachRosout(t *testing.T) {
	inLab(t, func(l lab) {
		logger := func(name string, args ...string) *slog.Logger {
			return slog.New(testkit.Must(ros2.NewLogHandler(l.node(name, args...))))
		}
		logger("silent", "--disable-rosout-logs").Error("lost")
		logger("usual").Debug("lost")
		arm := logger("driver", "-r", "__ns:=/arm", "--log-level", "error", "--log-level", "arm.driver:=debug")
		ended, cancel := context.WithCancel(l.ctx)
		cancel()
		arm.Debug("plain")
		arm.With("joint", 3).WithGroup("limit").WarnContext(ended, "bad \xff\x00", "name", "soft stop")
		arm.Log(l.ctx, slog.LevelError+4, "fatal")
		stamp := builtin_interfaces.FromTime(time.Now())

		r := testkit.Must(ros2.NewReader[rcl_interfaces.Log](l.participant(), "/rosout", ros2.Rosout()))
		time.Sleep(2 * time.Second)
		same(l, r.Stats().Queued, 3)
		for _, want := range []rcl_interfaces.Log{
			{Level: 10, Msg: "plain"}, {Level: 30, Msg: "bad \uFFFD\uFFFD joint=3 limit.name=\"soft stop\""}, {Level: 50, Msg: "fatal"},
		} {
			var got rcl_interfaces.Log
			testkit.Must(r.Take(l.ctx, &got))
			same(l, path.Base(got.File), "rosout_test.go")
			want.Stamp, want.Name, want.File, want.Function, want.Line = stamp, "arm.driver", got.File, got.Function, got.Line
			same(l, got, want)
		}
	})
}
