package golden

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

const vectorDir = "../testdata/vectors/"

// hexBytes is bytes that JSON gives in hexadecimal.
type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

type sample struct {
	Type              string
	Value             json.RawMessage
	XCDR2             hexBytes `json:"xcdr2_le"`
	XCDR2Big          hexBytes `json:"xcdr2_be"`
	XCDR1             hexBytes `json:"xcdr1_le"`
	KeyHash           hexBytes `json:"key_hash"`
	Mutable, Optional bool
	Others            []struct{ Payload hexBytes } `json:"other_payloads"`
}

func (s sample) payloads() [][]byte {
	var all [][]byte
	for _, p := range []hexBytes{s.XCDR2, s.XCDR2Big, s.XCDR1} {
		if p != nil {
			all = append(all, p)
		}
	}
	for _, other := range s.Others {
		all = append(all, other.Payload)
	}
	return all
}

func readLines[T any](t testing.TB, name string) []T {
	t.Helper()
	text, err := os.ReadFile(vectorDir + name)
	if err != nil {
		t.Fatal(err)
	}
	var rows []T
	for line := range bytes.Lines(text) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func fromJSON(t testing.TB, typeName string, doc []byte) cdr.Message {
	t.Helper()
	m := newMessage(t, typeName)
	if err := json.Unmarshal(doc, m); err != nil {
		t.Fatalf("%s: %v", typeName, err)
	}
	return m
}

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestPeerPayloadsDecode(t *testing.T) {
	samples := readLines[sample](t, "samples.jsonl")
	for _, s := range samples {
		want := fromJSON(t, s.Type, s.Value)
		for _, payload := range s.payloads() {
			destinations := []cdr.Message{newMessage(t, s.Type)}
			for _, other := range samples {
				if other.Type == s.Type {
					destinations = append(destinations, fromJSON(t, s.Type, other.Value))
				}
			}
			for _, got := range destinations {
				if err := cdr.Unmarshal(payload, got); err != nil || !roundtrip.Equal(got, want) {
					t.Errorf("%s: %x gave %+v, error %v; want %s", s.Type, payload, got, err, s.Value)
				}
			}
		}
	}
}

func TestPayloadsEqualPeers(t *testing.T) {
	for _, s := range readLines[sample](t, "samples.jsonl") {
		v := fromJSON(t, s.Type, s.Value)
		compare := func(f cdr.Format, want []byte) {
			if got, err := f.Append(nil, v); want != nil && (err != nil || !bytes.Equal(got, want)) {
				t.Errorf("%s %s in %+v:\n got %x, error %v\nwant %x", s.Type, s.Value, f, got, err, want)
			}
		}
		// Other length codes are legal, but for most types ours are Cyclone's.
		if !s.Mutable || !lengthCodesDiffer[s.Type] {
			compare(cdr.Format{Encoding: cdr.XCDR2}, s.XCDR2)
			compare(cdr.Format{Encoding: cdr.XCDR2, BigEndian: true}, s.XCDR2Big)
		}
		if !s.Mutable && !s.Optional {
			compare(cdr.Format{Encoding: cdr.XCDR1}, s.XCDR1)
		}
	}
}

var lengthCodesDiffer = map[string]bool{
	"coll::TaggedSeqs": true, "coll::TaggedArrays": true, "enm::TaggedEnums": true, "text::WideTagged": true, "uni::Tagged": true,
}

func TestKeyHashesEqualPeers(t *testing.T) {
	for _, s := range readLines[sample](t, "samples.jsonl") {
		v := fromJSON(t, s.Type, s.Value)
		if v.CDRType().Keyed != (s.KeyHash != nil) {
			t.Errorf("%s: Keyed is %v", s.Type, v.CDRType().Keyed)
		}
		messages := []cdr.Message{v}
		for _, payload := range s.payloads() {
			scratch := newMessage(t, s.Type)
			if err := cdr.Standard.UnmarshalKeyMembers(payload, scratch); err != nil {
				t.Errorf("%s: %x: %v", s.Type, payload, err)
			}
			messages = append(messages, scratch)
		}
		var want [16]byte
		copy(want[:], s.KeyHash)
		for _, m := range messages {
			if got, err := cdr.KeyHash(m); err != nil || got != want {
				t.Errorf("%s %+v: got %x, error %v; want %x", s.Type, m, got, err, want)
			}
		}
	}
}

func TestJSONIsTheVectorsNotation(t *testing.T) {
	parse := func(doc []byte) (v any) {
		dec := json.NewDecoder(bytes.NewReader(doc))
		dec.UseNumber()
		if err := dec.Decode(&v); err != nil {
			t.Fatal(err)
		}
		return v
	}
	for _, s := range readLines[sample](t, "samples.jsonl") {
		v := newMessage(t, s.Type)
		if err := cdr.Unmarshal(s.XCDR2, v); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(v); err != nil || !sameJSON(parse(got), parse(s.Value)) {
			t.Errorf("%s:\n got %s, error %v\nwant %s", s.Type, got, err, s.Value)
		}
	}
}

// sameJSON allows for the vectors' lists of octets, and their floats with more digits.
func sameJSON(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for name := range want {
			if !sameJSON(members[name], want[name]) {
				return false
			}
		}
		return len(members) == len(want)
	case []any:
		if text, ok := got.(string); ok {
			var a, b []byte
			list, _ := json.Marshal(want)
			return json.Unmarshal([]byte(`"`+text+`"`), &a) == nil && json.Unmarshal(list, &b) == nil && bytes.Equal(a, b)
		}
		elements, _ := got.([]any)
		for i := range min(len(want), len(elements)) {
			if !sameJSON(elements[i], want[i]) {
				return false
			}
		}
		return len(elements) == len(want)
	case json.Number:
		if number, ok := got.(json.Number); ok && strings.ContainsAny(string(want), ".e") {
			a, _ := number.Float64()
			b, _ := want.Float64()
			return a == b || float32(a) == float32(b) && float64(float32(b)) == b
		}
	}
	return reflect.DeepEqual(got, want)
}

