package golden

import (
	"fmt"
	"testing"

	"github.com/zdds-go/zdds/golden/cases"
	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// These tests hold the generated code to what the comments of the case files say.

func TestCaseBytes(t *testing.T) {
	walk, tram, ferry := cases.NewFareSteps(3), cases.NewFareZone(4), cases.NewFareZone(4)
	ferry.SetDiscriminator(cases.TransportFerry)
	const same, unstated = "=", ""
	for _, c := range []struct {
		value        cdr.Message
		xcdr2, xcdr1 string
	}{
		{&cases.BeforeTank{Level: 9}, "04000000 09000000", unstated},
		{&cases.AfterTank{Level: 9, Pressure: 5, Note: "x"}, "0e000000 09000000 05000000 02000000 7800", unstated},
		{&cases.ShelfTags{Words: []string{"abc", "d"}}, "12000000 02000000 04000000 61626300 02000000 6400", "02000000 04000000 61626300 02000000 6400"},
		{&cases.Trace{Marker: 7}, "00000000 07000000", same},
		{&cases.Trace{Points: []float64{1}, Marker: 7}, "01000000 000000000000f03f 07000000", "01000000 00000000 000000000000f03f 07000000"},
		{&cases.Drive{Now: cases.GearCruise, Wanted: cases.GearSprint}, "15000000 2c010000", same},
		{&cases.Crane{Vehicle: cases.Vehicle{Asset: cases.Asset{Serial: 1}, Axles: 2}, Reach: 3}, "0c000000 01000000 02000000 03000000", unstated},
		{&cases.Clash{Type: 1, Func: 2, String: 3, Reset: 4, Equal_: 5, Clone_: 6, Size: 7, TypeName: 8, MarshalCDR_: 9, UnmarshalCDR_: 10}, "0102030405060708090a", same},
		{&cases.Probe{Status: 9}, "00 09", unstated},
		{&cases.Probe{Depth: new(int32), Status: 9}, "01000000 00000000 09", unstated},
		{&cases.SeaLog{Own: cases.SeaFix{Depth: 1}, Spotter: cases.AirFix{Height: 2}}, "01000000 02000000", same},
		{&walk, "00000000 03000000", same},
		{&tram, "02000000 04", same},
		{&ferry, "03000000 04", same},
		{&cases.Cart{Wheels: [cases.Axles]cases.Wheel{{Radius: 5}, {Radius: 6}}}, "04000000 0500 0600", "0500 0600"},
	} {
		wantBody(t, xcdr2, c.value, c.xcdr2)
		if c.xcdr1 == same {
			wantBody(t, xcdr1, c.value, c.xcdr2)
		} else if c.xcdr1 != unstated {
			wantBody(t, xcdr1, c.value, c.xcdr1)
		}
	}
}

func TestCasePayloadsFromOthers(t *testing.T) {
	patch := &cases.Patch{Three: [3]byte{1, 2, 3}, Five: [5]byte{4, 5, 6, 7, 8}, Six: [3]int16{9, 10, 11}, Seven: "hi", Tail: 42}
	const arrays = " 01000040 03000000 01020300 02000040 05000000 0405060708000000 03000040 06000000 09000a000b000000 "
	for _, c := range []struct {
		payload    string
		into, want cdr.Message
	}{
		{"00090000 04000000 09000000", &cases.AfterTank{Pressure: 1, Note: "old"}, &cases.AfterTank{Level: 9}},
		{"00090000 0e000000 09000000 05000000 02000000 7800", &cases.BeforeTank{}, &cases.BeforeTank{Level: 9}},
		{"000b0000 44000000" + arrays + "04000040 07000000 03000000 68690000 05000020 2a000000", &cases.Patch{}, patch},
		{"000b0000 40000000" + arrays + "04000050 03000000 68690000 05000020 2a000000", &cases.Patch{}, patch},
		{fmt.Sprintf("%x", marshal(t, patch, cdr.XCDR2)), &cases.Patch{}, patch},
	} {
		if err := cdr.Unmarshal(unhex(t, c.payload), c.into); err != nil || !roundtrip.Equal(c.into, c.want) {
			t.Errorf("%s gave %+v, error %v", c.payload, c.into, err)
		}
	}
}

func TestCaseBounds(t *testing.T) {
	for want, words := range map[string][]string{"words[] has length 4": {"abcd"}, "words has length 3": {"a", "b", "c"}} {
		_, err := cdr.Marshal(&cases.ShelfTags{Words: words}, cdr.XCDR1)
		wantError(t, err, cdr.ErrValue, want)
	}
}

func TestCaseKeyHashes(t *testing.T) {
	const hashed = "186594b7205d08ac2ff8e1ac47fb4b2a"
	for v, want := range map[cdr.Message]string{
		&cases.Fits{Name: "ab"}:   "00000003616200000000000000000000",
		&cases.Spills{Name: "ab"}: hashed,
		&cases.Open{Name: "ab"}:   hashed,
		&cases.Crane{Vehicle: cases.Vehicle{Asset: cases.Asset{Serial: 1}, Axles: 2}}: "00000001000000000000000000000000",
	} {
		if got, err := cdr.KeyHash(v); err != nil || fmt.Sprintf("%x", got) != want {
			t.Errorf("%T: got %x, error %v", v, got, err)
		}
	}
}

func TestCaseConstants(t *testing.T) {
	got := fmt.Sprintf("%v %d %q %v %v",
		[]any{cases.ShelfLetters, cases.ShelfSlots, cases.Floor, cases.Ceiling, cases.Mirrored, cases.Span, cases.Scaled, cases.Deep, cases.Drift},
		[]cases.Gear{cases.GearParked, cases.GearSlow, cases.GearCruise, cases.GearSprint},
		[]string{cases.Indented, cases.Trailing, cases.Blank, cases.Slashes, cases.Starred},
		new(cases.AirFix).CDRType().Name, new(cases.SeaFix).CDRType().Name)
	want := `[3 2 -40 85 40 125 -14 -5000000000 -0.25] [0 20 21 300] ["  go" "go  " " " " // x" "/* */"] air::Fix sea::Fix`
	if got != want {
		t.Errorf("got %s", got)
	}
}
