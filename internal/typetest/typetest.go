// Package typetest gives tests types: from IDL text, the vectors and the corpus.
package typetest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// Types holds declared types by scoped name.
type Types map[string]xtypes.Named

func load(t testing.TB, paths []string, opts idl.Options) Types {
	t.Helper()
	program, err := idl.Load(paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	types := Types{}
	for _, file := range program.Files {
		for _, d := range file.Decls {
			if d.Type != nil && file.Root {
				types[d.Name()] = d.Type
			}
		}
	}
	return types
}

// Compile returns the types of an IDL text.
func Compile(t testing.TB, source string) Types {
	t.Helper()
	return load(t, []string{"test.idl"}, idl.Options{FS: fstest.MapFS{"test.idl": {Data: []byte(source)}}})
}

// root is the module's root, found from the folder in which go test starts a test.
var root = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// path returns the place of a file, given relative to the module's root.
func path(parts ...string) string {
	return filepath.Join(root, filepath.Join(parts...))
}

// Vectors returns the types of the vectors.
func Vectors(t testing.TB, opts idl.Options) Types {
	t.Helper()
	files, _ := filepath.Glob(path("testdata", "vectors", "*.idl"))
	return load(t, files, opts)
}

func read(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Lines decodes a file of the vectors that has one JSON value a line.
func Lines[T any](t testing.TB, name string) []T {
	t.Helper()
	var values []T
	for line := range bytes.Lines(read(t, path("testdata", "vectors", name))) {
		values = append(values, *new(T))
		if err := json.Unmarshal(line, &values[len(values)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func rows(t testing.TB, file string) (rows [][]string) {
	t.Helper()
	for line := range strings.Lines(string(read(t, file))) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return rows[1:]
}

// Table returns the rows of a tab-separated file of the vectors, less its header.
func Table(t testing.TB, name string) [][]string {
	t.Helper()
	return rows(t, path("testdata", "vectors", name))
}
