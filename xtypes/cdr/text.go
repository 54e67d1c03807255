package cdr

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// String writes a string. One that holds a NUL fails the encoding, since
// other languages would take that for its end.
func (e *Encoder) String(s string) {
	b := e.Block(4, 4+len(s)+1)
	b.PutUint32(0, uint32(len(s)+1))
	b.buf[4+len(s)] = 0
	if copyText(b.buf[4:], s) {
		e.fail("a string holds a NUL")
	}
}

// copyText copies s to dst and reports whether it holds a NUL. Most strings are
// short, and two overlapping words do both jobs faster than two calls.
func copyText(dst []byte, s string) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	src, to := Block{buf: stringBytes(s)}, Block{buf: dst}
	switch n := len(s); {
	case n > 16:
		copy(dst, s)
		return strings.IndexByte(s, 0) >= 0
	case n >= 8:
		head, tail := src.Uint64(0), src.Uint64(n-8)
		to.PutUint64(0, head)
		to.PutUint64(n-8, tail)
		return ((head-ones)&^head|(tail-ones)&^tail)&tops != 0
	case n >= 4:
		head, tail := src.Uint32(0), src.Uint32(n-4)
		to.PutUint32(0, head)
		to.PutUint32(n-4, tail)
		both := uint64(head)<<32 | uint64(tail)
		return (both-ones)&^both&tops != 0
	case n > 0:
		dst[0], dst[n/2], dst[n-1] = s[0], s[n/2], s[n-1]
		return s[0] == 0 || s[n/2] == 0 || s[n-1] == 0
	}
	return false
}

// String reads a string into s, which it leaves alone if the bytes are the same.
func (d *Decoder) String(s *string) {
	if !d.Has(4, 4) {
		return
	}
	n := d.Take(4).Uint32(0)
	if uint64(n) > uint64(d.end-d.pos) {
		d.broken = true
		return
	}
	text := d.Take(int(n)).buf
	if n > 0 { // some writers give an empty string no terminator
		if text[n-1] != 0 {
			d.fail("a string has no terminator")
			return
		}
		text = text[:n-1]
	}
	if !d.skimming && string(text) != *s {
		d.setString(s, text)
	}
}

func (d *Decoder) setString(s *string, text []byte) {
	if string(text) != d.last {
		if i := bytes.IndexByte(text, 0); i >= 0 {
			text = text[:i] // as C reads it
		}
		d.last = string(text)
	}
	*s = d.last
}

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
		if n += uint64(utf16.RuneLen(r)); n > uint64(bound) {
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
	size, counted := d.wideSize(), 1
	if d.dialect != Standard {
		counted = size
	}
	n := d.Length(counted) * counted
	if n%size != 0 {
		d.fail("a wstring has an odd number of bytes")
		return
	}
	b := d.Take(n)
	if d.skimming {
		return
	}
	unit := func(at int) rune {
		if size == 2 {
			return rune(b.Uint16(at))
		}
		return rune(b.Uint32(at))
	}
	text := make([]byte, 0, 256)
	for at := 0; at < n; at += size {
		r := unit(at)
		if utf16.IsSurrogate(r) && at+size < n {
			if pair := utf16.DecodeRune(r, unit(at+size)); pair != utf8.RuneError {
				r, at = pair, at+size
			}
		}
		text = utf8.AppendRune(text, r)
	}
	if string(text) != *s {
		*s = string(text)
	}
}
