package samples

import (
	"testing"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// BenchmarkDynamic times each case with generated code, and then with dynamic values.
func BenchmarkDynamic(b *testing.B) {
	types := typetest.Compile(b, string(IDL))
	convert := func(m cdr.Message) cdr.Message {
		if m == nil {
			return nil
		}
		t, err := dynamic.NewType(types[m.CDRType().Name])
		if err != nil {
			b.Fatal(err)
		}
		payload, _ := cdr.Marshal(m, cdr.XCDR2)
		v := t.New()
		if err := cdr.Unmarshal(payload, v); err != nil {
			b.Fatal(err)
		}
		return v
	}
	for _, c := range Cases() {
		twin := Case{c.Name + "/dynamic", convert(c.Value), convert(c.Destination), c.Format, convert(c.Other)}
		c.Name += "/generated"
		for _, c := range []Case{c, twin} {
			_, encode, decode, err := c.Operations()
			if err != nil {
				b.Fatal(err)
			}
			for i, operation := range []func() error{encode, decode} {
				b.Run(c.Name+[]string{"/encode", "/decode"}[i], func(b *testing.B) {
					for b.Loop() {
						if err := operation(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
