//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
)

// startRecorder returns a recorder that pub knows as its one reader.
func startRecorder(t *testing.T, host *harness.Host, pub *harness.Peer, args ...string) (recorder *harness.Process, file string) {
	file = filepath.Join(t.TempDir(), "run.mcap")
	recorder = host.Start(nil, zddsTool(t), append([]string{"record", "-o", file}, args...)...)
	pub.Await("matched count=1")
	return recorder, file
}

func payloads(file string) (all []string) {
	recording, err := record.Open(file)
	if err != nil {
		return nil
	}
	for s, err := range recording.Samples(record.Selection{}) {
		if err == nil {
			all = append(all, fmt.Sprintf("%d %x", s.Kind, s.Payload))
		}
	}
	return all
}

func awaitChanges(t *testing.T, file string, n int) {
	t.Helper()
	for start := time.Now(); len(payloads(file)) < n; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("%s has %d changes, want %d", file, len(payloads(file)), n)
		}
	}
}

func interrupt(t *testing.T, p *harness.Process) {
	t.Helper()
	p.Signal(os.Interrupt)
	if status := p.Wait(); status != 0 {
		t.Fatalf("status %d: %s", status, p.Stderr())
	}
}

// Cyclone DDS gives its type and sends no key hashes. Fast DDS does neither of those, and ends an instance by its hash alone.
func TestReplayGivesEachVendorWhatEachWrote(t *testing.T) {
	t.Parallel()
	for _, vendor := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
		t.Run(vendor.String(), func(t *testing.T) {
			t.Parallel()
			host, options := harness.Loopback(t, harness.Link{}), harness.Options{NoAutoDispose: true, Partitions: []string{"north"}}
			pub := host.Pub(vendor, options)
			recorder, file := startRecorder(t, host, pub)
			pub.Do("wait-acked")
			script := []struct{ command, event string }{
				{"write 1 0 64", "sample key=1 seq=0 size=64 intact=1"},
				{"write 2 1 100000", "sample key=2 seq=1 size=100000 intact=1"},
				{"write 0 2 13", "sample key=0 seq=2 intact=1"},
				{"dispose 1", "instance key=1 state=disposed"},
				{"unregister 2", "instance key=2 state=no-writers"},
				{"dispose 0", "instance key=0 state=disposed"},
				{"write 1 3 64", "sample key=1 seq=3 intact=1"},
			}
			for _, step := range script {
				pub.Do("%s", step.command)
				time.Sleep(100 * time.Millisecond) // other vendors' readers fold an end into an untaken sample
			}
			awaitChanges(t, file, len(script))
			interrupt(t, recorder)
			pub.Close()

			desk := harness.Loopback(t, harness.Link{})
			subs := []*harness.Peer{desk.Sub(harness.Cyclone, options), desk.Sub(harness.FastDDS, options), desk.Sub(harness.ZDDS, options)}
			again := filepath.Join(t.TempDir(), "again.mcap")
			recorder = desk.Start(nil, zddsTool(t), "record", "-o", again)
			desk.Run(zddsTool(t), "replay", file, "--delay", "1s")
			for _, sub := range subs {
				for _, step := range script {
					sub.Await(step.event)
				}
			}
			interrupt(t, recorder)
			values := func(file string) []string {
				return slices.DeleteFunc(payloads(file), func(p string) bool { return p[0] != '0' })
			}
			if !slices.Equal(values(again), values(file)) || len(payloads(again)) != len(script) {
				t.Errorf("recorded %.40q, and replayed %.40q", payloads(file), payloads(again))
			}
			idl := filepath.Join(harness.Root(t), "interop/peers/probe.idl")
			requireTexts(t, desk.Run(zddsTool(t), "echo", "Probe", "--file", file, "--info", "--idl", idl), `{"seq":0,"keyval":2,"baggage":"","_info"`)
		})
	}
}

// Cyclone DDS 0.10 sends such a key with no header and no hash, and needs it back that way.
func TestReplayDisposesCyclonesAppendableInstances(t *testing.T) {
	t.Parallel()
	idl := filepath.Join(t.TempDir(), "named.idl")
	if err := os.WriteFile(idl, []byte("@appendable struct Named { uint32 seq; @key string name; };"), 0o644); err != nil {
		t.Fatal(err)
	}
	const payload = "00090000" + "0c000000" + "07000000" + "04000000" + "61626300" // seq 7, name abc
	host, cyclone, options := harness.Loopback(t, harness.Link{}), harness.Cyclone.WithIDL(idl), harness.Options{Type: "Named", NoAutoDispose: true}
	pub := host.Pub(cyclone, options)
	recorder, file := startRecorder(t, host, pub)
	pub.Do("wait-acked")
	pub.Do("write-payload %s", payload)
	pub.Do("dispose-payload %s", payload)
	awaitChanges(t, file, 2)
	interrupt(t, recorder)
	pub.Close()
	requireTexts(t, host.Run(zddsTool(t), "echo", "Probe", "--file", file, "--info"), `{"seq":7,"name":"abc",`, `{"seq":0,"name":"abc",`)

	options.Hold = true
	sub := host.Sub(cyclone, options)
	host.Run(zddsTool(t), "replay", file, "--delay", "1s")
	sub.Do("take")
	sub.Await("sample state=disposed payload=" + payload)
}

