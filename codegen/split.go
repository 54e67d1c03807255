package codegen

import (
	"cmp"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// A moduleGraph is the modules that a run generates something of. The top level is the module "".
type moduleGraph struct {
	first map[string]*idl.Decl
	needs map[string][]string
}

func newModuleGraph(decls []*idl.Decl) *moduleGraph {
	g := &moduleGraph{first: map[string]*idl.Decl{}, needs: map[string][]string{}}
	declOf := map[xtypes.Type]*idl.Decl{}
	for _, d := range decls {
		g.first[d.Module], declOf[d.Type] = cmp.Or(g.first[d.Module], d), d
	}
	for _, d := range decls {
		var mentioned []xtypes.Type
		if d.Const != nil {
			mentioned = []xtypes.Type{d.Const.Type}
		} else {
			mentioned = mentions(d.Type)
		}
		for _, t := range mentioned {
			if other := declOf[t]; other != nil && other.Module != d.Module {
				g.needs[d.Module] = append(g.needs[d.Module], other.Module)
			}
		}
	}
	return g
}

// split returns the Go package of each module of decls. Go has no import
// cycles, so modules that need each other share the package of the outermost.
func (p *plan) split(decls []*idl.Decl, root *Package, use []*Package) map[string]*Package {
	g := newModuleGraph(decls)
	modules := slices.SortedFunc(maps.Keys(g.first), outermostFirst)
	folders := folderNamer{known: map[string]string{"": ""}, taken: scope{}}
	for _, m := range modules {
		p.folders[m] = folders.of(m)
	}
	packages := map[string]*Package{}
	for _, group := range xtypes.StronglyConnected(modules, func(m string) []string { return g.needs[m] }) {
		slices.SortFunc(group, outermostFirst)
		pkg := root
		if host := group[0]; host != "" {
			pkg = root.below(p.folders[host], host)
		} else if root.Name == "main" && g.isNeededOutside(group) {
			pkg = root.below(folders.taken.take("global"), "") // package main cannot be imported
		}
		for _, m := range group {
			packages[m] = pkg
		}
		if len(group) > 1 {
			p.warnf(g.first[group[1]], "%s need each other, so they share the Go package %s", listModules(group), cmp.Or(pkg.dir, pkg.Name))
		}
		if slices.ContainsFunc(use, func(used *Package) bool { return used.Path == pkg.Path }) {
			d := g.first[group[0]]
			p.errorf(d, "%s belongs in %s, which -use names and which lacks it; leave that package out of -use", d.Name(), pkg.Path)
		}
	}
	for m, needs := range g.needs {
		p.imports = p.imports || slices.ContainsFunc(needs, func(other string) bool { return packages[other] != packages[m] })
	}
	return packages
}

func (g *moduleGraph) isNeededOutside(group []string) bool {
	within := newScope(group...)
	for m, needs := range g.needs {
		if !within[m] && slices.ContainsFunc(needs, func(other string) bool { return within[other] }) {
			return true
		}
	}
	return false
}

func outermostFirst(a, b string) int {
	return cmp.Or(cmp.Compare(strings.Count(a, "::"), strings.Count(b, "::")), cmp.Compare(a, b))
}

func listModules(modules []string) string {
	names := slices.Clone(modules)
	names[0] = cmp.Or(names[0], "the top level")
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// below returns the package for a module, in a folder under p's.
func (p *Package) below(dir, module string) *Package {
	return &Package{Path: path.Join(p.Path, dir), Name: path.Base(dir), dir: dir, module: module}
}

// folderNamer gives each module a folder of its own, in that of the module around it.
type folderNamer struct {
	known map[string]string
	taken scope
}

func (n *folderNamer) of(module string) string {
	const longestFolder = 200 // leaves room for a file's name in a path of 1,024 bytes, the limit on macOS
	dir, ok := n.known[module]
	if !ok {
		dir = path.Join(n.of(xtypes.ScopeOf(module)), folderName(xtypes.LocalName(module)))
		dir = n.taken.take(shorten(dir, longestFolder))
		n.known[module] = dir
	}
	return dir
}

// specialNames mean something to the go command as a folder or package.
var specialNames = []string{"main", "init", "internal", "vendor", "testdata", "documentation"}

// folderName returns the name of a module's folder and package.
func folderName(name string) string {
	name = strings.ToLower(strings.TrimLeft(name, "_"))
	if !token.IsIdentifier(name) && !token.IsKeyword(name) {
		name = "x" + name
	}
	// An import path may not hold the name of a Windows device, such as aux.
	if token.IsKeyword(name) || slices.Contains(specialNames, name) || strings.HasSuffix(name, "_test") || module.CheckImportPath(name) != nil {
		name += "_"
	}
	return name
}
