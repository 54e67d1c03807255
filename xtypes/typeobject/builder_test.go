package typeobject

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func describe(t testing.TB, model xtypes.Named) *Description {
	t.Helper()
	objects, err := new(Builder).EmbedAll(model)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Load(&cdr.Type{Name: model.String(), TypeObjects: string(objects)})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestHashesAreCyclones(t *testing.T) {
	fromZero, fromOne := typetest.Vectors(t, idl.Options{}), typetest.Vectors(t, idl.Options{UnionIDsFromOne: true})
	for _, row := range typetest.Table(t, "typeids.tsv") {
		name, master, release := row[1], row[2:4], row[6:8]
		check := func(types typetest.Types, want []string) {
			if d := describe(t, types[name]); d.Minimal.String() != want[0] || d.Complete.String() != want[1] {
				t.Errorf("%s: got %v, want %v", name, d.IDs, want)
			}
		}
		check(fromOne, master)
		if release[0] != "-" {
			check(fromZero, release)
		} else if name != "opt::Call" { // master numbers its union from 1
			check(fromZero, master)
		}
	}
}

func TestMinimalObject(t *testing.T) {
	d := describe(t, typetest.Compile(t, "@final struct T { @key long a; };")["T"])
	want := strings.ReplaceAll("23000000 f1 51 0100 01000000 00 000000 13000000 01000000 0b000000 00000000 2100 04 0cc175b9", " ", "")
	if got := hex.EncodeToString(d.Objects[d.Minimal]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if ids, err := ParseInformation(d.Information, false); ids != d.IDs {
		t.Errorf("the TypeInformation gives %v, %v; want %v", ids, err, d.IDs)
	}
}

// collect fetches a type from objects in the way that a peer does.
func collect(id ID, objects Set) (xtypes.Named, error) {
	c := NewCollector(id)
	if err := c.Add(objects); err != nil {
		return nil, err
	}
	return c.Model()
}

// checkRoundTrip takes a type through each kind of object and through IDL.
func checkRoundTrip(t *testing.T, where string, model xtypes.Named) {
	t.Helper()
	d := describe(t, model)
	for _, id := range []ID{d.Minimal, d.Complete} {
		fetched, err := collect(id, d.Objects)
		if err == nil {
			err = xtypes.Assignable(d.Model, fetched, xtypes.Consistency{DisallowCoercion: true})
		}
		if err != nil {
			t.Fatalf("%s: %v: %v", where, model, err)
		}
	}
	text := xtypes.FormatIDL(d.Model)
	t.Cleanup(func() {
		if t.Failed() && text != "" {
			t.Logf("%s: %v was printed as\n%s", where, model, text)
		}
	})
	if minimal, complete, err := new(Builder).IDs(typetest.Compile(t, text)[model.String()]); (IDs{minimal, complete}) != d.IDs {
		t.Errorf("%s: %v has other hashes as IDL: %v", where, model, err)
	} else {
		text = ""
	}
}

func TestVectorsKeepTheirHashesThroughIDL(t *testing.T) {
	for _, model := range typetest.Vectors(t, idl.Options{}) {
		checkRoundTrip(t, "vectors", model)
	}
}

func TestCorpusKeepsItsHashesThroughIDL(t *testing.T) {
	checked := map[ID]bool{}
	typetest.Corpus(t, "", func(file string, types typetest.Types) {
		var b Builder
		for _, model := range types {
			if _, id, err := b.IDs(model); err == nil && !checked[id] {
				checkRoundTrip(t, file, model)
				checked[id] = true
			} else if err != nil && !strings.Contains(err.Error(), "has a fixed") && !strings.Contains(err.Error(), "case label") {
				t.Errorf("%s: %v", file, err)
			}
		}
	})
	t.Logf("checked %d distinct types", len(checked))
}

func TestKeyPathsBecomeKeys(t *testing.T) {
	d := describe(t, typetest.Compile(t, "struct In { long a; long b; }; struct T { In k; };\n#pragma keylist T k.b\n")["T"])
	inner := d.Model.(*xtypes.Struct).Keys()[0].Type.(*xtypes.Struct)
	if keys := inner.Keys(); len(keys) != 1 || keys[0].Name != "b" {
		t.Errorf("peers read the type as\n%s", xtypes.FormatIDL(d.Model))
	}
}

func TestObjectsKeepIgnoreLiteralNames(t *testing.T) {
	version := func(literal string) xtypes.Named {
		return typetest.Compile(t, "@ignore_literal_names enum E { "+literal+" }; struct T { E e; };")["T"]
	}
	checkRoundTrip(t, "annotated", version("OLD"))
	if err := xtypes.Assignable(describe(t, version("OLD")).Model, describe(t, version("NEW")).Model, xtypes.Consistency{}); err != nil {
		t.Error(err)
	}
	if OldCycloneProblem(version("OLD")) == "" {
		t.Error("other vendors are shown a flag that only zdds knows")
	}
}

func TestIndescribableTypeFailsItsUsers(t *testing.T) {
	types := typetest.Compile(t, "struct Price { fixed<5, 2> amount; }; struct T { sequence<Price> prices; };")
	if _, _, err := new(Builder).IDs(types["T"]); err == nil || !strings.Contains(err.Error(), `"Price" has a fixed<5, 2>`) {
		t.Errorf("got %v", err)
	}
}

func TestOldCycloneProblem(t *testing.T) {
	const parts = "enum E { A }; struct Plain { long a; }; struct Keyed { @key long a; }; struct Holder { E e; }; union U switch (long) { case 1: long a; };"
	for source, want := range map[string]string{
		"struct T { @key Plain p; E e; sequence<octet> s; U u; };": "",
		"@mutable struct T { Holder h; };":                         "",
		"struct T { sequence<uint8> s; };":                         "uint8",
		"struct T : Plain { long b; };":                            "derived",
		"struct T { @key U u; };":                                  "unions that are keys",
		"struct T { Holder h; };":                                  "by hash",
		"@mutable struct T { sequence<Keyed> k; };":                "by hash",
		"struct T { sequence<T> t; };":                             "recursive",
	} {
		if got := OldCycloneProblem(typetest.Compile(t, parts+source)["T"]); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
