//go:build interop

package interop

import (
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestTsharkDecodesOurTraffic(t *testing.T) {
	t.Parallel()
	host := harness.Loopback(t, harness.Link{MTU: 1500, LossPercent: 5})
	// A line for each of our packets: its submessage ids, and whatever tshark finds wrong with it.
	tshark := host.Start([]string{"TMPDIR=" + t.TempDir()}, "sh", "-c", `exec tshark -n -l -i lo -B 32 -f 'udp[8:4] = 0x52545053 and udp[14:2] = 0x7a64' \
		-o udp.try_heuristic_first:TRUE -T fields -E aggregator=/s -e _ws.col.Protocol -e rtps.sm.id -e _ws.col.Info -e _ws.malformed -e _ws.expert 2>&1`)
	tshark.AwaitText("Capture started")
	tshark.Drain()

	o := harness.Options{
		Durability: qos.TransientLocal, Depth: 2, Deadline: time.Minute, Partitions: []string{"a", "bc*"}, UserData: "odd",
		Liveliness: qos.ManualByParticipant, Lease: time.Minute, Ownership: qos.Exclusive,
	}
	us := harness.ZDDS.Tuned("udp")
	pub := host.Pub(us, o)
	pub.Write(1, 0, 13)
	for seq := range 4 {
		pub.Write(2, seq, 1<<20) // the first two leave a gap
	}
	sub := host.Sub(us, o)
	sub.Await("sample key=2 seq=3")
	host.Sub(harness.Cyclone.WithXML(harness.CycloneFastRepair), o).Await("sample key=2 seq=3")
	pub.Do("assert-participant")
	pub.Do("dispose 1")
	pub.Do("unregister 2")
	sub.Await("instance key=2")
	pub.Close()
	sub.Close()

	// Once tshark shows this last datagram, a bare header and a PAD, it has shown all before it.
	host.Run("bash", "-c", `printf 'RTPS\x02\x05\x7a\x64last-message\x01\x01\x00\x00' >/dev/udp/127.0.0.1/7399`)
	tshark.Await("RTPS 0x01 PAD")

	packets := tshark.Drain()
	unseen := map[string]string{
		"0x06": "ACKNACK", "0x07": "HEARTBEAT", "0x08": "GAP", "0x09": "INFO_TS", "0x0e": "INFO_DST",
		"0x12": "NACK_FRAG", "0x15": "DATA", "0x16": "DATA_FRAG",
	}
	for _, packet := range packets {
		fields := strings.Split(string(packet), "\t")
		if len(fields) != 5 {
			continue // one of tshark's own messages
		}
		if fields[0] != "RTPS" || fields[3]+fields[4] != "" {
			t.Errorf("tshark objects to a packet: %s", packet)
		}
		for id := range strings.FieldsSeq(fields[1]) {
			delete(unseen, id)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("%d packets did not include %v", len(packets), unseen)
	}
}
