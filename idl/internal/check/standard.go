package check

import (
	"math"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// flag returns the value of a boolean annotation: TRUE if it has no argument.
func (c *Checker) flag(s *site, name string, absent bool) bool {
	a := s.take(name)
	if a == nil {
		return absent
	}
	return a.args[0] == nil || c.value(a.unit, a.args[0], xtypes.Bool) == xtypes.BoolValue(true)
}

// text returns a string argument of a, which may be nil.
func (c *Checker) text(a *applied, arg int, absent string) string {
	if a == nil || a.args[arg] == nil {
		return absent
	}
	text, _ := c.value(a.unit, a.args[arg], &xtypes.String{}).(xtypes.StringValue)
	return string(text)
}

// number returns the argument of an integer annotation, and whether it is there and valid.
func (c *Checker) number(s *site, name string, least, most int64) (int64, bool) {
	a := s.take(name)
	if a == nil {
		return 0, false
	}
	return c.integerIn(a.unit, a.args[0], "@"+name, least, most)
}

// choice returns which of some words an argument is.
func (c *Checker) choice(a *applied, arg, absent int, words ...string) int {
	e := a.args[arg]
	if e == nil {
		return absent
	}
	i := slices.Index(words, chosenWord(e))
	if i < 0 {
		c.report.Errorf(a.unit.Pos(e.Pos), "@%s takes one of %s", a.name, strings.Join(words, ", "))
		return absent
	}
	return i
}

// chosenWord returns an argument in the specification's spelling. Vendors add prefixes
// and suffixes to the words, and write them in either case or as strings with hyphens.
func chosenWord(e *syntax.Expr) string {
	word := strings.Trim(strings.Join(e.Literals, ""), `"`)
	if e.Name != nil {
		word = e.Name.Last()
	}
	word = strings.ReplaceAll(strings.ToUpper(word), "-", "_")
	word = strings.TrimPrefix(strings.TrimPrefix(word, "DDS_"), "AUTOID_")
	return strings.Replace(strings.TrimSuffix(word, "_EXTENSIBILITY"), "EXTENSIBLE", "APPENDABLE", 1)
}

var placements = []string{
	"BEFORE_DECLARATION", "AFTER_DECLARATION", "BEGIN_DECLARATION", "END_DECLARATION", "BEGIN_FILE", "END_FILE",
}

// placement returns that of a @verbatim. In XTypes it is a string, so vendors have placements of their own.
func (c *Checker) placement(a *applied) string {
	if e := a.args[2]; e != nil && len(e.Literals) > 0 && !slices.Contains(placements, chosenWord(e)) {
		c.report.Warnf(a.unit.Pos(e.Pos), "this placement is not one of IDL's, and is taken as %s", placements[0])
		return placements[0]
	}
	return placements[c.choice(a, 2, 0, placements...)]
}

func (c *Checker) tryConstruct(s *site) xtypes.TryConstruct {
	a := s.take("try_construct")
	if a == nil {
		return xtypes.Discard
	}
	return xtypes.TryConstruct(c.choice(a, 0, int(xtypes.UseDefault), "DISCARD", "USE_DEFAULT", "TRIM"))
}

func (c *Checker) autoIDHash(s *site) bool {
	a := s.take("autoid")
	if a == nil {
		return c.defaults.autoIDHash
	}
	return c.choice(a, 0, 1, "SEQUENTIAL", "HASH") == 1
}

// extensibility returns what s states, and the annotation that states it if there is one.
func (c *Checker) extensibility(s *site, absent xtypes.Extensibility) (xtypes.Extensibility, *applied) {
	var first *applied
	result := absent
	for i, name := range []string{"final", "appendable", "mutable", "extensibility"} {
		a := s.take(name)
		if a == nil {
			continue
		}
		if name == "extensibility" {
			i = c.choice(a, 0, int(result), "FINAL", "APPENDABLE", "MUTABLE")
		}
		if first == nil {
			first, result = a, xtypes.Extensibility(i)
		} else if result != xtypes.Extensibility(i) {
			c.report.Errorf(a.pos, "a type cannot be both %v and %v", result, xtypes.Extensibility(i))
		}
	}
	return result, first
}

var representationNames = map[string]xtypes.Representations{
	"XCDR": xtypes.XCDR1, "XCDR1": xtypes.XCDR1, "XML": xtypes.XML, "XCDR2": xtypes.XCDR2,
}

func (c *Checker) representations(s *site) xtypes.Representations {
	var all xtypes.Representations
	for _, a := range s.takeAll("data_representation") {
		ev := constant.Evaluator{Unit: a.unit, Report: c.report, Target: xtypes.Uint32}
		ev.Lookup = func(name *syntax.Name) (constant.Value, bool) {
			if r, ok := representationNames[strings.TrimSuffix(name.Last(), "_DATA_REPRESENTATION")]; ok {
				return constant.MakeInt(int64(r)), true
			}
			return c.eval(a.unit, &syntax.Expr{Pos: name.Pos, Name: name}, nil)
		}
		v, ok := ev.Eval(a.args[0])
		if mask, isInt := v.Int64(); isInt && mask > 0 && mask <= math.MaxUint32 {
			all |= xtypes.Representations(mask)
		} else if ok {
			c.report.Errorf(a.pos, "@data_representation takes XCDR1, XCDR2 or XML, joined by |")
		}
	}
	if all == 0 {
		return c.defaults.representations
	}
	return all
}

// aggregate reads the annotations that structs and unions share, but for extensibility.
func (c *Checker) aggregate(s *site, d *Decl, decl *xtypes.Decl) xtypes.Aggregate {
	out := xtypes.Aggregate{AutoIDHash: c.autoIDHash(s), Representations: c.representations(s)}
	decl.Nested = c.flag(s, "nested", !c.flag(s, "top_level", !c.defaults.nested))
	if a := s.take("topic"); a != nil {
		if platform := c.text(a, 1, "*"); platform == "*" || strings.EqualFold(platform, "DDS") {
			out.Topic, out.TopicName, decl.Nested = true, c.text(a, 0, ""), false
		}
	}
	if out.Representations != 0 && out.Representations&(xtypes.XCDR1|xtypes.XCDR2) == 0 {
		c.noTopic(d, d.Pos, "it allows neither XCDR1 nor XCDR2")
	}
	return out
}
