//go:build interop

package interop

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestLateJoinerGetsTheStoredHistory(t *testing.T) {
	t.Parallel()
	for _, reader := range []struct {
		harness.Implementation
		qos.Durability
	}{
		{harness.Cyclone, qos.TransientLocal}, {harness.Cyclone, qos.Persistent}, {harness.FastDDS, qos.TransientLocal},
	} {
		t.Run(fmt.Sprint(reader.Implementation, "-", reader.Durability), func(t *testing.T) {
			t.Parallel()
			host := harness.Loopback(t, harness.Link{})
			o := harness.Options{Durability: qos.Persistent, Depth: 2, Store: filepath.Join(t.TempDir(), "zdds.db")}
			pub := host.Pub(harness.ZDDS, o)
			pub.Write(1, 0, 64<<10)
			for seq := range 4 {
				pub.Write(2, seq, 64)
			}
			pub.Kill()

			pub = host.Pub(harness.ZDDS, o)
			sub := host.Sub(reader.Implementation, harness.Options{Durability: reader.Durability})
			sub.AwaitSample(1, 0, 64<<10)
			sub.AwaitSample(2, 2, 64)
			sub.AwaitSample(2, 3, 64)
			pub.Write(1, 4, 64)
			sub.AwaitSample(1, 4, 64)
			pub.Do("dispose 2")
			sub.Await("instance key=2 state=disposed")
			pub.Do("wait-acked")
		})
	}
}

var storedWrites = flag.Int("stored-writes", 0, "how many writes TestStoredWriteRate times")

// TestStoredWriteRate is a benchmark of one thread that updates ten keys, on the disk that holds TMPDIR.
func TestStoredWriteRate(t *testing.T) {
	if *storedWrites == 0 {
		t.Skip("it needs -stored-writes")
	}
	for _, size := range []int{64, 16 << 10} {
		for _, impl := range []harness.Implementation{harness.ZDDS, harness.FastDDS} {
			o := harness.Options{Durability: qos.Transient, Depth: 1, Store: filepath.Join(t.TempDir(), "history.db")}
			pub := harness.Loopback(t, harness.Link{}).Pub(impl, o)
			began := time.Now()
			for seq := range *storedWrites {
				pub.Send("write %d %d %d", seq%10, seq, size)
			}
			for range *storedWrites {
				if !pub.Await("done").Is("ok=1") {
					t.Fatalf("%v refused a write", impl)
				}
			}
			t.Logf("%v: %.0f writes a second of %d bytes", impl, float64(*storedWrites)/time.Since(began).Seconds(), size)
			pub.Close()
		}
	}
}
