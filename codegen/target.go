package codegen

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/zdds-go/zdds/idl"
)

// A Target is the folder that generated files go to, and the Go that it holds already.
type Target struct {
	Dir   string
	fset  *token.FileSet
	files []existingFile
}

type existingFile struct {
	name    string
	content []byte
	syntax  *ast.File // it may be partial
	// source is the file that zddsgen made it from, as cited. It is empty for other files.
	source string
}

// OpenTarget reads the folder dir, which need not exist.
func OpenTarget(dir string) (*Target, error) {
	t := &Target{Dir: dir, fset: token.NewFileSet()}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if builds, _ := build.Default.MatchFile(dir, name); !builds && !strings.HasSuffix(name, fileSuffix) {
			continue
		}
		f := existingFile{name: name}
		f.content, err = os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		// Code that is being edited may not parse; that is for the compiler to say.
		f.syntax, _ = parser.ParseFile(t.fset, filepath.Join(dir, name), f.content, parser.ParseComments|parser.SkipObjectResolution)
		firstLine, _, _ := bytes.Cut(f.content, []byte("\n"))
		if source, ok := strings.CutPrefix(strings.TrimSpace(string(firstLine)), headerStart); ok {
			f.source = strings.TrimSuffix(source, headerEnd)
		}
		t.files = append(t.files, f)
	}
	return t, nil
}

// Package returns the name of the package in the folder, or else one made from the folder's name.
func (t *Target) Package() string {
	name := ""
	for _, f := range t.files {
		if f.syntax.Name.Name != "" && (name == "" || f.source == "") { // the user's files know best
			name = f.syntax.Name.Name
		}
	}
	if name != "" {
		return name
	}
	dir, _ := filepath.Abs(t.Dir)
	return packageName(dir)
}

// module returns the root of the module that the folder is in, or "".
func (t *Target) module() string {
	for dir, _ := filepath.Abs(t.Dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}

// ImportPath is for [Options]. It is empty if the folder is in no module.
func (t *Target) ImportPath() string {
	root := t.module()
	text, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if root == "" || err != nil || modfile.ModulePath(text) == "" {
		return ""
	}
	dir, _ := filepath.Abs(t.Dir)
	rel, _ := filepath.Rel(root, dir) // root is above dir
	return path.Join(modfile.ModulePath(text), filepath.ToSlash(rel))
}

// SourceName is for [Options]. It cites a file by its path from the folder if that
// is the same on every machine: the file is under the folder, or go generate named it.
// It cites any other by its name alone, with no slash.
func (t *Target) SourceName(path string) string {
	dir, _ := filepath.Abs(t.Dir)
	source, _ := filepath.Abs(path)
	rel, err := filepath.Rel(dir, source)
	switch {
	case err == nil && filepath.IsLocal(rel):
		return "./" + filepath.ToSlash(rel)
	case err == nil && !filepath.IsAbs(path) && os.Getenv("GOFILE") != "":
		return filepath.ToSlash(rel)
	}
	return filepath.Base(path)
}

// Write puts the files that [Generate] made from prog in the folder and those under it,
// and removes those that the same sources gave other names before. If the files would
// not build beside what is there, it changes nothing, and the error is an [idl.Diagnostics].
func (t *Target) Write(prog *idl.Program, pkg string, files []*File) error {
	byDir := map[string][]*File{"": nil}
	for _, f := range files {
		byDir[f.Dir] = append(byDir[f.Dir], f)
		for _, dir := range f.otherDirs {
			byDir[dir] = slices.Clip(byDir[dir]) // it is surveyed, though it may get no file
		}
	}
	s := newSurvey(prog, files)
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		if dir == "" {
			s.examineFolder(t, pkg, byDir[dir])
			continue
		}
		folder, err := OpenTarget(filepath.Join(t.Dir, filepath.FromSlash(dir)))
		if err != nil {
			return err
		}
		s.examineFolder(folder, path.Base(dir), byDir[dir])
	}
	if err := s.problems.Err(); err != nil {
		return err
	}
	if err := t.replace(slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return s.unchanged[f] })); err != nil {
		return err
	}
	var errs []error
	for _, stale := range s.stale {
		errs = append(errs, os.Remove(stale))
	}
	return errors.Join(errs...)
}

// replace writes every file before it puts any in place, so that a full disk breaks nothing.
func (t *Target) replace(files []*File) error {
	if err := os.MkdirAll(t.Dir, 0o777); err != nil {
		return err
	}
	dir := func(f *File) string { return filepath.Join(t.Dir, filepath.FromSlash(f.Dir)) }
	draft := func(f *File) string { return filepath.Join(dir(f), fmt.Sprintf(".%s.%d", f.Name, os.Getpid())) }
	for _, f := range files {
		if err := os.MkdirAll(dir(f), 0o777); err != nil {
			return err
		}
		defer os.Remove(draft(f))
		if err := os.WriteFile(draft(f), f.Content, 0o666); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := os.Rename(draft(f), filepath.Join(dir(f), f.Name)); err != nil {
			return err
		}
	}
	return nil
}
