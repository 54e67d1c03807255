package codegen

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/zdds-go/zdds/idl"
)

func generateWith(t *testing.T, source string, opts Options) []*File {
	t.Helper()
	prog, err := idl.Load([]string{"a.idl"}, idl.Options{FS: fstest.MapFS{"a.idl": {Data: []byte(source)}}})
	if err != nil {
		t.Fatal(err)
	}
	files, _, err := Generate(prog, opts)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Package types infers as the compiler does, in a fraction of a build's time.
func TestDeepestCollectionsTypeCheck(t *testing.T) {
	const depth = 99
	nest := func(format, inner string) string {
		for range depth {
			inner = fmt.Sprintf(format, inner)
		}
		return inner
	}
	source := fmt.Sprintf("struct S { %s a; %s b; @try_construct(TRIM) %s c; %s d; string e%s; float f%[5]s; };",
		nest("sequence<%s >", "float"), nest("sequence<@external %s >", "long"), nest("map<long, %s, 2>", "long"),
		nest("map<boolean, %s >", "float"), strings.Repeat("[1]", depth))
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "a.go", generateWith(t, source, Options{Package: "deep", CodecsOnly: true})[0].Content, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		export, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(string(bytes.TrimSpace(export)))
	})}
	if _, err := config.Check("deep", fset, []*ast.File{file}, nil); err != nil {
		t.Errorf("%.300v", err)
	}
}

func TestLongestNamesCanBeWritten(t *testing.T) {
	long := strings.Repeat("n", 999)
	source := strings.Repeat("module nested {", 98) + "const long A = 1;" + strings.Repeat("const long B = 1; };", 98) +
		fmt.Sprintf("module %sa { const long C = 1; }; module %[1]sb { const long C = 1; };", long)
	for _, split := range []bool{false, true} {
		files, names := generateWith(t, source, Options{Package: "deep", Split: split}), scope{}
		for _, f := range files {
			names[path.Join(f.Dir, f.Name)] = true
		}
		if want := map[bool]int{false: 1, true: 100}[split]; len(names) != want {
			t.Errorf("split %v: got %d files, want %d", split, len(names), want)
		}
		if err := (&Target{Dir: t.TempDir()}).Write(nil, "deep", files); err != nil {
			t.Errorf("split %v: %.300v", split, err)
		}
	}
}
