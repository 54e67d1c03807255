package xtypes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// keywords are those of IDL 4.2, in lower case, each between spaces.
const keywords = " abstract alias any attribute bitfield bitmask bitset boolean case char component connector" +
	" const consumes context custom default double emits enum eventtype exception factory false finder fixed" +
	" float getraises getter home import in inout int16 int32 int64 int8 interface local long manages map" +
	" mirrorport module multiple native object octet oneway out port porttype primarykey private provides" +
	" public publishes raises readonly sequence setraises setter short string struct supports switch true" +
	" truncatable typedef typeid typename typeprefix uint16 uint32 uint64 uint8 union unsigned uses valuebase" +
	" valuetype void wchar wstring "

// scope holds the identifiers in use in a module or type, each with the last
// number that was appended to tell a namesake from it.
type scope map[string]int

// claim returns an unused identifier that is name, or close to it, or else fallback.
func (s scope) claim(name, fallback string) string {
	stem := strings.Map(func(r rune) rune {
		if isLetter(r) || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, cmp.Or(name, fallback))
	if !isLetter(rune(stem[0])) {
		stem = "x" + stem
	}
	name = stem
	for s[name] > 0 {
		s[stem]++
		name = fmt.Sprintf("%s_%d", stem, s[stem])
	}
	s[name] = 1
	return when(strings.Contains(keywords, " "+strings.ToLower(name)+" "), "_") + name
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

type printedModule struct {
	path    []string
	names   scope
	modules map[string]*printedModule // by their names in the model
}

// namer gives types and literals names that are valid and distinct in IDL.
type namer struct {
	root     *printedModule
	owners   map[Named]*Struct
	structs  map[*Struct]*printedModule
	types    map[Named][]string
	literals map[*Literal]string
}

func newNamer(owners map[Named]*Struct) *namer {
	return &namer{newPrintedModule([]string{}), owners, map[*Struct]*printedModule{}, map[Named][]string{}, map[*Literal]string{}}
}

// owners finds the types that are declared within a struct, as older IDL allows.
// It leaves out any that could not be printed there, and so needs a module.
func owners(groups [][]Named) map[Named]*Struct {
	owners := map[Named]*Struct{}
	for _, group := range slices.Backward(groups) { // users come before what they use
		recursive := IsRecursive(group)
		for _, t := range group {
			plain := !recursive && !needsTypedef(t)
			if !plain || t.Kind() == KindAlias {
				owners[t] = nil
			}
			for _, used := range Uses(t) {
				owner, _ := t.(*Struct)
				scope := ScopeOf(used.Declaration().Name)
				if owner == nil || owner.Name != scope {
					owner = owners[t]
				}
				if before, known := owners[used]; owner == nil || owner.Name != scope || scope == "" ||
					known && before != owner || used == owner.Base || !plain {
					owner = nil
				}
				owners[used] = owner
			}
		}
	}
	return owners
}

// within returns the scope inside a struct.
func (n *namer) within(t *Struct) *printedModule {
	if n.structs[t] == nil {
		n.structs[t] = newPrintedModule(n.declare(t))
	}
	return n.structs[t]
}

func newPrintedModule(path []string) *printedModule {
	return &printedModule{path, scope{}, map[string]*printedModule{}}
}

func (m *printedModule) claim(name, fallback string) []string {
	return append(m.path[:len(m.path):len(m.path)], m.names.claim(name, fallback))
}

// home returns the module that holds t, and t's name within it.
func (n *namer) home(t Named) (*printedModule, string) {
	if owner := n.owners[t]; owner != nil {
		return n.within(owner), LocalName(t.Declaration().Name)
	}
	m, parts := n.root, SplitName(strings.TrimPrefix(t.Declaration().Name, scopeSeparator))
	for _, part := range parts[:len(parts)-1] {
		if m.modules[part] == nil {
			m.modules[part] = newPrintedModule(m.claim(part, "unnamed"))
		}
		m = m.modules[part]
	}
	return m, parts[len(parts)-1]
}

// declare returns the parts of t's scoped name.
func (n *namer) declare(t Named) []string {
	if n.types[t] == nil {
		m, name := n.home(t)
		n.types[t] = m.claim(name, "Type")
	}
	return n.types[t]
}

// literal returns the name of l, which IDL puts in the module around its enum.
func (n *namer) literal(t *Enum, l *Literal) string {
	if n.literals[l] == "" {
		m, _ := n.home(t)
		n.literals[l] = m.names.claim(l.Name, fmt.Sprint("VALUE_", l.Value))
	}
	return n.literals[l]
}

func absolute(path []string) string {
	return when(len(path) > 0, scopeSeparator) + strings.Join(path, scopeSeparator)
}
