package builtin

import (
	"bytes"
	"math"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// OpenDDS gives the durations in an endpoint's QoS as seconds and nanoseconds, where RTPS has
// seconds and a binary fraction (9.3.2).

// durationOffsets says where the duration lies in each policy that has one.
var durationOffsets = map[wire.ParameterID]int{
	pidMinSeparation: 0, pidReliability: 4, pidLiveliness: 4, pidDeadline: 0, pidLatencyBudget: 0, pidLifespan: 0,
}

// ToNanoseconds rewrites an endpoint's payload, in place, for a vendor that reads nanoseconds.
func ToNanoseconds(payload []byte) {
	eachFiniteDuration(payload, func(b []byte, order wire.ByteOrder) {
		order.AppendUint32(b[:4], uint32(order.Duration(b)%time.Second))
	})
}

// withFractions returns an endpoint's payload from a participant, with its durations as RTPS has them.
func withFractions(payload []byte, from *Participant) []byte {
	if !from.Quirks().NanosecondDurations {
		return payload
	}
	payload = bytes.Clone(payload)
	eachFiniteDuration(payload, func(b []byte, order wire.ByteOrder) {
		order.AppendDuration(b[:0], time.Duration(order.Uint32(b))*time.Second+time.Duration(order.Uint32(b[4:])))
	})
	return payload
}

// eachFiniteDuration passes over what is malformed, which the parser reports.
func eachFiniteDuration(payload []byte, visit func([]byte, wire.ByteOrder)) {
	list, order, err := parseHeader(payload)
	for p := (wire.Parameter{}); err == nil && p.ID != wire.PIDSentinel; {
		list, err = p.Parse(list, order)
		at, ok := durationOffsets[p.ID]
		if err == nil && ok && len(p.Value) >= at+8 && order.Uint32(p.Value[at:]) < math.MaxInt32 {
			visit(p.Value[at:at+8], order)
		}
	}
}
