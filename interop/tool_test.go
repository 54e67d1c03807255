//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

func zddsTool(t *testing.T) string { return harness.GoProgram(t, "./cmd/zdds") }

// buildAsUser builds testdata/NAME in a module of its own, beside what zddsgen makes of its arguments.
func buildAsUser(t *testing.T, name string, zddsgenArgs ...string) (program string) {
	t.Helper()
	dir, root := t.TempDir(), harness.Root(t)
	cmd := exec.Command("sh", append([]string{"-ec", `cp "$ROOT/go.sum" "$ROOT/interop/testdata/$NAME/main.go" .
		printf 'module user\ngo 1.26.0\nrequire %s v0.0.0\nreplace %s => "%s"\n' "$MODULE" "$MODULE" "$ROOT" >go.mod
		"$@" -package main; go build -mod=mod -buildvcs=false -o "$NAME"`, "sh", harness.GoProgram(t, "./cmd/zddsgen")}, zddsgenArgs...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "ROOT="+root, "NAME="+name, "MODULE=github.com/zdds-go/zdds", "GOPROXY=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	return filepath.Join(dir, name)
}

func requireTexts(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), text) {
			t.Errorf("no %q in:\n%s", text, output)
		}
	}
}

// requireConsecutive wants count lines, each with the number after the one before in the format.
func requireConsecutive(t *testing.T, output, format string, count int) {
	t.Helper()
	lines, previous := strings.Fields(output), 0
	if len(lines) != count {
		t.Fatalf("%d lines, want %d", len(lines), count)
	}
	for i, line := range lines {
		var seq int
		if _, err := fmt.Sscanf(line, format, &seq); err != nil || i > 0 && seq != previous+1 {
			t.Fatalf("after %d comes %.80s (%v)", previous, line, err)
		}
		previous = seq
	}
}

func TestToolLooksInsideDDSPerf(t *testing.T) {
	t.Parallel()
	zdds, host := zddsTool(t), harness.Loopback(t, harness.Link{})
	host.Start(nil, "ddsperf", "pub", "20Hz")
	requireConsecutive(t, host.Run(zdds, "echo", "DDSPerfRDataKS", "--count", "5"), `{"seq":%d,"keyval":0,"baggage":""}`, 5)
	requireTexts(t, host.Run(zdds, "ls"), "Cyclone DDS ddsperf", "DDSPerfRDataKS KeyedSeq 1 0 Reliable")
	requireTexts(t, host.Run(zdds, "doctor"), "1 participant", "0 problems")

	idl := filepath.Join(t.TempDir(), "perf.idl")
	notes, version := host.Shell("%s type DDSPerfRDataKS 2>&1 >%s", zdds, idl), harness.CycloneVersion(t)
	if strings.Contains(notes, "Cyclone DDS 0.10 describes int8 as char") != strings.HasPrefix(version, "0.10.") {
		t.Errorf("of Cyclone DDS %s the tool notes %q", version, notes)
	}
	requireConsecutive(t, host.Run(buildAsUser(t, "perfreader", idl)), "%d", 5)

	echo := host.Start(nil, zdds, "echo", "DDSPerfRDataKS")
	echo.AwaitText("seq")
	echo.Signal(os.Interrupt)
	if echo.Wait() != 0 || echo.Stderr() != "" {
		t.Errorf("after Ctrl-C: status %d, and %q", echo.Wait(), echo.Stderr())
	}
}

func TestToolPerfTradesWithDDSPerf(t *testing.T) {
	t.Parallel()
	zdds := zddsTool(t)
	total := func(output string) (r struct{ Samples, Lost int }) {
		lines := strings.Fields(output)
		if err := json.Unmarshal([]byte(lines[len(lines)-1]), &r); err != nil || r.Samples == 0 || r.Lost != 0 {
			t.Errorf("got %s (%v)", output, err)
		}
		return r
	}
	host := harness.Loopback(t, harness.Link{})
	pub := host.Start(nil, "ddsperf", "pub", "1kHz", "size", "1k")
	total(host.Run(zdds, "perf", "sub", "-t", "300ms", "--json"))
	pub.Kill()

	sub := host.Start(nil, "ddsperf", "sub")
	sent := total(host.Run(zdds, "perf", "pub", "-t", "300ms", "--rate", "10k", "--size", "1k", "--json"))
	sub.AwaitText(fmt.Sprintf("size 1024 total %d lost 0", sent.Samples))
	if complaint, ok := sub.Within(0, "get_pong_writer:"); ok {
		t.Errorf("ddsperf took a sample for a ping: %s", complaint)
	}
}

