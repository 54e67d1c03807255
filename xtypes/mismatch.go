package xtypes

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Mismatch says why a reader's type is not assignable from a writer's.
type Mismatch struct {
	// Member is the path to the member that differs, such as "route[].speed".
	// It is empty if the types differ as a whole.
	Member string
	Reason string
}

// Error returns the member and the reason, with a peer's control characters escaped.
func (m *Mismatch) Error() string {
	text := "the type " + m.Reason
	if m.Member != "" {
		text = "member " + m.Member + " " + m.Reason
	}
	quoted := strconv.QuoteToGraphic(text)
	return quoted[1 : len(quoted)-1]
}

func mismatch(format string, args ...any) *Mismatch {
	return &Mismatch{Reason: fmt.Sprintf(format, args...)}
}

func differs[T any](what string, reader, writer T) *Mismatch {
	return mismatch("%s %v in the reader and %v in the writer", what, reader, writer)
}

// only reports a property that holds on one side.
func only(what string, inReader bool) *Mismatch {
	if inReader {
		return mismatch("%s in the reader only", what)
	}
	return mismatch("%s in the writer only", what)
}

// within puts a step in front of the path of m, which may be nil.
func (m *Mismatch) within(step string) *Mismatch {
	if m != nil {
		if m.Member != "" && !strings.HasPrefix(m.Member, "[") {
			step += "."
		}
		m.Member = step + m.Member
	}
	return m
}

func (m *Mismatch) because(why string) *Mismatch {
	m.Reason += ", and " + why
	return m
}

func memberName(members ...*Member) string {
	name := ""
	for _, m := range members {
		name = cmp.Or(name, m.Name)
	}
	return spell(name, members[0].NameHash)
}

func describe(t Type) string {
	if named, ok := t.(Named); ok {
		return strings.TrimSpace(t.Kind().String() + " " + named.Declaration().Name)
	}
	return t.String()
}

func describeBound(bound uint32) string {
	if bound == 0 {
		return "unbounded"
	}
	return fmt.Sprint("bounded by ", bound)
}

// spell returns a name, or its hash if a minimal TypeObject gave no more.
func spell(name string, hash NameHash) string {
	if name == "" {
		return fmt.Sprintf("#%x", hash[:])
	}
	return name
}
