package golden

import (
	"math"
	"testing"

	"github.com/zdds-go/zdds/golden/features"
	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

type jsonMessage interface {
	cdr.Message
	cdr.JSONMessage
}

// bothKinds returns an empty generated value of m's type, and a dynamic one.
func bothKinds(t *testing.T, m cdr.Message) []jsonMessage {
	t.Helper()
	return []jsonMessage{roundtrip.New(m).(jsonMessage), newDynamic(t, model(t, m.CDRType().Name))}
}

func wantDecoded(t *testing.T, m cdr.Message, payload, want string) {
	t.Helper()
	for _, v := range bothKinds(t, m) {
		err := cdr.Unmarshal(unhex(t, payload), v)
		if got, _ := cdr.AppendJSON(nil, v); err != nil || string(got) != want {
			t.Errorf("%T: got %s, error %v", v, got, err)
		}
	}
}

func TestValuesOutOfRangeAreNotWritten(t *testing.T) {
	for _, c := range []struct {
		of        cdr.Message
		doc, want string
	}{
		{new(features.Limits), `{"step":-6}`, "step is out of range: it must be from -5 to 5"},
		{new(features.Limits), `{"gain":0.11}`, "gain is out of range: it must be at most 0.1"},
		{new(features.Limits), `{"levels":[0,101]}`, "from 0 to 100"},
		{new(features.Limits), `{"charge":9}`, "charge is out of range: it must be from 10 to 100"},
		{new(features.TaggedLimits), `{"low":-2}`, "low is out of range: it must be at least -1.5"},
		{new(features.TaggedLimits), `{"levels":[101]}`, "from 0 to 100"},
	} {
		for _, v := range bothKinds(t, c.of) {
			if err := cdr.UnmarshalJSON([]byte(c.doc), v); err != nil {
				t.Fatal(err)
			}
			_, err := cdr.Marshal(v, cdr.XCDR2)
			wantError(t, err, cdr.ErrValue, c.want)
		}
	}
}

func TestValuesOutOfRangeAreNotRead(t *testing.T) {
	wantDecoded(t, new(features.Limits), "00070002 05000000 0000c07f 0064 00 00 0900 0000",
		`{"step":5,"gain":"NaN","levels":"AGQ=","charge":null,"gear":1}`)
	for _, payload := range []string{"00070002 06000000 00000000 0064 00 00 0100 0000", "00070002 05000000 00000000 0065 00 00 0100 0000"} {
		for _, v := range bothKinds(t, new(features.Limits)) {
			wantError(t, cdr.Unmarshal(unhex(t, payload), v), cdr.ErrValue, "out of range")
		}
	}
}

func TestOddMapKeys(t *testing.T) {
	v := features.OddMaps{Both: map[bool]int32{true: 1, false: 2}}
	wantBody(t, xcdr1, &v, "00000000 02000000 00000000 02000000 01000000 01000000 00000000")
	// Trimming goes by key, not by the order of arrival.
	wantDecoded(t, &v, "00010000 02000000 01000000 02000000 7400 0000 02000000 66000000 00000000 00000000",
		`{"one":{"false":"f"},"both":{},"reals":{}}`)
	nan := features.OddMaps{Reals: map[float32]int32{float32(math.NaN()): 7}}
	for range 2 {
		if payload := marshal(t, &nan, cdr.XCDR1); payload[len(payload)-4] != 7 {
			t.Errorf("the value of a NaN is lost: % x", payload)
		}
	}
}

func TestMapsOfOneSizeKeepTheirOwnEntries(t *testing.T) {
	for i := range int32(20) {
		v, got := features.Maps{Names: map[int32]string{0: "a", 1 + i/2: string('a' + i)}}, features.Maps{}
		if err := cdr.Unmarshal(marshal(t, &v, cdr.XCDR2), &got); err != nil || !got.Equal(&v) {
			t.Errorf("%v came back as %v, error %v", v, got, err)
		}
	}
}

func TestNilExternalSurvivesJSON(t *testing.T) {
	v := features.NewDefaults()
	v.Boxed = nil // zero, where the default is 4
	text, _ := v.MarshalJSON()
	var got features.Defaults
	if err := got.UnmarshalJSON(text); err != nil || !got.Equal(&v) {
		t.Errorf("%s gave %+v, error %v", text, got, err)
	}
}

func TestBranchThatNothingSelectsCannotBeSet(t *testing.T) {
	for _, v := range bothKinds(t, new(features.Covered)) {
		wantError(t, cdr.UnmarshalJSON([]byte(`{"never":"x"}`), v), nil, "unexpected member")
	}
}
