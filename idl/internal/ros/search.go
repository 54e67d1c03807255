package ros

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// ignoreMarkers are the files that make colcon pass over a folder. The last marks catkin's output.
var ignoreMarkers = []string{"COLCON_IGNORE", "AMENT_IGNORE", "CATKIN_IGNORE", ".catkin"}

// A Tree is the interface files under a folder.
type Tree struct {
	// Files leave out the IDL of an interface whose source is there too.
	Files []string
	// Unread are the folders that could not be listed.
	Unread []fs.PathError

	// byName has the files of each interface, the least deep first.
	byName map[Name][]string
}

// Search finds the interfaces of a package, or of the packages that colcon sees in a
// folder. It follows links, and passes over hidden and marked folders and packages
// within packages. dir itself may have a marker, as an install folder does.
func (l *Layout) Search(dir string) *Tree {
	if tree := l.trees[l.store.Abs(dir)]; tree != nil {
		return tree
	}
	resolved, _ := l.store.Real(dir)
	w := l.walk(visit{dir: resolved}, dir, false)
	if len(w.Files) == 0 && l.manifest(dir) != nil {
		// A repository may describe itself as a package, and hold the real ones.
		w = l.walk(visit{dir: resolved}, dir, true)
	}
	w.index()
	l.trees[l.store.Abs(dir)] = w.Tree
	return w.Tree
}

// A visit is a folder and the package that it is reached in, both with links resolved.
// Two packages may link to one folder.
type visit struct{ dir, pkg string }

type walker struct {
	*Layout
	*Tree
	root string
	// belowRoot says to take the root for a plain folder, though it is a package.
	belowRoot bool
	seen      map[visit]bool
}

func (l *Layout) walk(start visit, root string, belowRoot bool) *walker {
	w := &walker{Layout: l, Tree: &Tree{}, root: root, belowRoot: belowRoot, seen: map[visit]bool{}}
	w.folder(root, start)
	return w
}

func (w *walker) folder(dir string, v visit) {
	if w.seen[v] {
		return
	}
	w.seen[v] = true
	entries, err := w.store.ReadDir(dir)
	if err != nil {
		w.Unread = append(w.Unread, fs.PathError{Path: dir, Err: source.Cause(err)})
	}
	has := func(name string) bool {
		_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return cmp.Compare(e.Name(), name) })
		return found
	}
	isRoot := dir == w.root
	if !isRoot && slices.ContainsFunc(ignoreMarkers, has) || has(manifestName) && v.pkg != "" {
		return
	}
	if has(manifestName) && (!isRoot || !w.belowRoot) {
		v.pkg = v.dir
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			w.folder(path, visit{filepath.Join(v.dir, entry.Name()), v.pkg})
		case w.isInterface(path, has):
			w.Files = append(w.Files, path)
		case !entry.Type().IsRegular():
			w.link(path, v)
		}
	}
}

// link follows path if it is a link to a folder that is not above it.
func (w *walker) link(path string, from visit) {
	if info, err := w.store.Stat(path); err != nil || !info.IsDir() {
		return
	}
	target, ok := w.store.Real(path)
	if rel, err := filepath.Rel(target, from.dir); ok && (err != nil || !filepath.IsLocal(rel)) {
		w.folder(path, visit{target, from.pkg})
	}
}

// isInterface leaves out what rosidl installs besides: the halves of a service as
// messages, and IDL for one vendor, as in msg/dds_connext.
func (w *walker) isInterface(file string, beside func(name string) bool) bool {
	if filepath.Ext(file) == ".idl" {
		h, folder := w.homeOf(file), w.folderName(filepath.Dir(file))
		return IsKind(folder) || h.kind != "" && w.manifest(h.dir) != nil && !strings.HasPrefix(folder, "dds_")
	}
	for _, suffix := range sectionSuffixes[Srv] {
		if service, ok := strings.CutSuffix(filepath.Base(file), suffix+".msg"); ok {
			return !beside(service+".srv") && w.folderName(filepath.Dir(file)) != Srv
		}
	}
	return KindOf(file) != ""
}

func (w *walker) index() {
	names, hasSource := map[string]Name{}, map[Name]bool{}
	for _, file := range w.Files {
		name, _ := w.Identify(file)
		names[file], hasSource[name] = name, hasSource[name] || KindOf(file) != ""
	}
	w.Files = slices.DeleteFunc(w.Files, func(file string) bool { return KindOf(file) == "" && hasSource[names[file]] })
	depth := func(file string) int { return strings.Count(file, string(filepath.Separator)) }
	w.byName = map[Name][]string{}
	for _, file := range slices.SortedStableFunc(slices.Values(w.Files), func(a, b string) int { return depth(a) - depth(b) }) {
		w.byName[names[file]] = append(w.byName[names[file]], file)
	}
}
