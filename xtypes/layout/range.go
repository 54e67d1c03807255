package layout

import (
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
)

// A Range is the limits that @range, @min and @max put on a number. One that is not given is nil.
type Range struct{ Min, Max xtypes.Value }

// RangeOf returns the limits that writing and reading hold m to.
func RangeOf(m *xtypes.Member) Range {
	p, _ := xtypes.Resolve(m.Type).(xtypes.Primitive)
	c := m.EffectiveConstraints()
	return Range{limitOf(p, c.Min), limitOf(p, c.Max)}
}

// limitOf returns v if it can be compared with values of p. That of a peer's type may be anything.
func limitOf(p xtypes.Primitive, v xtypes.Value) xtypes.Value {
	var suits bool
	switch v.(type) {
	case xtypes.IntValue:
		suits = p.IsSigned()
	case xtypes.UintValue:
		suits = p.IsUnsigned()
	case xtypes.FloatValue:
		suits = p == xtypes.Float32 || p == xtypes.Float64
	}
	if !suits {
		return nil
	}
	return v
}

// Limited reports whether r has a limit.
func (r Range) Limited() bool { return r != Range{} }

// String says in words what r allows.
func (r Range) String() string {
	switch {
	case r.Min == nil:
		return fmt.Sprint("at most ", r.Max)
	case r.Max == nil:
		return fmt.Sprint("at least ", r.Min)
	}
	return fmt.Sprintf("from %v to %v", r.Min, r.Max)
}
