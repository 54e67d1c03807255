package codegen

import (
	"fmt"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// maxTypeSize keeps the copies that a method makes of a value within the largest stack frame.
const maxTypeSize = 256 << 20

// leaveOutOversized warns of the types that are too large for Go, and of those that need one, and returns them.
func (p *plan) leaveOutOversized(facts *facts) map[xtypes.Type]bool {
	users := map[xtypes.Type][]*idl.Decl{}
	left := map[xtypes.Type]bool{}
	var queue []xtypes.Type
	leaveOut := func(d *idl.Decl, why string) {
		if !left[d.Type] {
			left[d.Type], queue = true, append(queue, d.Type)
			p.warnf(d, "%s is left out: %s", d.Name(), why)
		}
	}
	for _, f := range p.prog.Files {
		for _, d := range f.Decls {
			if d.Type == nil {
				continue
			}
			if !isHuge(d.Type) && facts.memoryOf(slot{typ: d.Type}).size > maxTypeSize {
				leaveOut(d, fmt.Sprintf("it takes over %d MiB; use a sequence in place of so large an array", maxTypeSize>>20))
			}
			for _, t := range mentions(d.Type) {
				users[t] = append(users[t], d)
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, d := range users[queue[i]] {
			leaveOut(d, "it needs "+queue[i].String())
		}
	}
	return left
}

// mentions returns the declared types that t's Go definition names.
func mentions(t xtypes.Type) []xtypes.Type {
	parts := xtypes.Parts(t)
	if s, ok := t.(*xtypes.Struct); ok {
		for _, m := range s.NonSerialized {
			parts = append(parts, m.Type)
		}
	}
	var named []xtypes.Type
	for _, part := range parts {
		if _, ok := part.(xtypes.Named); ok {
			named = append(named, part)
		} else {
			named = append(named, mentions(part)...)
		}
	}
	return named
}
