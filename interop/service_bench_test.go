//go:build interop

package interop

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
)

var callTime = flag.Duration("call-time", time.Second, "how long BenchmarkCall times each pair")

// A timedPair starts two processes on a host, and returns the one that prints the median.
type timedPair func(*harness.Host) *harness.Process

// BenchmarkCall times calls of AddTwoInts beside bare round trips, and with each ROS in INTEROP_ROS, beside rcl's.
// Each row is a median. Run it with -benchtime 1x.
func BenchmarkCall(b *testing.B) {
	server, client := harness.GoProgram(b, "./examples/ros2/node"), harness.GoProgram(b, "./interop/testdata/rosclient")
	length := fmt.Sprint(callTime.Milliseconds())
	timePair(b, "bare/zdds", barePair(harness.ZDDS, 0))
	timePair(b, "bare/cyclone", barePair(harness.Cyclone, 1))
	timePair(b, "zdds-calls-zdds", func(host *harness.Host) *harness.Process {
		host.Start(nil, server)
		return host.Start(nil, client, length)
	})
	for setup := range strings.FieldsSeq(os.Getenv("INTEROP_ROS")) {
		rcl := buildRCL(b, setup)
		for _, rmw := range []string{harness.RMWCyclone, harness.RMWFastDDS} {
			ros, name := harness.ROS{Setup: setup, RMW: rmw}, filepath.Base(filepath.Dir(setup))+"-"+rmw
			timePair(b, name+"/rcl-calls-rcl", func(host *harness.Host) *harness.Process {
				host.StartROS(ros, rcl)
				return host.StartROS(ros, rcl, length)
			})
			timePair(b, name+"/zdds-calls-rcl", func(host *harness.Host) *harness.Process {
				host.StartROS(ros, rcl)
				return host.Start(nil, client, length)
			})
			b.Run(name+"/zdds-calls-rcl-captured", func(b *testing.B) {
				host := harness.Loopback(b, harness.Link{})
				host.StartROS(ros, rcl)
				mark := host.Start(nil, client, "-server", length).Await("mark")
				b.ReportMetric(float64(mark.Int("p50")), "ns/op")
				b.ReportMetric(float64(mark.Int("server")), "server-ns/op")
			})
			timePair(b, name+"/rcl-calls-zdds", func(host *harness.Host) *harness.Process {
				host.Start(nil, server)
				return host.StartROS(ros, rcl, length)
			})
		}
	}
}

func timePair(b *testing.B, name string, start timedPair) {
	b.Run(name, func(b *testing.B) {
		median := start(harness.Loopback(b, harness.Link{})).Await("mark").Int("p50")
		b.ReportMetric(float64(median), "ns/op")
	})
}

// barePair is the round trip of make bench, with a sample of about a request's size.
func barePair(impl harness.Implementation, depth int) timedPair {
	return func(host *harness.Host) *harness.Process {
		options := harness.Options{Type: "KeylessSeq", Depth: depth}
		pong, ping := host.Launch(impl, harness.BenchProgram, "pong", options, "size=16"), host.Launch(impl, harness.BenchProgram, "ping", options, "size=16")
		pong.Await("matched")
		ping.Await("matched")
		ping.Send("start")
		time.Sleep(*callTime / 3)
		ping.Send("mark")
		ping.Await("mark")
		time.Sleep(*callTime)
		ping.Send("mark")
		return ping
	}
}

func buildRCL(b *testing.B, setup string) string {
	program := filepath.Join(b.TempDir(), "rcl_add")
	harness.NewHost(b).Shell(`set +e; . %q; set -e; P=${AMENT_PREFIX_PATH%%%%:*}
		gcc -O2 -o %q testdata/rcl_add.c $(printf -- '-I%%s ' "$P"/include/*) -L"$P"/lib -Wl,-rpath-link,"$P"/lib \
			-lrcl -lrcutils -lexample_interfaces__rosidl_typesupport_c`, setup, program)
	return program
}
