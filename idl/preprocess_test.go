package idl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// outline gives a program in one line: constants with their values, structs
// with their members, and then the diagnostics.
func outline(prog *idl.Program) string {
	var parts []string
	for _, f := range prog.Files {
		for _, d := range f.Decls {
			part := d.Name()
			if d.Const != nil {
				part += "=" + show(d.Const.Value)
			} else if s, ok := d.Type.(*xtypes.Struct); ok {
				for _, m := range s.Members {
					part += " ." + m.Name + fields(xtypes.Member{Key: m.Key, Optional: m.Optional})
				}
			}
			parts = append(parts, part)
		}
	}
	for _, d := range prog.Diagnostics {
		parts = append(parts, fmt.Sprintf("%d:%d: %s", d.Pos.Line, d.Pos.Column, d.Message))
	}
	return strings.Join(parts, ", ")
}

func wantOutlines(t *testing.T, tests map[string]string) {
	t.Helper()
	for text, want := range tests {
		if prog, _ := loadText(text); outline(prog) != want {
			t.Errorf("%s\n got: %s\nwant: %s", text, outline(prog), want)
		}
	}
}

func TestConditionsFollowC(t *testing.T) {
	const macros = "#define X\n#define HAS_X defined(X)\n#define HAS_Y defined Y\n"
	for _, holds := range []string{
		"-1 > 0u", "-1 < 0", "~0u == 0xffffffffffffffff", "~0UL > 0xffffffffUL", "0xffffffffffffffff + 1 == 0",
		"(1 ? -1 : 0u) > 0", "(0 ? 1 / 0 : 2) == 2", "1 << 63 < 0", "-1 >> 1u == -1", "-1u >> 63 == 1",
		"-7 / 2 == -3 && -7 % 2 == -1", "-2 / 2u == 0x7fffffffffffffff", "(6 & 3 | 8 ^ 1) == 11", "2 * 3 - 1 >= 5",
		"1 || 1 % 0", "!(0 && 1 << 64)", "'u' - 200 < 0", "true && !false && !module", "1 <= 1 && 1 != 2",
		"HAS_X && !HAS_Y", "defined X and not defined Y or 0", "/* a\nb */ 1 // c",
	} {
		wantOutlines(t, map[string]string{macros + "#if " + holds + "\nconst long A = 1;\n#endif": "A=1"})
	}
	wantOutlines(t, map[string]string{
		"#if !0.0\n#endif":           "1:6: a condition takes integers, not 0.0",
		"#if 1 + 1 / 0\n#endif":      "1:9: division by zero",
		"#if 1 << -1\n#endif":        "1:10: a shift is by 0 to 63 bits",
		"#if VERSION(1) > 3\n#endif": "1:5: VERSION is not a macro with parameters",
		"#if defined(A\n#endif":      `1:5: expected ")" after defined(A`,
		"#if 1 B\n#endif":            `1:7: expected an operator, found "B"`,
	})
}

func TestContinuedLines(t *testing.T) {
	wantOutlines(t, map[string]string{
		"const lo\\\nng A = 1\\\n\\\n2;":                  "A=12",
		"const string A = \"a\\ \nb\";":                   `A="ab"`,
		"const string A = \"a\\\\\nn\";":                  `A="a\n"`,
		"#define F\\\n(x) x\nconst long A = F(1);":        "A=1",
		"/* a *\\\n/ const long A = 1 <\\\n< 1;":          "A=2",
		"const long \\\n A = \\\n  B;":                    "3:3: unknown constant B",
		"// a \\ \nconst long A = 1;":                     "A=1",
		"#define N 1 // a \\\n + 2\nconst long A = N;":    "A=1, 1:18: this backslash makes the next line part of the comment",
		"const string A = \"a\\\\\n\nconst long B = 1;\n": "1:18: this literal is not closed on its line",
	})
}

func TestMacroForms(t *testing.T) {
	const onlyComment = "this is only a comment; to take effect, //@%s must directly follow its declaration, with no space before the @"
	wantOutlines(t, map[string]string{
		"#define F(type, names...) type names;\nstruct S { F(long, a, b) };":    "S .a .b",
		"#define F(a, ...) long a, ## __VA_ARGS__;\nstruct S { F(a) F(b, c) };": "S .a .b .c",
		"#define S(x) #x\nconst string A = S(a\\n \"\\n\" \\);":                 `A="a\n \"\\n\" \\"`,
		"#define S(x) #y":                                                           "1:14: # must be followed by a parameter of macro S",
		"#define F(a,b) a\n#define F( a, b ) a":                                     "",
		"#define F(a) a\n#define F (a) a":                                           "2:9: macro F is redefined",
		"#define N 3 //@optional\nstruct S { long a[N]; };":                         "S .a, 1:15: " + fmt.Sprintf(onlyComment, "optional"),
		"#ifndef /* @key */ X\nconst long A = 1;\n#endif":                           "A=1, 1:12: " + fmt.Sprintf(onlyComment, "key"),
		"#define ID long a; //@key\n#define KEY //@key\nstruct S {ID long b; KEY};": "S .a Key .b Key",
	})
}

