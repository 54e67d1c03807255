package check

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// keyStruct gives t the keys that its pragmas name.
func (c *Checker) keyStruct(d *Decl, t *xtypes.Struct, pragmas []keyPragma) {
	var active []keyPragma
	for _, p := range pragmas {
		if !p.skipped {
			active = append(active, p)
			t.Topic, t.Nested = true, false
		}
	}
	switch base := c.declOf[xtypes.Resolve(t.Base)]; {
	case d.annotatedKey:
		c.compareWithAnnotations(t, active)
	case slices.ContainsFunc(active, func(p keyPragma) bool { return len(p.keys) > 0 }):
		c.keyByPragmas(d, t, active)
	case base != nil && base.NoTopic != "":
		c.noTopic(d, d.Pos, base.NoTopic)
	}
	for _, p := range pragmas {
		if p.skipped && len(p.keys) > 0 && d.NoTopic == "" && !xtypes.HasKey(t) {
			c.report.Warnf(p.pos, "%s has no key, because a conditional leaves this pragma out; define the macro that it tests", t.Name)
		}
	}
}

// compareWithAnnotations warns if pragmas disagree with @key, which wins.
func (c *Checker) compareWithAnnotations(t *xtypes.Struct, pragmas []keyPragma) {
	var annotated, listed []string
	for _, p := range pragmas {
		listed = append(listed, p.keys...)
	}
	if len(listed) == 0 {
		return
	}
	for _, m := range t.Keys() {
		annotated = append(annotated, m.Name)
	}
	if !slices.Equal(slices.Sorted(slices.Values(annotated)), slices.Compact(slices.Sorted(slices.Values(listed)))) {
		c.report.Warnf(pragmas[0].pos, "this pragma is ignored: @key makes the key of %s %s", t.Name, strings.Join(annotated, ", "))
	}
}

func (c *Checker) keyByPragmas(d *Decl, t *xtypes.Struct, pragmas []keyPragma) {
	finder := keyFinder{Checker: c, members: map[*xtypes.Struct]map[string]*xtypes.Member{}}
	paths := map[string][][]string{}
	for _, p := range pragmas {
		for _, key := range p.keys {
			path, indexed, ok := finder.path(p.pos, t, key)
			if ok && indexed {
				c.noTopic(d, p.pos, fmt.Sprintf("its key %s is one element of an array, which XTypes cannot express", key))
			} else if ok {
				paths[path[0]] = append(paths[path[0]], path[1:])
			}
		}
	}
	if d.NoTopic != "" {
		return
	}
	all := t.AllMembers()
	inherited := all[:len(all)-len(t.Members)]
	if slices.ContainsFunc(inherited, func(m *xtypes.Member) bool { return !samePaths(m, paths[m.Name]) }) {
		flatten(t)
	}
	for _, m := range t.Members {
		m.Key, m.KeyPaths = paths[m.Name] != nil, partsOnly(paths[m.Name])
	}
}

// partsOnly returns paths, or nil if one of them is empty and so takes the whole member.
func partsOnly(paths [][]string) [][]string {
	if slices.ContainsFunc(paths, func(p []string) bool { return len(p) == 0 }) {
		return nil
	}
	return paths
}

func samePaths(m *xtypes.Member, paths [][]string) bool {
	return m.Key == (paths != nil) && slices.EqualFunc(m.KeyPaths, partsOnly(paths), slices.Equal)
}

// flatten makes t's inherited members its own, so that it can have other keys or
// another extensibility than its base. Its encoding stays the same.
func flatten(t *xtypes.Struct) {
	members := t.AllMembers()
	for i, m := range members {
		own := *m
		members[i] = &own
	}
	for base := t.BaseStruct(); base != nil; base = base.BaseStruct() {
		t.NonSerialized = slices.Concat(base.NonSerialized, t.NonSerialized)
	}
	t.Base, t.Members = nil, members
}

// keyFinder follows the paths in pragmas.
type keyFinder struct {
	*Checker
	members map[*xtypes.Struct]map[string]*xtypes.Member
}

func (f keyFinder) membersOf(t *xtypes.Struct) map[string]*xtypes.Member {
	if f.members[t] == nil {
		f.members[t] = map[string]*xtypes.Member{}
		for _, m := range t.AllMembers() {
			f.members[t][m.Name] = m
		}
	}
	return f.members[t]
}

// path checks a key such as "a.b[2].c", and returns its names and whether it has an index.
func (f keyFinder) path(pos source.Pos, t xtypes.Type, key string) (path []string, indexed, ok bool) {
	for step := range strings.SplitSeq(key, ".") {
		holder, isStruct := xtypes.Resolve(t).(*xtypes.Struct)
		if !isStruct {
			if usable(t) {
				f.report.Errorf(pos, "key %s: %s is not a struct", key, path[len(path)-1])
			}
			return nil, false, false
		}
		name, indices, hasIndex := strings.Cut(step, "[")
		name = syntax.Unescape(name)
		m := f.membersOf(holder)[name]
		switch {
		case m == nil:
			f.report.Errorf(pos, "key %s: %s has no member %s%s", key, holder.Name, name, f.report.Suggest(name, maps.Keys(f.membersOf(holder))))
			return nil, false, false
		case m.Optional:
			f.report.Errorf(pos, "key %s: %s cannot be both a key and optional", key, name)
			return nil, false, false
		}
		path, t, indexed = append(path, name), m.Type, indexed || hasIndex
		if hasIndex && usable(t) {
			var err error
			t, err = indexInto(t, "["+indices)
			if err != nil {
				f.report.Errorf(pos, "key %s: %v", key, err)
				return nil, false, false
			}
		}
	}
	return path, indexed, true
}

// indexInto returns the type that some indices, such as "[1][2]", pick out of t.
func indexInto(t xtypes.Type, indices string) (xtypes.Type, error) {
	for indices != "" {
		array, ok := xtypes.Resolve(t).(*xtypes.Array)
		if !ok {
			return nil, fmt.Errorf("%v is not an array", t)
		}
		number, rest, closed := strings.Cut(indices, "]")
		n, err := strconv.ParseUint(strings.TrimPrefix(number, "["), 10, 32)
		if !closed || err != nil {
			return nil, fmt.Errorf("%s is not a number in brackets", indices)
		}
		if n >= uint64(array.Dims[0]) {
			return nil, fmt.Errorf("index %d is beyond %v", n, t)
		}
		t, indices = array.Elem.Type, rest
		if len(array.Dims) > 1 {
			t = &xtypes.Array{Elem: array.Elem, Dims: array.Dims[1:]}
		}
	}
	return t, nil
}
