package bridge_test

import (
	"flag"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

var (
	sites   = flag.Int("sites", 4, "the size of the fleet in TestCostOfASiteIsLevel")
	cluster = flag.Bool("cluster", false, "run TestClusterSurvivesTheLossOfAServer, which waits for elections")
)

// trafficOfASite runs a fleet whose robots each export 20 topics and import commands, and returns the last one's bytes.
func trafficOfASite(t *testing.T, robots int) (up, down int64) {
	const topics, rounds = 20, 3
	inVirtualTime(t, func(f *fleet) {
		cloud := f.site("cloud", bridge.Config{Exports: exporting("/fleet/*").Exports, Imports: importing("/t*").Imports})
		config := bridge.Config{Exports: exporting("/t*").Exports, Imports: importing("/fleet/*").Imports}
		var readers, commands []*dds.Reader[testkit.Reading]
		var writers []*dds.Writer[testkit.Reading]
		var last *site
		for i := range topics {
			readers = append(readers, cloud.reader(fmt.Sprint("rt/t", i), qos.Reader{}))
		}
		for n := range robots {
			if n == robots-1 {
				time.Sleep(time.Second) // it joins a fleet that is running
			}
			robot := f.site(fmt.Sprintf("robot%03d", n), config)
			last, commands = robot, append(commands, robot.reader("rt/fleet/stop", qos.Reader{}))
			for i := range topics {
				offer := classes[[]string{"reliable", "durable", "best-effort"}[i%3]]
				writers = append(writers, testkit.Must(testkit.NewReadingWriter(robot.Participant, fmt.Sprint("rt/t", i), offer)))
			}
		}
		command := cloud.writer("rt/fleet/stop", qos.Writer{})
		time.Sleep(2 * time.Second)
		for seq := range rounds {
			for i, w := range writers {
				cloud.write(w, i, seq, 200)
			}
			cloud.write(command, 1, seq, 10)
			time.Sleep(time.Second)
		}
		for i, r := range slices.Concat(readers, commands) {
			if got, want := len(r.Read()), map[bool]int{true: robots * rounds, false: rounds}[i < topics]; got != want {
				f.Fatalf("%s has %d samples, want %d", r.Topic(), got, want)
			}
		}
		up, down = last.cable.up.Load(), last.cable.down.Load()
	})
	t.Logf("with %d robots, one sends %d bytes and receives %d", robots, up, down)
	return up, down
}

func TestCostOfASiteIsLevel(t *testing.T) {
	aloneUp, aloneDown := trafficOfASite(t, 1)
	up, down := trafficOfASite(t, *sites)
	if up > aloneUp*11/10 || down > aloneDown*11/10 {
		t.Error("a site's traffic grows with the fleet")
	}
}

// The server that is lost leads the stream. It runs in real time, since servers reach each other only through sockets.
func TestClusterSurvivesTheLossOfAServer(t *testing.T) {
	if !*cluster {
		t.Skip("it runs only with -cluster")
	}
	var servers []*fleet
	var urls []string
	// The first server needs a route too, and may have one to itself.
	free := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	routes := []*url.URL{{Scheme: "nats-route", Host: free.Addr().String()}}
	testkit.Check(t, free.Close())
	for i := range 3 {
		f := newFleet(t, onLoopback, func(o *server.Options) {
			o.ServerName, o.Routes = fmt.Sprint("n", i), routes
			o.Cluster = server.ClusterOpts{Name: "fleet", Host: "127.0.0.1", Port: server.RANDOM_PORT}
			if i == 0 {
				o.Cluster.Port = testkit.Must(strconv.Atoi(routes[0].Port()))
			}
		})
		servers, urls = append(servers, f), append(urls, f.url)
	}
	config := bridge.Config{URL: strings.Join(urls, ","), MaxAge: -1}
	robot, cloud, w, r := servers[0].pair(config, config, qos.Writer{}, qos.Reader{})
	stream := testkit.Must(testkit.Must(jetstream.New(servers[0].client())).Stream(robot.ctx(), "ZDDS_RELIABLE"))
	if n := stream.CachedInfo().Config.Replicas; n != 3 {
		t.Fatalf("the stream has %d replicas", n)
	}
	leader := slices.IndexFunc(servers, func(f *fleet) bool { return f.options.ServerName == stream.CachedInfo().Cluster.Leader })
	const n = 200
	for seq := range n {
		if seq == n/2 {
			go servers[leader].stopServer()
		}
		robot.write(w, 1, seq, 100)
		time.Sleep(time.Millisecond)
	}
	for seq := range n {
		cloud.want(r, 1, seq, 100)
	}
}

// The server's limit on a message stands in for the thousands of writers that would pass its default.
func TestPositionOfManyWritersPassesThePayloadLimit(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		const n = 40
		robot, cloud, w, r := f.pair(none, none, qos.Writer{}, qos.Reader{})
		writers := []*dds.Writer[testkit.Reading]{w}
		for len(writers) < n {
			writers = append(writers, robot.writer("T", qos.Writer{}))
		}
		testkit.Check(f, r.WaitMatched(cloud.ctx(), n))
		for round := range 3 {
			var want []int
			for key, w := range writers {
				want = append(want, round*n+key)
				robot.write(w, key, want[key], 10)
			}
			if round > 0 {
				time.Sleep(time.Second)
				cloud.start()
			}
			got := rest(r, 4*time.Second)
			slices.Sort(got)
			if !slices.Equal(got, want) || cloud.dropped(bridge.Lost) != 0 {
				f.Fatalf("run %d of the importer has written %v", round, got)
			}
			cloud.kill()
		}
	}, func(o *server.Options) { o.MaxPayload = 3000 })
}
