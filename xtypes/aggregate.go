package xtypes

import (
	"crypto/md5"
	"encoding/binary"
	"slices"
)

// Aggregate is what structs and unions have beyond other declared types.
type Aggregate struct {
	AutoIDHash bool // @autoid(HASH), on the type or a module around it
	// Topic is set by @topic or a vendor's equivalent.
	Topic bool
	// TopicName is @topic's name parameter, if given.
	TopicName string
	// Representations is what @data_representation allows; 0 leaves it open.
	Representations Representations
}

// Struct is a structure.
type Struct struct {
	Decl
	Aggregate
	// Base is nil, a *Struct, or an alias of one. See [Struct.BaseStruct].
	Base Type
	// Members are the struct's own serialized members, in declaration order.
	Members []*Member
	// NonSerialized are its @non_serialized members. They exist in a program's
	// value only: they have no id and are in no encoding or TypeObject.
	NonSerialized []*Member
}

// Member is a member of a struct, or the value of a union's branch.
type Member struct {
	Name     string
	NameHash NameHash
	ID       uint32
	Type     Type

	// HasHashID is set by @hashid, and HashID is its argument, if any.
	HasHashID bool
	HashID    string

	Key            bool
	Optional       bool
	External       bool
	MustUnderstand bool // as annotated; not implied by Key
	TryConstruct   TryConstruct

	// KeyPaths, on a key of struct type, names the parts of it that are the
	// key, in place of that struct's own keys. Vendors' pragmas can say this;
	// XTypes cannot. [Struct.NestedKeys] applies it.
	KeyPaths [][]string

	Constraints
	Notes
}

// Union is a discriminated union.
type Union struct {
	Decl
	Aggregate
	Discriminator Discriminator
	Branches      []*Branch // in declaration order
}

// Discriminator is the member of a union that selects a branch. In a mutable
// union its member id is 0.
type Discriminator struct {
	// Type is a boolean, character, integer, enum or bitmask, or an alias of one.
	Type         Type
	Key          bool
	TryConstruct TryConstruct
	Default      Value // @default, or nil
}

// Branch is one alternative of a union.
type Branch struct {
	Member
	// Labels are the discriminator values that select the branch: 0 or 1 for
	// a boolean, the code of a character, the bits of an unsigned integer.
	Labels    []int64
	IsDefault bool
}

// Kind implements [Type].
func (*Struct) Kind() Kind { return KindStruct }

// Kind implements [Type].
func (*Union) Kind() Kind { return KindUnion }

// BaseStruct returns the struct that t extends, or nil.
func (t *Struct) BaseStruct() *Struct {
	base, _ := Resolve(t.Base).(*Struct)
	return base
}

// AllMembers returns the serialized members of t's bases and then its own.
func (t *Struct) AllMembers() []*Member {
	return t.appendMembers(nil)
}

func (t *Struct) appendMembers(to []*Member) []*Member {
	if base := t.BaseStruct(); base != nil {
		to = base.appendMembers(to)
	}
	return append(to, t.Members...)
}

// Select returns the branch that a discriminator value selects, or nil.
func (t *Union) Select(label int64) *Branch {
	for _, b := range t.Branches {
		if slices.Contains(b.Labels, label) {
			return b
		}
	}
	return t.DefaultBranch()
}

// DefaultBranch returns the branch labelled default, or nil.
func (t *Union) DefaultBranch() *Branch {
	for _, b := range t.Branches {
		if b.IsDefault {
			return b
		}
	}
	return nil
}

// LabelOf returns a discriminator value that selects b. A default branch has
// none if the other labels take every value.
func (t *Union) LabelOf(b *Branch) (int64, bool) {
	if len(b.Labels) > 0 {
		return b.Labels[0], true
	}
	return t.UnusedLabel()
}

// UnusedLabel returns the first discriminator value that no label names, which
// selects the default branch or none. It fails if the labels cover every value.
func (t *Union) UnusedLabel() (int64, bool) {
	used := map[int64]bool{}
	for _, b := range t.Branches {
		for _, l := range b.Labels {
			used[l] = true
		}
	}
	if enum, ok := Resolve(t.Discriminator.Type).(*Enum); ok {
		for _, l := range enum.Literals {
			if !used[int64(l.Value)] {
				return int64(l.Value), true
			}
		}
		return 0, false
	}
	holder, _ := Holder(t.Discriminator.Type)
	bits := min(8*holder.Size(), 32)
	if holder == Bool {
		bits = 1
	} else if mask, ok := Resolve(t.Discriminator.Type).(*Bitmask); ok {
		bits = min(bits, int(mask.BitBound))
	}
	for label := range int64(1) << bits {
		if holder.IsSigned() {
			label = label << (64 - bits) >> (64 - bits)
		}
		if !used[label] {
			return label, true
		}
	}
	return 0, false
}

// MaxMemberID is the largest member id.
const MaxMemberID = 0x0fffffff

// NameHash stands for a name in a minimal TypeObject, where the name itself is
// absent. Whoever builds a member, literal, flag or named bitfield sets it.
type NameHash [4]byte

// HashName returns the hash of a member's name.
func HashName(name string) NameHash {
	sum := md5.Sum([]byte(name))
	return NameHash(sum[:4])
}

// HashedID returns the member id that @hashid derives from name.
func HashedID(name string) uint32 {
	hash := HashName(name)
	return binary.LittleEndian.Uint32(hash[:]) & MaxMemberID
}
