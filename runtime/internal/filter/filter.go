// Package filter compiles content filters (DDS 1.4, annex B) against a type, and applies them to
// payloads. It reads only the members that an expression names, and allocates nothing to do so.
//
// A comparison with a member that is absent, or is NaN, is unknown, as with SQL's NULL.
//
// Vendors read the same text differently, so a [Filter] also tells whether theirs can disagree with it.
package filter

import (
	"math"

	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Filter is a compiled expression. It never changes, so it may be shared.
type Filter struct {
	// Canonical is the expression with its parameters written in, and parentheses wherever vendors group differently.
	Canonical string
	// Portable says that any vendor's writer which accepts Canonical sends all that this filter passes.
	Portable bool
	// Unambiguous says that the expression, as it was given, means the same to every vendor.
	Unambiguous bool

	root condition
	typ  *cdr.Type
}

// NeedsEveryWrite reports whether a reader needs even the values that its filter refuses, so that no writer
// may withhold them. Such a value still meets a deadline, takes ownership, outdates older ones or asserts liveliness.
func NeedsEveryWrite(q *qos.Reader) bool {
	return q.Ownership == qos.Exclusive || q.Deadline != 0 || q.DestinationOrder == qos.BySource || q.Liveliness == qos.ManualByTopic
}

// Passes is a reader's test of a sample. It gives no verdict on one that is malformed, or that
// is from an older version of the type and lacks a member.
func (f *Filter) Passes(s *Sample) (passes, ok bool) {
	s.begin(f.typ, math.MaxInt64, false)
	passes = f.root.test(s) == yes
	return passes, !s.failed
}

// MayPass is a writer's test of a sample for a peer's reader. It passes one that would cost too much
// to judge, and for another vendor's reader one on which the two may disagree.
func (f *Filter) MayPass(s *Sample, foreign bool) bool {
	s.begin(f.typ, baseWork+workPerByte*int64(len(s.payload)), foreign)
	result := f.root.test(s)
	return result == yes || s.failed || foreign && result == unknown
}
