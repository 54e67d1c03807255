package typematch

import (
	"strings"
	"testing"

	"github.com/zdds-go/zdds/xtypes"
)

func TestJudge(t *testing.T) {
	const names, types, information = "the writer's type is", "cannot be read", "requires type information"
	zdds := func(name string, v Visibility) Endpoint { return Endpoint{TypeName: name, Visibility: v, ZDDS: true} }
	cyclone, fast := Endpoint{TypeName: "T", Visibility: Public}, Endpoint{TypeName: "T", Visibility: Public, MatchesByName: true}
	differ := &xtypes.Mismatch{Reason: "differs"}
	for name, c := range map[string]struct {
		a, b     Endpoint
		required bool
		compared error
		want     string
	}{
		"types outrank names":            {a: zdds("A", Public), b: cyclone},
		"equal names do not save types":  {a: zdds("T", Public), b: cyclone, compared: differ, want: types},
		"zdds sees what is private":      {a: zdds("A", Private), b: zdds("B", Renamed)},
		"others do not":                  {a: zdds("A", Private), b: cyclone, want: names},
		"but their type is checked":      {a: zdds("T", Private), b: cyclone, compared: differ, want: types},
		"unless the name was chosen":     {a: zdds("T", Renamed), b: cyclone, compared: differ},
		"and no check is required":       {a: zdds("T", Renamed), b: cyclone, required: true, compared: differ, want: types},
		"a vendor that goes by names":    {a: zdds("T", Public), b: fast},
		"needs them equal":               {a: zdds("A", Public), b: fast, want: names},
		"and has its type checked":       {a: zdds("T", Public), b: fast, compared: differ, want: types},
		"names stand in for a type":      {a: zdds("T", NameOnly), b: zdds("T", Public), compared: ErrNameOnly},
		"and can differ":                 {a: zdds("A", NameOnly), b: zdds("T", Public), compared: ErrNameOnly, want: names},
		"unless information is required": {a: zdds("T", NameOnly), b: zdds("T", Public), required: true, compared: ErrNameOnly, want: information},
	} {
		policy := Policy{RequireTypeInformation: c.required}
		for _, p := range []Pair{{Writer: c.a, Reader: c.b, Policy: policy}, {Writer: c.b, Reader: c.a, Policy: policy}} {
			got := p.Judge(func() error { return c.compared })
			if (got == nil) != (c.want == "") || got != nil && !strings.Contains(got.Cause, c.want) {
				t.Errorf("%s: got %v, want %q", name, got, c.want)
			}
		}
	}
}
