package xtypes_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// declaredT compiles IDL and returns its type T.
func declaredT(t *testing.T, text string) xtypes.Type {
	t.Helper()
	prog, err := idl.Load([]string{"t.idl"}, idl.Options{FS: fstest.MapFS{"t.idl": {Data: []byte(text)}}})
	if err != nil {
		t.Fatal(err)
	}
	return prog.Lookup("T").Type
}

func TestMaxKeySize(t *testing.T) {
	const tooLong = 17
	for text, want := range map[string]int{
		"struct T { long a; };": 0,
		"struct T { @key long a; @key long long b; @key long c; };":                           16,
		"struct T { @key @id(2) octet a; @key @id(1) long b; };":                              5,
		"struct T { @key string<11> s; };":                                                    16,
		"struct T { @key string<12> s; };":                                                    tooLong,
		"struct T { @key string s; };":                                                        tooLong,
		"struct T { @key wstring<6> s; };":                                                    16,
		"struct T { @key sequence<short, 3> s; };":                                            10,
		"struct T { @key map<octet, short, 2> m; };":                                          12,
		"struct T { @key octet a[4][4]; };":                                                   16,
		"struct T { @key sequence<T, 1> again; };":                                            tooLong,
		"struct E {}; struct T { @key E none[1000000]; };":                                    4,
		"struct T { @key string<2> a[2]; };":                                                  tooLong,
		"enum E { A }; struct T { @key sequence<E, 2> s; };":                                  16,
		"enum E { A }; struct T { @key map<long, E, 1> m; };":                                 12,
		"struct P { octet a; }; struct T { @key map<octet, P, 1> m; };":                       10,
		"typedef short Row[2]; struct T { @key Row rows[2]; };":                               8,
		"struct P { octet a; }; typedef P Row[2]; struct T { @key Row rows[3]; };":            10,
		"@bit_bound(8) enum E { A }; struct T { @key E e; @key fixed<3, 1> f; };":             3,
		"struct I { short a; long b; }; struct T { @key I i; };":                              8,
		"struct I { string a; @key long b; }; struct T { @key I i; };":                        4,
		"struct I { string a; short b; }; struct T { I i; };\n#pragma keylist T i.b":          2,
		"struct B { @key short a; }; struct T : B { @key long b; };":                          8,
		"union T switch (@key short) { case 1: string s; };":                                  2,
		"union U switch (octet) { case 1: long a; case 2: char b; }; struct T { @key U u; };": 8,
	} {
		if size, fits := layout.MaxKeySize(declaredT(t, text)); size != want || fits != (want < tooLong) {
			t.Errorf("%s: got %d, %v; want %d", text, size, fits, want)
		}
	}
}

func TestNestedKeysFollowPaths(t *testing.T) {
	var leaves func(prefix string, keys []*xtypes.Member) []string
	leaves = func(prefix string, keys []*xtypes.Member) (names []string) {
		for _, m := range keys {
			if s, ok := m.Type.(*xtypes.Struct); ok {
				names = append(names, leaves(prefix+m.Name+".", s.NestedKeys(m.KeyPaths))...)
			} else {
				names = append(names, prefix+m.Name)
			}
		}
		return names
	}
	s, _ := declaredT(t, "struct P { long x, y; }; struct L { P a, b, c; }; struct T { L l; long n; };\n#pragma keylist T n l.b.x l.b l.a.y").(*xtypes.Struct)
	if got, want := leaves("", s.Keys()), []string{"l.a.y", "l.b.x", "l.b.y", "n"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDefaultRepresentation(t *testing.T) {
	for text, want := range map[string]xtypes.Representations{
		"@appendable enum E { A }; struct T { E e; sequence<T> more; };":               xtypes.XCDR1,
		"struct B { @optional long a; }; struct T : B {};":                             xtypes.XCDR2,
		"@appendable union U switch (long) { case 1: long a; }; struct T { U u[2]; };": xtypes.XCDR2,
		"@data_representation(XCDR2) struct T {};":                                     xtypes.XCDR2,
		"@data_representation(XCDR1 | XML) @mutable struct T {};":                      xtypes.XCDR1,
	} {
		if got := xtypes.DefaultRepresentation(declaredT(t, text)); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestUnusedLabel(t *testing.T) {
	const none = -1
	for text, want := range map[string]int64{
		"union T switch (long) { case 0: case 1: case 3: long a; };":                     2,
		"union T switch (boolean) { case FALSE: long a; };":                              1,
		"union T switch (boolean) { case FALSE: case TRUE: long a; };":                   none,
		"enum E { A, @value(7) B }; union T switch (E) { case A: long a; };":             7,
		"enum E { A }; union T switch (E) { case A: long a; };":                          none,
		"@bit_bound(1) bitmask M { A }; union T switch (M) { case 0: case A: long a; };": none,
	} {
		u, _ := declaredT(t, text).(*xtypes.Union)
		if got, ok := u.UnusedLabel(); ok != (want != none) || ok && (got != want || u.Select(got) != nil) {
			t.Errorf("%s: got %d, %v; want %d", text, got, ok, want)
		}
	}
}

func TestHashedID(t *testing.T) {
	// The example of DDS-XTypes 1.3, 7.3.1.2.1.1.
	if got := xtypes.HashedID("color"); got != 0x0fa5dd70 {
		t.Errorf("got %#x", got)
	}
}

func TestEffectiveConstraints(t *testing.T) {
	s, _ := declaredT(t, `@min(1) @max(9) @unit("m") typedef long A; @max(5) @default(2) typedef A B; struct T { @default(3) B b; };`).(*xtypes.Struct)
	want := xtypes.Constraints{Default: xtypes.IntValue(3), Min: xtypes.IntValue(1), Max: xtypes.IntValue(5), Unit: "m"}
	if got := s.Members[0].EffectiveConstraints(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
