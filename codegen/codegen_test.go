package codegen

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// Package golden tests what the generated code does. These test what it looks like.

func generate(source []byte) ([]*File, error) {
	prog, err := idl.Load([]string{"a.idl"}, idl.Options{FS: fstest.MapFS{"a.idl": {Data: source}}})
	if err != nil {
		return nil, err
	}
	files, _, err := Generate(prog, Options{Package: "robot"})
	return files, err
}

func mustGenerate(t testing.TB, source []byte) *File {
	t.Helper()
	files, err := generate(source)
	if err != nil {
		t.Fatal(err)
	}
	return files[0]
}

func TestNames(t *testing.T) {
	f := mustGenerate(t, []byte(`
		module Robot { module arm { typedef long joint_state; }; typedef long UUID; typedef long GPS_FIX; };
		module other { module robot { const long MAX_SPEED = 1; const long maxLoad = 2; }; };
		const long FOO_BAR = 1;
		typedef long foo_bar;
		typedef long FooBar;
		enum Gear { SLOW, GEAR_FAST, GEAR_2 };
		struct Pump { long x; };
		@nested struct PumpWriter { @default(1) long x; };`))
	want := "ArmJointState UUID GpsFix FooBar FooBar_ Gear Pump PumpWriter OtherRobotMaxSpeed OtherRobotMaxLoad FooBar__ " +
		"NewPumpWriter NewPumpReader GearSlow GearFast GearGear2 NewPumpWriter_"
	if got := strings.Join(f.Names(), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFileNames(t *testing.T) {
	for want, f := range map[string]idl.File{
		"shapes":                       {Path: "idl/Shapes.idl", Module: "shapes"},
		"std_msgs_msg_color_rgba":      {Path: "ColorRGBA.msg", Module: "std_msgs::msg"},
		"sensor_msgs_msg_point_cloud2": {Path: "PointCloud2.msg", Module: "sensor_msgs::msg"},
		"hidden_v1_2":                  {Path: "_hidden-v1.2.idl"},
		"types":                        {Path: "型.idl"},
	} {
		if got := fileStem(xtypes.SplitName(f.Module), f.Path); got != want {
			t.Errorf("%s: got %s, want %s", f.Path, got, want)
		}
	}
}

func TestSavedFormsGiveTheSameGo(t *testing.T) {
	const clean = "// A café.\nstruct A {\n  long id; //@key\n  /* Two\n     lines. */\n  string s;\n};\n"
	want := mustGenerate(t, []byte(clean)).Content
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, saved := range map[string]string{
		"mark": "\ufeff" + clean, "UTF-16": utf16, "Latin-1": strings.ReplaceAll(clean, "é", "\xe9"),
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
	} {
		if got := mustGenerate(t, []byte(saved)).Content; !bytes.Equal(got, want) {
			t.Errorf("%s gives other Go:\n%.600s", name, got)
		}
	}
}

// FuzzGenerate checks that any IDL gives an error or formatted Go, in which
// the user's text is neither code nor a directive.
func FuzzGenerate(f *testing.F) {
	text, err := os.ReadFile("../golden/features/text.idl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Add([]byte("/// +build x\n///\tgo:embed y\nenum E { /* \ufeff\u202e */ A }; union U switch (E) { // # Title\n case A: @external U u; };"))
	f.Add([]byte(`struct A; struct A { @non_serialized @external A a; @default("\\") string s; }; bitset B { bitfield<64> b; };`))
	f.Fuzz(func(t *testing.T, source []byte) {
		files, err := generate(source)
		if err != nil && strings.HasPrefix(err.Error(), "internal error") {
			t.Fatal(err)
		}
		for _, file := range files {
			if again, _ := format.Source(file.Content); !bytes.Equal(again, file.Content) {
				t.Errorf("gofmt would change\n%s", file.Content)
			}
			checkInert(t, file)
		}
	})
}

func checkInert(t *testing.T, file *File) {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", file.Content, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	planned := newScope(file.Names()...)
	for _, id := range topLevelNames(syntax) {
		if id.IsExported() && !planned[id.Name] {
			t.Errorf("%s is declared, and was not planned", id.Name)
		}
	}
	for _, group := range syntax.Comments {
		for _, c := range group.List {
			if d, ok := ast.ParseDirective(c.Pos(), c.Text); ok && d.Tool != "zdds" || strings.HasPrefix(c.Text, "//line ") ||
				strings.HasPrefix(strings.TrimLeft(c.Text, "/ \t"), "+build") && !strings.HasPrefix(strings.TrimSpace(c.Text[2:]), "/") {
				t.Errorf("%q is a directive", c.Text)
			}
		}
	}
}

// BenchmarkGenerate shows how cost grows with input in which every type uses those before it.
func BenchmarkGenerate(b *testing.B) {
	for _, lines := range []int{10, 1000, 10000, 100000} {
		source := []byte("struct S0 { long a; };\n")
		for i := 1; i <= lines/10; i++ {
			source = fmt.Appendf(source, "// Type %d.\nstruct S%[1]d {\n @key long a;\n string b;\n double c[3];\n"+
				" sequence<S%d> d;\n sequence<S%d> e;\n short f;\n octet g;\n};\n", i, i/2, i/3)
		}
		b.Run(fmt.Sprint(lines, "lines"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustGenerate(b, source)
			}
		})
	}
}
