package check

import (
	"cmp"

	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// memberSet is the names and ids that a struct or union has given out.
type memberSet struct {
	owner  *Decl
	names  map[string]bool
	ids    map[uint32]string
	nextID uint32
	hashed bool
}

func newMemberSet(owner *Decl, hashed bool, inherited []*xtypes.Member) *memberSet {
	set := &memberSet{owner: owner, names: map[string]bool{}, ids: map[uint32]string{}, hashed: hashed}
	for _, m := range inherited {
		set.names[m.Name], set.ids[m.ID], set.nextID = true, m.Name, m.ID+1
	}
	return set
}

// claim adds a name to those of owner's members.
func (c *Checker) claim(names map[string]bool, name syntax.Ident, owner string) {
	if names[name.Text] {
		c.errorf(name.Pos, "%s already has a member named %s", owner, name.Text)
	}
	names[name.Text] = true
}

// member fills in what the members of structs and unions share, but for the id and notes.
func (c *Checker) member(m *xtypes.Member, set *memberSet, t xtypes.Type, declarator *syntax.Declarator, s *site) {
	name, owner := declarator.Name, set.owner
	c.claim(set.names, name, owner.Name)
	m.Name, m.NameHash, m.Type = name.Text, xtypes.HashName(name.Text), c.declared(t, declarator)
	m.External, m.TryConstruct = c.flag(s, "external", false) || declarator.Pointer, c.tryConstruct(s)
	if declarator.Pointer {
		c.report.Warnf(c.pos(name.Pos), "IDL has no pointers, so %s is taken as @external, as Connext takes it", name.Text)
	}
	if array, ok := m.Type.(*xtypes.Array); ok && m.Type != t {
		array.Elem.TryConstruct = m.TryConstruct // IDL has no other place to annotate an array's elements
	}
	m.Constraints = c.constraints(s, m.Type)
	if m.External || m.Optional {
		return
	}
	if part := c.incompletePart(m.Type); part != nil {
		c.errorf(name.Pos, "%s is incomplete here, so %s cannot hold it by value; use a sequence, @external or @optional", part.Name, m.Name)
		m.Type = broken
	}
	owner.size += c.size(m.Type)
	if owner.size > maxSize {
		c.report.Errorf(owner.Pos, "%s is larger than the limit of %d MiB", owner.Name, maxSize>>20)
		owner.size = 0
	}
}

func (c *Checker) assignID(m *xtypes.Member, set *memberSet, name syntax.Ident, s *site) {
	id, explicit := c.number(s, "id", 0, xtypes.MaxMemberID)
	hashID := s.take("hashid")
	m.HasHashID, m.HashID = hashID != nil, c.text(hashID, 0, "")
	switch {
	case explicit && m.HasHashID:
		c.report.Errorf(hashID.pos, "%s cannot have both @id and @hashid", m.Name)
		return
	case explicit:
		m.ID = uint32(id)
	case m.HasHashID || set.hashed:
		m.ID = xtypes.HashedID(cmp.Or(m.HashID, m.Name))
	case set.nextID > xtypes.MaxMemberID:
		c.errorf(name.Pos, "the id of %s would be over the largest, %#x", m.Name, xtypes.MaxMemberID)
		return
	default:
		m.ID = set.nextID
	}
	if other, taken := set.ids[m.ID]; taken && other != m.Name {
		c.errorf(name.Pos, "%s has the same id, %d, as %s", m.Name, m.ID, other)
	}
	set.ids[m.ID], set.nextID = m.Name, m.ID+1
}
