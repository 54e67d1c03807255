package codegen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"hash/fnv"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// typeDirective starts the last line of a generated type's doc comment.
// The scoped IDL name and a fingerprint follow.
const typeDirective = "//zdds:type "

// A Package is a Go package that holds generated types.
type Package struct {
	Path, Name string
	// types are those of a used package, by scoped IDL name.
	types map[string]*generatedType
	// dir and module are those of a package that [Options.Split] makes.
	dir, module string
}

func (p *Package) isUsed() bool { return p.types != nil }

type generatedType struct {
	symbol
	fingerprint string
}

// LoadPackages finds Go packages for the target to use, as the go command would in
// the target's module. A relative pattern starts at the current folder, and one with "..." stands
// for the generated packages that it matches. The result also has the packages whose types they use in turn.
func (t *Target) LoadPackages(patterns []string) ([]*Package, error) {
	var loaded []*Package
	seen := newScope(cdrPath, ddsPath, qosPath, rosidlPath, "bytes", "fmt", "maps", "math", "slices")
	var found []*packages.Package
	for _, pattern := range patterns {
		matched, err := t.match(pattern)
		if err != nil {
			return nil, err
		}
		found = append(found, matched...)
	}
	for len(found) > 0 {
		var next []string
		for _, pkg := range found {
			if seen[pkg.PkgPath] {
				continue
			}
			if t.is(pkg) {
				return nil, fmt.Errorf("package %s is the one being generated, and cannot import itself", pkg.ID)
			}
			p, imports, err := readPackage(pkg)
			if err != nil {
				return nil, fmt.Errorf("package %s: %w", pkg.ID, err)
			}
			loaded, seen[p.Path] = append(loaded, p), true
			next = append(next, imports...)
		}
		slices.Sort(next)
		var err error
		found, err = t.load(slices.DeleteFunc(slices.Compact(next), func(path string) bool { return seen[path] })...)
		if err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

func (t *Target) match(pattern string) ([]*packages.Package, error) {
	absolute := pattern
	if build.IsLocalImport(filepath.ToSlash(pattern)) {
		absolute, _ = filepath.Abs(pattern)
	}
	found, err := t.load(absolute)
	if strings.Contains(pattern, "...") {
		found = slices.DeleteFunc(found, func(pkg *packages.Package) bool { return t.is(pkg) || !slices.ContainsFunc(pkg.GoFiles, isGenerated) })
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("no generated package matches %s", pattern)
	}
	return found, err
}

func (t *Target) load(patterns ...string) ([]*packages.Package, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	return packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles, Dir: t.module()}, patterns...)
}

// is reports whether pkg is the package in the target's folder.
func (t *Target) is(pkg *packages.Package) bool {
	dir, _ := filepath.Abs(t.Dir)
	return pkg.Dir == dir
}

func isGenerated(file string) bool { return strings.HasSuffix(file, fileSuffix) }

func readPackage(pkg *packages.Package) (p *Package, imports []string, err error) {
	if len(pkg.GoFiles) == 0 && len(pkg.Errors) > 0 {
		return nil, nil, errors.New(pkg.Errors[0].Msg)
	}
	p = &Package{Path: pkg.PkgPath, Name: pkg.Name, types: map[string]*generatedType{}}
	for _, path := range pkg.GoFiles {
		if !isGenerated(path) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // it has been parsed
			imports = append(imports, imported)
		}
		for name, t := range generatedTypes(file) {
			t.pkg, p.types[name] = p, t
		}
	}
	if !slices.ContainsFunc(pkg.GoFiles, isGenerated) {
		return nil, nil, errors.New("it has no types from zddsgen: generate it first")
	}
	return p, imports, nil
}

// generatedTypes reads back the names of a generated file. What belongs to a
// type follows it: its values in a group, or its constructor with no parameters.
func generatedTypes(file *ast.File) map[string]*generatedType {
	types := map[string]*generatedType{}
	last := &generatedType{}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil && decl.Type.Params.NumFields() == 0 {
				last.constructor = decl.Name.Name
			}
		case *ast.GenDecl:
			if decl.Tok == token.CONST && decl.Lparen.IsValid() {
				for _, spec := range decl.Specs {
					last.values = append(last.values, spec.(*ast.ValueSpec).Names[0].Name)
				}
			}
			if decl.Tok != token.TYPE || decl.Doc == nil || len(decl.Specs) != 1 {
				continue
			}
			if line, ok := strings.CutPrefix(decl.Doc.List[len(decl.Doc.List)-1].Text, typeDirective); ok {
				name, fingerprint, _ := strings.Cut(line, " ")
				last = &generatedType{symbol{name: decl.Specs[0].(*ast.TypeSpec).Name.Name}, fingerprint}
				types[name] = last
			}
		}
	}
	return types
}

