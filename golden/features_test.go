package golden

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/golden/features"
	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/golden/vectors"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var (
	xcdr1 = cdr.Format{Encoding: cdr.XCDR1}
	xcdr2 = cdr.Format{Encoding: cdr.XCDR2}
)

// wantBody checks that v and a payload's body, less its padding, turn into each other.
func wantBody(t *testing.T, f cdr.Format, v cdr.Message, body string) {
	t.Helper()
	payload, err := f.Append(nil, v)
	if err != nil {
		t.Fatal(err)
	}
	if got := payload[4 : len(payload)-int(payload[3])]; !bytes.Equal(got, unhex(t, body)) {
		t.Errorf("%T in %+v:\n got % x\nwant % x", v, f, got, unhex(t, body))
	}
	back := roundtrip.New(v)
	if err := f.Dialect.Unmarshal(payload, back); err != nil || !roundtrip.Equal(back, v) {
		t.Errorf("%+v came back as %+v, error %v", v, back, err)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %v with %q", err, kind, text)
	}
}

func marshal(t *testing.T, v cdr.Message, e cdr.Encoding) []byte {
	t.Helper()
	payload, err := cdr.Marshal(v, e)
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func TestBitsetsAndOpaqueNumbers(t *testing.T) {
	v := features.Packed{Lean: features.TiltDown, Precise: cdr.LongDouble{0: 1, 15: 2}, Amount: [3]byte{0x12, 0x34, 0x5c}}
	v.Small.SetOn(true)
	v.Small.SetTrim(-3)
	v.Large.SetCount(1<<20 | 5)
	if features.NewPacked().Large.Count() != 9 {
		t.Error("the default of a bitfield is lost")
	}
	v.Many = []features.Nibbles{v.Small}
	if got := fmt.Sprint(v.Small, v.Large); got != "{on:true trim:-3} {on:false trim:0 count:5}" {
		t.Error(got)
	}
	wantBody(t, xcdr2, &v, "69000000 80020000 fe000000 01000000000000000000000000000002 12345c00 05000000 01000000 69")
}

func TestMapsAreInKeyOrder(t *testing.T) {
	v := features.Maps{
		Counts: map[string]int32{"b": 2, "a": 1},
		Names:  map[int32]string{5: "x", -1: ""},
		Hues:   map[int32]features.Hue{1: features.HueHot},
	}
	wantBody(t, xcdr2, &v, `02000000 02000000 61000000 01000000 02000000 62000000 02000000
		1a000000 02000000 ffffffff 01000000 00000000 05000000 02000000 78000000
		01000000 01000000 09000000
		04000000 00000000`)
	text, _ := json.Marshal(v)
	if want := `{"counts":{"a":1,"b":2},"names":{"-1":"","5":"x"},"hues":{"1":"HUE_HOT"},"nested":{}}`; string(text) != want {
		t.Errorf("got %s", text)
	}
}

func TestDialects(t *testing.T) {
	v := &features.Vendors{Lean: features.TiltDown, Lamps: []features.Lamps{features.LampsFog}, Mark: 'é', Text: "a😀"}
	wantBody(t, xcdr2, v, "fe000000 05000000 01000000 8000 e900 06000000 6100 3dd8 00de")
	wantBody(t, cdr.Format{Encoding: cdr.XCDR2, Dialect: cdr.FastDDS3}, v, "feffffff 01000000 8000 e900 03000000 6100 3dd8 00de")
	wantBody(t, cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.FastDDS2}, v, "feffffff 01000000 80000000 e9000000 03000000 61000000 3dd80000 00de0000")

	aligned := &features.Aligned{A: new(int32(1)), B: 2, D: 2}
	const two = " 0000000000000040 "
	wantBody(t, xcdr1, aligned, "00000400 01000000"+two+"02000000 00000000"+two)
	wantBody(t, cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.FastDDS3}, aligned, "00000400 01000000 00000000"+two+"02000000"+two)
}

