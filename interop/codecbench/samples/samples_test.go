package samples

import (
	"testing"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, c := range Cases() {
		var payload []byte
		allocs := testing.AllocsPerRun(10, func() {
			var err error
			if payload, err = c.Format.Append(payload[:0], c.Value); err == nil {
				err = cdr.Unmarshal(payload, c.Destination)
			}
			if err != nil || c.Format.Size(c.Value) < len(payload) {
				t.Fatalf("%s: %d bytes, error %v", c.Name, len(payload), err)
			}
		})
		if allocs != 0 && c.Name != "map" { // a map's string keys are always new
			t.Errorf("%s: %v allocations", c.Name, allocs)
		}
	}
}

func benchmark(b *testing.B, operation func(c Case, payload []byte) error) {
	for _, c := range Cases() {
		b.Run(c.Name, func(b *testing.B) {
			payload, err := c.Format.Append(nil, c.Value)
			b.ReportAllocs()
			for err == nil && b.Loop() {
				err = operation(c, payload)
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	benchmark(b, func(c Case, payload []byte) error {
		_, err := c.Format.Append(payload[:0], c.Value)
		return err
	})
}

func BenchmarkDecode(b *testing.B) {
	benchmark(b, func(c Case, payload []byte) error { return cdr.Unmarshal(payload, c.Destination) })
}

func BenchmarkJSON(b *testing.B) {
	var text []byte
	benchmark(b, func(c Case, _ []byte) (err error) {
		text, err = cdr.AppendJSON(text[:0], c.Value.(cdr.JSONMessage))
		return err
	})
}
