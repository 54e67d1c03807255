package cdr

import (
	"slices"
	"testing"
)

func TestSentinelOfRTPSEndsAList(t *testing.T) {
	start := []byte{0, 3, 0, 0, 7, 0, 4, 0, 42, 0, 0, 0, 1, 0, 0, 0}
	for end, want := range map[string][]uint32{"": {7}, "\x02\x3f\x00\x00": {7, 1}} {
		var d Decoder
		d.Begin(append(slices.Clip(start), end...), Mode{}, &Type{Name: "S", Extensibility: Mutable})
		var ids []uint32
		var m Members
		d.BeginMutable(&m)
		for d.NextMember(&m) {
			ids = append(ids, m.ID)
		}
		if err := d.Finish(); err != nil || !slices.Equal(ids, want) {
			t.Errorf("ending in %x: members %v, and %v", end, ids, err)
		}
	}
}
