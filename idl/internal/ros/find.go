package ros

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// places yields the trees that may have a package, in the order that they are searched:
// the package of the file at from, the include folders, the packages beside the first,
// and the install prefixes. from may be empty. A tree is read only when it is reached.
func (l *Layout) places(pkg, from string) iter.Seq[*Tree] {
	return func(yield func(*Tree) bool) {
		var own home
		if from != "" {
			own = l.homeOf(from)
		}
		if own.inPackage && own.name == pkg && !yield(l.Search(own.dir)) {
			return
		}
		for _, dir := range l.includeDirs {
			if !yield(l.Search(dir)) {
				return
			}
		}
		for _, dir := range slices.Concat(l.beside(own, pkg), l.installed(pkg)) {
			if !yield(l.Search(dir)) {
				return
			}
		}
	}
}

// beside returns the folders of a package that are next to own, or directly above it.
func (l *Layout) beside(own home, pkg string) []string {
	if own.dir == "" {
		return nil
	}
	parent := filepath.Join(own.dir, "..")
	entries, _ := l.store.ReadDir(parent) // what cannot be listed offers nothing
	var dirs []string
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		isMarked := func(marker string) bool { return l.store.IsFile(filepath.Join(dir, marker)) }
		if !entry.Type().IsRegular() && l.packageName(dir) == pkg && !slices.ContainsFunc(ignoreMarkers, isMarked) {
			dirs = append(dirs, dir)
		}
	}
	if l.packageName(parent) == pkg {
		dirs = append(dirs, parent)
	}
	return dirs
}

func (l *Layout) installed(pkg string) []string {
	var dirs []string
	for _, prefix := range l.prefixes {
		if prefix != "" {
			dirs = append(dirs, filepath.Join(prefix, "share", pkg))
		}
	}
	return dirs
}

// Find returns the files of an interface that the file at from refers to. They
// are from the first place that has any, and the one to use comes first.
func (l *Layout) Find(name Name, from string) []string {
	if from != "" && l.homeOf(from).name == name.Package {
		if file := filepath.Join(filepath.Dir(from), name.Type+"."+name.Kind); l.store.IsFile(file) {
			return []string{file}
		}
	}
	for tree := range l.places(name.Package, from) {
		if files := tree.byName[name]; files != nil {
			return files
		}
	}
	return nil
}

// Named returns the files that "pkg" or "pkg/msg/Name" stands for, if any.
func (l *Layout) Named(text string) []string {
	if name, ok := parseName(text); ok && nameForm.MatchString(name.Package) && name.ValidType() {
		files := l.Find(name, "")
		return files[:min(1, len(files))]
	}
	if !nameForm.MatchString(text) {
		return nil
	}
	return l.filesOf(text, "")
}

// PackageDir returns the folder of a package that the file at from refers to, or nothing.
func (l *Layout) PackageDir(pkg, from string) string {
	if files := l.filesOf(pkg, from); files != nil {
		return l.homeOf(files[0]).dir
	}
	return ""
}

func (l *Layout) filesOf(pkg, from string) []string {
	for tree := range l.places(pkg, from) {
		files := slices.DeleteFunc(slices.Clone(tree.Files), func(file string) bool { return l.homeOf(file).name != pkg })
		if len(files) > 0 {
			return files
		}
	}
	return nil
}

// Alternatives yields the types that a field may have meant, if Find fails.
func (l *Layout) Alternatives(f *Field) iter.Seq[string] {
	return func(yield func(string) bool) {
		var names []string
		if f.Bare {
			names = slices.Collect(maps.Keys(primitives))
			entries, _ := l.store.ReadDir(filepath.Dir(f.Pos.File.Path)) // they are only for a hint
			for _, entry := range entries {
				if name, ok := strings.CutSuffix(entry.Name(), ".msg"); ok {
					names = append(names, name)
				}
			}
		}
		for tree := range l.places(f.Ref.Package, f.Pos.File.Path) {
			for name := range tree.byName {
				if name.Package == f.Ref.Package && name.Kind == Msg {
					names = append(names, name.Type)
				}
			}
		}
		slices.Values(names)(yield)
	}
}
