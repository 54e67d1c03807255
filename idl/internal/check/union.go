package check

import (
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

func (c *Checker) union(decl *syntax.Union, s *site) xtypes.Type {
	sym, d := c.declareAggregate(decl.Name, &xtypes.Union{}, decl.Switch != nil)
	t, _ := sym.typ.(*xtypes.Union)
	if decl.Switch == nil {
		return t
	}
	t.Aggregate = c.aggregate(s, d, &t.Decl)
	t.Extensibility, _ = c.extensibility(s, c.config.Extensibility)
	t.Notes = c.notes(s, "a union")
	if len(decl.Cases) == 0 {
		c.errorf(decl.Name.Pos, "union %s has no cases", t.Name)
	}
	set := newMemberSet(d, t.AutoIDHash, nil)
	if t.Extensibility == xtypes.Mutable || c.config.UnionIDsFromOne {
		set.nextID = 1
	}
	c.building(d, func() {
		c.within(sym.scope, func() {
			c.discriminator(t, decl)
			labels := &labelSet{values: map[int64]bool{}}
			for _, branch := range decl.Cases {
				c.branch(t, set, labels, branch)
			}
		})
	})
	if b := t.DefaultBranch(); b != nil && usable(t.Discriminator.Type) {
		if _, selectable := t.LabelOf(b); !selectable {
			c.report.Warnf(c.pos(decl.Name.Pos), "%s has a case for every value, so nothing selects its default branch, %s", t.Name, b.Name)
		}
	}
	c.end(d)
	return t
}

func (c *Checker) discriminator(t *xtypes.Union, decl *syntax.Union) {
	s := c.newSite(decl.Switch.Annotations)
	typ := c.typeOf(decl.Switch.Type)
	if len(decl.Cases) > 0 {
		c.applyDirectives(s, decl.Switch.Type.Pos.Offset, decl.Cases[0].Pos.Offset)
	}
	if p, ok := xtypes.Holder(typ); usable(typ) && (!ok || p.IsFloat() || xtypes.Resolve(typ).Kind() == xtypes.KindBitset) {
		c.errorf(decl.Switch.Type.Pos, "a discriminator must be an integer, character, boolean, enum or bitmask, not %v", typ)
		typ = broken
	}
	t.Discriminator = xtypes.Discriminator{
		Type: typ, Key: c.flag(s, "key", false), TryConstruct: c.tryConstruct(s), Default: c.defaultValue(s, typ),
	}
	c.notes(s, "a discriminator")
}

// labelSet is the labels that a union has used.
type labelSet struct {
	values     map[int64]bool
	hasDefault bool
}

func (c *Checker) branch(t *xtypes.Union, set *memberSet, labels *labelSet, decl *syntax.Case) {
	b := &xtypes.Branch{}
	for _, label := range decl.Labels {
		c.label(t, b, labels, label)
	}
	m := decl.Member
	s := c.statementSite(append(decl.Annotations, m.Annotations...), decl.Pos, decl.EndPos)
	if len(s.comments) == 0 {
		s.addComment(c.unit.Tokens[m.Type.Pos.Offset].Doc)
	}
	typ := c.memberType(m, s)
	if len(m.Declarators) == 0 {
		c.unit.Expected(m.EndPos, "a name", c.report)
		return
	}
	if len(m.Declarators) > 1 {
		c.errorf(m.Declarators[1].Name.Pos, "a case has only one member")
	}
	declarator := m.Declarators[0]
	if len(declarator.Dims) == 0 {
		c.annotate(s, declarator.Annotations)
	}
	c.applyDirectives(s, declarator.Name.Pos.Offset, decl.EndPos.Offset)
	c.member(&b.Member, set, typ, declarator, s)
	c.assignID(&b.Member, set, declarator.Name, s)
	if b.ID == 0 && t.Extensibility == xtypes.Mutable {
		c.report.Warnf(c.pos(declarator.Name.Pos), "%s has id 0, as the discriminator does; OpenDDS allows this, but other vendors may not", b.Name)
	}
	b.Notes = c.notes(s, "a union's branch")
	t.Branches = append(t.Branches, b)
}

func (c *Checker) label(t *xtypes.Union, b *xtypes.Branch, labels *labelSet, label *syntax.Label) {
	if label.Value == nil {
		if labels.hasDefault {
			c.errorf(label.Pos, "union %s already has a default case", t.Name)
		}
		b.IsDefault, labels.hasDefault = true, true
		return
	}
	var n int64
	switch v := c.value(c.unit, label.Value, t.Discriminator.Type).(type) {
	case xtypes.IntValue:
		n = int64(v)
	case xtypes.UintValue:
		n = int64(v)
	case xtypes.BoolValue:
		if v {
			n = 1
		}
	default:
		return
	}
	if labels.values[n] {
		c.errorf(label.Value.Pos, "union %s already has a case for this value", t.Name)
	}
	labels.values[n] = true
	b.Labels = append(b.Labels, n)
}