func TestCommentOutlivesAnEmptyMacro(t *testing.T) {
	prog := tree{"a": "#define KEY\nstruct S {\n// Kept.\nKEY long a;\nlong b; };"}.mustLoad(t, idl.Options{}, "a")
	wantModel(t, prog, "file a Root", "struct S", `  Members: a Type=int32 Doc="Kept."`, "  Members: b ID=1 Type=int32")
}

func TestIncludingAgain(t *testing.T) {
	files := tree{
		"template": "const long NAME = 1;",
		"wrapper":  "#include \"plain\"\n#include \"template\"",
		"module":   "module m {\n#include \"template\"\n};",
		"named":    "module NAME {\n#include \"plain\"\n};",
		"choice":   "#ifdef WITH\nconst long B = 1;\n#else\nconst long A = 1;\n#endif",
		"level":    "#if LEVEL > 1\nconst long A = 1;\n#endif",
		"default":  "#ifndef N\n#define N 3\n#endif\nconst long D = N;",
		"plain":    "struct P {};",
		"outer":    "#include \"guarded\"\nmodule o { struct O {};\n#include \"plain\"\n};",
		"guarded":  "#ifndef G\n#define G\nstruct K { long a; };\n#pragma keylist K a\n#endif",
		"open":     "module m {",
		"close":    "};",
		"key":      "@key",
	}
	// A line that starts with + is an include.
	for script, want := range map[string]string{
		"#define NAME A|+wrapper|#undef NAME|#define NAME B|+wrapper|+wrapper": "P, A=1, B=1",
		"#define NAME A|+module|#undef NAME|#define NAME B|+module|+module":    "m::A=1, m::B=1",
		"#define NAME a|+named|#undef NAME|#define NAME b|+named|+named":       "a::P, b::P",
		"+choice|#define WITH|+choice|#undef WITH|+choice":                     "A=1, B=1",
		"+level|#define LEVEL 2|+level":                                        "A=1",
		"+default|+default|#undef N|+default|const long A = N;":                "D=3, A=3",
		"+outer|+outer|+outer|#undef G|+outer":                                 "K .a Key, o::P, o::O",
		"+guarded|module m { struct K { long a; };|+guarded|};":                "K .a Key, m::K .a",
		"+open|struct A {};|+close|+open|struct B {};|+close":                  "m::A, m::B",
		"struct S {|+key|long a;|+key|long b; };":                              "S .a Key .b Key",
		"+default|#undef N|#define N 4|+default":                               "4:12: D is declared twice here: by a macro, or because the file is included again with other macros",
	} {
		files["main"] = ""
		for line := range strings.SplitSeq(script, "|") {
			if name, ok := strings.CutPrefix(line, "+"); ok {
				line = `#include "` + name + `"`
			}
			files["main"] += line + "\n"
		}
		if prog, _ := files.load(idl.Options{}, "main"); outline(prog) != want {
			t.Errorf("%s\n got: %s\nwant: %s", script, outline(prog), want)
		}
	}
}

func TestEachRootGetsTheMacrosOfWhatItIncludes(t *testing.T) {
	files := tree{
		"a":     "#include \"once\"\n#include \"outer\"\nconst long A = N;",
		"b":     "#include \"outer\"\nconst long B = N;",
		"c":     "#include \"outer\"\nmodule m {\n#include \"once\"\nconst long C = N; };",
		"outer": `#include "once"`, "once": "#pragma once\n#define N 3\nstruct S {};",
	}
	if got, want := outline(files.mustLoad(t, idl.Options{}, "a", "b", "c")), "S, A=3, B=3, m::C=3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRootsMustAgreeOnWhatTheyShare(t *testing.T) {
	files := tree{
		"a": "#define WIDE\n#include \"common\"", "b": `#include "common"`,
		"common": "struct S {\n#ifdef WIDE\nlong extra;\n#endif\nlong a; };",
	}
	_, err := files.load(idl.Options{}, "a", "b")
	wantError(t, err, "included again with other macros")
}
