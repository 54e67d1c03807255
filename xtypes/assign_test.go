package xtypes_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
)

func TestAssignableAgreesWithCyclone(t *testing.T) {
	types := typetest.Vectors(t, idl.Options{})
	for _, c := range typetest.Lines[struct {
		Case, Writer, Reader string
		Assignable           bool
	}](t, "evolution.jsonl") {
		if err := xtypes.Assignable(types[c.Reader], types[c.Writer], xtypes.Consistency{}); (err == nil) != c.Assignable {
			t.Errorf("%s: got %v, want assignable = %v", c.Case, err, c.Assignable)
		}
	}
}

func TestTypeIsAssignableFromItsCopy(t *testing.T) {
	copies := typetest.Vectors(t, idl.Options{UnionIDsFromOne: true})
	for name, original := range typetest.Vectors(t, idl.Options{}) {
		for _, c := range []xtypes.Consistency{{}, {XCDR1: true}, {DisallowCoercion: true, PreventWidening: true}} {
			if err := xtypes.Assignable(original, copies[name], c); err != nil {
				t.Errorf("%s with %+v: %v", name, c, err)
			}
		}
	}
}

func TestAssignable(t *testing.T) {
	type options = xtypes.Consistency
	const (
		growing   = "@appendable struct T { long a; };"
		grown     = "@appendable struct T { long a; long b; };"
		nested    = "struct T { sequence<I> i; };"
		pair      = "struct I { long a; long b; }; struct T { I k; };\n"
		keyChoice = "union U switch (E) { case A: long a; }; struct T { @key U u; };"
		choice    = "union T switch (long) { case 1: long a; };"
		twoChoice = "union T switch (long) { case 1: long a; case 2: string b; };"
	)
	for _, c := range []struct {
		reader, writer string
		options        options
		want           string
	}{
		{"struct T { long a; };", "struct T { short a; };", options{}, "member a is int32 in the reader and int16 in the writer"},
		{"struct I { long x; };" + nested, "struct I { float x; };" + nested, options{}, "member i[].x is int32 in the reader and float in the writer"},
		{"struct T { long a; };", "struct T { long b; };", options{}, "member a is called b in the writer"},
		{"struct T { long a; };", "struct T { long b; };", options{IgnoreMemberNames: true}, ""},
		{"@mutable struct T { long a; @id(5) long b; };", "@mutable struct T { long a; long b; };", options{}, "member b has id 5 in the reader and 1 in the writer"},
		{"struct T { @id(1) long a; @id(0) long b; };", "struct T { long b; long a; };", options{}, "member a is where the writer has b, and only a mutable type can be reordered"},
		{"struct T { @optional long a; };", "struct T { long a; };", options{}, "member a is optional in the reader only"},
		{"struct T { long a[2][3]; };", "typedef long R[3]; struct T { R a[2]; };", options{}, ""},
		{"struct T { long a[2][3]; };", "struct T { long a[6]; };", options{}, "member a has dimensions [2 3] in the reader and [6] in the writer"},
		{"struct T { string s; };", "struct T { wstring s; };", options{}, "member s is string in the reader and wstring in the writer"},
		{"struct T { map<long, long> m; };", "struct T { map<string, long> m; };", options{}, "member m[key] is int32 in the reader and string in the writer"},

		// The policy's options.
		{grown, growing, options{PreventWidening: true}, "member b is in the reader only, and the reader prevents type widening"},
		{growing, grown, options{PreventWidening: true}, ""},
		{growing, grown, options{DisallowCoercion: true}, "member b is in the writer only, and the reader disallows type coercion"},
		{"struct T { string<4> s; };", "struct T { string s; };", options{CheckSequenceBounds: true}, ""},
		{"struct T { string<4> s; };", "struct T { string s; };", options{CheckStringBounds: true}, "member s is bounded by 4 in the reader and unbounded in the writer"},
		{"struct T { sequence<long, 4> s; };", "struct T { sequence<long, 5> s; };", options{CheckSequenceBounds: true}, "member s is bounded by 4 in the reader and bounded by 5 in the writer"},
		{"struct T { sequence<long> s; };", "struct T { sequence<long, 5> s; };", options{CheckSequenceBounds: true}, ""},

		// XCDR1 has no header for an appendable type.
		{"struct T { long a; };", growing, options{XCDR1: true}, ""},
		{growing, "struct T { long a; };", options{XCDR1: true}, ""},
		{"struct T { long a; };", growing, options{}, "the type is final in the reader and appendable in the writer"},
		{"struct T { long a; };", grown, options{XCDR1: true}, "member b is in the writer only, and the type is final on one side"},
		{growing, grown, options{XCDR1: true}, ""},
		{"@appendable struct I { long x; };" + nested, "@appendable struct I { long x; long y; };" + nested, options{XCDR1: true},
			"member i[].y is in the writer only, and a nested type cannot grow in XCDR1"},

		// Keys.
		{"struct T { @key string<4> s; };", "struct T { @key string s; };", options{}, "member s is bounded by 4 in the reader and unbounded in the writer"},
		{"struct I { @key long x; };" + nested, "struct I { long x; };" + nested, options{}, ""},
		{"@appendable struct I { long x; }; struct T { @key I i; };", "@appendable struct I { long x; long y; }; struct T { @key I i; };", options{},
			"member i.y is in the writer only, and is part of the key"},
		{"@appendable struct I { @key long x; }; struct T { @key I i; };", "@appendable struct I { @key long x; long y; }; struct T { @key I i; };", options{}, ""},
		{"@appendable enum E { A }; struct T { @key E e; };", "@appendable enum E { A, B }; struct T { @key E e; };", options{}, "member e has the literal B in the writer only"},
		{pair + "#pragma keylist T k.a\n", pair + "#pragma keylist T k.b\n", options{}, "member k.a is a key in the reader only"},
		{pair + "#pragma keylist T k.a\n", "struct I { @key long a; long b; }; struct T { @key I k; };", options{}, ""},
		{"@appendable enum E { A };" + keyChoice, "@appendable enum E { A, B };" + keyChoice, options{}, "member u._d has the literal B in the writer only"},

		// Enums, bitmasks and bitsets.
		{"@ignore_literal_names enum T { A };", "@ignore_literal_names enum T { B };", options{}, ""},
		{"@ignore_literal_names enum T { A };", "enum T { B };", options{}, "the type calls the value 0 A in the reader and B in the writer"},
		{"@ignore_literal_names enum T { A };", "@ignore_literal_names enum T { B };", options{DisallowCoercion: true},
			"the type calls the value 0 A in the reader and B in the writer"},
		{"bitmask T { A };", "bitmask T { B, C };", options{}, ""},
		{"bitmask T { A };", "bitmask T { A, B };", options{DisallowCoercion: true}, "the type has the flag B at position 1 in the writer only"},
		{"bitmask T { A, B };", "bitmask T { B, A };", options{DisallowCoercion: true}, "the type has the flag A at position 0 in the reader only"},
		{"@appendable enum T { A };", "@appendable enum T { A, B };", options{}, ""},
		{"enum T { A, B };", "@appendable enum T { A, B };", options{}, ""},
		{"@final enum T { A, B };", "@final enum T { A };", options{}, "the type has the literal B in the reader only"},
		{"enum T { A, B };", "enum T { A, C };", options{}, "the type calls the value 1 B in the reader and C in the writer"},
		{"@bit_bound(8) enum T { A };", "enum T { A };", options{}, "the type has a bit bound of 8 in the reader and 32 in the writer"},
		{"@bit_bound(8) enum T { A };", "enum T { A };", options{WideEnums: true}, ""},
		{"@bit_bound(9) bitmask M { A }; struct T { M m; };", "struct T { uint16 m; };", options{}, ""},
		{"@bit_bound(9) bitmask M { A }; struct T { M m[2]; };", "struct T { uint16 m[2]; };", options{}, "member m[] is bitmask M in the reader and uint16 in the writer"},
		{"bitset T { bitfield<2> a; };", "bitset T { bitfield<3> a; };", options{}, "member a has 2 bits at position 0 in the reader only"},

		// Unions.
		{choice, twoChoice, options{}, "member b has case 2 in the writer only, and the type is final"},
		{"@appendable " + choice, "@appendable " + twoChoice, options{}, ""},
		{"union T switch (long) { case 2: string b; case 1: long a; };", twoChoice, options{}, ""},
		{"@mutable union T switch (long) { case 2: string b; case 1: long a; };", "@mutable " + twoChoice, options{}, "member b has id 1 in the reader and 2 in the writer"},
		{"@appendable union T switch (long) { case 1: long a; default: long c; };", "@appendable " + twoChoice, options{}, "member c is int32 in the reader and string in the writer"},
		{"@appendable union T switch (long) { case 3: long c; };", "@appendable " + choice, options{}, "the type has no case that is in both the reader and the writer"},
		{"@appendable union T switch (long) { case 1: long a; default: long c; };", "@appendable union T switch (long) { case 2: long b; default: long c; };", options{},
			"the type has no case that is in both the reader and the writer"},
		{"@appendable union T switch (long) { default: long c; };", "@appendable union T switch (long) { default: long c; };", options{}, ""},
		{"union T switch (short) { case 1: long a; };", choice, options{}, "member _d is int16 in the reader and int32 in the writer"},

		// Cyclone DDS 0.10's description of the same IDL.
		{"struct T { int8 a; sequence<uint8> b; };", "struct T { char a; sequence<octet> b; };", options{Int8AsChar: true}, ""},
		{"union T switch (int8) { case -1: long a; };", `union T switch (char) { case '\xff': long a; };`, options{Int8AsChar: true}, ""},
		{"struct T { int8 a; };", "struct T { char a; };", options{}, "member a is int8 in the reader and char in the writer"},
	} {
		err := xtypes.Assignable(typetest.Compile(t, c.reader)["T"], typetest.Compile(t, c.writer)["T"], c.options)
		var mismatch *xtypes.Mismatch
		if c.want == "" && err != nil || c.want != "" && (!errors.As(err, &mismatch) || err.Error() != c.want) {
			t.Errorf("reader %s\nwriter %s\nwith %+v\n got %v\nwant %s", c.reader, c.writer, c.options, err, c.want)
		}
	}
}

// XCDR2 frames an array of external arrays, and not one of two dimensions.
func TestExternalRowsAreNoDimension(t *testing.T) {
	long := xtypes.Element{Type: xtypes.Int32}
	rows := &xtypes.Array{Dims: []uint32{2}, Elem: xtypes.Element{Type: &xtypes.Array{Dims: []uint32{3}, Elem: long}, External: true}}
	got := fmt.Sprint(xtypes.Assignable(&xtypes.Array{Dims: []uint32{2, 3}, Elem: long}, rows, xtypes.Consistency{}))
	if want := "the type has dimensions [2 3] in the reader and [2] in the writer"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMismatchEscapesNames(t *testing.T) {
	named := func(name string) xtypes.Type {
		return &xtypes.Struct{Members: []*xtypes.Member{{Name: name, NameHash: xtypes.HashName(name), Type: xtypes.Int32}}}
	}
	got := fmt.Sprint(xtypes.Assignable(named("a"), named("\x1b[2J\n"), xtypes.Consistency{}))
	if want := `member a is called \x1b[2J\n in the writer`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
