package check

import (
	"slices"

	"github.com/zdds-go/zdds/idl/internal/syntax"
)

// declareForeign declares an interface or the like, which may have been declared before.
func (c *Checker) declareForeign(kind string, name syntax.Ident) *symbol {
	if sym := c.scope.names[name.Text]; sym != nil && sym.scope != nil && sym.scope.inInterface {
		return sym
	}
	sym := c.declare(name, &symbol{})
	sym.typ = foreign(kind + " " + sym.name)
	c.open(sym).inInterface = true
	return sym
}

func (c *Checker) leaveOut(sym *symbol, at syntax.Index) {
	c.report.Warnf(c.pos(at), "%v is left out: it is not a data type", sym.typ)
}

func (c *Checker) corbaInterface(d *syntax.Definition) {
	decl := d.Interface
	if decl.Boxed != nil {
		c.constructed(decl.Boxed, nil)
	}
	sym := c.declareForeign(decl.Kind, decl.Name)
	if decl.Body == nil && decl.Boxed == nil && len(decl.Header) == 0 {
		return
	}
	c.leaveOut(sym, decl.Name.Pos)
	for _, name := range decl.Bases {
		base := c.lookup(name, func(s *symbol) bool { return s.scope != nil && s.scope.inInterface })
		if base == nil {
			continue
		}
		for _, s := range append([]*scope{base.scope}, base.scope.inherited...) {
			if len(sym.scope.inherited) < maxDepth && !slices.Contains(sym.scope.inherited, s) {
				sym.scope.inherited = append(sym.scope.inherited, s)
			}
		}
	}
	if decl.Body != nil {
		c.within(sym.scope, func() { c.definitions(decl.Body, d.EndPos.Offset-2) })
	}
}

func (c *Checker) exception(decl *syntax.Exception) {
	sym := c.declareForeign("exception", decl.Name)
	c.leaveOut(sym, decl.Name.Pos)
	c.within(sym.scope, func() {
		for _, field := range decl.Fields {
			if t := field.Member.Type.Constructed; t != nil {
				c.constructed(t, nil)
			}
		}
	})
}

var definitionKeywords = []string{
	"module", "struct", "union", "enum", "bitmask", "bitset", "typedef", "const", "interface", "exception", "valuetype",
}

// otherStatement handles what the grammar passed over: in an interface, its
// operations and attributes.
func (c *Checker) otherStatement(s *syntax.Skipped) {
	first, second := c.unit.Tokens[s.Pos.Offset], c.unit.Tokens[s.Pos.Offset+1]
	switch {
	case first.Is("native") && !second.Is(";"):
		name := syntax.Ident{Pos: syntax.Index{Offset: s.Pos.Offset + 1}, Text: syntax.Unescape(second.Text)}
		c.leaveOut(c.declareForeign("native", name), name.Pos)
	case c.scope.inInterface || first.Is("typeid") || first.Is("typeprefix"):
	case first.Is("import"):
		c.report.Warnf(first.Pos, "import is ignored; use #include")
	default:
		hint := c.report.Suggest(first.Text, slices.Values(definitionKeywords))
		c.report.Errorf(first.Pos, "expected a definition, found %.40q%s", first.Text, hint)
	}
}

// spreadLacks leaves out every type that needs one with no place in DDS.
func (c *Checker) spreadLacks() {
	var queue []*Decl
	for _, d := range c.decls {
		if d.lacks != "" {
			queue = append(queue, d)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		if d.Name != "" {
			c.report.Warnf(d.Pos, "%s is left out: it needs %s", d.Name, d.lacks)
		}
		for _, user := range d.users {
			if user.lacks == "" {
				user.lacks = d.lacks
				queue = append(queue, user)
			}
		}
	}
}
