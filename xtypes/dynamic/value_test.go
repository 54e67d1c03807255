package dynamic_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

func valueOf(t testing.TB, source, text string) *dynamic.Value {
	t.Helper()
	return newValue(t, typetest.Compile(t, source)["T"], text)
}

const robot = `
enum Mode { IDLE, DRIVE };
struct Joint { string name; float angles[2]; };
union Goal switch (Mode) { case DRIVE: double speed; };
struct T { @key int8 id; sequence<Joint, 2> joints; Goal goal; map<string, long> counts; sequence<octet> raw; @optional boolean on; };`

func TestJSONErrorsNameTheMember(t *testing.T) {
	v := valueOf(t, robot, "{}")
	for text, want := range map[string]string{
		`{"id": 200}`:                            `"id": want a signed integer of 8 bits, got 200`,
		`{"joints": [{}, {"angles": [1, "x"]}]}`: `"joints[1].angles[1]": want a float`,
		`{"joints": [{"nam": ""}]}`:              `"joints[0].nam": unexpected member`,
		`{"goal": {"_d": "IDLE", "speed": 1}}`:   `"goal._d": it does not select`,
		`{"joints": [{}, {}, {}]}`:               "joints has length 3, over its bound of 2",
		`{"goal": {"_d": 7}}`:                    "_d is 7, which is not a value of its enum",
	} {
		err := v.UnmarshalJSON([]byte(text))
		if _, encodeErr := cdr.Marshal(v, cdr.XCDR2); !strings.Contains(fmt.Sprint(err, encodeErr), want) {
			t.Errorf("%s: got %v and %v, want %s", text, err, encodeErr, want)
		}
	}
}

func TestField(t *testing.T) {
	v := valueOf(t, robot, `{"id": -3, "joints": [{"name": "hip", "angles": [0.5, 2]}], "goal": {"speed": 9}, "counts": {"a": 4}, "raw": [7]}`)
	field := func(path string) dynamic.Field {
		f, err := v.Field(path)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	got := fmt.Sprintln(field("id").Int(), field("id").Float(), field("joints").Len(), field("joints[0].name"), field("joints[0].angles[0]").Float(),
		field("joints").Index(0), field("goal._d"), field("goal.speed"), field("counts[a]").Uint(), field("raw").Bytes()[0], field("on").Present(), field("on").Bool())
	if want := `-3 -3 1 hip 0.5 {"name":"hip","angles":[0.5,2]} DRIVE 9 4 7 false false` + "\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	for _, path := range []string{"nothing", "joints[1]", "joints[-1]", "id.x", "on.x", "counts[b]"} {
		if _, err := v.Field(path); err == nil {
			t.Errorf("%s was found", path)
		}
	}
}

func TestCloneSharesNothing(t *testing.T) {
	v := valueOf(t, robot, `{"joints": [{"angles": [1, 2]}], "raw": [1]}`)
	clone, want := v.Clone(), v.String()
	payload, _ := cdr.Marshal(valueOf(t, robot, `{"joints": [{"angles": [3, 4]}], "raw": [2]}`), cdr.XCDR2)
	if err := cdr.Unmarshal(payload, v); err != nil || clone.String() != want {
		t.Errorf("the clone became %v (error %v)", clone, err)
	}
}

func TestZeroValue(t *testing.T) {
	var v dynamic.Value
	_, err := cdr.Marshal(&v, cdr.XCDR2)
	if !errors.Is(err, dynamic.ErrNoType) || !errors.Is(cdr.Unmarshal(nil, &v), dynamic.ErrNoType) || v.UnmarshalJSON([]byte("{}")) == nil {
		t.Errorf("a value with no type was used: %v", err)
	}
	v.Bind(valueOf(t, `struct T { @default(5) long a; @default("x") string b; };`, "{}").Type())
	if got := v.String(); got != `{"a":5,"b":"x"}` {
		t.Errorf("got %s", got)
	}
}

func TestNewTypeRefusals(t *testing.T) {
	wide := xtypes.Type(xtypes.Int32)
	for range 40 {
		wide = &xtypes.Struct{Members: []*xtypes.Member{{Type: wide, External: true}, {ID: 1, Type: wide, External: true}}}
	}
	huge := &xtypes.Struct{Members: []*xtypes.Member{{Type: &xtypes.Array{Elem: xtypes.Element{Type: xtypes.Byte}, Dims: []uint32{1 << 31}}}}}
	for _, model := range []xtypes.Type{nil, xtypes.Int32, wide, huge} {
		if _, err := dynamic.NewType(model); err == nil {
			t.Errorf("%T was accepted", model)
		}
	}
}

