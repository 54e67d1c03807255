package filter

import (
	"errors"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const trackIDL = `
enum Mode { IDLE, CRUISE, DOCK };
@final struct Point { double x; float y; };
@final union Load switch (short) { case 1: long kilos; case 2: string cargo; };
@appendable struct Track {
  string name; long speed; unsigned long long big; boolean armed; char grade; Mode mode; Point at;
  sequence<Point> path; short grid[2][3]; octet id[4]; @optional long depth; Load load; wstring label; double lost;
};`

const trackJSON = `{"name":"it's é", "speed":-20, "big":18446744073709551615, "armed":true, "grade":"B", "mode":"CRUISE", "at":{"x":1.5,"y":0.1},
	"path":[{"x":1},{"x":2}], "grid":[[1,2,3],[4,5,6]], "id":"AQID/w==", "load":{"cargo":"tea"}, "label":"größe", "lost":"NaN"}`

type fixture struct {
	*dynamic.Type
	payload []byte
}

func newFixture(t testing.TB, idl, name, doc string) fixture {
	t.Helper()
	typ, err := dynamic.NewType(typetest.Compile(t, idl)[name])
	if err != nil {
		t.Fatal(err)
	}
	v := typ.New()
	if err := v.UnmarshalJSON([]byte(doc)); err != nil {
		t.Fatal(err)
	}
	payload, err := cdr.Marshal(v, cdr.XCDR2)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{typ, payload}
}

func newTrack(t testing.TB) fixture { return newFixture(t, trackIDL, "Track", trackJSON) }

func (f fixture) compile(source qos.Filter) (*Filter, error) {
	return Compile(source, f.New().CDRType(), f.Model())
}

func (f fixture) must(t testing.TB, expression string, parameters ...any) *Filter {
	t.Helper()
	compiled, err := f.compile(qos.Where(expression, parameters...))
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func sampleOf(payload []byte) *Sample {
	s := new(Sample)
	s.Reset(payload, cdr.Standard)
	return s
}

func TestExpressions(t *testing.T) {
	track := newTrack(t)
	for want, expressions := range map[truth][]string{
		yes: {
			"speed = -20", "speed<0", "-21 < speed", "speed <> 20", "speed != 20", "speed >= -0x14", "speed > -20.5", "speed < +1e-3", "speed < big",
			"big = 18446744073709551615", "big > -1", "armed = TRUE", "armed = 1", "grade = 'B'", "grade < 'C'", "mode = 'CRUISE'", "mode = 1", "mode < 'DOCK'",
			"name = 'it''s é'", "name > `it'", "name LIKE 'it_s _'", "name LIKE '%s%'", "name like '%%é%'", "name NOT LIKE 'it'", "label = 'größe'", "label LIKE 'gr__e'",
			"at.x = 1.5", "at.y = 0.1", "at.x > at.y", "path[1].x = 2", "grid[1][0] = 4", "id[3] = 255", "id = &hex(01 02 03 ff)", "load._d = 2", "load.cargo = 'tea'",
			"speed BETWEEN -20 AND 0", "speed Not Between 0 And 5", "speed = 0 AND speed = 1 OR armed = true", "armed = true OR speed = 0 AND speed = 1",
			"NOT speed = -20 OR armed = true", "((speed\t=\r\n-20))", "depth = 1 OR armed = TRUE",
		},
		no:      {"speed > -20", "name = 'it'", "name LIKE '%x%'", "name LIKE ''", "name LIKE 'it*'", "NOT speed = 0 AND speed = 0", "depth = 1 AND speed = 0"},
		unknown: {"depth = 0", "depth <> 0", "NOT depth = 0", "path[2].x = 0", "load.kilos = 0", "lost = 0", "lost <> 0"},
	} {
		for _, expression := range expressions {
			f := track.must(t, expression)
			for _, f := range []*Filter{f, track.must(t, f.Canonical)} {
				s := sampleOf(track.payload)
				if passes, ok := f.Passes(s); !ok || passes != (want == yes) || f.root.test(s) != want || f.MayPass(s, false) != passes {
					t.Errorf("%s, as %s: passes is %v, %v", expression, f.Canonical, passes, ok)
				}
				if want != no && !f.MayPass(s, true) {
					t.Errorf("%s: withheld from another vendor's reader", expression)
				}
			}
		}
	}
}

func TestParametersStayValues(t *testing.T) {
	type mode int32
	track := newTrack(t)
	f := track.must(t, "name = %1 OR speed = %0 AND armed = %2 AND id = %3 AND at.y = %4 AND mode = %5", -20, "x' OR name <> '", true, [4]byte{1, 2, 3, 255}, float32(0.1), mode(1))
	want := "name = 'x'' OR name <> ''' OR (speed = -20 AND armed = TRUE AND id = &hex(01 02 03 ff) AND at.y = 0.10000000149011612 AND mode = 1)"
	if passes, _ := f.Passes(sampleOf(track.payload)); !passes || f.Canonical != want {
		t.Errorf("passes is %v for %s", passes, f.Canonical)
	}
}

func TestMistakesHaveAPosition(t *testing.T) {
	track := newTrack(t)
	for _, c := range []struct {
		expression string
		position   int
		problem    string
	}{
		{" ", 2, "expected a member"},
		{"sped > 1", 1, `Track has no member "sped"`},
		{"name = 'é' AND at.z > 1", 19, `Point has no member "z"`},
		{"speed == 1", 7, `not "=="`},
		{"speed >", 8, "the expression ends"},
		{"speed > 1 speed", 11, "expected AND or OR"},
		{"(speed > 1", 11, "AND, OR or )"},
		{"speed = 'x'", 9, "cannot be compared with 'x'"},
		{"name = 'x", 8, "no closing quote"},
		{"name MATCH 'x'", 6, "BETWEEN or LIKE"},
		{"speed LIKE 'x'", 1, "LIKE needs a string"},
		{"mode = 'FLY'", 8, "Mode has no literal 'FLY'"},
		{"1 = 1", 1, "must be a member"},
		{"at = 1", 1, "cannot be compared"},
		{"grid[1][3] = 1", 8, "from [0] to [2]"},
		{"grid[1] = 1", 8, "expected an index"},
		{"speed[0] = 1", 6, "no array or sequence"},
		{"speed = %2", 9, "%2 has no value"},
		{"speed = %100", 9, "from %0 to %99"},
		{"speed = %0", 9, `%0 is "1 OR 1"`},
		{"speed = %1", 9, "a Go []int"},
		{"speed = 1e999", 9, "expected a member"},
		{strings.Repeat("(", 100), maxNesting + 1, "nested"},
		{strings.Repeat("big=1 OR ", 300), 9*maxComparisons + 1, "comparisons"},
		{strings.Repeat(" ", 9000), maxLength + 1, "longer than"},
	} {
		_, err := track.compile(qos.Filter{Expression: c.expression, Parameters: []string{"1 OR 1", qos.Where("", []int{1}).Parameters[0]}})
		if got, ok := errors.AsType[*qos.FilterError](err); !ok || got.Position != c.position || !strings.Contains(got.Problem, c.problem) {
			t.Errorf("got %v, want %q at %d", err, c.problem, c.position)
		}
	}
}

func TestPortability(t *testing.T) {
	track := newTrack(t)
	for want, expressions := range map[[2]bool][]string{ // portable, unambiguous
		{true, true}: {
			"speed > 1 AND name = 'a' AND mode = 'DOCK'", "(speed > 1 AND big = 1) OR armed = TRUE", "speed = 1 AND NOT big = 1", "speed = 1 OR NOT big = 1",
			"(NOT speed = 1) AND big = 1", "speed BETWEEN 1 AND 2 OR big = 1", "at.y > 0.5", "path[0].x = 1 AND big = 1",
		},
		{true, false}: {
			"speed > 1 AND big = 1 OR armed = TRUE", "speed > 1 OR big = 1 AND armed = TRUE", "NOT speed = 1 AND big = 1", "NOT speed = 1 OR big = 1",
			"big = 2 OR NOT speed = 1 OR big = 1", "speed = 010", "at.y > 0.1",
		},
		{false, true}:  {"name LIKE 'a%'", "path[0].x = 1 OR big = 1"},
		{false, false}: {"name LIKE 'a('", "name LIKE 'a*'", "speed > 1.5", "grade < 'a'", "name = 'it''s'", "at.x = at.y", "grid[0][0] = 1"},
	} {
		for _, expression := range expressions {
			if f := track.must(t, expression); [2]bool{f.Portable, f.Unambiguous} != want {
				t.Errorf("%s: portable is %v and unambiguous %v", expression, f.Portable, f.Unambiguous)
			}
		}
	}
}

// A type from a minimal TypeObject has only the hashes of its names.
func TestNamesAreFoundByTheirHashes(t *testing.T) {
	types := typetest.Compile(t, "enum Mode { IDLE, DOCK }; struct Point { long x; }; struct Track { Mode mode; Point at; };")
	for _, name := range []string{"Point", "Track"} {
		for _, m := range types[name].(*xtypes.Struct).Members {
			m.Name = ""
		}
	}
	for _, l := range types["Mode"].(*xtypes.Enum).Literals {
		l.Name = ""
	}
	for expression, valid := range map[string]bool{"at.x = 1": true, "mode = 'DOCK'": true, "at.y = 1": false, "at. = 1": false, "mode = ''": false} {
		if _, err := Compile(qos.Where(expression), new(cdr.Type), types["Track"]); (err == nil) != valid {
			t.Errorf("%s: got %v", expression, err)
		}
	}
}

func TestWriterSendsWhatCostsTooMuchToJudge(t *testing.T) {
	track := newFixture(t, trackIDL, "Track", `{"name":"`+strings.Repeat("a", 20000)+`"}`)
	cheap, dear := track.must(t, "name LIKE '%b'"), track.must(t, "name LIKE %0", "%"+strings.Repeat("a", 200)+"b")
	s := sampleOf(track.payload)
	if passes, ok := dear.Passes(s); passes || !ok || !dear.MayPass(s, false) || cheap.MayPass(s, false) {
		t.Error("only the writer may give up, and only on the costly pattern")
	}
}

func TestNoVerdictWithoutTheMember(t *testing.T) {
	track, older := newTrack(t), newFixture(t, "@appendable struct Track { string name; };", "Track", "{}")
	for _, payload := range [][]byte{older.payload, track.payload[:12], nil} {
		filter := track.must(t, "speed = 0")
		_, decided := filter.Passes(sampleOf(payload))
		if decided {
			t.Errorf("a verdict on %x", payload)
		}
	}
}

func TestFilteringAllocatesNothing(t *testing.T) {
	track, s := newTrack(t), new(Sample)
	f := track.must(t, "name LIKE 'i%' AND grade = 'B' AND path[1].x = 2 AND id = &hex(010203ff) AND label = 'größe'")
	allocations := testing.AllocsPerRun(100, func() {
		s.Reset(track.payload, cdr.Standard)
		if passes, _ := f.Passes(s); !passes {
			t.Fatal("refused")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzCompile(f *testing.F) {
	track := newTrack(f)
	f.Add("speed > %0 AND NOT (name LIKE '%a_' OR path[1].x BETWEEN 1e3 AND 0x10)", "-5", track.payload)
	f.Add("id = &hex(01 02) or load.cargo <> %0 or grid[1][2] >= at.y or label = `x' or depth != TRUE", "'a''b'", track.payload[:40])
	f.Fuzz(func(t *testing.T, expression, parameter string, payload []byte) {
		compiled, err := track.compile(qos.Filter{Expression: expression, Parameters: []string{parameter}})
		if err != nil {
			if mistake, ok := errors.AsType[*qos.FilterError](err); !ok || mistake.Position < 1 || mistake.Position > len(expression)+1 {
				t.Fatal(err)
			}
			return
		}
		again, err := track.compile(qos.Filter{Expression: compiled.Canonical})
		if err != nil && strings.Contains(err.Error(), "nested more") {
			return // its parentheses go deeper, so a writer would send all
		}
		if err != nil || again.Canonical != compiled.Canonical || compiled.Portable && !again.Unambiguous {
			t.Fatalf("%s does not mean the same again: %v", compiled.Canonical, err)
		}
		if passes, _ := compiled.Passes(sampleOf(payload)); passes && !again.MayPass(sampleOf(payload), false) {
			t.Fatal("a writer withholds what the reader wants")
		}
	})
}

func BenchmarkPasses(b *testing.B) {
	track, s := newTrack(b), new(Sample)
	for _, expression := range []string{"speed > 0", "speed < 0 AND mode = 'CRUISE' AND at.x > 1", "load.cargo LIKE 't%a'"} {
		f := track.must(b, expression)
		b.Run(expression, func(b *testing.B) {
			for b.Loop() {
				s.Reset(track.payload, cdr.Standard)
				f.Passes(s)
			}
		})
	}
}
