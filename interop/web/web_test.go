//go:build interop

package web

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
)

func openPage(t *testing.T, host *harness.Host, zdds string, env ...string) (*browser, *harness.Process) {
	server := host.Start(env, zdds, "web", "--listen", "127.0.0.1:0")
	b := startBrowser(t)
	b.do(chromedp.Navigate(string(server.AwaitText("http://"))))
	return b, server
}

func quietParticipant(t *testing.T, config dds.Config) *dds.Participant {
	config.Logger, config.Linger = slog.New(slog.DiscardHandler), time.Millisecond
	p := must(dds.NewParticipant(config))
	t.Cleanup(func() { _ = p.Close() })
	return p
}

// publish writes a value each period until the test ends. next is given the seconds since the start.
func publish[T any](t *testing.T, w *dds.Writer[T], period time.Duration, next func(float64) *T) {
	go func() {
		for start, tick := time.Now(), time.Tick(period); w.Write(t.Context(), next(time.Since(start).Seconds())) == nil; {
			<-tick
		}
	}()
}

// startRobot runs three ROS nodes. The planner asks for a reliable image, which the camera does not offer.
func startRobot(t *testing.T) {
	node := func(name string) *ros2.Node {
		return must(ros2.NewNode(name, ros2.NodeConfig{Args: []string{}, Participant: quietParticipant(t, dds.Config{Name: name})}))
	}
	sensors, planner, base := node("sensors"), node("planner"), node("base")
	publish(t, must(ros2.NewWriter[sensor_msgs.Image](sensors, "/camera/image", ros2.SensorData())), 200*time.Millisecond, func(at float64) *sensor_msgs.Image {
		image := &sensor_msgs.Image{Width: 320, Height: 180, Step: 960, Encoding: "bgr8"}
		for i := range 320 * 180 {
			image.Data = append(image.Data, 40, byte(i/320+int(at)%50), 220)
		}
		return image
	})
	publish(t, must(ros2.NewWriter[sensor_msgs.Imu](sensors, "/imu", ros2.QoS{})), 10*time.Millisecond, func(float64) *sensor_msgs.Imu { return new(sensor_msgs.Imu) })
	publish(t, must(ros2.NewWriter[sensor_msgs.BatteryState](base, "/battery", ros2.QoS{})), 500*time.Millisecond, func(float64) *sensor_msgs.BatteryState { return new(sensor_msgs.BatteryState) })
	publish(t, must(ros2.NewWriter[geometry_msgs.Twist](planner, "/cmd_vel", ros2.QoS{})), 50*time.Millisecond, func(at float64) *geometry_msgs.Twist {
		return &geometry_msgs.Twist{Linear: geometry_msgs.Vector3{X: 0.25}, Angular: geometry_msgs.Vector3{Z: 0.6*math.Sin(2*at) + 0.2*math.Sin(5*at)}}
	})
	must(ros2.NewReader[sensor_msgs.Image](planner, "/camera/image", ros2.QoS{Reliability: ros2.Reliable}))
	must(ros2.NewReader[sensor_msgs.Imu](planner, "/imu", ros2.QoS{}))
	must(ros2.NewReader[sensor_msgs.Imu](base, "/imu", ros2.QoS{}))
	must(ros2.NewReader[geometry_msgs.Twist](base, "/cmd_vel", ros2.QoS{}))
}

