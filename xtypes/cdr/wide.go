package cdr

import (
	"unicode/utf16"
	"unicode/utf8"
)

// WideLen returns the length of s as a wstring: in UTF-16 code units.
func WideLen(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// TrimWide returns the whole characters at the start of s that fit a wstring's bound.
func TrimWide(s string, bound uint32) string {
	var n uint64
	for i, r := range s {
		n += uint64(utf16.RuneLen(r))
		if n > uint64(bound) {
			return s[:i]
		}
	}
	return s
}

// WString writes a wide string. One that is not UTF-8 fails the encoding.
func (e *Encoder) WString(s string) {
	if !utf8.ValidString(s) {
		e.fail("a wstring is not valid UTF-8")
	}
	n, size := WideLen(s), e.wideSize()
	if e.dialect == Standard {
		e.Length(n * size)
	} else {
		e.Length(n)
	}
	if n == 0 || !e.roomWithin(1, n*size) {
		return
	}
	b, at := e.Block(1, n*size), 0
	var pair [2]uint16
	for _, r := range s {
		for _, unit := range utf16.AppendRune(pair[:0], r) {
			if size == 2 {
				b.PutUint16(at, unit)
			} else {
				b.PutUint32(at, uint32(unit))
			}
			at += size
		}
	}
}

// WString reads a wide string into s, as [Decoder.String] does.
// Half a surrogate pair becomes U+FFFD.
func (d *Decoder) WString(s *string) {
	if d.skimming {
		d.wideUnits()
		return
	}
	if text := d.AppendWString(make([]byte, 0, 256)); string(text) != *s {
		*s = string(text)
	}
}

func (d *Decoder) wideUnits() Block {
	size, counted := d.wideSize(), 1
	if d.dialect != Standard {
		counted = size
	}
	n := d.Length(counted) * counted
	if n%size != 0 {
		d.fail("a wstring has an odd number of bytes")
		return Block{}
	}
	return d.Take(n)
}

// AppendWString reads a wide string, and appends it to text in UTF-8.
func (d *Decoder) AppendWString(text []byte) []byte {
	b := d.wideUnits()
	n, size := len(b.buf), d.wideSize()
	unit := func(at int) rune {
		if size == 2 {
			return rune(b.Uint16(at))
		}
		return rune(b.Uint32(at))
	}
	for at := 0; at < n; at += size {
		r := unit(at)
		if utf16.IsSurrogate(r) && at+size < n {
			if pair := utf16.DecodeRune(r, unit(at+size)); pair != utf8.RuneError {
				r, at = pair, at+size
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text
}
