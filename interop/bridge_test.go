//go:build interop

package interop

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

var (
	linkCut     = flag.Duration("cut", 2*time.Second, "how long TestBridgeSurvivesFaults cuts the link")
	largeValues = flag.Int("large-values", 24, "how many values TestBridgeMissesNoValueAtARollup sends")
)

// A fleetTest has a robot behind a router that masquerades, and lets only TCP out. Debian's nats-server runs in the cloud.
type fleetTest struct {
	*testing.T
	robot, router, cloud *harness.Host
	store                string
}

func newFleetTest(t *testing.T) fleetTest {
	f := fleetTest{t, harness.NewHost(t), harness.NewHost(t), harness.NewHost(t), t.TempDir()}
	harness.Connect(f.robot, "192.168.1.2/24", f.router, "192.168.1.1/24", harness.Link{})
	harness.Connect(f.cloud, "10.0.0.2/24", f.router, "10.0.0.1/24", harness.Link{})
	f.robot.Shell("ip route add default via 192.168.1.1")
	f.router.Shell(`echo 1 >/proc/sys/net/ipv4/ip_forward; nft 'add table ip router
		add chain ip router out { type nat hook postrouting priority 100; }; add rule ip router out oifname eth1 masquerade
		add chain ip router pass { type filter hook forward priority 0; policy drop; }
		add rule ip router pass ct state established accept; add rule ip router pass iifname eth0 meta l4proto tcp accept'`)
	return f
}

func (f fleetTest) awaitLog(p *harness.Process, text string) {
	f.Helper()
	for end := time.Now().Add(2 * harness.Patience); !strings.Contains(p.Stderr(), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			f.Fatalf("%q was not logged", text)
		}
	}
}

func (f fleetTest) server(args ...string) *harness.Process {
	p := f.cloud.Start(nil, "/usr/sbin/nats-server", append([]string{"--jetstream", "--store_dir", f.store}, args...)...)
	f.awaitLog(p, "Server is ready")
	return p
}

func (f fleetTest) bridge(host *harness.Host, site string, args ...string) *harness.Process {
	p := host.Start([]string{"NATS_URL=10.0.0.2"}, zddsTool(f.T), append([]string{"bridge", "--site", site}, args...)...)
	f.awaitLog(p, "the link is up")
	return p
}

// awaitBridged returns once samples cross. A reader's match is only its own side: the importing
// bridge may not have found it yet, and until then owes it no volatile sample.
func (f fleetTest) awaitBridged(pub, sub *harness.Peer) {
	f.Helper()
	harness.AwaitMatch(pub, sub)
	repeatUntil(f.T, func() { pub.Write(0, 0, 100) }, sub, "sample key=0")
	pub.Write(0, 1, 100)
	for !sub.Await("sample key=0").Is("seq=1") {
		continue
	}
}

var acrossVendors = []harness.Pair{{Pub: harness.Cyclone, Sub: harness.FastDDS}, {Pub: harness.FastDDS, Sub: harness.Cyclone}}

func TestBridgeCarriesVendorsTopics(t *testing.T) {
	t.Parallel()
	harness.Each(t, acrossVendors, func(t *testing.T, pair harness.Pair) {
		f := newFleetTest(t)
		f.server()
		robot := f.bridge(f.robot, "robot", "--export", "State", "--import", "Command")
		state := harness.Options{Topic: "State", Durability: qos.TransientLocal, Depth: 1}
		pub := f.robot.Pub(pair.Pub, state)
		pub.Await("matched count=1")
		for seq := range 6 {
			pub.Write(seq%2, seq, 100)
		}
		pub.Write(2, 6, 300_000)
		pub.Write(3, 7, 300_000)
		pub.Do("wait-acked")
		f.awaitLog(robot, "exporting a writer")

		cloud := f.bridge(f.cloud, "cloud", "--import", "State", "--export", "Command", "--max-age", "1m")
		f.awaitLog(cloud, "importing a writer")
		sub := f.cloud.Sub(pair.Sub, state)
		for key := range 4 { // a reader may take instances in any order
			sub.Await(fmt.Sprintf("sample key=%d seq=%d intact=1", key, key+4))
		}
		pub.Write(4, 8, 6_000_000)
		sub.Await("sample key=4 seq=8 size=6000000 intact=1")
		pub.Do("dispose 1")
		sub.Await("instance key=1 state=disposed")

		commands := f.robot.Sub(pair.Pub, harness.Options{Topic: "Command"})
		commander := f.cloud.Pub(pair.Sub, harness.Options{Topic: "Command"})
		f.awaitBridged(commander, commands)
		for seq, size := range []int{100, 6_000_000} {
			commander.Write(7, seq, size)
			commands.AwaitSample(7, seq, size)
		}
	})
}

