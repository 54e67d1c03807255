package partition

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

// maxPrefix bounds the part of a pattern that is indexed, and so the searches that one name costs.
const maxPrefix = 64

// An Index finds the members that share a partition with an endpoint. A pattern is tried only
// on the names that start as it does, so one that starts with a wildcard is tried on all.
// The zero value is empty.
type Index[T comparable] struct{ names, patterns groups[T] }

// Add lists a member under its partitions.
func (x *Index[T]) Add(partitions []string, member T) {
	for _, p := range orDefault(partitions) {
		if isName(p) {
			x.names.add(nameKey(p), member)
		}
		if isPattern(p) {
			x.patterns.add(patternKey(p), member)
		}
	}
}

// Remove undoes an Add with the same arguments.
func (x *Index[T]) Remove(partitions []string, member T) {
	for _, p := range orDefault(partitions) {
		x.names.remove(nameKey(p), member)
		x.patterns.remove(patternKey(p), member)
	}
}

// Sharing returns a new set of the members that have one of some partitions.
func (x *Index[T]) Sharing(partitions []string) map[T]bool {
	found := make(map[T]bool)
	x.AddSharing(found, partitions)
	return found
}

// AddSharing is like Sharing, but adds the members to a set.
func (x *Index[T]) AddSharing(found map[T]bool, partitions []string) {
	for _, p := range orDefault(partitions) {
		if isName(p) {
			x.findName(p, found)
		}
		if isPattern(p) {
			x.findPattern(p, found)
		}
	}
}

// findName adds the members that have a name, or a pattern that it fits.
func (x *Index[T]) findName(name string, found map[T]bool) {
	if i, ok := x.names.search(nameKey(name)); ok {
		maps.Copy(found, x.names[i].members)
	}
	for length := range min(len(name), maxPrefix) + 1 {
		prefix := name[:length]
		for _, g := range x.patterns.from(prefix) {
			if g.prefix != prefix {
				break
			}
			if fnmatch.Match(g.text, name) {
				maps.Copy(found, g.members)
			}
		}
	}
}

// findPattern adds the members that have a name which fits a pattern.
func (x *Index[T]) findPattern(pattern string, found map[T]bool) {
	prefix := patternKey(pattern).prefix
	for _, g := range x.names.from(prefix) {
		if !strings.HasPrefix(g.text, prefix) {
			break
		}
		if fnmatch.Match(pattern, g.text) {
			maps.Copy(found, g.members)
		}
	}
}

// A key is a partition, and the start of every name that it stands for.
type key struct{ prefix, text string }

func nameKey(name string) key { return key{name, name} }

func patternKey(pattern string) key {
	prefix := pattern[:min(len(pattern), maxPrefix)]
	if i := strings.IndexAny(prefix, fnmatch.Wildcards+`\`); i >= 0 {
		prefix = prefix[:i]
	}
	return key{prefix, pattern}
}

// A group is the members that have one partition.
type group[T comparable] struct {
	key
	members map[T]bool
}

// groups are in order of key.
type groups[T comparable] []*group[T]

func (all groups[T]) search(k key) (int, bool) {
	return slices.BinarySearchFunc(all, k, func(g *group[T], k key) int {
		return cmp.Or(cmp.Compare(g.prefix, k.prefix), cmp.Compare(g.text, k.text))
	})
}

// from returns the groups whose prefix is not less than the one given.
func (all groups[T]) from(prefix string) groups[T] {
	i, _ := all.search(key{prefix: prefix})
	return all[i:]
}

func (all *groups[T]) add(k key, member T) {
	i, ok := all.search(k)
	if !ok {
		*all = slices.Insert(*all, i, &group[T]{k, make(map[T]bool)})
	}
	(*all)[i].members[member] = true
}

func (all *groups[T]) remove(k key, member T) {
	i, ok := all.search(k)
	if !ok {
		return
	}
	members := (*all)[i].members
	delete(members, member)
	if len(members) == 0 {
		*all = slices.Delete(*all, i, i+1)
	}
}
