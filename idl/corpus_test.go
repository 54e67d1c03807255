package idl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
)

func TestCorpus(t *testing.T) {
	for _, row := range typetest.CorpusFiles(t) {
		prog, err := idl.Load([]string{row.Path}, row.Options)
		switch {
		case row.Valid && err != nil:
			t.Errorf("%s is refused:\n%v", row.Path, err)
		case row.Valid:
			checkKeysKept(t, row.Path, prog)
			checkProgram(t, prog)
		case !slices.ContainsFunc(prog.Diagnostics, func(d idl.Diagnostic) bool { return !d.Warning && d.Pos.Line > 0 }):
			t.Errorf("%s is not refused with a position: %v", row.Path, err)
		}
	}
}

var (
	blockComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	keyMark      = regexp.MustCompile(`(?im)^(?:[^/\n]|//@)*?@key\b\s*(\(\s*false)?|//@key`)
	keyPragma    = regexp.MustCompile(`(?m)^\s*#\s*pragma\s+(?:keylist|DCPS_DATA_KEY)\s+"?(?:\w*::)*(\w+)[ \t]+(\w[^"/\r\n]*)`)
)

// checkKeysKept finds the keys in a file's text without the front end, and then looks for them in the model.
func checkKeysKept(t *testing.T, path string, prog *idl.Program) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil || filepath.Ext(path) != ".idl" {
		return
	}
	text := blockComment.ReplaceAllString(string(data), "")
	kept, keys := map[string]bool{}, 0
	for _, f := range prog.Files {
		for _, d := range f.Decls {
			local := xtypes.LocalName(d.Name())
			kept[local] = kept[local] || d.NoTopic != ""
			switch typ := d.Type.(type) {
			case *xtypes.Struct:
				for _, m := range typ.Keys() {
					kept[local+" "+m.Name] = true
					if f.Root && slices.Contains(typ.Members, m) {
						keys++
					}
				}
			case *xtypes.Union:
				if f.Root && typ.Discriminator.Key {
					keys++
				}
			}
		}
	}
	warned := prog.Diagnostics.Error()
	for _, m := range keyPragma.FindAllStringSubmatch(text, -1) {
		for key := range strings.FieldsSeq(strings.ReplaceAll(m[2], ",", " ")) {
			member, _, _ := strings.Cut(key, ".")
			// A conditional may leave out the whole type.
			if noTopic, declared := kept[m[1]]; declared && !noTopic && !kept[m[1]+" "+member] && !strings.Contains(warned, m[1]) {
				t.Errorf("%s: key %s of %s is dropped in silence", path, key, m[1])
			}
		}
	}
	marks := 0
	for _, m := range keyMark.FindAllStringSubmatch(text, -1) {
		if m[1] == "" {
			marks++
		}
	}
	if keys < marks && !strings.Contains(text, "#if") && !strings.Contains(warned, "@key") {
		t.Errorf("%s: %d keys are marked, and the model has %d", path, marks, keys)
	}
}

// TestROSFilesMatchRosidl compares our reading of ROS files with the IDL that rosidl makes of them.
func TestROSFilesMatchRosidl(t *testing.T) {
	pairs := 0
	for _, row := range typetest.CorpusFiles(t) {
		stem, found := strings.CutSuffix(row.Path, ".expected.idl")
		if !found {
			continue
		}
		pairs++
		layout := func(path string) string {
			prog, err := idl.Load([]string{path}, row.Options)
			if err != nil {
				t.Fatal(err)
			}
			var b strings.Builder
			for _, d := range prog.Files[len(prog.Files)-1].Decls {
				if s, ok := d.Type.(*xtypes.Struct); ok {
					for _, m := range s.Members {
						fmt.Fprintln(&b, s.Name, m.Type, m.Name, m.Default)
					}
				}
			}
			return b.String()
		}
		ours := layout(stem + "." + filepath.Base(filepath.Dir(stem)))
		if theirs := layout(row.Path); theirs == "" || !strings.HasPrefix(ours, theirs) {
			t.Errorf("%s:\n%s\nwant it to start with:\n%s", stem, ours, theirs)
		}
	}
	if pairs == 0 {
		t.Error("the corpus has no pairs")
	}
}
