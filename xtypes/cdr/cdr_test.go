package cdr

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

// Package golden tests the rules through generated code and against other vendors'
// payloads. These tests cover what depends on lengths and characters it has none of.

var plain = Type{Name: "Plain"}

func roundTrip(t *testing.T, f Format, write func(*Encoder), read func(*Decoder)) []byte {
	t.Helper()
	var e Encoder
	e.Begin(nil, Mode{format: f}, &plain)
	write(&e)
	payload, err := e.Finish()
	if err != nil {
		t.Fatal(err)
	}
	var d Decoder
	d.Begin(payload, Mode{format: f}, &plain)
	read(&d)
	if err := d.Finish(); err != nil {
		t.Fatal(err)
	}
	return payload
}

func testNumbers[T Number](t *testing.T) {
	for n := range 20 {
		want := make([]T, n)
		for i := range want {
			want[i] = T(0x0102030405060708 * uint64(i+1) >> (64 - 8*sizeOf[T]()))
		}
		for big, order := range map[bool]binary.ByteOrder{false: binary.LittleEndian, true: binary.BigEndian} {
			var got []T
			payload := roundTrip(t, Format{Encoding: XCDR2, BigEndian: big},
				func(e *Encoder) { WriteSequence(e, want) }, func(d *Decoder) { got = ReadSequence(d, got) })
			elements, _ := binary.Append(nil, order, want)
			if !bytes.HasPrefix(payload[8:], elements) || !slices.Equal(got, want) {
				t.Errorf("%T %v in %v: payload %x, read as %v", want, want, order, payload, got)
			}
		}
	}
}

func TestNumbersOfEveryLength(t *testing.T) {
	testNumbers[byte](t)
	testNumbers[uint16](t)
	testNumbers[uint32](t)
	testNumbers[float64](t)
}

func TestStringsOfEveryLength(t *testing.T) {
	const text = "\x01\x80\xffabcdefghijklmnopqrstuvwxyz0123456789"
	for n := range len(text) {
		want := text[:n]
		for differs := range n + 1 { // from the string that is there already
			got := want[:differs] + strings.Repeat("?", min(1, n-differs)) + want[min(n, differs+1):]
			payload := roundTrip(t, Format{Encoding: XCDR1}, func(e *Encoder) { e.String(want) }, func(d *Decoder) { d.String(&got) })
			if got != want || string(payload[8:9+n]) != want+"\x00" {
				t.Errorf("%q gave %x, read as %q", want, payload, got)
			}
		}
	}
}

func TestStringsThatShareMemory(t *testing.T) {
	const text = "\x01\x80\xffabcdefghijklmnopq"
	for n := range len(text) {
		for nul := range n + 1 {
			sent := []byte(text[:n] + "\x00")
			sent[nul] = 0
			got := []string{"", "", "", strings.Repeat("?", n), "", strings.Repeat("?", n), ""}
			roundTrip(t, Format{Encoding: XCDR1}, func(e *Encoder) {
				for range got {
					WriteSequence(e, sent)
				}
			}, func(d *Decoder) {
				for i := range got {
					d.String(&got[i])
				}
			})
			if slices.ContainsFunc(got, func(s string) bool { return s != text[:nul] }) {
				t.Errorf("%q gave %q", sent, got)
			}
		}
	}
}

func TestStringsAsOthersWriteThem(t *testing.T) {
	for encoded, want := range map[string]string{"\x00\x00\x00\x00": "", "\x04\x00\x00\x00a\x00b\x00": "a"} {
		got := "old"
		roundTrip(t, Format{Encoding: XCDR1}, func(e *Encoder) { WriteArray(e, []byte(encoded)) }, func(d *Decoder) { d.String(&got) })
		if got != want {
			t.Errorf("%q gave %q", encoded, got)
		}
	}
	// Fast-CDR 1 writes a wchar_t as it is: a code point.
	var got string
	roundTrip(t, Format{Encoding: XCDR1, Dialect: FastDDS2},
		func(e *Encoder) { WriteSequence(e, []rune{'😀', 0xd800, 'a'}) }, func(d *Decoder) { d.WString(&got) })
	if got != "😀\ufffda" {
		t.Errorf("got %q", got)
	}
}

func TestNoEncodingIsAnError(t *testing.T) {
	var e Encoder
	e.Begin([]byte("kept"), Mode{}, &plain)
	if got, err := e.Finish(); !errors.Is(err, ErrValue) || string(got) != "kept" {
		t.Errorf("got %q, error %v", got, err)
	}
}

func TestJSONStringsAreSafeAndExact(t *testing.T) {
	const text = "a\"\\\n\t\x00\x1b[2J\x7f\u009b\u2028é😀"
	var w JSONWriter
	w.String(text + "\xff")
	var got string
	if err := json.Unmarshal(w.buf, &got); err != nil || got != text+"\ufffd" || bytes.ContainsAny(w.buf, "\x1b\x7f\u009b\u2028") {
		t.Errorf("%s reads as %q, error %v", w.buf, got, err)
	}
}

func TestJSONFloatsAreThoseOfPackageJSON(t *testing.T) {
	for _, x := range []float64{0, math.Copysign(0, -1), 1, -7, 0.1, 1e-10, 1e20, 1e21, math.MaxFloat64, math.SmallestNonzeroFloat64} {
		var w JSONWriter
		w.Float64(x)
		if want, _ := json.Marshal(x); !bytes.Equal(w.buf, want) {
			t.Errorf("got %s, want %s", w.buf, want)
		}
	}
}
