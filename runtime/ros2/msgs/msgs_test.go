package msgs_test

import (
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/ros2/msgs"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

func load(t *testing.T, paths []string, opts idl.Options) *idl.Program {
	t.Helper()
	prog, err := idl.Load(paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	return prog
}

func hash(t *testing.T, model xtypes.Type) string {
	t.Helper()
	hash, err := rihs.Hash(model)
	if err != nil {
		t.Fatal(err)
	}
	return hash
}

func TestEveryDefinitionOfTheCorpusIsTheSameHere(t *testing.T) {
	var paths []string
	for _, set := range []string{"common_interfaces", "example_interfaces", "geometry2", "rcl_interfaces", "unique_identifier_msgs"} {
		paths = append(paths, filepath.Join(typetest.CorpusDir(t), "ros2-"+set))
	}
	ours := load(t, []string{"."}, idl.Options{FS: msgs.Definitions})
	compared := 0
	for _, f := range load(t, paths, idl.Options{}).Files {
		pkg, _, _ := strings.Cut(f.Module, "::")
		if _, err := fs.Stat(msgs.Definitions, pkg); err != nil {
			continue
		}
		for _, want := range f.Decls {
			compared++
			switch got := ours.Lookup(want.Name()); {
			case got == nil:
				t.Errorf("%s is missing", want.Name())
			case want.Const != nil:
				if !reflect.DeepEqual(got.Const.Value, want.Const.Value) || got.Const.Type.Kind() != want.Const.Type.Kind() {
					t.Errorf("%s is %v, want %v", want.Name(), got.Const.Value, want.Const.Value)
				}
			case hash(t, got.Type) != hash(t, want.Type):
				t.Errorf("%s has another hash", want.Name())
			default:
				for i, m := range want.Type.(*xtypes.Struct).Members {
					if have := got.Type.(*xtypes.Struct).Members[i].Default; !reflect.DeepEqual(have, m.Default) {
						t.Errorf("%s.%s defaults to %v, want %v", want.Name(), m.Name, have, m.Default)
					}
				}
			}
		}
	}
	if compared < 400 {
		t.Errorf("compared only %d declarations", compared)
	}
}