func TestDefaults(t *testing.T) {
	dial := features.Dial{Turns: 7, Hue: features.HueWarm}
	want := features.Defaults{Gain: 1.5, Label: "none", On: true, Boxed: new(int32(4)), Dials: [2]features.Dial{dial, dial}, Cached: 5}
	if got := features.NewDefaults(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	want.First = 1
	// XCDR1 has no length, and some writers do not say that they padded.
	for _, older := range []string{"00090003 01000000 01000000", "00010003 01000000", "00010000 01000000"} {
		got := features.Defaults{Absent: new(int32(1)), Label: "old"}
		if err := cdr.Unmarshal(unhex(t, older), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, error %v", older, got, err)
		}
	}
	var got features.Defaults
	if err := json.Unmarshal([]byte(`{"first":1}`), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("JSON gave %+v, error %v", got, err)
	}
	tagged := features.TaggedDefaults{N: 1, Label: "old"}
	if err := cdr.Unmarshal(unhex(t, "000b0000 00000000"), &tagged); err != nil || tagged != (features.TaggedDefaults{N: 8, Label: "none", Dial: dial}) {
		t.Errorf("got %+v, error %v", tagged, err)
	}
}

func TestUnionAccessors(t *testing.T) {
	v := features.NewChoice()
	if dial, ok := v.Dial(); !ok || dial != features.NewDial() {
		t.Errorf("the default is %+v", v)
	}
	v.SetNames([]string{"a"})
	if _, ok := v.Dial(); ok || v.Discriminator() != features.HueHot {
		t.Errorf("after SetNames it is %+v", v)
	}
	v.SetDiscriminator(features.HueCold)
	wantBody(t, xcdr2, &v, "ffffffff")
	v.SetDiscriminator(features.HueWarm)
	if !reflect.DeepEqual(v, features.NewChoice()) {
		t.Errorf("the new branch is not its default: %+v", v)
	}

	wide := features.NewWideF(1)
	wantBody(t, xcdr2, &wide, "0c000000 ffffffffffffffff 0000803f")
	wide.SetDiscriminator(1)
	wantBody(t, xcdr2, &wide, "0c000000 0100000000000000 0000803f")
	wide.SetText(nil)
	wantBody(t, xcdr2, &wide, "0d000000 0000000000000000 01000000 00")
}

func TestSmallBranchesOfALargeUnionAreCheap(t *testing.T) {
	v := features.Lopsideds{Items: slices.Repeat([]features.Lopsided{features.NewLopsidedSmall(1)}, 10000)}
	var got features.Lopsideds
	if err := cdr.Unmarshal(marshal(t, &v, cdr.XCDR2), &got); err != nil || !got.Equal(&v) {
		t.Error("the values differ, error", err)
	}
	if dials, ok := features.NewLopsided().Dials(); !ok || dials[299] != features.NewDial() {
		t.Errorf("the default ends in %+v", dials[299])
	}
}

func TestTryConstruct(t *testing.T) {
	loose := features.Loose{
		Cut: "abc", Few: []int32{1, 2, 3}, Wide: "a😀", Entries: map[int32]int32{1: 1, 2: 2},
		Hue: 4, Inner: []string{"abc", "d"}, Whole: "abc", Refused: "ok",
	}
	want := features.Strict{
		Cut: "ab", Few: []int32{1, 2}, Wide: "a", Entries: map[int32]int32{1: 1},
		Hue: features.HueWarm, Inner: []string{"", "d"}, Refused: "ok",
	}
	var got features.Strict
	if err := cdr.Unmarshal(marshal(t, &loose, cdr.XCDR2), &got); err != nil || !got.Equal(&want) {
		t.Errorf("got %+v, error %v", got, err)
	}
	loose.Refused = "abc"
	wantError(t, cdr.Unmarshal(marshal(t, &loose, cdr.XCDR2), &got), cdr.ErrValue, "refused has length 3, over its bound of 2")
}

func TestInvalidValuesAreNotWritten(t *testing.T) {
	loop := &vectors.OptLink{}
	loop.Next = loop
	for want, v := range map[string]cdr.Message{
		"hue is 0, which is not a value": &features.Dial{},
		"text has length 3":              &features.Short{Text: "abc"},
		"title has length 8":             &vectors.TextWideLists{Title: "😀😀😀😀"},
		"not valid UTF-8":                &vectors.TextWide{Body: "\xff"},
		"nest more than 1000 deep":       loop,
	} {
		_, err := cdr.Marshal(v, cdr.XCDR2)
		wantError(t, err, cdr.ErrValue, want)
	}
	_, err := json.Marshal(loop)
	wantError(t, err, nil, "nest more than")
	for n := 1; n < 20; n++ {
		for at := range n {
			text := bytes.Repeat([]byte{0x81}, n)
			text[at] = 0
			_, err := cdr.Marshal(&vectors.TextPlain{A: string(text)}, cdr.XCDR1)
			wantError(t, err, cdr.ErrValue, "NUL")
		}
	}
}

func TestInvalidPayloadsAreRefused(t *testing.T) {
	deep := unhex(t, "00010000")
	for range cdr.MaxDepth + 1 {
		deep = append(deep, unhex(t, "01000000 00000000 01000000")...)
	}
	rooms := binary.LittleEndian.AppendUint32(unhex(t, "00070000 04000000 00000000"), 4+4*1000)
	rooms = append(binary.LittleEndian.AppendUint32(rooms, 1000), make([]byte, 4*1001)...)
	for _, c := range []struct {
		into    cdr.Message
		payload []byte
		kind    error
		want    string
	}{
		{&vectors.OptTree{}, append(deep, make([]byte, 64)...), cdr.ErrMalformed, "nest more than"},
		{&features.Claims{}, unhex(t, "00070000 04000000 ffffff7f"), cdr.ErrMalformed, "proportion"},
		{&features.Claims{}, rooms, cdr.ErrMalformed, "proportion"},
		{&features.Short{}, unhex(t, "00010000 02000000 61620000"), cdr.ErrMalformed, "no terminator"},
		{&features.Short{}, unhex(t, "00090000 00000000"), cdr.ErrMalformed, "is appendable, and this type is final"},
		{&features.Short{}, unhex(t, "00040000 00000000"), cdr.ErrMalformed, "unknown encapsulation 0x0004"},
		{&features.Dial{}, unhex(t, "00010000 00000000 04000000"), cdr.ErrValue, "hue is 4"},
		{&features.TaggedDefaults{}, unhex(t, "000b0000 08000000 090000a0 00000000"), cdr.ErrValue, "member 9 must be understood"},
		{&features.TaggedDefaults{}, unhex(t, "00030000 09400000 023f0000"), cdr.ErrValue, "member 9 must be understood"},
	} {
		wantError(t, cdr.Unmarshal(c.payload, c.into), c.kind, c.want)
	}
}

func TestLongMemberTakesTheExtendedHeader(t *testing.T) {
	v := &features.LongMember{Data: make([]byte, 1<<16), After: 2}
	wantBody(t, xcdr1, v, "017f0800 00000000 04000100 00000100"+strings.Repeat("00", 1<<16)+"01400800 0000000000000040 023f0000")
}

func TestKeyPayloads(t *testing.T) {
	v := &vectors.KeyedOutOfOrder{Second: 2, First: 1, V: "x"}
	for layout, want := range map[cdr.KeyLayout]string{
		cdr.DeclaredKeys: "000b0000 10000000 14000010 02000000 0a000020 01000000",
		cdr.BareKeys:     "000b0002 01000000 02000000",
	} {
		if got, err := xcdr2.AppendKeyPayload(nil, v, layout); err != nil || !bytes.Equal(got, unhex(t, want)) {
			t.Errorf("layout %d: got %x, error %v", layout, got, err)
		}
	}
	key, err := cdr.AppendKey(nil, &features.PartKey{Note: "x", At: features.Point{X: 2, Y: 1}})
	if err != nil || !bytes.Equal(key, unhex(t, "3f800000")) {
		t.Errorf("a dotted key gave %x, error %v", key, err)
	}
}

func TestFindingAKeyCopiesNothingElse(t *testing.T) {
	v := &features.LateKey{
		Before: features.Bulk{Data: make([]byte, 1<<20), Points: make([]features.Point, 1000), Note: "x"},
		Block:  [1024]byte{1}, Name: "key", After: []byte{1},
	}
	for _, e := range []cdr.Encoding{cdr.XCDR1, cdr.XCDR2} {
		var got features.LateKey
		if err := cdr.Standard.UnmarshalKeyMembers(marshal(t, v, e), &got); err != nil || !got.Equal(&features.LateKey{Name: "key"}) {
			t.Errorf("%v: got key %q and %d points, error %v", e, got.Name, len(got.Before.Points), err)
		}
	}
}

func TestEqualSeesEveryDifference(t *testing.T) {
	for _, m := range messages {
		name := m.CDRType().Name
		a, b := fromJSON(t, name, roundtrip.RandomJSON(model(t, name), 1)), fromJSON(t, name, roundtrip.RandomJSON(model(t, name), 2))
		if same := bytes.Equal(marshal(t, a, cdr.XCDR2), marshal(t, b, cdr.XCDR2)); roundtrip.Equal(a, b) != same {
			t.Errorf("%s: Equal is not %v for %+v and %+v", name, same, a, b)
		}
	}
	if zero, absent := (features.Aligned{A: new(int32)}), (features.Aligned{}); zero.Equal(&absent) || absent.Equal(&zero) {
		t.Error("an absent member equals a zero one")
	}
}

func TestJSON(t *testing.T) {
	v := vectors.PrimClassic{Letter: 0xe9, S64: math.MinInt64, U64: math.MaxUint64, F32: float32(math.Inf(-1)), F64: math.NaN()}
	text, _ := json.Marshal(v)
	if want := `"letter":"é","s16":0,"u16":0,"s32":0,"u32":0,"s64":-9223372036854775808,"u64":18446744073709551615,"f32":"-Infinity","f64":"NaN"}`; !strings.HasSuffix(string(text), want) {
		t.Errorf("got %s", text)
	}
	var choice features.Choice
	if err := json.Unmarshal([]byte(`{"names":["a"]}`), &choice); err != nil || choice.Discriminator() != features.HueHot {
		t.Errorf("a branch alone gave %+v, error %v", choice, err)
	}
	for doc, want := range map[string]string{
		`{"dials":[{},{"turns":40000}]}`: `"dials[1].turns": want a signed integer of 16 bits, got 40000`,
		`{"dials":[{}]}`:                 `"dials": want 2 elements, got 1`,
		`{"dials":[{"hue":"RED"},{}]}`:   `want a literal of the enum, got "RED"`,
		`{"gian":1}`:                     `"gian": unexpected member`,
		`[]`:                             `want an object`,
	} {
		wantError(t, json.Unmarshal([]byte(doc), new(features.Defaults)), nil, want)
	}
	wantError(t, json.Unmarshal([]byte(`{"_d":"HUE_WARM","names":[]}`), &choice), nil, "does not select")
}

func TestConstantsAndNames(t *testing.T) {
	got := fmt.Sprintln(features.Favourite, features.Hue(4), features.LampsLeft|features.LampsFog|2, features.Grade, features.Tenth, features.Price, features.Largest)
	if want := "HUE_HOT Hue(4) LEFT|FOG|0x2 233 0.1 12.5 18446744073709551615\n"; got != want {
		t.Errorf("got %s", got)
	}
	if features.Quotes != "`\"\n*/ //go:generate false" {
		t.Errorf("got %q", features.Quotes)
	}
	wantBody(t, xcdr1, &features.PointPair{AB: 1, AB_: 2, MarshalJSON_: 3}, "01000000 02000000 03000000")
	wantBody(t, xcdr1, &features.PointPair_{Range: 1}, "01000000")
	wantBody(t, xcdr1, &features.Span{Range: features.Range{Range: 1}, Length: 2}, "01000000 02000000")
}
