package dynamic

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// A compiler turns a model into codecs.
type compiler struct {
	codecs    map[usage]codec
	costs     costs
	recursive map[xtypes.Named]bool
	minSizes  layout.MinSizes
	err       error
}

// usage is a type with all else that decides its codec.
type usage struct {
	t      xtypes.Type
	trim   bool
	limits layout.Range
	key    bool           // only what is part of a key is encoded
	paths  *xtypes.Member // the key member whose KeyPaths choose those parts, if any
}

func newCompiler(root xtypes.Named) *compiler {
	c := &compiler{codecs: map[usage]codec{}, costs: costs{known: map[xtypes.Type]int{}}, recursive: map[xtypes.Named]bool{}}
	for _, group := range xtypes.Components(root, xtypes.Uses) {
		for _, t := range group {
			c.recursive[t] = xtypes.IsRecursive(group)
		}
	}
	return c
}

// slot compiles the use of e.Type in the way that u says.
func (c *compiler) slot(e xtypes.Element, optional bool, u usage) slot {
	u.t, u.trim = xtypes.Resolve(e.Type), e.TryConstruct == xtypes.Trim
	if !u.limits.Limited() {
		u.limits = layout.RangeOf(&xtypes.Member{Type: e.Type})
	}
	s := slot{codec: c.codec(u), cost: c.costs.of(u.t)}
	if optional || e.External {
		named, _ := u.t.(xtypes.Named)
		s.codec = &pointer{target: s, optional: optional, nullable: optional || c.recursive[named]}
	}
	if optional {
		s.cost = nodeCost
	}
	s.useDefault = e.TryConstruct == xtypes.UseDefault
	return s
}

func (c *compiler) codec(u usage) codec {
	if _, isScalar := xtypes.Holder(u.t); isScalar {
		u = usage{t: u.t, limits: u.limits}
	}
	if c.codecs[u] == nil {
		c.codecs[u] = c.compile(u)
	}
	return c.codecs[u]
}

func (c *compiler) compile(u usage) codec {
	if holder, ok := xtypes.Holder(u.t); ok && holder != xtypes.Float128 {
		return newScalar(u.t, holder, u.limits)
	}
	switch t := u.t.(type) {
	case *xtypes.Struct:
		return c.structure(t, u)
	case *xtypes.Union:
		return c.union(t, u)
	case *xtypes.String:
		return &text{limit{t.Bound, u.trim}, t.Wide}
	case *xtypes.Sequence:
		l := c.list(t.Elem, u)
		l.limit = limit{t.Bound, u.trim}
		return l
	case *xtypes.Array:
		dims, elem := t.Flatten()
		l := c.list(elem, u)
		l.count = 1
		for _, n := range dims {
			l.dims, l.count = append(l.dims, int(n)), l.count*int(n)
		}
		l.block = l.plain != nil && !l.plain.ranged && l.plain.holder != xtypes.Bool && l.framing == cdr.Plain
		return l
	case *xtypes.Map:
		return c.mapping(t, u)
	}
	return newOpaque(u.t)
}

func (c *compiler) list(elem xtypes.Element, u usage) *list {
	l := &list{elem: c.slot(elem, false, usage{key: u.key}), framing: layout.Framing(u.t), minSize: c.minSizes.Of(elem.Type)}
	l.chars = !elem.External && layout.IsChar(elem.Type)
	if _, ok := plainHolder(elem); ok {
		l.plain, l.octets = l.elem.codec.(*scalar), layout.IsOctet(elem.Type)
	}
	return l
}

// plainHolder returns what encodes e, if a collection of e is a run of numbers other than enums.
func plainHolder(e xtypes.Element) (xtypes.Primitive, bool) {
	holder, ok := layout.Scalar(e.Type)
	return holder, ok && !e.External && xtypes.Resolve(e.Type).Kind() != xtypes.KindEnum
}

func (c *compiler) mapping(t *xtypes.Map, u usage) *mapping {
	m := &mapping{
		key:     c.slot(xtypes.Element{Type: t.Key.Type, TryConstruct: t.Key.TryConstruct}, false, usage{}),
		elem:    c.slot(t.Elem, false, usage{key: u.key}),
		framing: layout.Framing(t),
		minSize: c.minSizes.Of(t.Key.Type) + c.minSizes.Of(t.Elem.Type),
		limit:   limit{t.Bound, u.trim},
	}
	m.compare = comparison(m.key.codec)
	if m.compare == nil {
		c.err = fmt.Errorf("a map's key is a %v", xtypes.Resolve(t.Key.Type).Kind())
	}
	return m
}

