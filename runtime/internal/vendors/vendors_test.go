package vendors

import (
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestName(t *testing.T) {
	for id, want := range map[wire.VendorID]string{0x0110: "Cyclone DDS", 0x7a64: "zdds", 0x0abc: "vendor 0x0abc"} {
		if got := Name(id); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestQuirksFollowTheRelease(t *testing.T) {
	old := wire.ProtocolVersion{Major: 2, Minor: 1}
	if !QuirksOf(Cyclone, old, ProductVersion{}).BareKeys || QuirksOf(Cyclone, wire.Version, ProductVersion{}).BareKeys {
		t.Error("only Cyclone DDS 0.10 has bare keys")
	}
	if !QuirksOf(FastDDS, old, ProductVersion{}).MayNotReadXCDR2 || QuirksOf(FastDDS, old, ProductVersion{3}).MayNotReadXCDR2 {
		t.Error("only Fast DDS 2 matches an encoding that it cannot read")
	}
	for product, want := range map[ProductVersion]bool{{}: true, {3, 0, 0}: true, {3, 0, 1}: true, {3, 0, 2}: false, {3, 1, 0}: false} {
		if got := QuirksOf(FastDDS, old, product).HashOnlyKeys; got != want {
			t.Errorf("Fast DDS %v: HashOnlyKeys is %v", product, got)
		}
	}
	if q := QuirksOf(0x0abc, old, ProductVersion{}); q != (Quirks{}) {
		t.Errorf("an unknown vendor has %+v", q)
	}
}
