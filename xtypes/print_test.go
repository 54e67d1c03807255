package xtypes_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
)

func TestFormatIDL(t *testing.T) {
	const source = `module geo {
  @final @bit_bound(8)
  enum Side {
    LEFT,
    @value(5) @default_literal RIGHT
  };

  typedef double Row[3];
};

module app {
  struct Node;

  @mutable
  struct Node {
    @key string<8> name;
    @id(7) @optional ::geo::Side side;
    @hashid @unit("m") @min(0.0) float length;
    ::geo::Row _default;
    sequence<sequence<::app::Node> > children;
  };
};
`
	if diff := cmp.Diff(source, xtypes.FormatIDL(typetest.Compile(t, source)["app::Node"])); diff != "" {
		t.Error(diff)
	}
}

func TestFormatIDLKeepsHostileNamesAsText(t *testing.T) {
	names := []string{"", "a", "a", "A", "a b", "a_b", "_a", "9", "struct", "Struct", "};\n#include \"/etc/passwd\"\n", "\x1b[2J", "é", "*/", "::", "m::", "m", "m::m"}
	root := &xtypes.Struct{Decl: xtypes.Decl{Name: "Root", Extensibility: xtypes.Mutable}, Aggregate: xtypes.Aggregate{AutoIDHash: true}}
	for i, name := range names {
		enum := &xtypes.Enum{Decl: xtypes.Decl{Name: name}, BitBound: 32, Literals: []*xtypes.Literal{{Name: name}}}
		rows := &xtypes.Sequence{Elem: xtypes.Element{Type: &xtypes.Array{Elem: xtypes.Element{Type: enum}, Dims: []uint32{2}}}}
		root.Members = append(root.Members, &xtypes.Member{
			Name: name, ID: uint32(3 * i), Type: rows, HasHashID: true, HashID: name, Constraints: xtypes.Constraints{Unit: name},
		})
	}
	text := xtypes.FormatIDL(root)
	if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }); i >= 0 {
		t.Errorf("the IDL holds %q", text[i])
	}
	t.Log(text)
	if err := xtypes.Assignable(root, typetest.Compile(t, text)["Root"], xtypes.Consistency{IgnoreMemberNames: true, PreventWidening: true}); err != nil {
		t.Error(err)
	}
}
