//go:build interop

package harness

import (
	"bytes"
	"net"
	"testing"
	"time"
)

// These tests leave zdds out, so that a failure elsewhere is known to be its own.
var others = []Pair{{Cyclone, FastDDS}, {FastDDS, Cyclone}}

func TestOwnTypeCrossesASwitch(t *testing.T) {
	t.Parallel()
	Each(t, others, func(t *testing.T, pair Pair) {
		hosts := Subnet(t, Link{}, "10.0.0.1/24", "10.0.0.2/24")
		options := Options{Type: "post::Note", Durability: 1}
		sub := hosts[0].Sub(pair.Sub.WithIDL("testdata/note.idl"), options)
		pub := hosts[1].Pub(pair.Pub.WithIDL("testdata/note.idl"), options)
		note := []byte("\x00\x01\x00\x00\x07\x00\x00\x00\x04\x00\x00\x00abc\x00")
		pub.WritePayload(note)
		if got := sub.Await("sample").Payload(); !bytes.Equal(got, note) {
			t.Errorf("took %x, want %x", got, note)
		}
		pub.Close()
		sub.Await("matched count=0")
	})
}

func TestProbesCrossABadLink(t *testing.T) {
	t.Parallel()
	Each(t, others, func(t *testing.T, pair Pair) {
		a, b := NewHost(t), NewHost(t)
		Connect(a, "10.0.0.1/24", b, "10.0.0.2/24", Link{Delay: 5 * time.Millisecond, LossPercent: 1, Mbits: 100})
		options := Options{Durability: 1}
		sub, pub := a.Sub(pair.Sub, options), b.Pub(pair.Pub.Tuned("timers"), options)
		AwaitMatch(pub, sub)
		pub.Write(7, 1, 4000)
		sub.AwaitSample(7, 1, 4000)
	})
}

func TestInsideSeesOnlyItsHost(t *testing.T) {
	t.Parallel()
	Inside(t, Link{MTU: 1400}, func(*Host) {
		interfaces, err := net.Interfaces()
		check(t, err)
		for _, i := range interfaces {
			if i.Flags&net.FlagUp != 0 && (i.Name != "lo" || i.MTU != 1400) {
				t.Errorf("found %+v", i)
			}
		}
	})
}

func TestCommandsInheritNoDDSSetting(t *testing.T) {
	for _, name := range []string{"ZDDS_DOMAIN", "ZDDS_PORT", "ZDDS_ADVERTISE", "ZDDS_KEYS", "CYCLONEDDS_URI", "ROS_DOMAIN_ID", "ZDDS_LOG"} {
		t.Setenv(name, "inherited")
	}
	if got := NewHost(t).Shell("env | grep =inherited"); got != "ZDDS_LOG=inherited\n" {
		t.Errorf("a command inherits:\n%s", got)
	}
}
