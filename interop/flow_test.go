//go:build interop

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
)

// Sent in one burst, such frames overflow a stock socket buffer, and Cyclone takes seconds to have each repaired.
func TestFramesReachStockReadersOnAnotherHost(t *testing.T) {
	t.Parallel()
	const frames, size = 24, 6_000_000
	pairs := []harness.Pair{{Pub: harness.ZDDS, Sub: harness.Cyclone}, {Pub: harness.ZDDS, Sub: harness.FastDDS}}
	harness.Each(t, pairs, func(t *testing.T, pair harness.Pair) {
		a, b := harness.NewHost(t), harness.NewHost(t)
		harness.Connect(a, "10.0.0.1/24", b, "10.0.0.2/24", harness.Link{MTU: 1500})
		pub, sub := a.Pub(pair.Pub, harness.Options{}), b.Sub(pair.Sub, harness.Options{})
		harness.AwaitMatch(pub, sub)
		for seq := range frames {
			pub.Write(0, seq, size)
			sub.AwaitSample(0, seq, size)
		}
	})
}

// Package wire's tests read the same batch.
func TestTsharkAgreesOnABatch(t *testing.T) {
	t.Parallel()
	batch, err := os.ReadFile("../runtime/internal/wire/testdata/batch.hex")
	if err != nil {
		t.Fatal(err)
	}
	message := "52545053 0203 0101 000000000000000000000001 " + string(batch)
	dump := exec.CommandContext(t.Context(), "sh", "-ec", `sed 's/../ &/g; s/^/0/' | text2pcap -q -u 7411,7411 - "$0"
		tshark -n -r "$0" -o udp.try_heuristic_first:TRUE -O rtps -T pdml`, filepath.Join(t.TempDir(), "batch.pcap"))
	dump.Stdin = strings.NewReader(strings.Join(strings.Fields(message), "") + "\n")
	out, err := dump.Output()
	if err != nil || strings.Contains(string(out), "_ws.malformed") {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, want := range []string{
		"firstSampleSeqNumber: 10", "Jan  1, 1970 00:00:02", "offsetSN: 4", "Disposed", "serializedKey[2]",
		`value="a1a2a3a4"`, `value="b1b2b3b4b5b6b7b8"`, `value="c1c2c3c4"`,
	} {
		if !strings.Contains(string(out), want) {
			t.Fatalf("tshark does not show %q:\n%s", want, out)
		}
	}
}