// bindForeign reports whether a used package has the type that d declares. The first such wins.
func (p *plan) bindForeign(d *idl.Decl, use []*Package) bool {
	for _, pkg := range use {
		t, ok := pkg.types[d.Name()]
		if !ok || d.Type == nil {
			continue
		}
		if strings.HasPrefix(pkg.Path, bundledPath) && !p.isAsBundled(d, t) {
			continue
		}
		if t.fingerprint != fingerprint(d.Type) {
			p.errorf(d, "%s is not the same as %s.%s, which -use makes it stand for; generate both from one file, with the same flags",
				d.Name(), pkg.Path, t.name)
		}
		p.symbols[d.Type] = &t.symbol
		return true
	}
	return false
}

// isAsBundled reports whether a ROS message and all that it holds are as zdds bundles them.
// Those of other distributions may not be, and users can change neither, so they are generated.
func (p *plan) isAsBundled(d *idl.Decl, bundled *generatedType) bool {
	if bundled.fingerprint != fingerprint(d.Type) {
		p.warnf(d, "%s differs from the one that zdds bundles, so it and the messages that hold it are generated", d.Name())
		return false
	}
	return !slices.ContainsFunc(mentions(d.Type), func(t xtypes.Type) bool {
		named, ok := t.(xtypes.Named)
		return ok && named != d.Type && p.symbols[named] == nil
	})
}

// isMixed reports whether t is from a used package and may hold another copy of
// some type than the one that this run uses. Its insides then cannot be named here.
func (g *generator) isMixed(t xtypes.Named) bool {
	from := g.symbols[t].pkg
	if !from.isUsed() {
		return false
	}
	for part := range xtypes.Reachable(t) {
		named, ok := part.(xtypes.Named)
		if ok && g.symbols[named].pkg != from && slices.ContainsFunc(g.opts.Use, func(p *Package) bool {
			return p != g.symbols[named].pkg && p.types[named.String()] != nil
		}) {
			return true
		}
	}
	return false
}

// fingerprint sums up what generated code depends on in t's own definition.
func fingerprint(t xtypes.Named) string {
	h := fnv.New32a()
	fmt.Fprintln(h, t.Kind(), t.Declaration().Extensibility, t.Declaration().Nested, xtypes.Parts(t))
	switch t := t.(type) {
	case *xtypes.Alias:
		fmt.Fprintln(h, t.Default)
		fingerprintRange(h, &xtypes.Member{Type: t})
	case *xtypes.Enum:
		fmt.Fprintln(h, t.BitBound)
		for _, l := range t.Literals {
			fmt.Fprintln(h, l.Name, l.Value, l.IsDefault)
		}
	case *xtypes.Bitmask:
		fmt.Fprintln(h, t.BitBound)
		for _, f := range t.Flags {
			fmt.Fprintln(h, f.Name, f.Position)
		}
	case *xtypes.Bitset:
		for _, f := range t.Fields {
			fmt.Fprintln(h, f.Name, f.Position, f.Bits, f.Holder, f.Default)
		}
	case *xtypes.Struct:
		for _, m := range slices.Concat(t.Members, t.NonSerialized) {
			fingerprintMember(h, m)
		}
	case *xtypes.Union:
		fmt.Fprintln(h, t.Discriminator.Key, t.Discriminator.Default)
		for _, b := range t.Branches {
			fmt.Fprintln(h, b.Labels, b.IsDefault)
			fingerprintMember(h, &b.Member)
		}
	}
	return fmt.Sprintf("%08x", h.Sum32())
}

func fingerprintMember(w io.Writer, m *xtypes.Member) {
	fmt.Fprintln(w, m.Name, m.ID, m.Key, m.KeyPaths, m.Optional, m.External, m.MustUnderstand, m.TryConstruct, m.Default)
	fingerprintRange(w, m)
}

func fingerprintRange(w io.Writer, m *xtypes.Member) {
	if limits := layout.RangeOf(m); limits.Limited() {
		fmt.Fprintln(w, limits)
	}
}
