package layout

import (
	"testing"

	"github.com/zdds-go/zdds/xtypes"
)

// Neither package may import the other, so each has the enum.
func TestExtensibilityMeansTheSameInCDR(t *testing.T) {
	for _, x := range []xtypes.Extensibility{xtypes.Final, xtypes.Appendable, xtypes.Mutable} {
		s := new(xtypes.Struct)
		s.Extensibility = x
		if got := Describe(s).Extensibility; got.String() != x.String() {
			t.Errorf("%v became %v", x, got)
		}
	}
}