func TestAKilledRecorderLeavesAFileThatReplays(t *testing.T) {
	t.Parallel()
	host, options := harness.Loopback(t, harness.Link{}), harness.Options{Durability: qos.TransientLocal}
	pub := host.Pub(harness.Cyclone, options)
	recorder, file := startRecorder(t, host, pub, "--compression", "zstd")
	pub.Write(1, 5, 64)
	awaitChanges(t, file, 1)
	recorder.Kill()
	pub.Close()
	sub := host.Sub(harness.Cyclone, options)
	requireTexts(t, host.Shell("%s replay %s --delay 1s 2>&1", zddsTool(t), file), "was cut short", "replayed 1 sample")
	sub.AwaitSample(1, 5, 64)
}

func TestAFullDiskLeavesAFileThatReplays(t *testing.T) {
	t.Parallel()
	zdds, host, disk, file := zddsTool(t), harness.Loopback(t, harness.Link{}), t.TempDir(), filepath.Join(t.TempDir(), "run.mcap")
	pub := host.Start(nil, "ddsperf", "pub", "1kHz", "size", "1k")
	script := fmt.Sprintf(`mount -t tmpfs -o size=128k disk %[1]s; %[2]s record -o %[1]s/run.mcap DDSPerfRDataKS 2>&1; echo status $?; cp %[1]s/run.mcap %[3]s`, disk, zdds, file)
	requireTexts(t, host.Run("unshare", "--mount", "sh", "-c", script), "no space left on device", "replays up to the cut", "status 1")
	pub.Kill()
	count := len(payloads(file))
	if count < 100 {
		t.Fatalf("128 KiB hold only %d samples of 1 KiB", count)
	}
	requireConsecutive(t, host.Run(zdds, "echo", "DDSPerfRDataKS", "--file", file), `{"seq":%d,`, count)
	requireTexts(t, host.Shell("%s replay %s 2>&1", zdds, file), fmt.Sprintf("replayed %d samples", count))
}

// make interop installs the reader's modules.
func TestFoxglovesLibrariesDecodeOurFiles(t *testing.T) {
	t.Parallel()
	zdds, root := zddsTool(t), harness.Root(t)
	idl := filepath.Join(root, "interop/testdata/mcapreader/track.idl")
	const track = `{"id":"a","mode":"MOVING","at":{"x":1.5,"y":2},"path":[{"x":3,"y":4}],"grid":[[1,2],[3,4]],"note":"n","shape":{"_d":2,"label":"l"}}`
	const decoded = `{"id":"a","mode":1,"at":{"x":1.5,"y":2},"path":[{"x":3,"y":4}],"grid":[[1,2],[3,4]],"note":"n","shape":{"label":"l"}}`
	for name, c := range map[string]struct {
		pub  []string
		want []string
	}{
		"zstd": {
			[]string{"/joints", `{"header":{"frame_id":"arm"},"name":["a"],"position":[0.5]}`, "--idl", filepath.Join(root, "runtime/ros2/msgs"), "--type", "sensor_msgs/JointState"},
			[]string{`profile "ros2"`, `/joints {"header":{"stamp":{"sec":0,"nanosec":0},"frame_id":"arm"},"name":["a"],"position":[0.5],"velocity":[],"effort":[]}`},
		},
		"none": {[]string{"Tracks", track, "--idl", idl, "--type", "fleet::Track"}, []string{`profile ""`, "Tracks " + decoded}},
		"lz4":  {[]string{"Tracks", track, "--idl", idl, "--type", "fleet::MutableTrack"}, []string{"Tracks " + decoded}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, file := harness.Loopback(t, harness.Link{}), filepath.Join(t.TempDir(), "run.mcap")
			recorder := host.Start(nil, zdds, "record", "-o", file, "--compression", name)
			host.Start(nil, zdds, "echo", c.pub[0], "--stats") // pub waits for a reader, and a recorder does not count
			host.Start(nil, zdds, append([]string{"pub", "--rate", "20"}, c.pub...)...)
			awaitChanges(t, file, 2)
			interrupt(t, recorder)
			output := host.Run("env", "NODE_PATH="+filepath.Join(root, "bin/.mcapreader/node_modules"), "node", filepath.Join(root, "interop/testdata/mcapreader/read.js"), file)
			requireTexts(t, output, c.want...)
			if lines := strings.Count(output, "\n"); lines < len(payloads(file)) {
				t.Errorf("%d lines for %d samples", lines, len(payloads(file)))
			}
		})
	}
}
