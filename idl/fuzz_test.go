package idl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

func addSeeds(f *testing.F, pattern string, add func(text string)) {
	paths, err := filepath.Glob(filepath.Join(testdata, pattern))
	if err != nil || len(paths) == 0 {
		f.Fatalf("no seeds match %s: %v", pattern, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		add(string(text))
	}
}

func FuzzParser(f *testing.F) {
	addSeeds(f, "*/*.idl", func(text string) { f.Add(text) })
	f.Fuzz(func(t *testing.T, text string) {
		prog, _ := loadText(text)
		checkProgram(t, prog)
	})
}

func FuzzPreprocessor(f *testing.F) {
	const main = "#define N 2\n#include \"b\"\nmodule m {\n#include \"b\"\n};\n#include \"a\"\n"
	addSeeds(f, "*/*macro*.idl", func(text string) { f.Add(main, text) })
	addSeeds(f, "*/directives.idl", func(text string) { f.Add(text, "#pragma once\n#include \"a\"\ntypedef long T[N];") })
	f.Fuzz(func(t *testing.T, a, b string) {
		prog, _ := tree{"a": a, "b": b}.load(idl.Options{Defines: []string{"D(x)=x D"}}, "a", "b")
		checkProgram(t, prog)
	})
}

func FuzzROS(f *testing.F) {
	addSeeds(f, "*/ros/*/*/*.[msa][src][gvt]*", func(text string) { f.Add(text) })
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{"p/msg/A.msg", "p/action/A.action"} {
			prog, _ := tree{path: text, "p/msg/Empty.msg": "", "geometry/msg/Point.msg": "float64 x"}.load(idl.Options{}, path)
			checkProgram(t, prog)
		}
	})
}

// checkProgram holds the result of any input to what users of the model rely on.
func checkProgram(t *testing.T, prog *idl.Program) {
	t.Helper()
	if text := prog.Diagnostics.Error(); strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		t.Errorf("a diagnostic has a control character: %q", text)
	}
	declared := map[xtypes.Type]bool{}
	names := map[string]bool{}
	var roots []xtypes.Type
	for _, file := range prog.Files {
		for _, d := range file.Decls {
			if names[d.Name()] || d.Name() == "" {
				t.Errorf("%q is declared twice, or has no name", d.Name())
			}
			names[d.Name()] = true
			if d.Const != nil {
				roots = append(roots, d.Const.Type)
			} else {
				declared[d.Type], roots = true, append(roots, d.Type)
			}
		}
	}
	for _, root := range roots {
		layout.MaxKeySize(root)
		for part := range xtypes.Reachable(root) {
			if _, named := part.(xtypes.Named); named && !declared[part] || part.Kind() == xtypes.KindNone {
				t.Errorf("%v uses %q, which is not in the program", root, part)
			}
		}
	}
}
