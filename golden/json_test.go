package golden

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/golden/features"
	"github.com/zdds-go/zdds/golden/vectors"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A jsonCase is a text to read, and a part of the value's JSON or of the error.
type jsonCase struct {
	of        cdr.Message
	doc, want string
}

func TestJSONIsReadAsPeopleWriteIt(t *testing.T) {
	numbers := new(vectors.PrimClassic)
	for _, c := range []jsonCase{
		{numbers, `{"s32": 7.0, "u32": 5e8}`, `"s32":7,"u32":500000000`},
		{numbers, `{"s16": -0.0125E+4, "u16": -0.0, "s32": 1200e-2, "u32": "7.0"}`, `"s16":-125,"u16":0,"s32":12,"u32":7`},
		{numbers, `{"s64": 9007199254740993.0, "u64": 1.8446744073709551615e19}`, `"s64":9007199254740993,"u64":18446744073709551615`},
		{numbers, `{"f64": NaN, "f32": -Infinity}`, `"f32":"-Infinity","f64":"NaN"`},
		{numbers, `{"\u006cetter": 65.0}`, `"letter":"A"`},
		{new(vectors.TextWideLists), `{"marks": "é", "more": "a😀"}`, `"marks":["é","\u0000","\u0000"],"more":["a",55357,56832]`},
		{new(features.Defaults), `{"absent": null}`, `"absent":null`},
		{new(features.Maps), `{"counts": null, "names": {"2": "b", "1": "a"}}`, `"counts":{},"names":{"1":"a","2":"b"}`},
	} {
		for _, v := range bothKinds(t, c.of) {
			err := cdr.UnmarshalJSON([]byte(c.doc), v)
			if got, _ := cdr.AppendJSON(nil, v); err != nil || !strings.Contains(string(got), c.want) {
				t.Errorf("%T from %s: got %s, error %v", v, c.doc, got, err)
			}
		}
	}
}

func TestJSONNeverInventsAValue(t *testing.T) {
	numbers, defaults := new(vectors.PrimClassic), new(features.Defaults)
	for _, c := range []jsonCase{
		{numbers, `{"f64": null}`, `"f64": want a float of 64 bits, "NaN", "Infinity" or "-Infinity", got null`},
		{numbers, `{"s32": null}`, `"s32": want a signed integer of 32 bits, got null`},
		{numbers, `{"s32": 1.5}`, "got 1.5"},
		{numbers, `{"s32": 1e10}`, "got 1e10"},
		{numbers, `{"s64": 1e999999999}`, "got 1e999999999"},
		{numbers, `{"s64": 1.00000000000000000001}`, "got 1.0000"},
		{numbers, `{"u64": -1.0}`, "got -1.0"},
		{numbers, `{"s32": NaN}`, "got NaN"},
		{numbers, `{"s32": 1, "s32": 2}`, `"s32": the member is given twice`},
		{defaults, `{"on": null}`, `"on": want true or false`},
		{defaults, `{"label": null}`, `"label": want a string`},
		{defaults, `{"boxed": null}`, `"boxed": want a signed integer`},
		{defaults, `{"dials": null}`, `"dials": want a list`},
		{defaults, `{"dials": [{}, {"hue": null}]}`, `"dials[1].hue": want a literal`},
		{new(features.Choice), `{"dial": null}`, `"dial": want an object`},
		{new(features.Choice), `{"_d": null}`, `"_d": want a literal`},
		{new(features.Maps), `{"counts": {"a": null}}`, `"counts.a": want a signed integer`},
		{new(features.Packed), `{"small": {"trim": null}}`, `"small.trim": want a signed integer`},
		{new(features.Packed), `{"many": "12"}`, `"many": want a list`},
		{new(vectors.TextWideLists), `{"marks": "four"}`, `"marks": want up to 3 characters, got 4`},
	} {
		for _, v := range bothKinds(t, c.of) {
			err := cdr.UnmarshalJSON([]byte(c.doc), v)
			if fault, ok := errors.AsType[*cdr.JSONError](err); !ok || !strings.Contains(fault.Detail(), c.want) {
				t.Errorf("%T from %s: got %v, want %s", v, c.doc, err, c.want)
			}
		}
	}
}

// BenchmarkReadJSON sets generated code beside package json on a struct with no methods.
func BenchmarkReadJSON(b *testing.B) {
	type plainNumbers vectors.PrimClassic
	type plainMaps struct {
		Counts map[string]int32 `json:"counts"`
	}
	var counts []string
	for i := range 10000 {
		counts = append(counts, fmt.Sprintf(`"name %d": %d`, i, 7*i))
	}
	for _, c := range []struct {
		name, doc string
		generated json.Unmarshaler
		plain     any
	}{
		{"numbers", `{"s16": -3, "u32": 123456, "s64": 1700000000000, "f32": 0.25, "f64": -9.80665}`, new(vectors.PrimClassic), new(plainNumbers)},
		{"map", `{"counts": {` + strings.Join(counts, ",") + `}}`, new(features.Maps), new(plainMaps)},
	} {
		doc := []byte(c.doc)
		run := func(name string, read func() error) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					if err := read(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("generated", func() error { return c.generated.UnmarshalJSON(doc) })
		run("plain", func() error { return json.Unmarshal(doc, c.plain) })
	}
}
