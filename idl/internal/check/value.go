package check

import (
	"math"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// words are the values that need no declaration, in any case. ROS has the last three.
var words = map[string]constant.Value{
	"true": constant.MakeBool(true), "false": constant.MakeBool(false),
	"nan": constant.MakeFloat(math.NaN()), "inf": constant.MakeFloat(math.Inf(1)), "infinity": constant.MakeFloat(math.Inf(1)),
}

// eval evaluates an expression whose value is meant for target, which may be nil.
func (c *Checker) eval(unit *syntax.Unit, e *syntax.Expr, target xtypes.Type) (constant.Value, bool) {
	ev := constant.Evaluator{Unit: unit, Report: c.report, Target: target}
	ev.Lookup = func(name *syntax.Name) (constant.Value, bool) {
		if sym := c.lookupConstant(name, target); sym != nil && sym.otherEnum != nil {
			c.report.Errorf(unit.Pos(name.Pos), "%s is a literal of both %s and %s; write %[2]s::%[4]s or %[3]s::%[4]s",
				name, sym.enum.Name, sym.otherEnum.Name, name.Last())
			return constant.Value{}, false
		} else if sym != nil {
			return sym.value, sym.value.Kind != 0
		}
		v, ok := words[strings.ToLower(name.Word())]
		if !ok {
			c.reportUnknown(unit.Pos(name.Pos), name, "constant", slices.Values([]string{"TRUE", "FALSE"}))
		}
		return v, ok
	}
	return ev.Eval(e)
}

// lookupConstant prefers the literals of the enum or bitmask that is expected,
// which many files name without their scope.
func (c *Checker) lookupConstant(name *syntax.Name, target xtypes.Type) *symbol {
	if word := name.Word(); word == "TRUE" || word == "FALSE" {
		return nil
	}
	found := c.lookup(name, func(s *symbol) bool { return s.isConst })
	literals := c.literals[xtypes.Resolve(target)]
	if literals == nil || literals.names[name.Last()] == nil {
		return found
	}
	literal := literals.names[name.Last()]
	if len(name.Parts) == 1 && !name.Absolute || found != nil && found.otherEnum != nil && found.name == literal.name {
		return literal
	}
	return found
}

// value returns the value of e as one of type t, or nil after an error.
func (c *Checker) value(unit *syntax.Unit, e *syntax.Expr, t xtypes.Type) xtypes.Value {
	if !usable(t) {
		return nil
	}
	v, ok := c.eval(unit, e, t)
	if !ok {
		return nil
	}
	return c.fit(unit.Pos(e.Pos), v, t)
}

func (c *Checker) fit(pos source.Pos, v constant.Value, t xtypes.Type) xtypes.Value {
	value, err := constant.Fit(v, t)
	if value == nil {
		c.report.Errorf(pos, "%v", err)
	} else if err != nil {
		c.report.Warnf(pos, "%v", err)
	}
	return value
}

// integer returns the value of e, which must be from least to most. After an error it is least.
func (c *Checker) integer(e *syntax.Expr, what string, least, most int64) (int64, bool) {
	return c.integerIn(c.unit, e, what, least, most)
}

func (c *Checker) integerIn(unit *syntax.Unit, e *syntax.Expr, what string, least, most int64) (int64, bool) {
	v, ok := c.eval(unit, e, nil)
	if !ok {
		return least, false
	}
	n, ok := v.Int64()
	if !ok || n < least || n > most {
		c.report.Errorf(unit.Pos(e.Pos), "%s must be an integer from %d to %d, not %v", what, least, most, v)
		return least, false
	}
	return n, true
}

// defaultValue returns the value of @default for type t, or nil.
func (c *Checker) defaultValue(s *site, t xtypes.Type) xtypes.Value {
	a := s.take("default")
	if a == nil || !usable(t) {
		return nil
	}
	elem, least, most := listShape(t)
	if elem == nil {
		return c.value(a.unit, a.args[0], t)
	}
	// rosidl writes a list as a string: "(1, 2, 3)".
	pos := a.unit.Pos(a.args[0].Pos)
	text, ok := c.value(a.unit, a.args[0], &xtypes.String{}).(xtypes.StringValue)
	if !ok || !usable(elem) {
		return nil
	}
	_, isText := xtypes.Resolve(elem).(*xtypes.String)
	unit, items, err := syntax.ParseList(string(text), isText, pos)
	if err != nil {
		c.report.Errorf(pos, "the default of %v must be a list such as \"(1, 2)\": %v", t, err)
		return nil
	}
	if n := uint64(len(items)); n < least || n > most {
		c.report.Errorf(pos, "the default's length, %d, does not fit %v", n, t)
		return nil
	}
	list := xtypes.ListValue{}
	for _, item := range items {
		list = append(list, c.value(unit, item, elem))
	}
	return list
}

// listShape returns the element type and the lengths of a list that can have a default.
func listShape(t xtypes.Type) (elem xtypes.Type, least, most uint64) {
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Sequence:
		return t.Elem.Type, 0, uint64(t.Bound-1) + 1
	case *xtypes.Array:
		if len(t.Dims) == 1 {
			return t.Elem.Type, t.Len(), t.Len()
		}
	}
	return nil, 0, 0
}

// constraints reads the annotations that describe values of t.
func (c *Checker) constraints(s *site, t xtypes.Type) xtypes.Constraints {
	out := xtypes.Constraints{Default: c.defaultValue(s, t), Unit: c.text(s.take("unit"), 0, "")}
	p, _ := xtypes.Resolve(t).(xtypes.Primitive)
	if !p.IsInteger() && !p.IsFloat() && xtypes.Resolve(t).Kind() != xtypes.KindFixed && usable(t) {
		for _, name := range []string{"range", "min", "max"} {
			if a := s.take(name); a != nil {
				c.report.Warnf(a.pos, "@%s applies to numbers, not to %v, and is ignored", name, t)
			}
		}
		return out
	}
	var last *applied
	read := func(name string, arg int, to *xtypes.Value) {
		if a := s.take(name); a != nil && a.args[arg] != nil {
			last, *to = a, c.value(a.unit, a.args[arg], t)
		}
	}
	read("range", 0, &out.Min)
	read("range", 1, &out.Max)
	read("min", 0, &out.Min)
	read("max", 0, &out.Max)
	if constant.Less(out.Max, out.Min) {
		c.report.Errorf(last.pos, "the minimum %v is greater than the maximum %v", out.Min, out.Max)
	} else if constant.Less(out.Default, out.Min) || constant.Less(out.Max, out.Default) {
		c.report.Errorf(s.take("default").pos, "the default %v is outside the range", out.Default)
	}
	return out
}
