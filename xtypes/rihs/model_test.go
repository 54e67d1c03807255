package rihs_test

import (
	"math"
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