// Each 32 MiB of a durable key bring a rollup, with which Debian's nats-server 2.9.10 moves consumers past other messages.
func TestBridgeMissesNoValueAtARollup(t *testing.T) {
	t.Parallel()
	f := newFleetTest(t)
	f.server()
	f.bridge(f.robot, "robot", "--export", "State")
	f.bridge(f.cloud, "cloud", "--import", "State")
	state := harness.Options{Topic: "State", Durability: qos.TransientLocal, Depth: 1}
	pub, sub := f.robot.Pub(harness.ZDDS, state), f.cloud.Sub(harness.ZDDS, state)
	harness.AwaitMatch(pub, sub)
	for seq := range *largeValues {
		pub.Write(1, seq, 6_000_000)
		sub.AwaitSample(1, seq, 6_000_000)
	}
}

// The client and the server have the endpoints and payloads of their RMWs, which cannot call each other directly.
func TestBridgeCarriesCallsBetweenVendors(t *testing.T) {
	t.Parallel()
	harness.Each(t, acrossVendors, func(t *testing.T, pair harness.Pair) {
		f := newFleetTest(t)
		f.server()
		f.bridge(f.robot, "robot", "--export", "/swap")
		f.bridge(f.cloud, "cloud", "--import-prefixed", "/swap")
		peer := func(host *harness.Host, impl harness.Implementation, writes, reads, id string) *harness.Peer {
			options := harness.Options{Topic: writes, Reads: reads, Type: "example_interfaces::srv::dds_::AddTwoInts_Request_", Depth: 10, NoAutoDispose: true}
			idl := "testdata/service_bare.idl"
			if impl.Vendor == harness.VendorCyclone {
				options.UserData, options.XCDR, idl = id, 1, "testdata/service_header.idl"
			}
			return host.Pub(impl.WithIDL(idl), options)
		}
		server := peer(f.robot, pair.Sub, "rr/swapReply", "rq/swapRequest", "serviceid= 1.10.0.2;")
		client := peer(f.cloud, pair.Pub, "rq/robot/swapRequest", "rr/robot/swapReply", "clientid= 1.10.0.1;")
		client.Await("matched count=1")
		client.Await("matched count=1")

		var header []int64
		if pair.Pub.Vendor == harness.VendorCyclone {
			header = []int64{77, 1}
		}
		client.WritePayload(int64Payload(append(header, 20, 22)...))
		request := server.Await("sample").Payload()
		if !bytes.HasSuffix(request, int64Payload(20, 22)[4:]) {
			t.Fatalf("the request is %x", request)
		}
		if pair.Sub.Vendor == harness.VendorFastDDS {
			server.Do("relate %s 1", server.Await("related").Field("writer"))
		}
		server.WritePayload(slices.Concat(request[:len(request)-16], int64Payload(42, 0)[4:]))
		if reply := client.Await("sample").Payload(); !bytes.Equal(reply, int64Payload(append(header, 42, 0)...)) {
			t.Errorf("the reply is %x", reply)
		}
	})
}

var dropReport = regexp.MustCompile(`cause=(?:lost|stale) count=(\d+)`)

