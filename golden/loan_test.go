package golden

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/golden/features"
	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestPayloadIsBuiltAroundItsSequence(t *testing.T) {
	const room, size = 2048, 70_001
	for name, c := range map[string]struct {
		value  func(loan []byte) cdr.Message
		copies func(cdr.Format) bool
	}{
		"first":     {value: func(b []byte) cdr.Message { return &features.LateKey{Before: features.Bulk{Data: b}, Name: "n"} }},
		"last":      {value: func(b []byte) cdr.Message { return &features.LateKey{Name: "n", After: b} }},
		"shortened": {value: func(b []byte) cdr.Message { return &features.LateKey{Before: features.Bulk{Data: b[3:9000]}} }},
		"mutable": {
			func(b []byte) cdr.Message { return &features.LongMember{Data: b, After: 2} },
			func(f cdr.Format) bool { return f.Encoding == cdr.XCDR1 },
		},
		"too much before": {
			func(b []byte) cdr.Message { return &features.LateKey{Name: strings.Repeat("n", room), After: b} },
			func(cdr.Format) bool { return true },
		},
		"too much after": {
			func(b []byte) cdr.Message {
				return &features.LateKey{Before: features.Bulk{Data: b}, Name: strings.Repeat("n", room)}
			},
			func(cdr.Format) bool { return true },
		},
	} {
		for _, f := range roundtrip.Formats() {
			memory := make([]byte, size+2*room)
			_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
			v := c.value(memory[room:][:size])
			want, _ := f.Append(nil, v)
			got, err := f.AppendAround(memory, room, v)
			again, _ := f.Append(nil, v)
			if err != nil || !bytes.Equal(got, want) || !bytes.Equal(again, want) {
				t.Fatalf("%s, %+v: the payload or the value is wrong (error %v)", name, f, err)
			}
			memory[room+100]++
			if copied := bytes.Equal(got, want); copied != (c.copies != nil && c.copies(f)) {
				t.Errorf("%s, %+v: the sequence was copied: %v", name, f, copied)
			}
		}
	}
}

func TestTwoMembersCannotShareALoan(t *testing.T) {
	memory := make([]byte, 8192)
	v := &features.LateKey{Before: features.Bulk{Data: memory[2048:3000]}, After: memory[3000:4000]}
	_, err := xcdr1.AppendAround(memory, 2048, v)
	wantError(t, err, cdr.ErrValue, "share the memory")
}
