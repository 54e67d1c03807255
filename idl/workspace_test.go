package idl_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// enter writes the tree to a new current folder. A text of "-> target" is a symbolic link.
func (files tree) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if target, isLink := strings.CutPrefix(text, "-> "); !isLink {
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if err := os.Symlink(target, path); err != nil {
			t.Skip(err)
		}
	}
}

func manifest(name string) string { return "<package><name>" + name + "</name></package>" }

// structs lists each struct with the name of its first member, which tells copies apart.
func structs(prog *idl.Program) string {
	var names []string
	for _, f := range prog.Files {
		for _, d := range f.Decls {
			if s, ok := d.Type.(*xtypes.Struct); ok {
				names = append(names, strings.ReplaceAll(s.Name, "::", "/")+"."+s.Members[0].Name)
			}
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestWorkspaces(t *testing.T) {
	const app, wrong = "base/Tag tag", "bool wrong"
	for name, c := range map[string]struct {
		files                   tree
		args, include, prefixes string
		want, diagnostic        string
	}{
		"a dependency at any depth": {
			files: tree{"src/app/msg/A.msg": app, "src/x/y/base-main/package.xml": manifest("base"), "src/x/y/base-main/msg/Tag.msg": "bool id"},
			args:  "src/app", include: "src", want: "app/msg/A.tag base/msg/Tag.id",
		},
		"a neighbour named by its manifest": {
			files: tree{"app/msg/A.msg": app, "base-main/package.xml": manifest("base"), "base-main/msg/Tag.msg": "bool id"},
			args:  "app/msg/A.msg", want: "app/msg/A.tag base/msg/Tag.id",
		},
		"markers and hidden folders": {
			files: tree{
				"p/msg/A.msg": "bool a", "p/msg/old/COLCON_IGNORE": "", "p/msg/old/A.msg": wrong, ".git/p/msg/A.msg": wrong,
				"a/AMENT_IGNORE": "", "a/p/msg/A.msg": wrong, "c/CATKIN_IGNORE": "", "c/p/msg/A.msg": wrong, "devel/.catkin": "", "devel/p/msg/A.msg": wrong,
			},
			args: ".", want: "p/msg/A.a",
		},
		"a marker hides a dependency": {
			files: tree{"app/msg/A.msg": app, "base/CATKIN_IGNORE": "", "base/msg/Tag.msg": wrong},
			args:  "app", include: ".", diagnostic: "cannot find message base/msg/Tag",
		},
		"another version of a dependency": {
			files: tree{"app/msg/A.msg": app, "base/msg/Other.msg": wrong},
			args:  "app", diagnostic: "the package at base lacks it",
		},
		"subfolders": {
			files: tree{
				"p/package.xml": manifest("road"), "p/msg/A.msg": "B b\nC c\nD d", "p/msg/x/y/B.msg": "bool b", "p/api/msg/C.msg": "bool c",
				"p/msg/x/D.idl": "module road { module msg { struct D { long d; }; }; };", "p/other/E.idl": "not ROS",
			},
			args: "p", want: "road/msg/A.b road/msg/B.b road/msg/C.c road/msg/D.d",
		},
		"one file of a subfolder": {
			files: tree{"p/package.xml": manifest("road"), "p/msg/a/b/A.msg": "B b", "p/msg/c/B.msg": "bool b"},
			args:  "p/msg/a/b/A.msg", want: "road/msg/A.b road/msg/B.b",
		},
		"a package within a package": {
			files: tree{"p/package.xml": manifest("p"), "p/msg/A.msg": "bool a", "p/tool/package.xml": manifest("p"), "p/tool/msg/A.msg": wrong},
			args:  ".", want: "p/msg/A.a",
		},
		"a repository with a manifest": {
			files: tree{"package.xml": manifest("all"), "p/package.xml": manifest("p"), "p/msg/A.msg": "bool a"},
			args:  ".", want: "p/msg/A.a",
		},
		"a copy kept by a package of code": {
			files: tree{
				"package.xml":           "<package><name>node</name><buildtool_depend>ament_cmake</buildtool_depend></package>",
				"go/std_msgs/msg/A.msg": "bool a",
			},
			args: "go/std_msgs", want: "std_msgs/msg/A.a",
		},
		"links, twice and in a circle": {
			files: tree{
				"far/package.xml": manifest("base"), "far/msg/Tag.msg": "bool id", "far/back": "-> ../src", "other/msg/B.msg": wrong,
				"src/one": "-> ../far", "src/two": "-> ../far", "src/up": "-> ..", "src/gone": "-> nowhere",
			},
			args: "src", want: "base/msg/Tag.id",
		},
		"two packages link to one folder": {
			files: tree{
				"common/A.msg": "bool a", "src/a/package.xml": manifest("a"), "src/a/msg": "-> ../../common",
				"src/b/package.xml": manifest("b"), "src/b/msg": "-> ../../common",
			},
			args: "src", want: "a/msg/A.a b/msg/A.a",
		},
		"an install folder": {
			files: tree{
				"install/COLCON_IGNORE": "", "install/p/share/p/package.xml": manifest("p"),
				"install/p/share/p/cam/A.msg": "bool a", "install/p/share/p/msg/A.idl": "wrong", "install/p/share/p/msg/dds_connext/A_.idl": "wrong",
				"install/p/share/p/x/S.srv": "bool q\n---\nbool r", "install/p/share/p/x/S_Request.msg": wrong,
			},
			args: "install", want: "p/msg/A.a p/srv/S_Request.q p/srv/S_Response.r",
		},
		"prefixes in order": {
			files: tree{"ws/app/msg/A.msg": app, "over/share/base/msg/Tag.msg": "bool id", "under/share/base/msg/Tag.msg": wrong},
			args:  "ws/app", prefixes: "absent over under", want: "app/msg/A.tag base/msg/Tag.id",
		},
		"prefixes last": {
			files: tree{"ws/app/msg/A.msg": app, "ws/base/msg/Tag.msg": "bool id", "opt/share/base/msg/Tag.msg": wrong},
			args:  "ws/app", prefixes: "opt", want: "app/msg/A.tag base/msg/Tag.id",
		},
		"arguments by name": {
			files: tree{"opt/share/base/msg/Tag.msg": "bool id", "src/x/p/msg/A.msg": "bool a", "src/x/p/msg/B.msg": wrong},
			args:  "base p/msg/A", include: "src", prefixes: "opt", want: "base/msg/Tag.id p/msg/A.a",
		},
		"equal copies": {
			files: tree{"a/p/msg/A.msg": "bool a", "b/p/msg/A.msg": "bool a"},
			args:  ".", want: "p/msg/A.a",
		},
		"copies that differ": {
			files: tree{"a/p/msg/A.msg": "bool a", "b/p/msg/A.msg": wrong},
			args:  ".", diagnostic: "b/p/msg/A.msg: p/msg/A is also defined, differently, by a/p/msg/A.msg",
		},
		"copies of a dependency that differ": {
			files: tree{"ws/app/msg/A.msg": app, "src/a/base/msg/Tag.msg": wrong, "src/base/msg/Tag.msg": "bool id"},
			args:  "ws/app", include: "src", want: "app/msg/A.tag base/msg/Tag.id",
			diagnostic: "warning: base/msg/Tag is taken from src/base/msg/Tag.msg, though src/a/base/msg/Tag.msg",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.enter(t)
			t.Setenv("AMENT_PREFIX_PATH", strings.ReplaceAll(c.prefixes, " ", string(filepath.ListSeparator)))
			prog, _ := idl.Load(strings.Fields(c.args), idl.Options{IncludeDirs: strings.Fields(c.include)})
			if diff := cmp.Diff(c.want, structs(prog)); diff != "" {
				t.Errorf("structs (-want +got):\n%s", diff)
			}
			if got := filepath.ToSlash(prog.Diagnostics.Error()); !strings.Contains(got, c.diagnostic) || c.diagnostic == "" && got != "" {
				t.Errorf("want the diagnostic %q, got:\n%s", c.diagnostic, got)
			}
		})
	}
}
