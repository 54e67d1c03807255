package check

import (
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

func (c *Checker) typedef(m *syntax.Member, s *site) {
	c.annotate(s, m.Annotations)
	if len(m.Declarators) == 0 {
		c.unit.Expected(m.EndPos, "a name", c.report)
		return
	}
	var target xtypes.Type
	if m.Type.Constructed != nil {
		target = c.constructed(m.Type.Constructed, c.typeSite(m.Type.Constructed, s))
	}
	for _, declarator := range m.Declarators {
		if declarator.Pointer {
			c.report.Warnf(c.pos(declarator.Name.Pos), "IDL has no pointers, so %s stands for the value, which is encoded the same", declarator.Name.Text)
		}
		alias := &xtypes.Alias{}
		d := &Decl{Type: alias}
		c.building(d, func() {
			t := target
			if t == nil {
				t = c.typeOf(m.Type)
			}
			alias.Target = c.declared(c.use(t, m.Type.Pos), declarator)
		})
		c.declareAlias(declarator.Name, alias, d, s)
	}
}

func (c *Checker) declareAlias(name syntax.Ident, alias *xtypes.Alias, d *Decl, s *site) {
	if old := c.scope.names[name.Text]; old != nil && old.isType() && sameTarget(old.typ, alias.Target) {
		return
	}
	sym := c.declare(name, &symbol{typ: alias})
	if isROSHelper(sym.name) {
		sym.typ = alias.Target
		return
	}
	alias.Name, d.Name, d.Pos, d.depth = sym.name, sym.name, sym.pos, 1+c.depth(alias.Target)
	c.declOf[alias] = d
	alias.Constraints = c.constraints(s, alias.Target)
	alias.Nested = c.flag(s, "nested", !c.flag(s, "top_level", true))
	alias.Notes = c.notes(s, "a typedef")
	c.end(d)
}

// sameTarget reports whether a typedef merely repeats old.
func sameTarget(old, target xtypes.Type) bool {
	if alias, ok := old.(*xtypes.Alias); ok && alias != target {
		old = alias.Target
	}
	return old.Kind() == target.Kind() && old.String() == target.String()
}

// isROSHelper recognises the typedefs that rosidl makes for arrays, such as
// pkg::msg::double__36. Many files repeat them and no message has them, so
// they get no declaration of their own.
func isROSHelper(scoped string) bool {
	module := xtypes.LocalName(xtypes.ScopeOf(scoped))
	return (module == "msg" || module == "srv" || module == "action") && strings.Contains(xtypes.LocalName(scoped), "__")
}

func (c *Checker) constant(k *syntax.Const, s *site) {
	d := &Decl{Doc: c.notes(s, "a constant").Doc}
	if k.Type.Name != nil && k.Type.Name.Word() == "fixed" {
		v, _ := c.eval(c.unit, k.Value, &xtypes.Fixed{})
		d.Type = constant.FixedType(v)
	} else {
		c.building(d, func() { d.Type = c.typeOf(k.Type) })
	}
	if _, isAlias := d.Type.(*xtypes.Alias); isAlias || usable(d.Type) || d.Type == broken {
		d.Value = c.value(c.unit, k.Value, d.Type)
	} else {
		c.errorf(k.Type.Pos, "a constant cannot have type %v", d.Type)
	}
	sym := c.declare(k.Name, &symbol{isConst: true, value: constant.Of(d.Type, d.Value)})
	d.Name, d.Pos = sym.name, sym.pos
	if d.Value != nil {
		c.end(d)
	}
}
