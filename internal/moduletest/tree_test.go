package moduletest

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/zdds-go/zdds/"
)

// tree is the checkout. Paths in it have slashes on every system.
var tree = os.DirFS(root)

// files returns the paths in the tree that have an extension.
func files(t *testing.T, extension string) (paths []string) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(name) == extension:
			paths = append(paths, name)
		}
		return nil
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d %s files: %v", len(paths), extension, err)
	}
	return paths
}

// read returns a file's text, with the line ends that git stores.
func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(tree, name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// goPackage is what go list says of a package.
type goPackage struct {
	ImportPath                         string
	Standard                           bool
	Deps                               []string // direct or not, and without those of its tests
	GoFiles, TestGoFiles, XTestGoFiles []string
}

// dir returns the package's folder in the tree, if it is one of the module's.
func (p goPackage) dir() (string, bool) { return strings.CutPrefix(p.ImportPath, module) }

// packages returns the module's packages and all that they import.
func packages(t *testing.T) (list []goPackage) {
	t.Helper()
	files(t, ".go") // The test cache sees what we open, and not what go list does.
	command := exec.Command("go", "list", "-deps", "-json=ImportPath,Standard,Deps,GoFiles,TestGoFiles,XTestGoFiles", "./...")
	command.Dir, command.Stderr = root, t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		list = append(list, p)
	}
	return list
}