func TestSmallPayloadCannotClaimMuchMemory(t *testing.T) {
	for source, elementSize := range map[string]int{
		"struct E {}; struct T { sequence<E> s; };":                                0,
		"@appendable struct E { double d[100000]; }; struct T { sequence<E> s; };": 4,
	} {
		body := make([]byte, 1000*elementSize)
		payload := binary.LittleEndian.AppendUint32([]byte{0, 7, 0, 0}, uint32(4+len(body)))
		payload = binary.LittleEndian.AppendUint32(payload, map[int]uint32{0: 1 << 30, 4: 1000}[elementSize])
		if err := cdr.Unmarshal(append(payload, body...), valueOf(t, source, "{}")); !errors.Is(err, cdr.ErrMalformed) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestValueThatNeverEndsIsAnError(t *testing.T) {
	v := valueOf(t, "struct T; struct T { @external T left; @external T right; };", "{}")
	if _, err := cdr.Marshal(v, cdr.XCDR2); err == nil {
		t.Error("it was encoded")
	}
	if text, err := v.AppendJSON(nil); err != nil || string(text) != `{"left":null,"right":null}` {
		t.Errorf("got %s, error %v", text, err)
	}
}

func TestTryConstructAppliesToEachElementOfAnArray(t *testing.T) {
	payload, _ := cdr.Marshal(valueOf(t, "struct T { string a[2]; string b[2]; };", `{"a": ["long", "x"], "b": ["long", "y"]}`), cdr.XCDR2)
	v := valueOf(t, "struct T { @try_construct(TRIM) string<2> a[2]; @try_construct(USE_DEFAULT) string<2> b[2]; };", "{}")
	if err := cdr.Unmarshal(payload, v); err != nil || v.String() != `{"a":["lo","x"],"b":["","y"]}` {
		t.Errorf("got %v, %v", v, err)
	}
}

const nested = `
struct Point { long x; @key long y; };
struct Line { @key Point from; Point to; };
union Shape switch (short) { case 1: Point dot; case 2: case 300: Line line; };
struct T {
	@key Line line; @key string name; @optional Point goal; Shape shape;
	sequence<Point> points; sequence<short> steps; long grid[2][2]; map<long, Point> marks;
};`

func TestSetJSON(t *testing.T) {
	v := valueOf(t, nested, "{}")
	for _, c := range []struct{ path, text, at, want string }{
		{"line.to.y", "4", "line", `{"from":{"x":0,"y":0},"to":{"x":0,"y":4}}`},
		{"line.from", `{"x": 1}`, "line", `{"from":{"x":1,"y":0},"to":{"x":0,"y":4}}`},
		{"name", `"arm"`, "name", "arm"},
		{"goal.x", "2", "goal", `{"x":2,"y":0}`},
		{"goal.y", "3", "goal", `{"x":2,"y":3}`},
		{"goal", "null", "goal", "null"},
		{"shape.line.to.x", "5", "shape._d", "2"},
		{"shape._d", "300", "shape.line.to.x", "5"},
		{"shape._d", "1", "shape", `{"_d":1,"dot":{"x":0,"y":0}}`},
		{"points[0].x", "6", "points", `[{"x":6,"y":0}]`},
		{"points[0].y", "7", "points", `[{"x":6,"y":7}]`},
		{"steps", "[1, 2]", "steps", "[1,2]"},
		{"steps[2]", "-3", "steps", "[1,2,-3]"},
		{"grid[3]", "8", "grid", "[[0,0],[0,8]]"},
		{"marks[10].x", "1", "marks", `{"10":{"x":1,"y":0}}`},
		{"marks[9]", "{}", "marks", `{"9":{"x":0,"y":0},"10":{"x":1,"y":0}}`},
		{"marks[10].y", "2", "marks[10]", `{"x":1,"y":2}`},
	} {
		if err := v.SetJSON(c.path, []byte(c.text)); err != nil {
			t.Fatal(err)
		}
		if got, err := v.Field(c.at); err != nil || got.String() != c.want {
			t.Errorf("after setting %s, %s is %v (error %v), want %s", c.path, c.at, got, err, c.want)
		}
	}
	before := v.String()
	for path, text := range map[string]string{
		"nothing": "1", "name": "null", "name.x": "1", "line": `{"from": {"x": 9}, "to": 1}`, "goal.x": "1.5", "shape.line.z": "1",
		"points[1].x": "{}", "points[2]": "{}", "steps[3]": "1e9", "grid[4]": "1", "marks[a]": "{}", "marks[1].x": "",
	} {
		if err := v.SetJSON(path, []byte(text)); err == nil || v.String() != before {
			t.Errorf("setting %s to %s gave %v, error %v", path, text, v, err)
		}
	}
	payload, _ := cdr.Marshal(v, cdr.XCDR2)
	if copied := v.Type().New(); cdr.Unmarshal(payload, copied) != nil || copied.String() != before {
		t.Errorf("it was sent as %v", copied)
	}
}

func TestKeyJSON(t *testing.T) {
	for _, c := range []struct{ source, value, want string }{
		{nested, `{"line": {"from": {"x": 1, "y": 2}, "to": {"y": 3}}, "name": "arm", "steps": [4]}`, `{"line":{"from":{"y":2}},"name":"arm"}`},
		{"union T switch (@key long) { case 1: long a; };", `{"a": 5}`, `{"_d":1}`},
		{"struct T { long a; };", `{"a": 5}`, "{}"},
	} {
		v := valueOf(t, c.source, c.value)
		got, err := v.AppendKeyJSON(nil)
		if err != nil || string(got) != c.want {
			t.Fatalf("got %s (error %v), want %s", got, err, c.want)
		}
		want, _ := cdr.KeyHash(v)
		if hash, _ := cdr.KeyHash(valueOf(t, c.source, c.want)); hash != want {
			t.Errorf("%s is another instance", got)
		}
	}
}

func TestOlderWriterMayEndAmongNumbers(t *testing.T) {
	old := valueOf(t, "@appendable struct T { long a; short b; };", `{"a": -1, "b": -2}`)
	v := valueOf(t, "struct P { long x; }; @appendable struct T { long a; short b; @default(7) short c; long d; P p; };", `{"d": 1, "p": {"x": 1}}`)
	for _, encoding := range []cdr.Encoding{cdr.XCDR1, cdr.XCDR2} {
		payload, _ := cdr.Marshal(old, encoding)
		if err := cdr.Unmarshal(payload, v); err != nil || v.String() != `{"a":-1,"b":-2,"c":7,"d":0,"p":{"x":0}}` {
			t.Errorf("%v: got %v, error %v", encoding, v, err)
		}
	}
}

func TestKeyIsFoundAmongValuesThatTheTypeLacks(t *testing.T) {
	for _, kind := range []string{"@final", "@appendable", "@mutable"} {
		const members = ` struct T { string<N> a; @optional sequence<E> b; @key string id; E c; };`
		sent := valueOf(t, "const long N = 9; enum E { X, Y }; "+kind+members, `{"a": "long", "b": ["Y"], "id": "arm", "c": "Y"}`)
		v := valueOf(t, "const long N = 1; enum E { X }; "+kind+members, "{}").Type().New()
		payload, _ := cdr.Marshal(sent, cdr.XCDR2)
		err := cdr.Standard.UnmarshalKeyMembers(payload, v)
		if key, _ := v.AppendKeyJSON(nil); err != nil || string(key) != `{"id":"arm"}` {
			t.Errorf("%s: got %v, error %v", kind, v, err)
		}
	}
}

func TestTypeWithNoNamesShowsEveryValue(t *testing.T) {
	const source = `
enum Mode { IDLE, DRIVE };
bitset Bits { bitfield<3> low; bitfield<1>; bitfield<4> high; };
struct T { Mode mode; Bits bits; };`
	named := valueOf(t, source, `{"mode": "DRIVE", "bits": {"low": 5, "high": 9}}`)
	d, err := typeobject.Load(named.CDRType())
	if err != nil {
		t.Fatal(err)
	}
	objects := typeobject.NewCollector(d.Minimal)
	addErr := objects.Add(d.Objects)
	minimal, err := objects.Model()
	if err != nil {
		t.Fatal(addErr, err)
	}

	const text = `{"member_0":1,"member_1":{"field_0":5,"field_4":9}}`
	payload, _ := cdr.Marshal(named, cdr.XCDR2)
	v := newValue(t, minimal, "{}")
	if err := cdr.Unmarshal(payload, v); err != nil || v.String() != text {
		t.Errorf("got %v (error %v), want %s", v, err, text)
	}
	if mode, _ := v.Field("member_0"); mode.String() != "1" {
		t.Errorf("the enum is %q", mode)
	}
	if again, _ := cdr.Marshal(newValue(t, minimal, text), cdr.XCDR2); !bytes.Equal(again, payload) {
		t.Errorf("its JSON gives %x, want %x", again, payload)
	}
	if v.UnmarshalJSON([]byte(`{"member_0": ""}`)) == nil {
		t.Errorf("the empty name was taken for a literal: %v", v)
	}
}
