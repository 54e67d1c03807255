package idl

import (
	"io/fs"
	"slices"

	"github.com/zdds-go/zdds/idl/internal/preprocess"
	"github.com/zdds-go/zdds/idl/internal/ros"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// register makes f the definition of the ROS interface that path names, unless
// there is one. A message, a copy of it and the IDL made from it are one
// interface, so it returns the file to use in f's place.
func (l *loader) register(path string, f *source.File) *source.File {
	name, inPackage := l.layout.Identify(path)
	isIDL := ros.KindOf(path) == ""
	if isIDL && !inPackage {
		return f
	}
	if opened, _ := l.layout.Identify(f.Path); !isIDL && opened != name {
		// Through a link, one file can be an interface of two packages.
		f = &source.File{Path: path, Text: f.Text, IncludedAt: f.IncludedAt}
	}
	switch first := l.interfaces[name]; {
	case first == nil:
		l.interfaces[name] = f
	case ros.KindOf(first.Path) != ros.KindOf(path) || l.isBuiltIn(first) || !isIDL && first.Text == f.Text:
		return first
	case !isIDL:
		l.report.Errorf(source.Whole(path), "%v is also defined, differently, by %s; leave one out, as a COLCON_IGNORE file in its folder does", name, first.Path)
		return first
	}
	return f
}

// findInterface returns the file of an interface that is referred to at from, or nil.
func (l *loader) findInterface(name ros.Name, from source.Pos) *source.File {
	if f := l.interfaces[name]; f != nil {
		return f
	}
	if l.isBuiltIn(from.File) {
		from = l.firstNotBuiltIn(from)
	}
	paths := l.layout.Find(name, from.File.Path)
	if len(paths) == 0 {
		return l.findBundled(name, from)
	}
	f := l.open(paths[0], from)
	if f == nil {
		return nil
	}
	for _, path := range paths[1:] {
		if other, err := l.store.Open(path, from); err == nil && other.Text != f.Text {
			l.report.Warnf(from, "%v is taken from %s, though %s defines it differently", name, paths[0], path)
		}
	}
	l.interfaces[name] = l.register(paths[0], f)
	return l.interfaces[name]
}

func (l *loader) isBuiltIn(f *source.File) bool { return l.builtIn[f] != ros.Name{} }

// firstNotBuiltIn returns the place in the user's files that led to a built-in one, which is in no folder.
func (l *loader) firstNotBuiltIn(from source.Pos) source.Pos {
	for l.isBuiltIn(from.File) {
		from = from.File.IncludedAt
	}
	return from
}

func (l *loader) addBuiltIn(name ros.Name, text string, from source.Pos) *source.File {
	f := &source.File{Path: name.String() + "." + name.Kind, Text: text, IncludedAt: from}
	l.interfaces[name], l.builtIn[f] = f, name
	return f
}

// findBundled returns the bundled file of an interface whose package is not at hand, or nil.
func (l *loader) findBundled(name ros.Name, from source.Pos) *source.File {
	if l.opts.Bundled == nil || l.layout.PackageDir(name.Package, from.File.Path) != "" {
		return nil
	}
	text, err := fs.ReadFile(l.opts.Bundled, name.String()+"."+name.Kind)
	if err != nil {
		return nil
	}
	if name == ros.Range {
		l.checking(func() {
			l.report.Errorf(from, "%v is longer in Jazzy than in Humble; name the folder that holds your robot's %s with -I", name, name.Package)
		})
	}
	return l.addBuiltIn(name, string(text), from)
}

// identify is [ros.Layout.Identify] for any file.
func (l *loader) identify(f *source.File) (name ros.Name, inPackage bool) {
	if l.isBuiltIn(f) {
		return l.builtIn[f], true
	}
	return l.layout.Identify(f.Path)
}

// loadInterface compiles a .msg, .srv or .action file.
func (l *loader) loadInterface(f *source.File) {
	name, inPackage := l.identify(f)
	if !name.ValidType() {
		l.report.Errorf(source.Pos{File: f}, "the file's name is its type's, so it must be letters, digits and underscores, starting with a letter")
		return
	}
	if !inPackage {
		l.report.Warnf(source.Pos{File: f}, "this file is not in a package's %s folder, so its name is taken to be %v", name.Kind, name)
	}
	l.opened = append(l.opened, f)
	var messages []*ros.Message
	l.checking(func() { messages = ros.Parse(f, name, &l.report) })
	l.emitMessages(messages)
	l.opened = l.opened[:len(l.opened)-1]
	l.Finished(f)
}

func (l *loader) emitMessages(messages []*ros.Message) {
	for _, m := range messages {
		m.Fields = slices.DeleteFunc(m.Fields, func(f *ros.Field) bool { return !l.resolve(m, f) })
		l.Emit(m.Tokens())
	}
}

// resolve compiles the message that a field holds, and reports whether the field can be checked.
func (l *loader) resolve(holder *ros.Message, field *ros.Field) bool {
	if field.Ref.Kind != ros.Msg || field.Ref == holder.Name || l.checker.Declares(field.Ref.Scoped()) {
		return true
	}
	f := l.findInterface(field.Ref, field.Pos)
	if f == nil && field.Bare && field.Ref.Type == "Header" {
		field.Ref.Package = "std_msgs" // as ROS 1 allows
		f = l.findInterface(field.Ref, field.Pos)
	}
	if f == nil && field.Implied {
		f = l.addBuiltIn(field.Ref, ros.Implied(field.Ref), field.Pos)
	}
	if f == nil {
		l.checking(func() { l.reportMissing(field) })
		return false
	}
	return l.require(f, field.Pos)
}

func (l *loader) reportMissing(field *ros.Field) {
	hint := l.report.Suggest(field.Ref.Type, l.layout.Alternatives(field))
	if hint == "" && !field.Bare {
		hint = "; name the folder that holds " + field.Ref.Package + " with -I, or source its setup file"
		if dir := l.layout.PackageDir(field.Ref.Package, field.Pos.File.Path); dir != "" {
			hint = "; the package at " + dir + " lacks it, so it may be another version"
		}
	}
	l.report.Errorf(field.Pos, "cannot find message %v%s", field.Ref, hint)
}

// require compiles a file that a ROS interface needs, or that is one, unless that has been done.
func (l *loader) require(f *source.File, from source.Pos) bool {
	switch {
	case slices.Contains(l.opened, f):
		l.report.Errorf(from, "messages cannot hold each other, and this leads back to %s", f.Path)
	case len(l.opened) >= preprocess.MaxDepth:
		l.report.Errorf(from, "messages nest deeper than the limit of %d", preprocess.MaxDepth)
	default:
		l.load(f)
		return true
	}
	return false
}

// completeAction adds the messages that ROS derives from an action, if f holds one.
func (l *loader) completeAction(f *source.File) {
	name, _ := l.identify(f)
	declares := func(suffix string) bool { return l.checker.Declares(name.Scoped() + suffix) }
	if name.Kind == ros.Action && declares("_Goal") && declares("_Result") && declares("_Feedback") && !declares("_SendGoal_Request") {
		l.emitMessages(ros.ActionMessages(name, source.Pos{File: f}))
	}
}
