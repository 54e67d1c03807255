package codegen

import (
	"bytes"
	"fmt"
	"go/ast"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zdds-go/zdds/idl"
)

// A survey compares the files of a run with those in its target, a folder at a time.
type survey struct {
	prog *idl.Program
	// sources are the files that the run generates from, by path.
	sources map[string]fs.FileInfo

	// The folder being examined, and what goes in it.
	target *Target
	pkg    string
	byName map[string]*File
	names  map[string]*idl.Decl // by Go name

	problems  idl.Diagnostics
	unchanged map[*File]bool
	stale     []string
}

func newSurvey(prog *idl.Program, files []*File) *survey {
	s := &survey{prog: prog, sources: map[string]fs.FileInfo{}, unchanged: map[*File]bool{}}
	for _, f := range files {
		s.sources[f.source], _ = os.Stat(f.source) // a built-in source is no file
	}
	return s
}

func (s *survey) errorf(at idl.Position, format string, args ...any) {
	s.problems = append(s.problems, s.prog.Diagnose(at, false, fmt.Sprintf(format, args...)))
}

func (s *survey) examineFolder(t *Target, pkg string, files []*File) {
	s.target, s.pkg, s.byName, s.names = t, pkg, map[string]*File{}, map[string]*idl.Decl{}
	for _, f := range files {
		s.byName[f.Name] = f
		for _, d := range f.declares {
			s.names[d.name] = d.decl
		}
	}
	for _, old := range t.files {
		s.examine(old)
	}
}

func (s *survey) examine(old existingFile) {
	path := filepath.Join(s.target.Dir, old.name)
	oldSource, err := os.Stat(filepath.Join(s.target.Dir, filepath.FromSlash(old.source)))
	sourceExists := strings.Contains(old.source, "/") && err == nil
	isOldSource := func(source fs.FileInfo) bool { return sourceExists && os.SameFile(oldSource, source) }
	if f := s.byName[old.name]; f != nil {
		s.unchanged[f] = bytes.Equal(f.Content, old.content)
		switch at := f.declares[0].decl.Pos; {
		case old.source == "" && len(old.content) > 0:
			s.errorf(at, "this file's Go would replace %s, which zddsgen did not write", path)
		case sourceExists && !isOldSource(s.sources[f.source]) && !s.covers(old):
			s.errorf(at, "this file's Go would replace %s, which is from %s; rename one of the two, or generate them into two packages", path, old.source)
		}
		return
	}
	for _, source := range s.sources {
		if isOldSource(source) {
			s.stale = append(s.stale, path)
			return
		}
	}
	if name := old.syntax.Name.Name; name != "" && name != s.pkg && len(s.byName) > 0 {
		s.errorf(idl.Position{File: path, Line: s.target.fset.Position(old.syntax.Package).Line, Column: 1},
			"this is package %s, so package %s cannot go in the same folder", name, s.pkg)
	}
	s.findClashes(old)
}

// covers reports whether the run declares all that old does, as it does if the sources are copies.
func (s *survey) covers(old existingFile) bool {
	for _, id := range topLevelNames(old.syntax) {
		if id.IsExported() && s.names[id.Name] == nil {
			return false
		}
	}
	return true
}

func (s *survey) findClashes(old existingFile) {
	idlNames := map[string]string{}
	for name, t := range generatedTypes(old.syntax) {
		idlNames[t.name] = name + " "
	}
	reported := map[*idl.Decl]bool{}
	for _, id := range topLevelNames(old.syntax) {
		d := s.names[id.Name]
		if d == nil || reported[d] {
			continue
		}
		reported[d] = true
		advice := "rename one of the two"
		if old.source != "" {
			advice = fmt.Sprintf("that is %sfrom %s, so generate both in one run, or delete the file if it is out of date", idlNames[id.Name], old.source)
		}
		s.errorf(d.Pos, "%s needs the Go name %s, which %v declares; %s", d.Name(), id.Name, s.target.fset.Position(id.Pos()), advice)
	}
}

func topLevelNames(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names = append(names, decl.Name)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names = append(names, spec.Name)
				case *ast.ValueSpec:
					names = append(names, spec.Names...)
				}
			}
		}
	}
	return names
}
