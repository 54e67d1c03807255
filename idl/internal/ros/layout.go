package ros

import (
	"cmp"
	"encoding/xml"
	"io"
	"io/fs"
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// Layout knows where ROS keeps files: package/msg/Name.msg, and so on.
type Layout struct {
	store       *source.Store
	includeDirs []string
	// packageNames are the names of package folders.
	packageNames map[string]string
}

// NewLayout returns a layout that looks for packages in includeDirs.
func NewLayout(store *source.Store, includeDirs []string) *Layout {
	return &Layout{store: store, includeDirs: includeDirs, packageNames: map[string]string{}}
}

func (l *Layout) folderName(dir string) string { return filepath.Base(l.store.Abs(dir)) }

// packageDir returns the package folder of a file, and the kind of the folder in
// it that holds the file. A message may be one folder further down.
func (l *Layout) packageDir(file string) (dir, kind string) {
	dir = filepath.Dir(file)
	for range 2 {
		kind, dir = l.folderName(dir), filepath.Join(dir, "..")
		if IsKind(kind) {
			return dir, kind
		}
	}
	return filepath.Dir(file), ""
}

var notInName = regexp.MustCompile(`^[^A-Za-z]+|[^A-Za-z0-9_]`)

// packageName returns the name in a folder's package.xml, or else its own.
func (l *Layout) packageName(dir string) string {
	if name, ok := l.packageNames[dir]; ok {
		return name
	}
	manifest := struct {
		Name string `xml:"name"`
	}{l.folderName(dir)}
	if f, err := l.store.Open(filepath.Join(dir, "package.xml"), source.Pos{}); err == nil {
		decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(f.Text, "?")))
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
		_ = decoder.Decode(&manifest) // the name comes first, so a later fault does no harm
	}
	name := notInName.ReplaceAllString(strings.TrimSpace(manifest.Name), "_")
	l.packageNames[dir] = cmp.Or(strings.TrimLeft(name, "_"), "pkg")
	return l.packageNames[dir]
}

// Identify returns the name that the path of a file gives it, and whether the
// file is where ROS would keep it.
func (l *Layout) Identify(file string) (name Name, inPackage bool) {
	dir, kind := l.packageDir(file)
	if kind == "" && KindOf(file) == "" {
		return Name{}, false
	}
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	return Name{l.packageName(dir), cmp.Or(KindOf(file), kind), stem}, kind != ""
}

// ValidType reports whether the name of a file can be that of a type.
func (n Name) ValidType() bool { return nameForm.MatchString(n.Type) }

// IncludedName returns the interface that an #include of "pkg/msg/Name.idl" asks for.
func IncludedName(include string) (Name, bool) {
	stem, isIDL := strings.CutSuffix(include, ".idl")
	parts := strings.Split(stem, "/")
	if !isIDL || len(parts) != 3 || !IsKind(parts[1]) {
		return Name{}, false
	}
	return Name{parts[0], parts[1], parts[2]}, true
}

// folders returns where the interface may be that a file refers to: in that
// file's package, in the include folders, or in a package beside its own.
func (l *Layout) folders(name Name, from string) []string {
	own, _ := l.packageDir(from)
	var dirs []string
	if l.packageName(own) == name.Package {
		dirs = append(dirs, filepath.Dir(from), filepath.Join(own, name.Kind))
	}
	for _, dir := range append(slices.Clip(l.includeDirs), filepath.Join(own, "..")) {
		dirs = append(dirs, filepath.Join(dir, name.Package, name.Kind))
		if l.packageName(dir) == name.Package {
			dirs = append(dirs, filepath.Join(dir, name.Kind))
		}
	}
	return dirs
}

// Find returns the path of an interface that the file at from refers to, or nothing.
func (l *Layout) Find(name Name, from string) string {
	for _, dir := range l.folders(name, from) {
		for _, ext := range []string{name.Kind, "idl"} {
			if file := filepath.Join(dir, name.Type+"."+ext); l.store.IsFile(file) {
				return file
			}
		}
	}
	return ""
}

// Alternatives yields the types that a field may have meant, if Find fails.
func (l *Layout) Alternatives(f *Field) iter.Seq[string] {
	return func(yield func(string) bool) {
		var names []string
		if f.Bare {
			names = slices.Collect(maps.Keys(primitives))
		}
		for _, dir := range l.folders(f.Ref, f.Pos.File.Path) {
			if folder, err := l.store.Folder(dir); err == nil {
				files, _ := fs.Glob(folder, "*.msg") // the pattern is well formed
				for _, file := range files {
					names = append(names, strings.TrimSuffix(file, ".msg"))
				}
			}
		}
		slices.Values(names)(yield)
	}
}

// Interfaces returns the interface files of the package, or packages, under dir.
func (l *Layout) Interfaces(dir string) ([]string, error) {
	folder, err := l.store.Folder(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		file := filepath.Join(dir, filepath.FromSlash(name))
		switch hidden := strings.HasPrefix(entry.Name(), "."); {
		case entry.IsDir() && (hidden || l.store.IsFile(filepath.Join(file, "COLCON_IGNORE"))):
			return fs.SkipDir
		case !entry.IsDir() && !hidden && l.isInterface(file):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

// isInterface leaves out what rosidl installs beside a source: its IDL, and the
// halves of a service as messages.
func (l *Layout) isInterface(file string) bool {
	folder := l.folderName(filepath.Dir(file))
	if kind := KindOf(file); kind != "" {
		return kind == folder || !IsKind(folder)
	}
	stem, isIDL := strings.CutSuffix(file, ".idl")
	return isIDL && IsKind(folder) && !l.store.IsFile(stem+"."+folder)
}
