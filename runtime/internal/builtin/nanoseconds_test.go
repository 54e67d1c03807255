package builtin

import (
	"bytes"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestDurationsOfOpenDDS(t *testing.T) {
	for _, order := range []wire.ByteOrder{wire.LittleEndian, wire.BigEndian} {
		_, w, _ := everything(order)
		w.QoS.Deadline, w.QoS.Lease, w.QoS.Lifespan, w.QoS.MaxBlockingTime = 1500*time.Millisecond, 999_999_999, 1, 0
		standard := must(w.Append(nil))
		payload := bytes.Clone(standard)
		ToNanoseconds(payload)
		if !bytes.Contains(payload, order.AppendUint32(order.AppendUint32(nil, 1), 500_000_000)) {
			t.Errorf("the deadline is not in nanoseconds: %x", payload)
		}
		for flags, payload := range map[uint32][]byte{0: payload, 8: standard} {
			got := must(ParsePublication(payload, &Participant{Vendor: vendors.OpenDDS, OpenDDSFlags: flags})).QoS
			if got.Deadline != w.QoS.Deadline || got.Lease != w.QoS.Lease || got.Lifespan != 1 || got.MaxBlockingTime != 0 {
				t.Errorf("with flags %d: %+v", flags, got)
			}
		}
	}
}
