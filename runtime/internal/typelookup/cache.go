package typelookup

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// generationSize is the bytes of TypeObjects after which a cache starts a new generation.
const generationSize = typeobject.MaxSize

// A cache keeps the types that were used lately, in two generations. A type
// that is not used for a whole generation is forgotten.
type cache struct {
	young, old map[typeobject.ID]cached
	size       int // of the young
}

type cached struct {
	t    xtypes.Named
	size int
}

func (c *cache) get(id typeobject.ID) xtypes.Named {
	if entry, ok := c.young[id]; ok {
		return entry.t
	}
	entry, ok := c.old[id]
	if ok {
		c.put(id, entry.t, entry.size)
	}
	return entry.t
}

func (c *cache) put(id typeobject.ID, t xtypes.Named, size int) {
	if c.young == nil || c.size+size > generationSize {
		c.old, c.young, c.size = c.young, map[typeobject.ID]cached{}, 0
	}
	c.young[id] = cached{t, size}
	c.size += size
}
