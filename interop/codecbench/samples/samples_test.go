package samples

import (
	"errors"
	"testing"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, c := range Cases() {
		_, encode, decode, err := c.Operations()
		allocs := testing.AllocsPerRun(10, func() { err = errors.Join(err, encode(), decode()) })
		newStrings := c.Other != nil || c.Name == "map"
		if err != nil || allocs != 0 && !newStrings {
			t.Errorf("%s: %v allocations, error %v", c.Name, allocs, err)
		}
	}
}

func BenchmarkCodec(b *testing.B) {
	for _, c := range Cases() {
		_, encode, decode, err := c.Operations()
		run := func(name string, operation func() error) {
			b.Run(c.Name+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for err == nil && b.Loop() {
					err = operation()
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
		run("encode", encode)
		run("decode", decode)
		var text []byte
		run("json", func() (err error) {
			text, err = cdr.AppendJSON(text[:0], c.Value.(cdr.JSONMessage))
			return err
		})
	}
}