func (c *compiler) member(m *xtypes.Member, key bool) *member {
	u := usage{key: key, limits: layout.RangeOf(m)}
	if key && len(m.KeyPaths) > 0 {
		u.paths = m
	}
	compiled := &member{
		slot:     c.slot(xtypes.Element{Type: m.Type, External: m.External, TryConstruct: m.TryConstruct}, m.Optional, u),
		name:     cmp.Or(m.Name, fmt.Sprint("member_", m.ID)),
		header:   layout.MemberID(m),
		optional: m.Optional,
		align:    layout.Align(m),
		code:     layout.LengthCode(m.Type),
	}
	p, isPointer := compiled.codec.(*pointer)
	compiled.nullable = isPointer && p.nullable || layout.IsEmptiable(m.Type)
	if !m.Optional {
		compiled.fallback = m.EffectiveConstraints().Default
	}
	if holder, ok := layout.Scalar(m.Type); ok {
		compiled.size = holder.Size()
		if s, ok := compiled.codec.(*scalar); ok && s.enum == nil && !s.ranged {
			compiled.number = s
		}
	}
	return compiled
}

func (c *compiler) structure(t *xtypes.Struct, u usage) *structure {
	s := &structure{aggregate: aggregate{t.Extensibility, c.recursive[t]}, byID: map[uint32]int{}}
	c.codecs[u] = s // for the members that lead back to t
	if u.key {
		c.keyMembers(s, t, cmp.Or(u.paths, &xtypes.Member{}).KeyPaths)
		return s
	}
	for i, m := range t.AllMembers() {
		compiled := c.member(m, false)
		compiled.index = s.width
		s.values++
		if nested, ok := compiled.codec.(*structure); ok && !nested.recursive && !compiled.useDefault && nested.values <= maxInline {
			compiled.inline = nested
			s.values += nested.values
		}
		s.width += compiled.width()
		s.members, s.byID[m.ID] = append(s.members, compiled), i
	}
	if t.Extensibility != xtypes.Mutable {
		s.plan = newPlan(s)
	}
	return s
}

// maxInline is the most members, at all depths, of a struct whose parts are stored inline in the struct that holds it.
const maxInline = 64

// keyMembers makes s the key of t, over the same parts as the whole of t.
func (c *compiler) keyMembers(s *structure, t *xtypes.Struct, paths [][]string) {
	s.whole = new(c.slot(xtypes.Element{Type: t}, false, usage{}))
	whole := s.whole.codec.(*structure)
	s.width, s.values = whole.width, whole.values
	for _, m := range t.NestedKeys(paths) {
		compiled, original := c.member(m, true), whole.members[whole.byID[m.ID]]
		compiled.index = original.index
		if original.inline != nil {
			compiled.inline = compiled.codec.(*structure)
		}
		s.bare = append(s.bare, compiled)
	}
	s.members = slices.SortedFunc(slices.Values(s.bare), func(a, b *member) int { return whole.byID[a.id()] - whole.byID[b.id()] })
	for i, m := range s.members {
		s.byID[m.id()] = i
	}
}

func (c *compiler) union(t *xtypes.Union, u usage) *union {
	d := t.Discriminator
	un := &union{aggregate: aggregate{t.Extensibility, c.recursive[t]}, byLabel: map[uint64]*member{}, labelOnly: u.key && d.Key}
	c.codecs[u] = un // for the branches that lead back to t
	un.discriminator = c.member(&xtypes.Member{
		Name: cdr.DiscriminatorName, Type: d.Type, TryConstruct: d.TryConstruct, Constraints: xtypes.Constraints{Default: d.Default},
	}, false)
	un.discriminator.header = layout.DiscriminatorID
	un.plain = un.unframed() && !un.labelOnly && !un.discriminator.useDefault
	for _, b := range t.Branches {
		m := b.Member
		m.Optional = false // the discriminator already says whether it is there
		compiled := c.member(&m, u.key)
		compiled.index = branchPart
		un.plain = un.plain && !compiled.useDefault
		for _, label := range b.Labels {
			un.byLabel[uint64(label)] = compiled
		}
		if b.IsDefault {
			un.otherwise = compiled
		}
		if label, selectable := t.LabelOf(b); selectable {
			un.branches = append(un.branches, branch{compiled, uint64(label)})
		}
	}
	for label := range un.small {
		un.small[label] = cmp.Or(un.byLabel[uint64(label)], un.otherwise)
	}
	return un
}