func TestWebPage(t *testing.T) {
	t.Parallel()
	zdds := harness.GoProgram(t, "./cmd/zdds")
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		b, server := openPage(t, host, zdds)
		b.sees("#nothing", "No participant is heard in domain 0")

		startRobot(t)
		b.sees("#graph .owner", "/sensors", "/planner", "/base")
		b.sees("#graph .topic.bad", "/camera/image")
		b.sees("#graph .edge.bad", "mismatch")
		b.sees("#side .finding.bad", "Cause: Reliability: the writer offers BestEffort and the reader requests Reliable", "Mend: ")
		b.await(`all("#graph .edge").length === 8 && !text("#graph").includes("rosout") && !text("#graph").includes("Hz")`)
		b.click("#rates", "")
		b.await(`all("#graph .edge.live").length === 7`)
		b.screenshot("problems")

		b.click("#graph .topic", "/camera/image")
		b.sees("#endpoints", "BestEffort", "/planner")
		b.await(`(() => {
			const image = all("#side img")[0], pen = document.createElement("canvas").getContext("2d");
			pen.drawImage(image, 0, 0);
			const [red, , blue] = pen.getImageData(9, 9, 1, 1).data;
			return image.naturalWidth === 320 && red > 200 && blue < 60;
		})()`)
		b.screenshot("image")

		b.click("#topics tr", "/cmd_vel")
		b.sees("#fields", "linear.x0.25")
		b.sees("#idl", "struct Twist")
		b.click("#fields tr", "angular.z")
		b.await(`parseInt(all("#plot")[0].ariaLabel) > 10 && all("#plot")[0].ariaLabel.includes("from -")`)
		b.screenshot("plot")

		const markup = `<img src=x onerror="document.title='run'"><b>`
		pub := host.Pub(harness.Cyclone, harness.Options{Topic: "Probe", Durability: qos.TransientLocal})
		pub.Write(1, 5, 64)
		pub.Write(2, 6, 64)
		w := must(dds.NewWriter[probe.Route](quietParticipant(t, dds.Config{Name: markup}), markup, qos.LatestStateWriter()))
		publish(t, w, time.Second, func(float64) *probe.Route { return &probe.Route{Vehicle: markup} })
		b.click("#graph .topic", "<img")
		b.sees("#side h2", markup)
		b.sees("#endpoints", markup)
		b.sees("#fields", "<img src=x")
		b.await(`all("main b, main img[src=x]").length === 0 && document.title !== "run"`)

		b.do(chromedp.SendKeys(chromedp.CSS("#search"), "keyedseq"))
		b.await(`all("#topics tr.pick").length === 1`)
		b.click("#topics tr", "Probe")
		b.sees("#keys", `{"keyval":1}seq 5`, `{"keyval":2}seq 6`)
		pub.Write(2, 7, 64)
		pub.Do("dispose 1")
		b.sees("#keys", `{"keyval":1}(disposed)`, `{"keyval":2}seq 7`)
		b.screenshot("keys")
		b.click("#side button", "Close")
		b.click("#rates", "")
		pub.Drain()
		pub.Await("matched count=0")

		server.Kill()
		b.sees("#offline", "is lost")
	})
}

// These participants know only the server, which spares the machine their discovering each other.
func TestWebPageOfAFleet(t *testing.T) {
	t.Parallel()
	zdds := harness.GoProgram(t, "./cmd/zdds")
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		b, _ := openPage(t, host, zdds, "ZDDS_PORT=7000", "ZDDS_SHM=off", "ZDDS_DISCOVERY=peers")
		roles := strings.Fields("lidar camera imu mapper locator planner control drive arm uplink")
		var fleet []*dds.Participant
		for i := range 100 {
			name := fmt.Sprint(roles[i%10], i/10)
			fleet = append(fleet, quietParticipant(t, dds.Config{Name: name, Discovery: dds.DiscoverPeers, Peers: []string{"127.0.0.1:7000"}, Lease: time.Minute}))
		}
		for i := range 2000 {
			robot, role := i/200, i/20%10
			topic, reader := fmt.Sprintf("robot%d/%s/value%d", robot, roles[role], i%20), robot*10+min(role+1+i%2*2, 9)
			if roles[role] == "uplink" {
				reader = 9
			}
			var requested qos.Reader
			if slices.Contains([]int{705, 1333}, i) {
				requested.Durability = qos.TransientLocal
			}
			must(dds.NewWriter[probe.KeyedSeq](fleet[i/20], topic, qos.Writer{}))
			must(dds.NewReader[probe.KeyedSeq](fleet[reader], topic, requested))
		}
		b.sees("#counts", "100 participants", "2,000 topics")
		b.sees("#health", "2 problems")
		b.await(`all("#graph .owner").length === 100 && all("#graph .edge.bad").length === 2 && all("#topics tr").length < 30`)
		b.await(`text("#topics tr.pick").startsWith("robot3/planner/value5")`)
		b.screenshot("fleet")

		b.click("#topics th", "Topic")
		b.click("#topics th", "Topic")
		b.await(`text("#topics tr.pick").startsWith("robot9/uplink/value19")`)
		b.click("#graph .owner", "planner3")
		b.await(`all("#graph .topic").length === 40`)
		b.screenshot("program")
	})
}

// must is for what cannot fail but by a fault of the test's.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
