package check

import (
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

const maxBits = 64

func (c *Checker) bitset(decl *syntax.Bitset, s *site) xtypes.Type {
	t := &xtypes.Bitset{}
	d := c.begin(c.declare(decl.Name, &symbol{}), t)
	c.scalarDecl(t, s)
	t.Notes = c.notes(s, "a bitset")
	t.Base, _ = xtypes.Resolve(c.base(d, decl.Bases)).(*xtypes.Bitset)
	names := map[string]bool{}
	for _, f := range t.AllFields() {
		names[f.Name] = true
	}
	position := t.Bits()
	for _, statement := range decl.Fields {
		field := c.bitfield(statement)
		declared := statement.Names
		if len(declared) == 0 {
			declared = []*syntax.Ident{nil}
		}
		for _, name := range declared {
			field := field
			if name != nil {
				c.claim(names, *name, t.Name)
				field.Name, field.NameHash = name.Text, xtypes.HashName(name.Text)
			}
			field.Position = uint16(position)
			position += int(field.Bits)
			if position <= maxBits {
				t.Fields = append(t.Fields, &field)
			}
		}
	}
	if position > maxBits {
		c.errorf(decl.Name.Pos, "bitset %s has %d bits; the most is %d", t.Name, position, maxBits)
	}
	c.end(d)
	return t
}

// bitfield returns what the fields of one statement share.
func (c *Checker) bitfield(decl *syntax.Bitfield) xtypes.Bitfield {
	bits, _ := c.integer(&decl.Bits.Expr, "a bitfield's width", 1, maxBits)
	field := xtypes.Bitfield{Bits: uint8(bits), Holder: xtypes.UnsignedHolder(int(bits))}
	if bits == 1 {
		field.Holder = xtypes.Bool
	} else if field.Holder == xtypes.Uint8 {
		field.Holder = xtypes.Byte
	}
	if decl.Holder != nil {
		t := c.typeOf(decl.Holder)
		switch p, _ := xtypes.Resolve(t).(xtypes.Primitive); {
		case p == xtypes.Bool && bits == 1 || p.IsInteger() && int(bits) <= 8*p.Size():
			field.Holder = p
		case t != broken:
			c.errorf(decl.Holder.Pos, "%v cannot hold a bitfield of %d bits", t, bits)
		}
	}
	s := c.statementSite(decl.Annotations, decl.Pos, decl.EndPos)
	field.Default = c.defaultValue(s, field.Holder)
	field.Notes = c.notes(s, "a bitfield")
	return field
}
