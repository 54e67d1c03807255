package codegen

import (
	"cmp"
	"slices"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// A plan holds every Go name of a run, and which file each declaration goes in.
type plan struct {
	prog        *idl.Program
	units       []*unit
	symbols     map[xtypes.Named]*symbol
	constants   map[*idl.Const]string
	fieldsOf    map[*xtypes.Struct][]field
	diagnostics idl.Diagnostics
	// folders are those that modules have under Split, unless they share another's.
	folders map[string]string
	// imports is set if one of the run's packages imports another.
	imports bool
}

// A unit is what a source file declares for one package, and the Go file made from that.
type unit struct {
	pkg      *Package
	source   *idl.File
	name     string
	decls    []*idl.Decl
	declares []declared
	// interfaces are the ROS services and actions that decls make up.
	interfaces []*rosInterface
}

// declared is a package-level Go name, and what it was made for.
type declared struct {
	name string
	decl *idl.Decl
}

func (u *unit) hasTypes() bool {
	return slices.ContainsFunc(u.decls, func(d *idl.Decl) bool { return d.Type != nil })
}

// A symbol is the package-level names of a declared type.
type symbol struct {
	name string
	pkg  *Package
	// constructor returns the default value. It is empty if that is the zero value.
	constructor    string
	writer, reader string
	// values are the names of an enum's literals, a bitmask's flags, or the
	// constructors of a union's branches.
	values []string
	// table is the variable that describes the type to package cdr.
	table string
}

func newPlan(prog *idl.Program, opts Options, facts *facts) *plan {
	p := &plan{
		prog:      prog,
		symbols:   map[xtypes.Named]*symbol{},
		constants: map[*idl.Const]string{},
		fieldsOf:  map[*xtypes.Struct][]field{},
		folders:   map[string]string{},
	}
	oversized := p.leaveOutOversized(facts)
	local := make([][]*idl.Decl, len(prog.Files))
	for i, f := range prog.Files {
		local[i] = slices.DeleteFunc(p.localDecls(f, opts.Use), func(d *idl.Decl) bool { return oversized[d.Type] })
	}
	root := &Package{Path: opts.ImportPath, Name: opts.Package}
	var byModule map[string]*Package
	if opts.Split {
		byModule = p.split(slices.Concat(local...), root, opts.Use)
	}
	// Included files come first, so that their names do not depend on who includes them.
	for i, f := range prog.Files {
		p.addUnits(f, local[i], func(d *idl.Decl) *Package { return cmp.Or(byModule[d.Module], root) })
	}
	namers := map[*Package]*namer{}
	for _, u := range p.units {
		if namers[u.pkg] == nil {
			namers[u.pkg] = &namer{plan: p, facts: facts, names: newScope(messageMethods...), files: scope{}}
		}
		namers[u.pkg].nameUnit(u)
	}
	for _, u := range p.units {
		namers[u.pkg].nameInterfaces(u)
	}
	return p
}

func (p *plan) addUnits(f *idl.File, decls []*idl.Decl, packageOf func(*idl.Decl) *Package) {
	units := map[*Package]*unit{}
	for _, d := range decls {
		pkg := packageOf(d)
		if units[pkg] == nil {
			units[pkg] = &unit{pkg: pkg, source: f}
			p.units = append(p.units, units[pkg])
		}
		units[pkg].decls = append(units[pkg].decls, d)
	}
}

// otherDirs returns the folders that u's modules would have to themselves.
func (p *plan) otherDirs(u *unit) []string {
	var dirs []string
	for _, d := range u.decls {
		if dir := p.folders[d.Module]; dir != u.pkg.dir {
			dirs = append(dirs, dir)
		}
	}
	return slices.Compact(dirs)
}

// localDecls binds the types of f that a used package has, and returns what is left to generate.
func (p *plan) localDecls(f *idl.File, use []*Package) []*idl.Decl {
	local := slices.DeleteFunc(slices.Clone(f.Decls), func(d *idl.Decl) bool { return p.bindForeign(d, use) })
	if len(local) < len(f.Decls) { // the constants are where the types are
		local = slices.DeleteFunc(local, func(d *idl.Decl) bool { return d.Const != nil })
	}
	return local
}

// namer hands out the names of one package.
type namer struct {
	*plan
	facts        *facts
	names, files scope
	unit         *unit
}

func (n *namer) take(d *idl.Decl, name string) string {
	name = n.names.take(name)
	n.unit.declares = append(n.unit.declares, declared{name, d})
	return name
}

func (n *namer) fileName(u *unit) string {
	const longestStem = 230 // a name may have 255 bytes, and so may that of its draft
	module := u.source.Module
	if u.pkg.dir != "" && !u.source.ROS {
		module = u.decls[0].Module // the source may start in another package
	}
	modules := xtypes.SplitName(module)
	stem := fileStem(modules[u.pkg.sharedModules(modules):], u.source.Path)
	if n.files[shorten(stem, longestStem)] {
		stem += "_" + snake(xtypes.LocalName(u.decls[0].Name()))
	}
	return n.files.take(shorten(stem, longestStem)) + fileSuffix
}

// nameUnit names a file, its types, then its constants, then what is derived from the types.
func (n *namer) nameUnit(u *unit) {
	n.unit, u.name = u, n.fileName(u)
	decls := u.decls
	wanted := func(d *idl.Decl) string { return declName(d, u.source.ROS, u.pkg) }
	for _, d := range decls {
		if d.Type != nil {
			n.symbols[d.Type] = &symbol{name: n.take(d, wanted(d)), pkg: u.pkg}
		}
	}
	for _, d := range decls {
		if d.Const != nil {
			n.constants[d.Const] = n.take(d, wanted(d))
		}
	}
	for _, d := range decls {
		if s := n.symbols[d.Type]; isTopic(d) {
			// Named under -codecs-only too, so that the flag changes no other name.
			s.writer, s.reader = n.take(d, "New"+s.name+"Writer"), n.take(d, "New"+s.name+"Reader")
		}
	}
	for _, d := range decls {
		if d.Type != nil {
			n.nameParts(d, n.symbols[d.Type])
		}
	}
}

func (n *namer) nameParts(d *idl.Decl, s *symbol) {
	s.table = "cdr" + s.name
	if (isAggregate(d.Type) || d.Type.Kind() == xtypes.KindBitset) && !n.facts.defaultIsZero(slot{typ: d.Type}) {
		s.constructor = n.take(d, "New"+s.name)
	}
	switch t := d.Type.(type) {
	case *xtypes.Enum:
		for _, l := range t.Literals {
			s.values = append(s.values, n.take(d, valueName(t, s.name, l.Name)))
		}
	case *xtypes.Bitmask:
		for _, f := range t.Flags {
			s.values = append(s.values, n.take(d, valueName(t, s.name, f.Name)))
		}
	case *xtypes.Union:
		for _, b := range t.Branches {
			s.values = append(s.values, n.take(d, "New"+s.name+camel(b.Name)))
		}
	}
}

func isAggregate(t xtypes.Type) bool {
	return t.Kind() == xtypes.KindStruct || t.Kind() == xtypes.KindUnion
}

func isTopic(d *idl.Decl) bool {
	return d.Type != nil && isAggregate(d.Type) && !d.Type.Declaration().Nested && d.NoTopic == ""
}

// A field is a member of a struct or of one of its bases, and how Go selects it.
type field struct {
	*xtypes.Member
	path       []string // the name, after those of the bases if it is hidden
	bases      []string
	serialized bool
}

func (f field) goName() string { return f.path[len(f.path)-1] }

// fields returns the fields of t's bases and then its own.
func (p *plan) fields(t *xtypes.Struct) []field {
	if fields, ok := p.fieldsOf[t]; ok {
		return fields
	}
	var fields []field
	names := newScope(messageMethods...)
	if base := t.BaseStruct(); base != nil {
		embedded := p.symbols[base].name
		names[embedded] = true
		for _, f := range p.fields(base) {
			names[f.goName()] = true
			f.bases = slices.Concat([]string{embedded}, f.bases)
			if slices.Contains(f.bases, f.goName()) {
				f.path = slices.Concat(f.bases, []string{f.goName()})
			}
			for _, name := range f.bases {
				names[name] = true
			}
			fields = append(fields, f)
		}
	}
	for i, m := range slices.Concat(t.Members, t.NonSerialized) {
		name := names.take(exported(camel(m.Name)))
		fields = append(fields, field{Member: m, path: []string{name}, serialized: i < len(t.Members)})
	}
	p.fieldsOf[t] = fields
	return fields
}
