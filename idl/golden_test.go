package idl_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/idl"
)

var update = flag.Bool("update", false, "rewrite the expected files in testdata/idl")

const testdata = "../testdata/idl"

// eachInput loads every input in a folder of testdata: a file, a folder with a
// main.idl, or a folder of ROS packages. stem is its path with no extension.
func eachInput(t *testing.T, folder string, test func(t *testing.T, stem string, prog *idl.Program, err error)) {
	dir := filepath.Join(testdata, folder)
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		input := entry.Name()
		stem, isIDL := strings.CutSuffix(input, ".idl")
		if !isIDL && !entry.IsDir() {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, input, "main.idl")); err == nil {
			input += "/main.idl"
		}
		t.Run(stem, func(t *testing.T) {
			prog, err := idl.Load([]string{input}, idl.Options{FS: os.DirFS(dir)})
			test(t, filepath.Join(dir, stem), prog, err)
		})
	}
}

// expect compares text with a file, which is absent if the text is empty.
func expect(t *testing.T, path, got string) {
	t.Helper()
	if got != "" {
		got = strings.TrimSuffix(got, "\n") + "\n"
	}
	if *update && got != "" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func TestAccepted(t *testing.T) {
	eachInput(t, "accepted", func(t *testing.T, stem string, prog *idl.Program, err error) {
		if err != nil {
			t.Fatal(err)
		}
		expect(t, stem+".model", dump(prog))
		expect(t, stem+".stderr", prog.Diagnostics.Error())
	})
}

func TestRefused(t *testing.T) {
	eachInput(t, "refused", func(t *testing.T, stem string, prog *idl.Program, err error) {
		if err == nil || len(prog.Files) > 0 {
			t.Fatal("the input is accepted")
		}
		expect(t, stem+".stderr", err.Error())
	})
}

var expectedError = regexp.MustCompile(`^// expect: error (\d+)`)

func TestCases(t *testing.T) {
	eachInput(t, "cases", func(t *testing.T, stem string, prog *idl.Program, err error) {
		text, _ := os.ReadFile(stem + ".idl")
		var want, got []string
		if m := expectedError.FindSubmatch(text); m != nil {
			want = append(want, string(m[1]))
		}
		for _, d := range prog.Diagnostics {
			got = append(got, strconv.Itoa(d.Pos.Line))
		}
		if !cmp.Equal(want, got) {
			t.Errorf("want errors on lines %v, got:\n%v", want, err)
		}
	})
}
