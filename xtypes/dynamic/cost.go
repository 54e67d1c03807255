package dynamic

import (
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

const (
	// nodeCost is what a node counts for against a payload's memory budget. It is
	// about the size of a field in generated code, so that both accept the same payloads.
	nodeCost = 16
	// maxCost limits the default value of a type: 64 MiB of numbers, or four million other values.
	maxCost = 64 << 20
)

// costs measures default values, which an empty payload can call for.
type costs struct {
	known   map[xtypes.Type]int // 0 while it is being measured
	largest int
	endless bool // a default holds itself through an external, until cdr.MaxDepth stops it
}

func (c *costs) check() error {
	if c.largest > maxCost || c.endless && c.largest > maxCost/cdr.MaxDepth {
		return fmt.Errorf("its default value takes more than %d MiB", maxCost>>20)
	}
	return nil
}

func (c *costs) of(t xtypes.Type) int {
	t = xtypes.Resolve(t)
	if cost, known := c.known[t]; known {
		c.endless = c.endless || cost == 0
		return cost
	}
	c.known[t] = 0
	cost := nodeCost + int(min(c.contents(t), maxCost))
	c.known[t], c.largest = cost, max(c.largest, cost)
	return cost
}

func (c *costs) contents(t xtypes.Type) (total uint64) {
	switch t := t.(type) {
	case *xtypes.Array:
		if holder, ok := plainHolder(t.Elem); ok {
			return t.Len() * uint64(holder.Size())
		}
		return t.Len() * uint64(c.of(t.Elem.Type))
	case *xtypes.Struct:
		for _, m := range t.AllMembers() {
			if m.Optional {
				total += nodeCost
			} else {
				total += uint64(c.of(m.Type))
			}
		}
	case *xtypes.Union:
		// A peer's type has no @default for its discriminator, and one's own need not be exact.
		label := int64(0)
		if enum, ok := xtypes.Resolve(t.Discriminator.Type).(*xtypes.Enum); ok && enum.Default() != nil {
			label = int64(enum.Default().Value)
		}
		if b := t.Select(label); b != nil {
			return uint64(c.of(b.Type))
		}
	}
	return total
}
