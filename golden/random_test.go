package golden

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var program = sync.OnceValues(func() (*idl.Program, error) {
	vectors, _ := filepath.Glob(vectorDir + "*.idl")
	features, _ := filepath.Glob("features/*.idl")
	return idl.Load(slices.Concat(vectors, features), idl.Options{})
})

func model(t testing.TB, name string) xtypes.Type {
	t.Helper()
	prog, err := program()
	if err != nil {
		t.Fatal(err)
	}
	return prog.Lookup(name).Type
}

func newMessage(t testing.TB, name string) cdr.Message {
	t.Helper()
	i := slices.IndexFunc(messages, func(m cdr.Message) bool { return m.CDRType().Name == name })
	if i < 0 {
		t.Fatalf("%s is not in the list of messages", name)
	}
	return roundtrip.New(messages[i])
}

func TestRandomValuesRoundTrip(t *testing.T) {
	prog, err := program()
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range prog.Files {
		for _, d := range f.Decls {
			if d.Type == nil || d.Type.Kind() != xtypes.KindStruct && d.Type.Kind() != xtypes.KindUnion {
				continue
			}
			used := newMessage(t, d.Name())
			for seed := range uint64(5) {
				doc := roundtrip.RandomJSON(d.Type, seed)
				if err := roundtrip.Check(used, doc); err != nil {
					t.Errorf("%s %.500s: %.1000v", d.Name(), doc, err)
					break
				}
			}
		}
	}
}

// FuzzDecode feeds every decoder of every golden type. What one accepts must
// encode again, and come back the same.
func FuzzDecode(f *testing.F) {
	for i, m := range messages {
		v := fromJSON(f, m.CDRType().Name, roundtrip.RandomJSON(model(f, m.CDRType().Name), 0))
		for _, e := range []cdr.Encoding{cdr.XCDR1, cdr.XCDR2} {
			if payload, _ := cdr.Marshal(v, e); len(payload) < 4096 {
				f.Add(uint16(i), uint8(cdr.Standard), payload)
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint16, vendor uint8, payload []byte) {
		m, dialect := messages[int(which)%len(messages)], cdr.Dialect(vendor%3)
		v, used := roundtrip.New(m), roundtrip.New(m)
		_ = dialect.UnmarshalKeyMembers(payload, used)
		_ = dialect.UnmarshalKeyPayload(payload, used, cdr.DeclaredKeys)
		_ = dialect.UnmarshalKeyPayload(payload, used, cdr.BareKeys)
		_ = cdr.UnmarshalKey(payload, used)
		if err := dialect.Unmarshal(payload, v); err != nil {
			if !errors.Is(err, cdr.ErrMalformed) && !errors.Is(err, cdr.ErrValue) {
				t.Fatalf("%T: an error of no known kind: %v", v, err)
			}
			return
		}
		if err := dialect.Unmarshal(payload, used); err != nil || !roundtrip.Equal(v, used) {
			t.Fatalf("%T: a used destination got %+v, error %v; a fresh one %+v", v, used, err, v)
		}
		again, err := cdr.Marshal(v, cdr.XCDR2)
		if err == nil {
			err = cdr.Unmarshal(again, used)
		}
		if err != nil || !roundtrip.Equal(v, used) {
			t.Fatalf("%T: %+v came back as %+v, error %v", v, v, used, err)
		}
	})
}

// TestClaimsCostNoMemory puts a huge number in each word of a payload in turn.
func TestClaimsCostNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	for _, s := range readLines[sample](t, "samples.jsonl") {
		runtime.ReadMemStats(&before)
		for _, payload := range s.payloads() {
			for at := 4; at+4 <= len(payload); at += 4 {
				claim := slices.Clone(payload)
				copy(claim[at:], []byte{0x0f, 0xff, 0xff, 0x0f})
				_ = cdr.Unmarshal(claim, newMessage(t, s.Type))
			}
		}
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 4<<20 {
			t.Errorf("%s: %d bytes allocated", s.Type, after.TotalAlloc-before.TotalAlloc)
		}
	}
}