// The rates are those offered: a busy machine takes longer, and must still print every sample.
func TestToolEchoPrintsFastAndLargeStreamsWhole(t *testing.T) {
	t.Parallel()
	zdds := zddsTool(t)
	for _, stream := range []struct {
		rate, size string
		count      int
	}{{"100kHz", "12", 200_000}, {"30Hz", "1MiB", 20}} {
		host := harness.Loopback(t, harness.Link{})
		pub := host.Start(nil, "ddsperf", "pub", stream.rate, "size", stream.size)
		requireConsecutive(t, host.Run(zdds, "echo", "DDSPerfRDataKS", "--count", fmt.Sprint(stream.count)), `{"seq":%d,`, stream.count)
		pub.Kill()
	}
}

func TestToolDoctorExplainsOtherVendors(t *testing.T) {
	t.Parallel()
	zdds, host := zddsTool(t), harness.Loopback(t, harness.Link{})
	host.Pub(harness.Cyclone, harness.Options{})
	host.Sub(harness.FastDDS, harness.Options{Durability: qos.TransientLocal})
	requireTexts(t, host.Shell("%s doctor Probe --wait 0 || echo status $?", zdds), "status 4",
		"Durability: the writer offers Volatile and the reader requests TransientLocal")
}

// Without multicast, Cyclone DDS is found only on the standard ports, which by default it does not use.
func TestToolDoctorNamesWhatAListedCycloneNeeds(t *testing.T) {
	t.Parallel()
	const setting = "<Discovery><ParticipantIndex>auto</ParticipantIndex></Discovery>"
	zdds, hosts := zddsTool(t), harness.Subnet(t, harness.Link{}, "10.0.0.1/24", "10.0.0.2/24")
	doctor := func(wait string) string {
		return hosts[0].Shell("%s doctor --discovery peers --peers 10.0.0.2 --wait %s || echo status $?", zdds, wait)
	}
	stock := hosts[1].Pub(harness.Cyclone, harness.Options{})
	requireTexts(t, doctor("0"), "status 4", "peer 10.0.0.2 cause: it is silent", setting)
	stock.Close()

	mended := hosts[1].Pub(harness.Cyclone.WithXML(setting), harness.Options{})
	requireTexts(t, doctor("30"), "1 participant, 0 compatible pairs, 0 problems")
	mended.Close()

	hosts[1].Shell(`nft 'add table ip wall; add chain ip wall in { type filter hook input priority 0; }; add rule ip wall in ip saddr 10.0.0.1 drop'`)
	hosts[1].Pub(harness.Cyclone.WithXML(`<Discovery><SPDPInterval>500ms</SPDPInterval><Peers><Peer address="10.0.0.1"/></Peers></Discovery>`), harness.Options{})
	requireTexts(t, doctor("30"), "status 4", "reachable only one way", "<NetworkInterface")
}

func TestDoctorFindsAWriterInAnotherDomain(t *testing.T) {
	t.Parallel()
	zdds := zddsTool(t)
	host, _ := cable(t, "10.0.0.1/24", "10.0.0.2/24")
	host.Start(nil, "ddsperf", "-i", "7", "pub", "20Hz")
	host.Run(zdds, "echo", "DDSPerfRDataKS", "--domain", "7", "--count", "1")
	requireTexts(t, host.Shell("ROS_DOMAIN_ID=3 %s doctor DDSPerfRDataKS || true", zdds),
		"it has 1 writer in domain 7, and this is domain 3", "ROS_DOMAIN_ID chose it")
}