func TestBridgeSurvivesFaults(t *testing.T) {
	t.Parallel()
	f := newFleetTest(t)
	server := f.server()
	exporter, importer := f.bridge(f.robot, "robot", "--export", "Probe"), f.bridge(f.cloud, "cloud", "--import", "Probe")
	pub, sub := f.robot.Pub(harness.Cyclone, harness.Options{}), f.cloud.Sub(harness.FastDDS, harness.Options{})
	f.awaitBridged(pub, sub)

	written, last, arrived, repeats := 0, -1, 0, 0
	write := func(d time.Duration) {
		for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
			pub.Write(1, written, 100) // Cyclone refuses a write that has blocked for 100 ms
			written++
		}
	}
	// catchUp writes until a fresh sample arrives, and then takes all.
	catchUp := func(mayRepeat bool) {
		t.Helper()
		fresh := written
		for end := time.Now().Add(2 * harness.Patience); last < written-1 || last < fresh; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(end) {
				t.Fatalf("sample %d was the last of %d", last, written)
			}
			if last < fresh {
				write(time.Millisecond)
			}
			for event := range sub.Pending("sample key=1") {
				if seq, _ := strconv.Atoi(event.Field("seq")); seq > last {
					if seq > last+1 {
						t.Logf("samples %d to %d are missing", last+1, seq-1)
					}
					last, arrived = seq, arrived+1
				} else if mayRepeat {
					repeats++
				} else {
					t.Fatalf("sample %d came after %d", seq, last)
				}
			}
		}
	}
	catchUp(false)
	importer.Kill()
	write(time.Second / 2)
	importer = f.bridge(f.cloud, "cloud", "--import", "Probe")
	catchUp(true)

	f.router.Shell("echo 0 >/proc/sys/net/ipv4/ip_forward")
	write(*linkCut)
	f.router.Shell("echo 1 >/proc/sys/net/ipv4/ip_forward")
	catchUp(false)

	server.Signal(os.Interrupt)
	server.Wait()
	write(time.Second / 2)
	f.server()
	catchUp(false)

	exporter.Kill()
	write(time.Second / 2)
	f.bridge(f.robot, "robot", "--export", "Probe")
	catchUp(false)

	importer.Signal(os.Interrupt)
	if status := importer.Wait(); status != 0 {
		t.Errorf("the bridge ended with status %d", status)
	}
	reported := 0
	for _, report := range dropReport.FindAllStringSubmatch(importer.Stderr(), -1) {
		n, _ := strconv.Atoi(report[1])
		reported += n
	}
	t.Logf("of %d samples, %d arrived and %d were reported; %d came twice", written, arrived, reported, repeats)
	if arrived+reported < written {
		t.Error("the reports do not account for the samples")
	}
}

// The server that is killed is the one that both bridges are connected to.
func TestBridgeSurvivesTheLossOfOneServerOfThree(t *testing.T) {
	t.Parallel()
	f := newFleetTest(t)
	var servers []*harness.Process
	for n := range 3 {
		servers = append(servers, f.server("--addr", "10.0.0.2", "--port", fmt.Sprint(4222+n), "--store_dir", t.TempDir(), "--name", fmt.Sprint("n", n),
			"--cluster_name", "fleet", "--cluster", fmt.Sprint("nats://10.0.0.2:", 6222+n), "--routes", "nats://10.0.0.2:6222,nats://10.0.0.2:6223"))
	}
	f.bridge(f.robot, "robot", "--export", "Probe", "--max-age", "off")
	f.bridge(f.cloud, "cloud", "--import", "Probe", "--max-age", "off")
	pub, sub := f.robot.Pub(harness.Cyclone, harness.Options{}), f.cloud.Sub(harness.Cyclone, harness.Options{})
	f.awaitBridged(pub, sub)
	for seq := range 100 {
		if seq == 50 {
			servers[0].Kill()
		}
		pub.Write(1, seq, 100)
		time.Sleep(5 * time.Millisecond)
	}
	for seq := range 100 {
		sub.AwaitSample(1, seq, 100)
	}
}

func TestBridgeUsesTLSAndPermissions(t *testing.T) {
	t.Parallel()
	f := newFleetTest(t)
	cert, key := filepath.Join(f.store, "cert.pem"), filepath.Join(f.store, "key.pem")
	f.cloud.Shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=nats -addext subjectAltName=IP:10.0.0.2 -out %s -keyout %s", cert, key)
	server := f.cloud.Start([]string{"CLOUD_PASSWORD=c", "ROBOT1_PASSWORD=r", "ROBOT2_PASSWORD=s"}, "/usr/sbin/nats-server",
		"--config", "../examples/fleet/nats.conf", "--addr", "10.0.0.2", "--store_dir", f.store, "--tls", "--tlscert", cert, "--tlskey", key)
	f.awaitLog(server, "Server is ready")
	f.bridge(f.cloud, "cloud", "--nats", "tls://cloud:c@10.0.0.2", "--tls-ca", cert, "--export", "/*/cmd", "--metrics", "127.0.0.1:9100")
	robot := f.bridge(f.robot, "robot1", "--nats", "tls://robot1:r@10.0.0.2", "--tls-ca", cert, "--from", "cloud", "--import-own", "/cmd")
	pub, sub := f.cloud.Pub(harness.Cyclone, harness.Options{Topic: "rt/robot1/cmd"}), f.robot.Sub(harness.Cyclone, harness.Options{Topic: "rt/cmd"})
	f.awaitBridged(pub, sub)
	pub.Write(1, 1, 100)
	sub.AwaitSample(1, 1, 100)
	if log := robot.Stderr(); strings.Contains(log, "trouble") || strings.Contains(log, ":r@") {
		t.Errorf("the robot has logged:\n%s", log)
	}
	requireTexts(t, f.cloud.Run("bash", "-c", `exec 3<>/dev/tcp/127.0.0.1/9100; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3`), "zdds_bridge_up 1")
}
