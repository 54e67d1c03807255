package dynamic_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"testing"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

type hexBytes []byte

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

func newValue(t testing.TB, model xtypes.Type, text string) *dynamic.Value {
	t.Helper()
	typ, err := dynamic.NewType(model)
	if err != nil {
		t.Fatal(err)
	}
	v := typ.New()
	if err := v.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatalf("%v: %v", model, err)
	}
	return v
}

func TestSamples(t *testing.T) {
	types := typetest.Vectors(t, idl.Options{UnionIDsFromOne: true})
	var used dynamic.Value // by every sample before, of whatever type
	for _, s := range typetest.Lines[struct {
		Type              string
		Value             json.RawMessage
		XCDR2             hexBytes `json:"xcdr2_le"`
		BigEndian         hexBytes `json:"xcdr2_be"`
		XCDR1             hexBytes `json:"xcdr1_le"`
		KeyHash           hexBytes `json:"key_hash"`
		Mutable, Optional bool
		Others            []struct {
			Peer    string
			Payload hexBytes
		} `json:"other_payloads"`
	}](t, "samples.jsonl") {
		v := newValue(t, types[s.Type], string(s.Value))
		used.Bind(v.Type())
		payloads := []hexBytes{s.XCDR2, s.BigEndian, s.XCDR1}
		for i, f := range []cdr.Format{{Encoding: cdr.XCDR2}, {Encoding: cdr.XCDR2, BigEndian: true}, {Encoding: cdr.XCDR1}} {
			got, err := f.Append(nil, v)
			exact := payloads[i] != nil && !s.Mutable && (!s.Optional || f.Encoding == cdr.XCDR2)
			if err != nil || exact && !bytes.Equal(got, payloads[i]) {
				t.Errorf("%s in %+v: %v\n got %x\nwant %x", s.Type, f, err, got, payloads[i])
			}
			payloads = append(payloads, got)
		}
		check := func(dialect cdr.Dialect, payload []byte) {
			for _, into := range []*dynamic.Value{v.Type().New(), &used} {
				if err := dialect.Unmarshal(payload, into); payload != nil && (err != nil || into.String() != v.String()) {
					t.Errorf("%s from %x: %v\n got %v\nwant %v", s.Type, payload, err, into, v)
				}
			}
		}
		for _, payload := range payloads {
			check(cdr.Standard, payload)
		}
		for _, other := range s.Others {
			check(map[string]cdr.Dialect{"fastdds_3": cdr.FastDDS3}[other.Peer], other.Payload)
		}
		if hash, err := cdr.KeyHash(v); s.KeyHash != nil && !bytes.Equal(hash[:], s.KeyHash) {
			t.Errorf("%s: the key hash is %x, %v; want %x", s.Type, hash, err, s.KeyHash)
		}
	}
}

func TestEvolution(t *testing.T) {
	types := typetest.Vectors(t, idl.Options{})
	for _, c := range typetest.Lines[struct {
		Case, Reader string
		Payload      hexBytes        `json:"xcdr2_le"`
		Value        json.RawMessage `json:"reader_value"`
		Dropped      bool
	}](t, "evolution.jsonl") {
		if c.Payload == nil {
			continue
		}
		want := newValue(t, types[c.Reader], string(c.Value))
		got := want.Type().New()
		err := cdr.Unmarshal(c.Payload, got)
		if c.Dropped != errors.Is(err, cdr.ErrValue) || !c.Dropped && (err != nil || got.String() != want.String()) {
			t.Errorf("%s: got %v, %v; want %v", c.Case, got, err, want)
		}
	}
}
