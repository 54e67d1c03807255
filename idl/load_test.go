package idl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// tree is the text of files by their paths.
type tree map[string]string

func (files tree) load(opts idl.Options, paths ...string) (*idl.Program, error) {
	fsys := fstest.MapFS{}
	for path, text := range files {
		fsys[path] = &fstest.MapFile{Data: []byte(text)}
	}
	opts.FS = fsys
	return idl.Load(paths, opts)
}

func (files tree) mustLoad(t *testing.T, opts idl.Options, paths ...string) *idl.Program {
	t.Helper()
	prog, err := files.load(opts, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return prog
}

func loadText(text string) (*idl.Program, error) {
	return tree{"main.idl": text}.load(idl.Options{}, "main.idl")
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("want an error with %q, got %.500v", part, err)
	}
}

func wantModel(t *testing.T, prog *idl.Program, lines ...string) {
	t.Helper()
	if diff := cmp.Diff(strings.Join(lines, "\n")+"\n", filepath.ToSlash(dump(prog))); diff != "" {
		t.Errorf("model (-want +got):\n%s", diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	encodings := map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM, "Latin-1": charmap.ISO8859_1,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for path, clean := range (tree{
		"main.idl":      "#define N \\\n 2\n/* Größe\n * in °C */\nstruct A {\n long id; //@key\n long b[N]; // café\n};\n#pragma keylist A id",
		"pkg/srv/A.srv": "# Größe\n\nint32 a 1 # café\nstring B=x\n---\nbool ok",
	}) {
		want := dump(tree{path: clean}.mustLoad(t, idl.Options{}, path))
		for name, enc := range encodings {
			for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
				saved, err := enc.NewEncoder().String(strings.ReplaceAll(clean, "\n", lineEnd))
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(want, dump(tree{path: saved}.mustLoad(t, idl.Options{}, path))); diff != "" {
					t.Errorf("%s in %s with %q:\n%s", path, name, lineEnd, diff)
				}
			}
		}
	}
}

func TestUndecodableText(t *testing.T) {
	_, err := loadText("s\x00t\x00r\x00")
	wantError(t, err, "UTF-16 with a byte-order mark")
	_, err = tree{"p/msg/A.msg": "string a \"caf\xe9\""}.load(idl.Options{}, "p")
	wantError(t, err, "1:10: byte 0xe9 in this literal cannot be decoded")
}

func TestOptions(t *testing.T) {
	files := tree{
		"src/main.idl": "#include \"a.idl\"\n#include <b.idl>\n#if ON\nunion U switch (long) { case SQUARE(3): long x; };\n#endif",
		"src/a.idl":    "enum Beside { A };", "first/a.idl": "wrong",
		"src/b.idl": "wrong", "first/b.idl": "struct First {};", "second/b.idl": "wrong",
	}
	opts := idl.Options{
		IncludeDirs: []string{"first", "second"}, Defines: []string{"ON", "SQUARE(x)=x*x"},
		Extensibility: xtypes.Appendable, UnionIDsFromOne: true,
	}
	wantModel(t, files.mustLoad(t, opts, "src/main.idl"),
		"file src/a.idl", "enum Beside Extensibility=appendable BitBound=32", "  Literals: A",
		"file first/b.idl", "struct First Extensibility=appendable",
		"file src/main.idl Root", "union U Extensibility=appendable Discriminator=(Type=int32)", "  Branches: x ID=1 Type=int32 Labels=[9]")
}

func TestSeveralRootsShareIncludesButNotMacros(t *testing.T) {
	files := tree{
		"a.idl":      "#ifndef GUARD\n#define GUARD\n#include \"common.idl\"\ntypedef Common A[N];\n#endif",
		"b.idl":      "#ifndef GUARD\n#define GUARD\n#include \"common.idl\"\ntypedef Common B[N];\n#endif",
		"common.idl": "#define N 3\nstruct Common {};",
	}
	wantModel(t, files.mustLoad(t, idl.Options{}, "a.idl", "b.idl", "common.idl", "./a.idl"),
		"file common.idl Root", "struct Common",
		"file a.idl Root", "typedef A Target=Common[3]",
		"file b.idl Root", "typedef B Target=Common[3]")
}

func TestROSPackagesAreFound(t *testing.T) {
	files := tree{
		"ws/own/msg/A.msg": "beside/B b\nshared/C c\nnamed/D d", "ws/beside/msg/B.msg": "bool b",
		"share/shared/msg/C.idl": "module shared { module msg { struct C { long c; }; }; };",
		"checkout/msg/D.msg":     "bool d", "checkout/package.xml": "<package><name>named</name></package>",
	}
	opts := idl.Options{IncludeDirs: []string{"share", "checkout"}, Extensibility: xtypes.Mutable}
	prog := files.mustLoad(t, opts, "ws/own")
	a, _ := prog.Lookup("own::msg::A").Type.(*xtypes.Struct)
	if len(prog.Files) != 4 || len(a.Members) != 3 || a.Extensibility != xtypes.Final {
		t.Errorf("got:\n%s", dump(prog))
	}
}

func TestUnreadableArguments(t *testing.T) {
	dir := t.TempDir()
	_, err := idl.Load([]string{filepath.Join(dir, "absent.idl"), dir, os.DevNull}, idl.Options{})
	wantError(t, err, "absent.idl: cannot read the file")
	wantError(t, err, "no ROS package")
	wantError(t, err, "not a regular file")
}

func TestDiagnose(t *testing.T) {
	prog := tree{"main.idl": `#include "a.idl"`, "a.idl": "\nstruct A {};"}.mustLoad(t, idl.Options{}, "main.idl")
	got := prog.Diagnose(prog.Lookup("A").Pos, true, "odd\n\x1b").String()
	want := "a.idl:2:8: warning: odd\\n\\x1b\n  struct A {};\n         ^\n  included from main.idl:1:10"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
