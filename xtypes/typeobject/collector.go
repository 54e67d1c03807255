package typeobject

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/xtypes"
)

// A Collector gathers the objects of one type from a source that is not trusted.
// It takes only those that the type needs and that have the right hash, up to
// [MaxSize] and a limit on their number.
type Collector struct {
	root    ID
	objects Set
	missing []ID        // groups
	known   map[ID]bool // groups that are held or missing
	size    int
	count   int // of the objects in known groups
}

// NewCollector starts on the type with the given identifier.
func NewCollector(root ID) Collector {
	c := Collector{root: root, objects: Set{}, known: map[ID]bool{}}
	c.want(root)
	return c
}

func (c *Collector) want(id ID) {
	if group := id.Group(); !c.known[group] && id.valid() {
		c.known[group], c.missing = true, append(c.missing, group)
		c.count += max(1, int(id.Length))
	}
}

// Missing returns the objects that are known to be needed and are not yet held,
// with a recursive type's group in place of its members.
func (c *Collector) Missing() []ID { return c.missing }

// Size returns the bytes held.
func (c *Collector) Size() int { return c.size }

// Add takes what is missing from offered, and what that in turn needs.
// After an error the type cannot be completed.
func (c *Collector) Add(offered Set) error {
	var still []ID
	for i := 0; i < len(c.missing); i++ {
		group := c.missing[i]
		if slices.ContainsFunc(slices.Collect(group.Members()), func(id ID) bool { return offered[id] == nil }) {
			still = append(still, group)
		} else if err := c.take(group, offered); err != nil {
			return fmt.Errorf("typeobject: %w", err)
		}
	}
	c.missing = still
	return nil
}

func (c *Collector) take(group ID, offered Set) error {
	var hashed []Object
	taken := Set{}
	for id := range group.Members() {
		object := offered[id]
		if group.Length == 0 && len(object) <= MaxSize && hashObjects([]Object{object}, false) != id.Hash {
			object = reencode(object, false) // the hash is of zeroed padding, which Fast DDS 3 does not send
		}
		taken[id] = object
		c.size += len(object)
		if c.size > MaxSize {
			return fmt.Errorf("%w: the type takes more than %d bytes", ErrLimit, MaxSize)
		}
		if group.Length != 0 {
			// References within the group were hashed with zeros for its hash.
			reference := append([]byte{byte(id.Kind)}, id.Hash[:]...)
			object = bytes.ReplaceAll(object, reference, append(reference[:1:1], make([]byte, len(id.Hash))...))
		}
		hashed = append(hashed, object)
	}
	if hashObjects(hashed, group.Length != 0) != group.Hash {
		return fmt.Errorf("the object sent for %v has another hash", group)
	}
	for id := range group.Members() {
		uses, err := taken[id].Uses()
		if err != nil {
			return fmt.Errorf("the object %v: %w", id, err)
		}
		c.objects[id] = taken[id]
		for _, used := range uses {
			c.want(used)
		}
	}
	if c.count > maxObjects {
		return fmt.Errorf("%w: the type has more than %d objects", ErrLimit, maxObjects)
	}
	return nil
}

// Model returns the type, once nothing is missing. From minimal objects it has no
// names, only their hashes. It refuses a type that breaks the rules of XTypes,
// such as one that contains itself, or that is too deep or has too many parts.
func (c *Collector) Model() (xtypes.Named, error) {
	t, err := c.objects.model(c.root)
	if err != nil {
		return nil, fmt.Errorf("typeobject: %w", err)
	}
	return t, nil
}
