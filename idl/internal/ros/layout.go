package ros

import (
	"cmp"
	"encoding/xml"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/source"
)

const manifestName = "package.xml"

// Layout knows where ROS keeps files, and what it calls them.
type Layout struct {
	store *source.Store
	// includeDirs and prefixes are where other packages are: at any depth, and under share.
	includeDirs, prefixes []string

	manifests map[string]*manifest // by absolute folder; nil where there is none
	homes     map[string]home      // by the folder of a file
	trees     map[string]*Tree     // by absolute folder
}

// NewLayout returns a layout that looks for packages in includeDirs, and then in install prefixes.
func NewLayout(store *source.Store, includeDirs, prefixes []string) *Layout {
	return &Layout{
		store: store, includeDirs: includeDirs, prefixes: prefixes,
		manifests: map[string]*manifest{}, homes: map[string]home{}, trees: map[string]*Tree{},
	}
}

// A manifest is what matters here of a package.xml.
type manifest struct {
	Name       string   `xml:"name"`
	BuildTools []string `xml:"buildtool_depend"`
	// codeOnly is set if the package says how it is built, and that is with no interface generator.
	codeOnly bool
}

var generators = regexp.MustCompile(`rosidl|message_generation`)

func (l *Layout) manifest(dir string) *manifest {
	dir = l.store.Abs(dir)
	m, known := l.manifests[dir]
	if known {
		return m
	}
	if f, err := l.store.Open(filepath.Join(dir, manifestName), source.Pos{}); err == nil {
		m = &manifest{}
		decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(f.Text, "?")))
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
		_ = decoder.Decode(m) // the name comes first, so a later fault does no harm
		m.codeOnly = len(m.BuildTools) > 0 && !generators.MatchString(f.Text)
	}
	l.manifests[dir] = m
	return m
}

func (l *Layout) folderName(dir string) string { return filepath.Base(l.store.Abs(dir)) }

var notInName = regexp.MustCompile(`^[^A-Za-z]+|[^A-Za-z0-9_]`)

// packageName returns the name in a folder's package.xml, or else its own.
func (l *Layout) packageName(dir string) string {
	var name string
	if m := l.manifest(dir); m != nil {
		name = strings.TrimSpace(m.Name)
	}
	name = notInName.ReplaceAllString(cmp.Or(name, l.folderName(dir)), "_")
	return cmp.Or(strings.TrimLeft(name, "_"), "pkg")
}

// A home is the package that the files of a folder belong to.
type home struct {
	dir, name string
	// kind is that of the nearest folder on the way up to dir that is named like one, if any.
	kind string
	// inPackage is false for a folder of loose files, which is then its own home.
	inPackage bool
}

func (l *Layout) homeOf(file string) home {
	dir := filepath.Dir(file)
	h, known := l.homes[dir]
	if !known {
		h = l.findHome(dir)
		h.name = l.packageName(h.dir)
		l.homes[dir] = h
	}
	return h
}

// findHome looks for the nearest package.xml at or above dir. With none, a package is
// the folder above msg, srv or action, of which dir is one or is directly in one.
// That also names the messages that a package of code keeps a copy of.
func (l *Layout) findHome(dir string) home {
	const deepestWithoutManifest = 1
	byFolder, kind := home{dir: dir}, ""
	for depth, abs := 0, l.store.Abs(dir); ; depth++ {
		if m := l.manifest(abs); m != nil && (!m.codeOnly || !byFolder.inPackage) {
			return home{dir: dir, kind: kind, inPackage: true}
		} else if m != nil || abs == filepath.Dir(abs) {
			return byFolder
		}
		dir = filepath.Join(dir, "..")
		if folder := filepath.Base(abs); kind == "" && IsKind(folder) {
			kind = folder
			if depth <= deepestWithoutManifest {
				byFolder = home{dir: dir, kind: kind, inPackage: true}
			}
		}
		abs = filepath.Dir(abs)
	}
}

// Identify returns the name that the path of a file gives it, and whether the
// file is where ROS would keep it.
func (l *Layout) Identify(file string) (name Name, inPackage bool) {
	h := l.homeOf(file)
	kind := cmp.Or(KindOf(file), h.kind)
	if kind == "" {
		return Name{}, false
	}
	return Name{h.name, kind, stem(filepath.Base(file))}, h.inPackage
}

func stem(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }

// ValidType reports whether the name of a file can be that of a type.
func (n Name) ValidType() bool { return nameForm.MatchString(n.Type) }

// IncludedName returns the interface that an #include of "pkg/msg/Name.idl" asks for.
func IncludedName(include string) (Name, bool) {
	path, isIDL := strings.CutSuffix(include, ".idl")
	name, ok := parseName(path)
	return name, isIDL && ok
}

// parseName is the reverse of [Name.String].
func parseName(text string) (Name, bool) {
	parts := strings.Split(text, "/")
	if len(parts) != 3 || !IsKind(parts[1]) || slices.Contains(parts, "") {
		return Name{}, false
	}
	return Name{parts[0], parts[1], parts[2]}, true
}
