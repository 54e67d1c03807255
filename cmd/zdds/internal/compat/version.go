package compat

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// A Version is structs and unions by their scoped names.
type Version map[string]Declared

// Declared is a type of a [Version].
type Declared struct {
	Type xtypes.Named
	// Own is clear for a type of another ROS package that the version only uses.
	Own bool
}

func (d Declared) isTopic() bool { return !d.Type.Declaration().Nested }

// Load compiles an IDL or ROS file, a ROS package or workspace, or a folder of IDL files.
func Load(source string, options idl.Options) (Version, error) {
	paths := []string{source}
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		options.IncludeDirs = slices.Concat(paths, options.IncludeDirs)
		files, err := plainIDL(source)
		if err != nil {
			return nil, err
		}
		if len(files) > 0 {
			paths = files
		}
	}
	program, err := idl.Load(paths, options)
	if err != nil {
		return nil, fmt.Errorf("%s does not compile:\n%w", source, err)
	}
	v, topics := Version{}, false
	for _, file := range program.Files {
		for _, decl := range file.Decls {
			if t := decl.Type; t != nil && (t.Kind() == xtypes.KindStruct || t.Kind() == xtypes.KindUnion) {
				v[decl.Name()] = Declared{t, file.Root || !file.ROS}
				topics = topics || v[decl.Name()].isTopic()
			}
		}
	}
	if !topics {
		return nil, fmt.Errorf("%s declares no struct or union that a topic can have", source)
	}
	return v, nil
}

// plainIDL returns the IDL files under a folder, or none if it holds ROS packages, which package idl finds by itself.
func plainIDL(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch extension := strings.ToLower(path.Ext(name)); {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Name() == "package.xml" || extension == ".msg" || extension == ".srv" || extension == ".action":
			files = nil
			return fs.SkipAll
		case extension == ".idl" && !entry.IsDir():
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files, err
}
