package check

import (
	"slices"

	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// declareAggregate declares a struct or union, or finds its forward declaration.
func (c *Checker) declareAggregate(name syntax.Ident, fresh xtypes.Named, defined bool) (*symbol, *Decl) {
	if sym := c.scope.names[name.Text]; sym != nil && sym.isType() && sym.typ.Kind() == fresh.Kind() {
		if d := c.declOf[sym.typ]; !defined {
			return sym, d
		} else if !d.complete {
			sym.pos = c.pos(name.Pos)
			d.Pos = sym.pos
			return sym, d
		}
	}
	sym := c.declare(name, &symbol{})
	c.open(sym)
	d := c.begin(sym, fresh)
	if !defined {
		c.forward = append(c.forward, d)
	}
	return sym, d
}

func (c *Checker) structure(decl *syntax.Struct, s *site) xtypes.Type {
	sym, d := c.declareAggregate(decl.Name, &xtypes.Struct{}, decl.Defined)
	t, _ := sym.typ.(*xtypes.Struct)
	if !decl.Defined {
		return t
	}
	t.Aggregate = c.aggregate(s, d, &t.Decl)
	c.building(d, func() {
		c.inherit(t, d, decl.Bases, s)
		t.Notes = c.notes(s, "a struct")
		set := newMemberSet(d, t.AutoIDHash, t.AllMembers())
		c.within(sym.scope, func() {
			for _, field := range decl.Fields {
				c.field(t, set, field)
			}
		})
	})
	d.annotatedKey = d.annotatedKey || slices.ContainsFunc(t.Members, func(m *xtypes.Member) bool { return m.Key })
	c.end(d)
	return t
}

// base returns the one type that bases name, if it is of the kind that d is, or nil.
func (c *Checker) base(d *Decl, bases []*syntax.Name) xtypes.Type {
	if len(bases) == 0 {
		return nil
	}
	kind := d.Type.Kind()
	if len(bases) > 1 {
		c.errorf(bases[1].Pos, "a %v can have only one base", kind)
	}
	named := c.namedType(bases[0])
	resolved := xtypes.Resolve(named)
	switch base := c.declOf[resolved]; {
	case resolved == broken:
	case resolved.Kind() != kind:
		c.errorf(bases[0].Pos, "the base of a %v must be a %[1]v, and %v is not", kind, named)
	case base == d:
		c.errorf(bases[0].Pos, "%s cannot be its own base", d.Name)
	case !base.complete:
		c.errorf(bases[0].Pos, "%s is incomplete here: it must be defined before it is a base", base.Name)
	case base.depth >= maxDepth:
		c.errorf(bases[0].Pos, "bases nest deeper than the limit of %d", maxDepth)
	default:
		d.depth, d.size, d.annotatedKey = base.depth+1, base.size, base.annotatedKey
		return named
	}
	return nil
}

func (c *Checker) inherit(t *xtypes.Struct, d *Decl, bases []*syntax.Name, s *site) {
	t.Base = c.base(d, bases)
	base, inherited := c.declOf[xtypes.Resolve(t.Base)], c.config.Extensibility
	if base != nil {
		inherited, d.statedExtensibility = t.BaseStruct().Extensibility, base.statedExtensibility
	}
	var stated *applied
	t.Extensibility, stated = c.extensibility(s, inherited)
	switch {
	case base == nil || t.Extensibility == inherited:
	case base.statedExtensibility:
		c.report.Errorf(stated.pos, "%s is %v, but its base %s is %v; they must agree", t.Name, t.Extensibility, base.Name, inherited)
	default:
		// The two agree under another vendor's default.
		c.report.Warnf(stated.pos, "%s is %v, but its base %s is %v by default, so it gets the base's members as its own", t.Name, t.Extensibility, base.Name, inherited)
	}
	d.statedExtensibility = d.statedExtensibility || stated != nil
}

func (c *Checker) field(t *xtypes.Struct, set *memberSet, field *syntax.Field) {
	m := field.Member
	shared := c.statementSite(m.Annotations, field.Pos, field.EndPos)
	typ := c.memberType(m, shared)
	if len(m.Declarators) == 0 && m.Type.Constructed == nil {
		c.unit.Expected(m.EndPos, "a name", c.report)
	}
	if n := len(m.Declarators); n > 0 {
		c.applyDirectives(shared, m.Declarators[n-1].Name.Pos.Offset, field.EndPos.Offset)
	}
	for i, declarator := range m.Declarators {
		s := &site{annotations: slices.Clip(shared.annotations), comments: shared.comments}
		if i+1 < len(m.Declarators) {
			c.applyDirectives(s, declarator.Name.Pos.Offset, m.Declarators[i+1].Name.Pos.Offset)
		}
		c.structMember(t, set, typ, declarator, s)
	}
}

func (c *Checker) memberType(m *syntax.Member, s *site) xtypes.Type {
	if t := m.Type.Constructed; t != nil {
		return c.use(c.constructed(t, c.typeSite(t, s)), m.Type.Pos)
	}
	return c.typeOf(m.Type)
}

func (c *Checker) structMember(t *xtypes.Struct, set *memberSet, typ xtypes.Type, declarator *syntax.Declarator, s *site) {
	if len(declarator.Dims) == 0 {
		c.annotate(s, declarator.Annotations)
	}
	m := &xtypes.Member{
		Key: c.flag(s, "key", false), Optional: c.flag(s, "optional", false), MustUnderstand: c.flag(s, "must_understand", false),
	}
	serialized := !c.flag(s, "non_serialized", false)
	c.member(m, set, typ, declarator, s)
	switch {
	case m.Key && m.Optional:
		c.errorf(declarator.Name.Pos, "%s cannot be both a key and optional", m.Name)
	case m.Key && !serialized:
		c.errorf(declarator.Name.Pos, "%s cannot be both a key and not serialized", m.Name)
	}
	if serialized {
		c.assignID(m, set, declarator.Name, s)
		t.Members = append(t.Members, m)
	} else {
		t.NonSerialized = append(t.NonSerialized, m)
	}
	m.Notes = c.notes(s, "this member")
}
