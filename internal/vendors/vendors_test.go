package vendors

import "testing"

func TestName(t *testing.T) {
	for id, want := range map[ID]string{0x0110: "Cyclone DDS", 0x7a64: "zdds", 0x0abc: "vendor 0x0abc"} {
		if got := Name(id); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestQuirksFollowTheRelease(t *testing.T) {
	const old, current = 1, 5
	quirksOf := func(id ID, minor uint8, product ProductVersion) Quirks {
		return Implementation{id, minor, product}.Quirks()
	}
	if !quirksOf(Cyclone, old, ProductVersion{}).BareKeys || quirksOf(Cyclone, current, ProductVersion{}).BareKeys {
		t.Error("only Cyclone DDS 0.10 has bare keys")
	}
	if !quirksOf(FastDDS, old, ProductVersion{}).MayNotReadXCDR2 || quirksOf(FastDDS, old, ProductVersion{3}).MayNotReadXCDR2 {
		t.Error("only Fast DDS 2 matches an encoding that it cannot read")
	}
	for product, want := range map[ProductVersion]bool{{}: true, {3, 0, 0}: true, {3, 0, 1}: true, {3, 0, 2}: false, {3, 1, 0}: false} {
		if got := quirksOf(FastDDS, old, product).HashOnlyKeys; got != want {
			t.Errorf("Fast DDS %v: HashOnlyKeys is %v", product, got)
		}
	}
	if q := quirksOf(0x0abc, old, ProductVersion{}); q != (Quirks{}) {
		t.Errorf("an unknown vendor has %+v", q)
	}
}
