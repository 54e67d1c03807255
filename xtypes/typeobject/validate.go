package typeobject

import (
	"math"
	"slices"

	"github.com/zdds-go/zdds/xtypes"
)

// validate checks all that users of the model take for granted. The first
// checks make the walks of the later ones finite.
func (r *reader) validate(root xtypes.Named) {
	groups := xtypes.Components(root, xtypes.Uses)
	r.checkDepth(groups)
	r.checkFinite(slices.Concat(groups...))
	for t := range xtypes.Reachable(root) {
		if r.err != nil {
			return
		}
		if problem := r.problem(t); problem != "" {
			r.fail("%v %q %s", t.Kind(), t, problem)
		}
	}
}

func (r *reader) checkDepth(groups [][]xtypes.Named) {
	depths := map[xtypes.Named]int{}
	for _, group := range groups {
		depth := 0
		for _, t := range group {
			for _, used := range xtypes.Uses(t) {
				depth = max(depth, depths[used])
			}
		}
		depth += len(group)
		if depth > maxDepth {
			r.fail("%w", errTooDeep)
		}
		for _, t := range group {
			depths[t] = depth
		}
	}
}

// checkFinite refuses a type that contains or extends itself.
func (r *reader) checkFinite(types []xtypes.Named) {
	for _, group := range xtypes.StronglyConnected(types, xtypes.Holds) {
		if t := group[0]; len(group) > 1 || slices.Contains(xtypes.Holds(t), t) {
			r.fail("%v %q contains itself", t.Kind(), t)
		}
	}
}

// problem says what is wrong with t itself, or returns "".
func (r *reader) problem(t xtypes.Type) string {
	switch t := t.(type) {
	case *xtypes.Array:
		if len(t.Dims) == 0 || slices.Contains(t.Dims, 0) || t.Len() > math.MaxInt32 {
			return "has impossible dimensions"
		}
	case *xtypes.Map:
		_, isScalar := xtypes.Holder(t.Key.Type)
		if _, isText := xtypes.Resolve(t.Key.Type).(*xtypes.String); !isText && !isScalar {
			return "has a key that is no number or string"
		}
	case *xtypes.Struct:
		if base := t.BaseStruct(); t.Base != nil && (base == nil || base.Extensibility != t.Extensibility) {
			return "extends what is not a struct of its own extensibility"
		}
		all := t.AllMembers()
		r.count(len(all) - len(t.Members))
		return memberProblem(all)
	case *xtypes.Union:
		return r.unionProblem(t)
	case *xtypes.Enum:
		return enumProblem(t)
	case *xtypes.Bitmask:
		outside := func(f *xtypes.Flag) bool { return f.Position >= t.BitBound }
		if len(t.Flags) == 0 || t.BitBound > 64 || slices.ContainsFunc(t.Flags, outside) || repeats(t.Flags, func(f *xtypes.Flag) uint16 { return f.Position }) {
			return "has no flags, or ones that do not fit its bit bound"
		}
	}
	return ""
}

func repeats[T any, K comparable](items []T, key func(T) K) bool {
	seen := make(map[K]bool, len(items))
	for _, item := range items {
		seen[key(item)] = true
	}
	return len(seen) < len(items)
}

func canDiscriminate(t xtypes.Type) bool {
	holder, ok := xtypes.Holder(t)
	return ok && !holder.IsFloat() && xtypes.Resolve(t).Kind() != xtypes.KindBitset
}

func memberProblem(members []*xtypes.Member) string {
	if repeats(members, func(m *xtypes.Member) uint32 { return m.ID }) {
		return "has two members with one id"
	}
	named := slices.DeleteFunc(slices.Clone(members), func(m *xtypes.Member) bool { return m.Name == "" })
	if repeats(named, func(m *xtypes.Member) string { return m.Name }) {
		return "has two members with one name"
	}
	if slices.ContainsFunc(members, func(m *xtypes.Member) bool { return m.ID > xtypes.MaxMemberID }) {
		return "has a member id over 28 bits"
	}
	if slices.ContainsFunc(members, func(m *xtypes.Member) bool { return m.Key && m.Optional }) {
		return "has an optional key"
	}
	return ""
}

func (r *reader) unionProblem(t *xtypes.Union) string {
	if !canDiscriminate(t.Discriminator.Type) {
		return "has a discriminator that is no integer"
	}
	var members []*xtypes.Member
	var labels []int64
	for _, b := range t.Branches {
		members, labels = append(members, &b.Member), append(labels, b.Labels...)
		if b.IsDefault && b != t.DefaultBranch() || !b.IsDefault && len(b.Labels) == 0 {
			return "has a branch that nothing selects"
		}
		if b.ID == 0 && t.Extensibility == xtypes.Mutable {
			return "has a branch with the id of its discriminator"
		}
	}
	if len(members) == 0 || repeats(labels, func(label int64) int64 { return label }) {
		return "has no cases, or two with one label"
	}
	if enum, ok := xtypes.Resolve(t.Discriminator.Type).(*xtypes.Enum); ok && r.count(len(enum.Literals)) {
		values := map[int64]bool{}
		for _, l := range enum.Literals {
			values[int64(l.Value)] = true
		}
		if slices.ContainsFunc(labels, func(label int64) bool { return !values[label] }) {
			return "has a label that its enum lacks"
		}
	}
	return memberProblem(members)
}

func enumProblem(t *xtypes.Enum) string {
	// A value may fill the bits as a signed or as an unsigned number.
	outside := func(l *xtypes.Literal) bool { return int64(l.Value)>>t.BitBound > 0 || l.Value>>(t.BitBound-1) < -1 }
	if t.BitBound < 1 || t.BitBound > 32 || slices.ContainsFunc(t.Literals, outside) {
		return "has values that do not fit its bit bound"
	}
	if len(t.Literals) == 0 || repeats(t.Literals, func(l *xtypes.Literal) int32 { return l.Value }) {
		return "has no literals, or two with one value"
	}
	return ""
}

func bitsetProblem(t *xtypes.Bitset) string {
	end := 0
	for _, f := range t.Fields {
		fits := f.Holder.IsInteger() && int(f.Bits) <= 8*f.Holder.Size() || f.Holder == xtypes.Bool && f.Bits == 1
		if !fits || f.Bits == 0 || int(f.Position) < end {
			return "has fields that overlap or do not fit their types"
		}
		end = int(f.Position) + int(f.Bits)
	}
	if end > 64 {
		return "has more than 64 bits"
	}
	return ""
}
