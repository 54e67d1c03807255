package filter

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// field is a member that an expression names.
type field struct {
	name string
	root *shape
	// path has the index of a member, branch or element for each level from the root.
	path        []int
	leaf        *shape
	mayBeAbsent bool
}

// isNamed also serves a type from a minimal TypeObject, which has only the hashes of names.
func isNamed(name string, hash xtypes.NameHash, wanted string) bool {
	if name == "" {
		return hash == xtypes.HashName(wanted)
	}
	return name == wanted
}

// field resolves the token, such as a.b[2].c.
func (p *parser) field() *field {
	f := &field{name: p.token, root: p.shapes.of(p.model)}
	f.leaf = f.root
	for rest := "." + f.name; rest != "" && p.err == nil; {
		at := p.at + len(f.name) + 1 - len(rest)
		if rest[0] == '[' {
			rest = p.element(f, rest, at-1)
			continue
		}
		end := 1 + strings.IndexAny(rest[1:]+".", ".[")
		name := rest[1:end]
		i := slices.IndexFunc(f.leaf.members, func(m member) bool { return isNamed(m.Name, m.NameHash, name) })
		if i < 0 || rest[0] != '.' {
			p.fail(at, "%v has no member %.40q", f.leaf.model, name)
			break
		}
		m := f.leaf.members[i]
		f.descend(i, m.shape, m.Optional || f.leaf.union != nil && i != 0)
		rest = rest[end:]
	}
	if f.leaf.class() == null {
		p.fail(p.at, "%.40s is of type %v, which cannot be compared", f.name, f.leaf.model)
	}
	return f
}

func (f *field) descend(index int, to *shape, mayBeAbsent bool) {
	f.path, f.leaf, f.mayBeAbsent = append(f.path, index), to, f.mayBeAbsent || mayBeAbsent
}

// element resolves the indexes at the start of rest, one for each dimension, and returns what follows.
func (p *parser) element(f *field, rest string, at int) string {
	list, index := f.leaf, 0
	if list.element == nil || list.key != nil {
		p.fail(at, "%v is no array or sequence", list.model)
		return ""
	}
	dims := list.dims
	if dims == nil {
		dims = []uint32{math.MaxInt32}
	}
	for _, size := range dims {
		digits, after, closed := strings.Cut(rest, "]")
		n, err := strconv.ParseUint(strings.TrimPrefix(digits, "["), 10, 31)
		if !closed || err != nil || digits[0] != '[' || n >= uint64(size) {
			p.fail(at, "expected an index from [0] to [%d]", size-1)
			return ""
		}
		p.differ = p.differ || len(dims) > 1 || len(digits) > 2 && digits[1] == '0'
		index, rest, at = index*int(size)+int(n), after, at+len(digits)+1
	}
	f.descend(index, list.element, list.dims == nil)
	return rest
}

// class is the same for types that can be compared with each other: natural, text or octets. It is null for the rest.
func (t *shape) class() kind {
	switch {
	case t.key == nil && t.element != nil && layout.IsOctet(t.element.model):
		return octets
	case t.isString || t.holder == xtypes.Char8 || t.holder == xtypes.Char16:
		return text
	case t.holder != 0:
		return natural
	}
	return null
}
