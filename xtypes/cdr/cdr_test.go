package cdr

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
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

// Short strings take other ways where the buffer has room to spare.
func TestStringsInBuffersOfEverySize(t *testing.T) {
	const text = "\x01\x80\xffabcdefghijklmnopq"
	for n := range len(text) {
		for spare := range 48 {
			write := func(s string) ([]byte, error) {
				var e Encoder
				e.Begin(bytes.Repeat([]byte{0xee}, spare)[:0], Mode{format: Format{Encoding: XCDR1, BigEndian: true}}, &plain)
				e.Uint8(7)
				e.String(s)
				return e.Finish()
			}
			want := append([]byte{7, 0, 0, 0, 0, 0, 0, byte(n + 1)}, text[:n]+"\x00"...)
			if got, err := write(text[:n]); err != nil || !bytes.HasPrefix(got[headerSize:], want) {
				t.Errorf("%q in %d bytes gave %x, error %v", text[:n], spare, got, err)
			}
			for nul := range n {
				if _, err := write(text[:nul] + "\x00" + text[nul+1:n]); !errors.Is(err, ErrValue) {
					t.Errorf("a NUL at %d of %d in %d bytes gave %v", nul, n, spare, err)
				}
			}
		}
	}
}

func TestStringsReadAsStringDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		f, old := Format{Encoding: XCDR1, BigEndian: trial%2 == 0}, make([]string, 80)
		payload := roundTrip(t, f, func(e *Encoder) {
			for i := range old {
				sent := []byte("\x01\x80\xffabcdefghijklmnopq"[:random.IntN(20)] + "\x00")
				old[i] = string(sent[:len(sent)-1])
				if at := random.IntN(len(sent)); at < len(old[i]) {
					sent[at] = []byte{0, '?', '?', sent[at]}[random.IntN(4)]
				}
				WriteSequence(e, sent)
			}
		}, func(*Decoder) {})
		if trial%3 == 0 {
			payload[random.IntN(len(payload))]++
		}
		want, got := slices.Clone(old), slices.Clone(old)
		var single, bulk Decoder
		single.Begin(payload, Mode{}, &plain)
		for i := range want {
			single.String(&want[i])
		}
		bulk.Begin(payload, Mode{}, &plain)
		bulk.Strings(got)
		clear(payload)
		if err := single.Finish(); (err == nil) != (bulk.Finish() == nil) || err == nil && !slices.Equal(got, want) {
			t.Fatalf("got %q, %v\nwant %q, %v", got, bulk.Finish(), want, err)
		}
	}
}

func TestOrderOfALargeMapIsFreed(t *testing.T) {
	const large = 20_000
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	write := func(n int) {
		m := map[int][8]int64{}
		for i := range n {
			m[i] = [8]int64{}
		}
		EachEntry(m, func(int, [8]int64) {})
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the small maps find the large one's pool
	for small := 1; small <= 13; small++ {
		runtime.GC()
		before := heap()
		write(large)
		for range 3 {
			write(small)
			runtime.GC()
		}
		if kept := heap() - before; kept > 8*large {
			t.Fatalf("maps of %d entries keep %d bytes alive", small, kept)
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
