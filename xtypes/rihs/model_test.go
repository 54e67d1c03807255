package rihs_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

func TestModelIsTheReverseOfDescribe(t *testing.T) {
	original := typetest.Compile(t, `module p { module msg {
		struct Inner { octet b; wstring<3> w; };
		struct Outer { Inner one; Inner two[2]; sequence<string<5>, 4> some; sequence<Inner> all; double w; uint8 u; };
	}; };`)["p::msg::Outer"]
	descriptions, err := rihs.Describe(original)
	if err != nil {
		t.Fatal(err)
	}
	descriptions[0].Fields[4].Default = "1.0"
	model, err := rihs.Model(descriptions)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := rihs.Hash(model)
	want, _ := rihs.Hash(original)
	if got != want || model.Members[4].Default != xtypes.FloatValue(1) {
		t.Errorf("got %s with the default %v, want %s with 1", got, model.Members[4].Default, want)
	}
}

func TestModelRefusesWhatIsNoType(t *testing.T) {
	for name, fields := range map[string][]rihs.Field{
		"holds itself":  {{Name: "a", TypeID: 1, NestedTypeName: "p/msg/T"}},
		"not described": {{Name: "a", TypeID: 1, NestedTypeName: "p/msg/U"}},
		"unknown type":  {{Name: "a", TypeID: 47}},
		"empty array":   {{Name: "a", TypeID: 50}},
		"huge array":    {{Name: "a", TypeID: 50, Capacity: math.MaxUint32 + 1}},
		"repeated name": {{Name: "a", TypeID: 2}, {Name: "a", TypeID: 2}},
		"bad name":      {{Name: "a\x1b", TypeID: 2}},
	} {
		if _, err := rihs.Model([]rihs.Description{{Name: "p/msg/T", Fields: fields}}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// The root names the innermost struct first, so each one has been built by the time that the next one names it.
func TestModelRefusesDeepNestingInAnyOrder(t *testing.T) {
	for depth, valid := range map[int]bool{100: true, 101: false} {
		descriptions := []rihs.Description{{Name: "p/msg/Root"}}
		var inner []rihs.Field
		for i := range depth {
			name := fmt.Sprint("p/msg/T", i)
			descriptions = append(descriptions, rihs.Description{Name: name, Fields: inner})
			inner = []rihs.Field{{Name: fmt.Sprint("t", i), TypeID: 1, NestedTypeName: name}}
			descriptions[0].Fields = append(descriptions[0].Fields, inner...)
		}
		if _, err := rihs.Model(descriptions); (err == nil) != valid {
			t.Errorf("%d deep: got %v", depth, err)
		}
	}
}

func TestModelReadsDefaults(t *testing.T) {
	for _, c := range []struct {
		field rihs.Field
		want  xtypes.Value
	}{
		{rihs.Field{TypeID: 59, Capacity: 2, Default: "(1.0, -0.5)"}, xtypes.ListValue{xtypes.FloatValue(1), xtypes.FloatValue(-0.5)}},
		{rihs.Field{TypeID: 159, Default: "(True,)"}, xtypes.ListValue{xtypes.BoolValue(true)}},
		{rihs.Field{TypeID: 161, Default: `('a, b', "it's", '')`}, xtypes.ListValue{xtypes.StringValue("a, b"), xtypes.StringValue("it's"), xtypes.StringValue("")}},
		{rihs.Field{TypeID: 59, Capacity: 3, Default: "(1.0, 2.0)"}, nil},
		{rihs.Field{TypeID: 150, Default: "(1, x)"}, nil},
		{rihs.Field{TypeID: 2, Default: "-128"}, xtypes.IntValue(-128)},
		{rihs.Field{TypeID: 2, Default: "128"}, nil},
		{rihs.Field{TypeID: 147, Default: "(255, 256)"}, nil},
	} {
		c.field.Name = "list"
		model, err := rihs.Model([]rihs.Description{{Name: "a/msg/B", Fields: []rihs.Field{c.field}}})
		if err != nil {
			t.Fatal(err)
		}
		if got := model.Members[0].Default; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s gives %v, want %v", c.field.Default, got, c.want)
		}
	}
}