func TestTruncatedPayloadsAreRefused(t *testing.T) {
	for _, s := range readLines[sample](t, "samples.jsonl") {
		v := newMessage(t, s.Type)
		whole := bytes.Clone(s.XCDR2[:len(s.XCDR2)-int(s.XCDR2[3])])
		whole[3] = 0
		for n := range whole {
			if err := cdr.Unmarshal(whole[:n], v); !errors.Is(err, cdr.ErrMalformed) {
				t.Errorf("%s: %d bytes of %x gave error %v", s.Type, n, whole, err)
			}
		}
	}
}

func TestWarmValuesAllocateNothing(t *testing.T) {
	for _, s := range readLines[sample](t, "samples.jsonl") {
		v, scratch := newMessage(t, s.Type), newMessage(t, s.Type)
		var buf []byte
		allocs := testing.AllocsPerRun(2, func() {
			_ = cdr.Unmarshal(s.XCDR2, v)
			buf, _ = cdr.Format{Encoding: cdr.XCDR1}.Append(buf[:0], v)
			_ = cdr.Standard.UnmarshalKeyMembers(buf, scratch)
			buf, _ = cdr.AppendKey(buf[:0], v)
		})
		if allocs != 0 {
			t.Errorf("%s %s: %v allocations", s.Type, s.Value, allocs)
		}
	}
}

func TestEvolution(t *testing.T) {
	type row struct {
		Case, Reader        string
		Assignable, Dropped bool
		Payload             hexBytes        `json:"xcdr2_le"`
		Value               json.RawMessage `json:"reader_value"`
	}
	for _, r := range readLines[row](t, "evolution.jsonl") {
		if !r.Assignable {
			continue
		}
		used := fromJSON(t, r.Reader, roundtrip.RandomJSON(model(t, r.Reader), 1))
		for _, got := range []cdr.Message{newMessage(t, r.Reader), used} {
			err := cdr.Unmarshal(r.Payload, got)
			if r.Dropped {
				if !errors.Is(err, cdr.ErrValue) {
					t.Errorf("%s: got error %v, want the sample dropped", r.Case, err)
				}
			} else if err != nil || !roundtrip.Equal(got, fromJSON(t, r.Reader, r.Value)) {
				t.Errorf("%s: got %+v, error %v; want %s", r.Case, got, err, r.Value)
			}
		}
	}
}

func TestEmbeddedHashesEqualPeers(t *testing.T) {
	for _, row := range typetest.Table(t, "typeids.tsv") {
		name, want := row[1], row[6:8]
		if name == "opt::Call" { // only master compiles it, and numbers its union from 1
			continue
		} else if want[0] == "-" {
			want = row[2:4]
		}
		d, err := typeobject.Load(newMessage(t, name).CDRType())
		if err != nil {
			t.Fatal(err)
		}
		if d.Minimal.String() != want[0] || d.Complete.String() != want[1] {
			t.Errorf("%s: got %v, want %v", name, d.IDs, want)
		}
	}
}
