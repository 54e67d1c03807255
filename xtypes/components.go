package xtypes

import "slices"

// Uses returns the declared types that t names, directly or as the elements of
// anonymous collections, in declaration order and perhaps more than once.
func Uses(t Type) []Named {
	var uses []Named
	for _, part := range Parts(t) {
		if named, ok := part.(Named); ok {
			uses = append(uses, named)
		} else {
			uses = append(uses, Uses(part)...)
		}
	}
	return uses
}

// Components groups root and all that it leads to through uses, such as [Uses],
// into strongly connected components: types that refer to each other share a
// group, and any other is alone. A group comes after those that it uses.
func Components(root Named, uses func(Type) []Named) [][]Named {
	return StronglyConnected([]Named{root}, func(t Named) []Named { return uses(t) })
}

// StronglyConnected is [Components] for any graph: that of the roots and of all
// that they lead to through next.
func StronglyConnected[Node comparable](roots []Node, next func(Node) []Node) [][]Node {
	// Tarjan's algorithm, with a node's place on the stack as its index.
	const grouped = -1
	var (
		groups [][]Node
		stack  []Node
		index  = map[Node]int{}
		visit  func(Node) int
	)
	visit = func(n Node) int {
		own := len(stack)
		index[n], stack = own, append(stack, n)
		lowest := own
		for _, other := range next(n) {
			if i, seen := index[other]; !seen {
				lowest = min(lowest, visit(other))
			} else if i != grouped {
				lowest = min(lowest, i)
			}
		}
		if lowest == own {
			groups = append(groups, slices.Clone(stack[own:]))
			for _, member := range stack[own:] {
				index[member] = grouped
			}
			stack = stack[:own]
		}
		return lowest
	}
	for _, root := range roots {
		if _, seen := index[root]; !seen {
			visit(root)
		}
	}
	return groups
}

// IsRecursive reports whether the types of a group from [Components] refer to themselves.
func IsRecursive(group []Named) bool {
	return len(group) > 1 || slices.Contains(Uses(group[0]), group[0])
}

// Holds returns the declared types that t contains by value, and so must be
// defined before it: not those behind a sequence, map, optional or external.
func Holds(t Named) []Named {
	var held []Named
	add := func(t Type, indirect bool) {
		for array, ok := t.(*Array); ok; array, ok = t.(*Array) {
			t, indirect = array.Elem.Type, indirect || array.Elem.External
		}
		if named, ok := t.(Named); ok && !indirect {
			held = append(held, named)
		}
	}
	switch t := t.(type) {
	case *Alias:
		add(t.Target, false)
	case *Struct:
		add(t.Base, false)
		for _, m := range t.Members {
			add(m.Type, m.Optional || m.External)
		}
	case *Union:
		add(t.Discriminator.Type, false)
		for _, b := range t.Branches {
			add(b.Type, b.External)
		}
	}
	return held
}
