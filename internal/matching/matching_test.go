package matching

import (
	"testing"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typematch"
)

func TestTheVendorDecidesHowTypesAreCompared(t *testing.T) {
	for name, c := range map[string]struct {
		reader vendors.Implementation
		want   *xtypes.Consistency // nil if the names decide
	}{
		"zdds":             {vendors.Implementation{Vendor: vendors.ZDDS}, &xtypes.Consistency{XCDR1: true}},
		"Cyclone DDS 0.10": {vendors.Implementation{Vendor: vendors.Cyclone, ProtocolMinor: 1}, &xtypes.Consistency{XCDR1: true, Int8AsChar: true}},
		"Cyclone DDS 11":   {vendors.Implementation{Vendor: vendors.Cyclone, ProtocolMinor: 5}, &xtypes.Consistency{XCDR1: true}},
		"Fast DDS":         {vendors.Implementation{Vendor: vendors.FastDDS}, nil},
	} {
		w := Writer{Endpoint{"A", false, typematch.Public, vendors.Implementation{Vendor: vendors.ZDDS}, 0}, qos.Writer{Representation: qos.XCDR1}}
		r := Reader{Endpoint{"B", false, typematch.Public, c.reader, 0}, &qos.Reader{}}
		conflict := TypeConflict(w, r, func(got xtypes.Consistency) error {
			if c.want == nil || got != *c.want {
				t.Errorf("%s: compared by %+v, want %+v", name, got, c.want)
			}
			return nil
		})
		if (conflict != nil) != (c.want == nil) {
			t.Errorf("%s: the conflict is %v", name, conflict)
		}
	}
}
