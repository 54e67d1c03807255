package xtypes

import (
	"fmt"
	"slices"
	"strings"
)

// FormatIDL returns IDL that declares t and every type that it uses. It states
// all that a TypeObject holds, so compiling it gives the same hashes.
//
// A name that IDL cannot spell, or that is taken, is replaced by a similar one
// that keeps the member's id; a type from a minimal TypeObject gets invented
// names. Comments, defaults and user-declared annotations are left out.
func FormatIDL(t Named) string {
	groups := Components(t, Uses)
	p := printer{names: newNamer(owners(groups)), defined: map[Named]bool{}, inner: map[*Struct][]Named{}, typedefs: map[*Array]*Alias{}}
	p.names.declare(t)
	for _, group := range groups {
		if IsRecursive(group) {
			p.declareAhead(group)
		}
		for _, member := range group {
			if owner := p.names.owners[member]; owner != nil {
				p.inner[owner] = append(p.inner[owner], member)
			} else {
				p.define(member)
			}
		}
	}
	p.enter(nil)
	return p.out.String()
}

type printer struct {
	out      strings.Builder
	names    *namer
	modules  []string // those that are open, and the structs
	spaced   bool     // a blank line is due before the next declaration
	defined  map[Named]bool
	inner    map[*Struct][]Named // the types declared within a struct, in order
	typedefs map[*Array]*Alias   // for arrays where IDL allows only a name
}

func (p *printer) line(format string, args ...any) {
	p.out.WriteString(strings.Repeat("  ", len(p.modules)))
	fmt.Fprintf(&p.out, format+"\n", args...)
}

// enter closes and opens modules until the given ones are open.
func (p *printer) enter(modules []string) {
	for len(p.modules) > len(modules) || !slices.Equal(p.modules, modules[:len(p.modules)]) {
		p.modules = p.modules[:len(p.modules)-1]
		p.line("};")
	}
	if p.spaced && modules != nil {
		p.out.WriteByte('\n')
	}
	for _, module := range modules[len(p.modules):] {
		p.line("module %s {", module)
		p.modules = append(p.modules, module)
	}
	p.spaced = true
}

// begin enters the module of t and returns its unscoped name.
func (p *printer) begin(t Named) string {
	path := p.names.declare(t)
	p.enter(path[:len(path)-1])
	return path[len(path)-1]
}

func (p *printer) declareAhead(group []Named) {
	for _, t := range group {
		if t.Kind() != KindAlias {
			p.line("%v %s;", t.Kind(), p.begin(t))
		}
	}
}

// define prints t after what it needs. Only within a recursive group is that not yet printed.
func (p *printer) define(t Named) {
	if p.defined[t] || p.names.owners[t] != nil {
		return
	}
	p.defined[t] = true
	for _, used := range Uses(t) {
		if used.Kind() == KindAlias {
			p.define(used)
		}
	}
	if t.Kind() != KindAlias {
		p.defineHeld(t)
	}
	for _, part := range Parts(t) {
		p.defineTypedefs(t, part)
	}
	p.print(t)
}

func (p *printer) print(t Named) {
	switch t := t.(type) {
	case *Alias:
		p.line("typedef %s;", p.declarator(t.Target, p.begin(t)))
	case *Struct:
		p.printStruct(t)
	case *Union:
		p.printUnion(t)
	case *Enum:
		p.printEnum(t)
	case *Bitmask:
		p.printBitmask(t)
	case *Bitset:
		p.printBitset(t)
	}
}

func (p *printer) defineHeld(t Named) {
	for _, held := range Holds(t) {
		p.define(held)
		if held.Kind() == KindAlias {
			p.defineHeld(held)
		}
	}
}

// defineTypedefs names the arrays that are elements of the anonymous type t.
func (p *printer) defineTypedefs(owner Named, t Type) {
	if _, named := t.(Named); named {
		return
	}
	for _, part := range Parts(t) {
		if array, ok := part.(*Array); ok && p.typedefs[array] == nil {
			p.typedefs[array] = &Alias{Decl: Decl{Name: owner.Declaration().Name + "Element"}, Target: array}
			p.define(p.typedefs[array])
		}
		p.defineTypedefs(owner, part)
	}
}

// needsTypedef reports whether [printer.defineTypedefs] has work to do for t.
func needsTypedef(t Type) bool {
	_, isNamed := t.(Named)
	return slices.ContainsFunc(Parts(t), func(part Type) bool {
		_, stop := part.(Named)
		return !stop && (!isNamed && part.Kind() == KindArray || needsTypedef(part))
	})
}

func (p *printer) declarator(t Type, name string) string {
	if array, ok := t.(*Array); ok {
		t = array.Elem.Type
		for _, n := range array.Dims {
			name += fmt.Sprintf("[%d]", n)
		}
	}
	return p.reference(t) + " " + name
}

func (p *printer) reference(t Type) string {
	switch t := t.(type) {
	case Named:
		return absolute(p.names.declare(t))
	case *Array:
		return p.reference(p.typedefs[t])
	case *Sequence:
		return closeTemplate("sequence<"+p.element(t.Elem), t.Bound)
	case *Map:
		return closeTemplate("map<"+p.element(t.Key)+", "+p.element(t.Elem), t.Bound)
	}
	return t.String()
}

// closeTemplate avoids ">>", which older compilers take for a shift.
func closeTemplate(open string, bound uint32) string {
	if bound == 0 && strings.HasSuffix(open, ">") {
		open += " "
	}
	return open + closeBound(bound)
}

func (p *printer) element(e Element) string {
	return when(e.External, "@external ") + tryConstructAnnotation(e.TryConstruct) + p.reference(e.Type)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (p *printer) printEnum(t *Enum) {
	name := p.begin(t)
	p.line("@%v%s%s", t.Extensibility, when(t.BitBound != 32, fmt.Sprintf(" @bit_bound(%d)", t.BitBound)),
		when(t.IgnoreLiteralNames, " @ignore_literal_names"))
	p.line("enum %s {", name)
	next, fallback := int64(0), t.Default()
	for i, l := range t.Literals {
		p.line("  %s%s%s%s", when(int64(l.Value) != next, fmt.Sprintf("@value(%d) ", l.Value)),
			when(i > 0 && l == fallback, "@default_literal "), p.names.literal(t, l), when(i+1 < len(t.Literals), ","))
		next = int64(l.Value) + 1
	}
	p.line("};")
}

func (p *printer) printBitmask(t *Bitmask) {
	name := p.begin(t)
	p.line("@%v @bit_bound(%d)", t.Extensibility, t.BitBound)
	p.line("bitmask %s {", name)
	next, flags := uint16(0), scope{}
	for i, f := range t.Flags {
		p.line("  %s%s%s", when(f.Position != next, fmt.Sprintf("@position(%d) ", f.Position)),
			flags.claim(f.Name, fmt.Sprintf("%s_FLAG_%d", name, f.Position)), when(i+1 < len(t.Flags), ","))
		next = f.Position + 1
	}
	p.line("};")
}

func (p *printer) printBitset(t *Bitset) {
	p.line("bitset %s {", p.begin(t))
	next, fields := uint16(0), scope{}
	for _, f := range t.AllFields() {
		if f.Position > next {
			p.line("  bitfield<%d>;", f.Position-next)
		}
		if f.NameHash == (NameHash{}) {
			p.line("  bitfield<%d>;", f.Bits)
		} else {
			p.line("  bitfield<%d, %v> %s;", f.Bits, f.Holder, fields.claim(f.Name, fmt.Sprint("field_", f.Position)))
		}
		next = f.Position + uint16(f.Bits)
	}
	p.line("};")
}
