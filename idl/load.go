package idl

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/zdds-go/zdds/idl/internal/check"
	"github.com/zdds-go/zdds/idl/internal/preprocess"
	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// Load compiles the files and ROS package folders at paths as one program.
//
// The error, if any, is the program's [Diagnostics], warnings included. The
// program is never nil, but after an error it has no files.
func Load(paths []string, opts Options) (*Program, error) {
	l := &loader{opts: opts, store: source.NewStore(opts.FS), roots: map[*source.File]bool{}}
	l.checker = check.New(check.Config{Extensibility: opts.Extensibility, UnionIDsFromOne: opts.UnionIDsFromOne}, &l.report)
	l.preprocessor = preprocess.New(l, &l.report, opts.Defines)
	for _, f := range l.openAll(paths) {
		l.preprocessor.Run(f)
	}
	var decls []*check.Decl
	if !l.halted() {
		decls = l.checker.Finish()
	}
	prog := &Program{Diagnostics: diagnostics(l.report.Problems)}
	if err := prog.Diagnostics.Err(); err != nil {
		return prog, err
	}
	prog.Files = l.files(decls)
	return prog, nil
}

// loader finds files and takes each through the phases. It is the preprocessor's host.
type loader struct {
	opts         Options
	store        *source.Store
	report       source.Report
	preprocessor *preprocess.Preprocessor
	checker      *check.Checker
	roots        map[*source.File]bool
	finished     []*source.File
	// semanticErrors is how many of the errors came from the checker.
	semanticErrors int
}

// halted reports whether some text could not be read or parsed. Checking what
// follows would then report names that are not really missing.
func (l *loader) halted() bool { return l.report.Errors() > l.semanticErrors }

func (l *loader) openAll(paths []string) []*source.File {
	var files []*source.File
	for _, path := range paths {
		if f := l.open(path, source.Pos{}); f != nil && !l.roots[f] {
			l.roots[f] = true
			files = append(files, f)
		}
	}
	return files
}

func (l *loader) open(path string, from source.Pos) *source.File {
	f, err := l.store.Open(path, from)
	if err != nil && from.File != nil {
		l.report.Errorf(from, "cannot read %s: %v", path, err)
	} else if err != nil {
		l.report.Errorf(source.Whole(path), "cannot read the file: %v", err)
	}
	return f
}

// Include implements [preprocess.Host].
func (l *loader) Include(name string, angled bool, at source.Pos) *source.File {
	beside := []string{filepath.Dir(at.File.Path)}
	dirs := slices.Concat(beside, l.opts.IncludeDirs)
	if filepath.IsAbs(name) {
		dirs = []string{""}
	} else if angled {
		dirs = slices.Concat(l.opts.IncludeDirs, beside)
	}
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); l.store.IsFile(path) {
			return l.open(path, at)
		}
	}
	l.report.Errorf(at, "cannot find %s beside this file or in an include folder; name its folder with -I", name)
	return nil
}

// Emit implements [preprocess.Host].
func (l *loader) Emit(tokens []scan.Token) {
	unit, spec := syntax.Parse(tokens, &l.report)
	if !l.halted() {
		l.checker.Check(unit, spec)
		l.semanticErrors = l.report.Errors()
	}
}

// Finished implements [preprocess.Host].
func (l *loader) Finished(f *source.File) { l.finished = append(l.finished, f) }

func (l *loader) files(decls []*check.Decl) []*File {
	var files []*File
	bySource := map[*source.File]*File{}
	for _, f := range l.finished {
		if bySource[f] == nil {
			bySource[f] = &File{Path: f.Path, Root: l.roots[f]}
			files = append(files, bySource[f])
		}
	}
	for _, d := range decls {
		decl := &Decl{Pos: position(d.Pos), NoTopic: d.NoTopic}
		if d.Value != nil {
			decl.Const = &Const{Name: d.Name, Type: d.Type, Value: d.Value, Doc: d.Doc}
		} else {
			decl.Type, _ = d.Type.(xtypes.Named)
		}
		f := bySource[d.Pos.File]
		if len(f.Decls) == 0 {
			f.Module = xtypes.ScopeOf(d.Name)
		}
		f.Decls = append(f.Decls, decl)
	}
	return files
}

func position(pos source.Pos) Position {
	line, column, _ := pos.Locate()
	return Position{File: pos.File.Path, Line: line, Column: column}
}

// diagnostics orders problems by position, and files by their first problem.
func diagnostics(problems []source.Problem) Diagnostics {
	rank := map[*source.File]int{}
	for i, p := range slices.Backward(problems) {
		rank[p.Pos.File] = i
	}
	slices.SortStableFunc(problems, func(a, b source.Problem) int {
		return cmp.Or(cmp.Compare(rank[a.Pos.File], rank[b.Pos.File]), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	var out Diagnostics
	for _, p := range problems {
		d := Diagnostic{Pos: position(p.Pos), Warning: p.Warning, Message: p.Message}
		_, _, d.Source = p.Pos.Locate()
		for from := p.Pos.File.IncludedAt; from.File != nil; from = from.File.IncludedAt {
			d.IncludedFrom = append(d.IncludedFrom, position(from))
		}
		out = append(out, d)
	}
	return out
}
