package idl

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/zdds-go/zdds/idl/internal/check"
	"github.com/zdds-go/zdds/idl/internal/preprocess"
	"github.com/zdds-go/zdds/idl/internal/ros"
	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/idl/internal/xmltypes"
)

// Load compiles the files, ROS packages and ROS workspaces at paths as one program.
// A path that does not exist may be the name of a ROS package or interface, such as
// std_msgs or std_msgs/msg/Header, which is looked for as a dependency is.
//
// The error, if any, is the program's [Diagnostics], warnings included. The
// program is never nil, but after an error it has no files.
func Load(paths []string, opts Options) (*Program, error) {
	store := source.NewStore(opts.FS)
	l := newLoader(store, opts, nil)
	decls := l.compile(paths)
	// Only checking shows that "//@max speed of the car" is no directive, and by then it has left its mark.
	if prose := l.report.Caught; len(prose) > 0 {
		l = newLoader(store, opts, prose)
		decls = l.compile(paths)
	}
	prog := &Program{Diagnostics: diagnostics(l.report.Problems)}
	if err := prog.Diagnostics.Err(); err != nil {
		return prog, err
	}
	l.fill(prog, decls)
	return prog, nil
}

func newLoader(store *source.Store, opts Options, prose map[source.Pos]string) *loader {
	l := &loader{
		opts: opts, store: store, roots: fileSet{}, done: fileSet{}, begun: fileSet{}, builtIn: map[*source.File]ros.Name{},
		interfaces: map[ros.Name]*source.File{}, tao: map[string]*source.File{},
	}
	var prefixes []string
	if opts.FS == nil {
		prefixes = filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH"))
	}
	l.layout = ros.NewLayout(store, opts.IncludeDirs, prefixes)
	l.checker = check.New(check.Config{Extensibility: opts.Extensibility, UnionIDsFromOne: opts.UnionIDsFromOne, Prose: prose}, &l.report)
	l.preprocessor = preprocess.New(l, &l.report, opts.Defines)
	return l
}

func (l *loader) compile(paths []string) []*check.Decl {
	for _, f := range l.openAll(paths) {
		l.load(f)
	}
	if l.halted() {
		return nil
	}
	return l.checker.Finish()
}

// loader finds files and takes each through the phases. It is the preprocessor's host.
type loader struct {
	opts         Options
	store        *source.Store
	report       source.Report
	preprocessor *preprocess.Preprocessor
	checker      *check.Checker
	roots, done  fileSet
	finished     []*source.File
	// semanticErrors is how many of the errors leave the rest fit to check.
	semanticErrors int

	layout     *ros.Layout
	interfaces map[ros.Name]*source.File
	// builtIn are the messages that stand in for a package that is not at hand.
	builtIn map[*source.File]ros.Name
	// opened are the ROS interfaces being compiled.
	opened []*source.File
	// begun are the XML files that have been entered.
	begun fileSet
	// tao are the files that stand in for TAO's.
	tao map[string]*source.File
}

type fileSet map[*source.File]bool

// halted reports whether some text could not be read or parsed. Checking what
// follows would then report names that are not really missing.
func (l *loader) halted() bool { return l.report.Errors() > l.semanticErrors }

// checking runs a step whose errors leave the rest of the input fit to check.
func (l *loader) checking(step func()) {
	before := l.report.Errors()
	step()
	l.semanticErrors += l.report.Errors() - before
}

// openAll opens the arguments first, so that a reference to one finds it and no other copy.
func (l *loader) openAll(args []string) []*source.File {
	var files []*source.File
	for _, arg := range args {
		for _, path := range l.expand(arg) {
			if f := l.open(path, source.Pos{}); f != nil {
				f = l.register(path, f)
				l.roots[f] = true
				files = append(files, f)
			}
		}
	}
	return files
}

// expand returns the files that an argument stands for.
func (l *loader) expand(arg string) []string {
	info, err := l.store.Stat(arg)
	if err != nil {
		if paths := l.layout.Named(arg); len(paths) > 0 {
			return paths
		}
	}
	if err != nil || !info.IsDir() {
		return []string{arg}
	}
	tree := l.layout.Search(arg)
	for _, unread := range tree.Unread {
		l.report.Warnf(source.Whole(unread.Path), "cannot read the folder: %v", unread.Err)
	}
	if len(tree.Files) == 0 {
		l.report.Errorf(source.Whole(arg), "this folder is no ROS package or workspace: it has no .msg, .srv or .action files that colcon would see")
	}
	return tree.Files
}

func (l *loader) load(f *source.File) {
	switch {
	case l.done[f]:
	case ros.KindOf(f.Path) != "":
		l.loadInterface(f)
	case xmltypes.IsXML(f.Path):
		l.loadXML(f)
	default:
		l.preprocessor.Run(f)
	}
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
	f := l.findInclude(name, angled, at)
	if f != nil && ros.KindOf(f.Path) != "" {
		l.require(f, at)
		return nil
	}
	if f != nil && xmltypes.IsXML(f.Path) {
		l.load(f)
		return nil
	}
	return f
}

func (l *loader) findInclude(name string, angled bool, at source.Pos) *source.File {
	beside := []string{filepath.Dir(at.File.Path)}
	dirs := slices.Concat(beside, l.opts.IncludeDirs)
	if filepath.IsAbs(name) {
		dirs = []string{""}
	} else if angled {
		dirs = slices.Concat(l.opts.IncludeDirs, beside)
	}
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); l.store.IsFile(path) {
			if f := l.open(path, at); f != nil {
				return l.register(path, f)
			}
			return nil
		}
	}
	if rosName, ok := ros.IncludedName(name); ok {
		if f := l.findInterface(rosName, at); f != nil {
			return f
		}
	}
	if f := l.taoInclude(name, at); f != nil {
		return f
	}
	l.report.Errorf(at, "cannot find %s beside this file or in an include folder; name its folder with -I", name)
	return nil
}

// loadXML compiles a file of XML types once, so that files may include each other.
func (l *loader) loadXML(f *source.File) {
	if l.begun[f] {
		return
	}
	l.begun[f] = true
	xmltypes.Translate(f, &l.report, l.Emit, func(name string, at source.Pos) {
		if included := l.findInclude(name, false, at); included != nil {
			l.load(included)
		}
	})
	l.Finished(f)
}

// Emit implements [preprocess.Host].
func (l *loader) Emit(tokens []scan.Token) {
	unit, spec := syntax.Parse(tokens, &l.report)
	if !l.halted() {
		l.checking(func() { l.checker.Check(unit, spec) })
	}
}

// Finished implements [preprocess.Host].
func (l *loader) Finished(f *source.File) {
	if !l.done[f] {
		l.done[f] = true
		l.completeAction(f)
		l.finished = append(l.finished, f)
	}
}
