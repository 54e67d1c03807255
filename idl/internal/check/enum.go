package check

import (
	"math"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

const defaultBitBound = 32

// enumerated declares an enum or bitmask, and returns its scope and its bit bound.
func (c *Checker) enumerated(decl *syntax.Enum, t xtypes.Named, s *site, maxBits int64) (*scope, uint16) {
	sym := c.declare(decl.Name, &symbol{})
	c.literals[t] = c.open(sym)
	c.end(c.begin(sym, t))
	c.scalarDecl(t, s)
	if len(decl.Literals) == 0 {
		c.errorf(decl.Name.Pos, "%v %s has no values", t.Kind(), sym.name)
	}
	bits, ok := c.number(s, "bit_bound", 1, maxBits)
	if !ok {
		bits = defaultBitBound
	}
	return sym.scope, uint16(bits)
}

// scalarDecl reads the annotations that enums, bitmasks and bitsets share.
func (c *Checker) scalarDecl(t xtypes.Named, s *site) {
	decl := t.Declaration()
	var stated *applied
	decl.Extensibility, stated = c.extensibility(s, min(c.config.Extensibility, xtypes.Appendable))
	if decl.Extensibility == xtypes.Mutable {
		c.report.Warnf(stated.pos, "only structs and unions can be mutable, so %s is appendable", decl.Name)
		decl.Extensibility = xtypes.Appendable
	}
	decl.Nested = c.flag(s, "nested", false)
	s.take("top_level")
}

func (c *Checker) literalSite(l *syntax.Literal) *site {
	end := l.EndPos
	if c.unit.Tokens[end.Offset].Is(",") {
		end.Offset++
	}
	s := c.statementSite(l.Annotations, l.Pos, end)
	c.applyDirectives(s, l.Pos.Offset, end.Offset)
	return s
}

// literalNumber returns the number that a literal is given, by "=" or the annotation, or else next.
// Cyclone DDS's enums are unsigned, so the number may fill the sign bit.
func (c *Checker) literalNumber(l *syntax.Literal, s *site, annotation string, next int64) (int64, bool) {
	unit, e := c.unit, l.Value
	if a := s.take(annotation); a != nil && e != nil {
		c.report.Errorf(a.pos, "%s has both @%s and =", l.Name.Text, annotation)
	} else if a != nil {
		unit, e = a.unit, a.args[0]
	}
	if e == nil {
		n, ok := c.fit(c.pos(l.Name.Pos), constant.MakeInt(next).AsBitPattern(), xtypes.Int32).(xtypes.IntValue)
		return int64(n), ok
	}
	v, ok := c.eval(unit, e, nil)
	if !ok {
		return next, false
	}
	n, ok := c.fit(unit.Pos(e.Pos), v.AsBitPattern(), xtypes.Int32).(xtypes.IntValue)
	return int64(n), ok
}

// declareLiteral declares a literal in the enum's scope and in the one around it.
// IDL forbids two enums of a module to share a literal's name, but Connext, OpenSplice and Fast DDS do not.
func (c *Checker) declareLiteral(name syntax.Ident, t *xtypes.Enum, own *scope, n int64) {
	sym := &symbol{isConst: true, value: constant.Of(t, xtypes.IntValue(n)), enum: t}
	old := c.scope.names[name.Text]
	if old == nil || old.enum == nil || old.enum.Name == t.Name || own.names[name.Text] != nil {
		own.add(name.Text, c.declare(name, sym))
		return
	}
	sym.name, sym.pos = old.name, c.pos(name.Pos)
	c.report.Warnf(sym.pos, "%s is also a literal of %s, which IDL forbids and some compilers refuse", name.Text, old.enum.Name)
	own.add(name.Text, sym)
	shared := *old
	shared.otherEnum = t
	c.scope.add(name.Text, &shared)
}

func (c *Checker) enum(decl *syntax.Enum, s *site) xtypes.Type {
	t := &xtypes.Enum{IgnoreLiteralNames: c.flag(s, "ignore_literal_names", false)}
	var own *scope
	own, t.BitBound = c.enumerated(decl, t, s, 32)
	t.Notes = c.notes(s, "an enum")
	most := min(int64(1)<<t.BitBound-1, math.MaxInt32)
	named, next, hasDefault := map[int64]string{}, int64(0), false
	for _, l := range decl.Literals {
		s := c.literalSite(l)
		n, ok := c.literalNumber(l, s, "value", next)
		switch other, taken := named[n]; {
		case !ok:
		case n > most || n < -int64(1)<<(t.BitBound-1):
			c.errorf(l.Name.Pos, "%s is %d, which does not fit the %d bits of %s", l.Name.Text, n, t.BitBound, t.Name)
		case taken:
			c.errorf(l.Name.Pos, "%s has the same value, %d, as %s", l.Name.Text, n, other)
		default:
			named[n] = l.Name.Text
		}
		literal := &xtypes.Literal{
			Name: l.Name.Text, NameHash: xtypes.HashName(l.Name.Text), Value: int32(n), IsDefault: c.flag(s, "default_literal", false),
		}
		if literal.IsDefault && hasDefault {
			c.errorf(l.Name.Pos, "%s already has a @default_literal", t.Name)
		}
		literal.Notes = c.notes(s, "an enumerator")
		t.Literals, next, hasDefault = append(t.Literals, literal), n+1, hasDefault || literal.IsDefault
		c.declareLiteral(l.Name, t, own, n)
	}
	return t
}

func (c *Checker) bitmask(decl *syntax.Enum, s *site) xtypes.Type {
	t := &xtypes.Bitmask{}
	var own *scope
	own, t.BitBound = c.enumerated(decl, t, s, 64)
	t.Notes = c.notes(s, "a bitmask")
	named, next := map[int64]string{}, int64(0)
	for _, l := range decl.Literals {
		s, name := c.literalSite(l), l.Name.Text
		if l.Value != nil {
			c.errorf(l.Value.Pos, "a flag has no value; give its bit with @position")
		}
		n, ok := c.literalNumber(l, s, "position", next)
		switch other, taken := named[n]; {
		case !ok:
		case n < 0 || n >= int64(t.BitBound):
			c.errorf(l.Name.Pos, "%s is at position %d, but %s has only positions 0 to %d", name, n, t.Name, t.BitBound-1)
		case taken:
			c.errorf(l.Name.Pos, "%s has the same position, %d, as %s", name, n, other)
		default:
			named[n] = name
		}
		flag := &xtypes.Flag{Name: name, NameHash: xtypes.HashName(name), Position: uint16(n), Notes: c.notes(s, "a flag")}
		t.Flags, next = append(t.Flags, flag), n+1
		sym := &symbol{isConst: true, value: constant.MakeUint(1 << flag.Position)}
		c.within(own, func() { c.declare(l.Name, sym) })
		if c.scope.names[name] == nil {
			outer := *sym
			outer.yields = true
			c.scope.add(name, &outer)
		}
	}
	return t
}
