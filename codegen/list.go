package codegen

import (
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// A Listing describes one declared type.
type Listing struct {
	// Name is the scoped IDL name.
	Name string `json:"name"`
	// Go is the name of the Go type, with its package's if that is not the target's own.
	Go string `json:"go"`
	// Package is the import path of that other package.
	Package       string `json:"package,omitempty"`
	Kind          string `json:"kind"`
	Extensibility string `json:"extensibility"`
	// Keys are the names of the key members, in member-id order.
	Keys []string `json:"keys"`
	// Minimal and Complete identify the TypeObjects. They are empty if the type has none.
	Minimal  string `json:"minimal"`
	Complete string `json:"complete"`
}

// List describes every type of a program, with the names that [Generate] would give.
func List(prog *idl.Program, opts Options) ([]Listing, error) {
	g := newGenerator(prog, opts)
	var list []Listing
	for _, f := range prog.Files {
		for _, d := range f.Decls {
			if g.symbols[d.Type] != nil {
				list = append(list, g.listing(d.Type))
			}
		}
	}
	return list, g.diagnostics.Err()
}

func (g *generator) listing(t xtypes.Named) Listing {
	s := g.symbols[t]
	l := Listing{
		Name: t.String(), Go: s.name, Kind: t.Kind().String(),
		Extensibility: t.Declaration().Extensibility.String(), Keys: []string{},
	}
	if s.pkg.isUsed() || s.pkg.dir != "" {
		l.Go, l.Package = s.pkg.Name+"."+s.name, s.pkg.Path
	}
	if minimal, complete, err := g.objects.IDs(t); err == nil {
		l.Minimal, l.Complete = minimal.String(), complete.String()
	}
	switch t := t.(type) {
	case *xtypes.Struct:
		l.Keys = appendKeyNames(l.Keys, "", t.Keys())
	case *xtypes.Union:
		if t.Discriminator.Key {
			l.Keys = append(l.Keys, "_d")
		}
	}
	return l
}

// appendKeyNames spells out a key as a dotted path only where a pragma did.
func appendKeyNames(names []string, prefix string, keys []*xtypes.Member) []string {
	for _, m := range keys {
		if t, ok := xtypes.Resolve(m.Type).(*xtypes.Struct); ok && m.KeyPaths != nil {
			names = appendKeyNames(names, prefix+m.Name+".", t.NestedKeys(m.KeyPaths))
		} else {
			names = append(names, prefix+m.Name)
		}
	}
	return names
}
