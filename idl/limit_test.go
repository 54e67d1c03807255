package idl_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/zdds-go/zdds/idl"
)

// lines repeats a line n times, with its number for $i and the next for $j.
func lines(n int, line string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(line, "$i", strconv.Itoa(i)), "$j", strconv.Itoa(i+1)) + "\n")
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for name, test := range map[string]struct{ text, want string }{
		"modules":         {repeat("module m {", 5000), "limit of 100"},
		"templates":       {"typedef " + repeat("sequence<", 5000), "limit of 100"},
		"brackets":        {"const long A = " + repeat("(", 5000), "limit of 1000"},
		"operators":       {"const long A = 1" + repeat("+1", 5000) + ";", "limit of 1000"},
		"condition":       {"#if " + repeat("1?1:", 5000) + "1\n#endif", "limit of 1000"},
		"typedefs":        {"typedef long T0;" + lines(200, "typedef T$i T$j;"), "limit of 100"},
		"bases":           {"struct S0 {};" + lines(200, "struct S$j : S$i {};"), "limit of 100"},
		"doubling struct": {"struct S0 { long a; };" + lines(70, "struct S$j { S$i a, b; };"), "limit of 2000 MiB"},
		"doubling macro":  {lines(60, "#define M$i M$j M$j") + "M0", "expand without end"},
		"doubling paste":  {"#define P(x) x##x\n#define D(x) P(x)\n" + repeat("D(", 50) + "a" + repeat(")", 50), "expand without end"},
		"doubling string": {lines(15, "#define M$i M$j M$j") + `#define M15 "` + repeat("x", 1<<16) + "\"\nM0", "expand without end"},
		"name":            {"struct " + repeat("n", 2000) + " {};", "limit of 1000"},
		"macro chain":     {lines(300, "#define M$i M$j") + "M0", "limit of 200"},
		"self include":    {`#include "main.idl"`, "include cycle: main.idl includes main.idl"},
		"errors":          {lines(3000, "typedef Missing T$i;"), "more than 1000 errors"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := loadText(test.text)
			wantError(t, err, test.want)
		})
	}
}

func TestIncludeLimits(t *testing.T) {
	chain, diamond, braced := tree{}, tree{"40": ""}, tree{"40": ""}
	for i := range 300 {
		chain[fmt.Sprint(i)] = fmt.Sprintf("#include \"%d\"", i+1)
	}
	for i := range 40 {
		diamond[fmt.Sprint(i)] = fmt.Sprintf("#include \"%[1]d\"\n#include \"%[1]d\"\nstruct S%[1]d {};", i+1)
		braced[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("module m {\n#include \"%d\"\n};\n", i+1)+strings.Repeat(";", 100), 2)
	}
	_, err := chain.load(idl.Options{}, "0")
	wantError(t, err, "limit of 200")
	_, err = braced.load(idl.Options{}, "0")
	wantError(t, err, "expand without end")
	if prog := diamond.mustLoad(t, idl.Options{}, "0"); len(prog.Files) != 41 {
		t.Errorf("got %d files, want each of 41 once", len(prog.Files))
	}
}

// shapes make inputs of about n lines that grow in different ways.
var shapes = map[string]func(n int) string{
	"structs": func(n int) string {
		return "struct S0 {};" + lines(n/5, "// Doc.\n@appendable struct S$j {\n @key long id; sequence<S$i> rest;\n string<8> name; //@optional\n};")
	},
	"members":   func(n int) string { return "struct S {" + lines(n, "double m$i;") + "};" },
	"constants": func(n int) string { return "const long C0 = 0;" + lines(n, "const long C$j = C$i + 1;") },
	"cases": func(n int) string {
		return "enum E {" + lines(n/2, "V$i,") + "}; union U switch (E) {" + lines(n/2, "case V$i: long m$i;") + "};"
	},
	"modules": func(n int) string {
		return lines(n/3, "#define N$i $j\nmodule m$i { struct S { long a[N$i]; };\n#pragma keylist S a\n};")
	},
	"one line": func(n int) string { return strings.ReplaceAll(lines(n, "struct S$i { long a; }; /* c */"), "\n", "") },
}

func TestMemoryGrowsWithTheInput(t *testing.T) {
	allocated := func(text string) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := loadText(text); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for name, shape := range shapes {
		if ratio := allocated(shape(2000)) / allocated(shape(200)); ratio > 13 {
			t.Errorf("%s: ten times the input allocates %.1f times as much", name, ratio)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{10, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				text := shape(n)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := loadText(text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestMoreProseThanErrorsAreShown(t *testing.T) {
	if _, err := loadText("struct S {\n" + lines(1500, "float m$i; //@unit m/s") + "};"); err != nil {
		t.Errorf("%.300v", err)
	}
}

func TestLongNumberInAMessage(t *testing.T) {
	files := fstest.MapFS{"pkg/msg/Long.msg": {Data: []byte("int32 a " + strings.Repeat("0", 1000) + "7")}}
	_, err := idl.Load([]string{"pkg"}, idl.Options{FS: files})
	if err == nil || !strings.Contains(err.Error(), "limit of 1000") {
		t.Errorf("got %v", err)
	}
}
