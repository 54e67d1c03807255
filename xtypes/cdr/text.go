package cdr

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// String writes a string. One that holds a NUL fails the encoding, since
// other languages would take that for its end.
func (e *Encoder) String(s string) {
	n, at := len(s), e.aligned(4)
	end := at + 4 + n + 1
	if end > len(e.buf) {
		e.grow(4, end-at)
	}
	buf := e.buf[:end]
	clear(buf[e.pos : e.pos+4])
	Block{buf[at : at+4], e.big}.PutUint32(0, uint32(n+1))
	buf[end-1], e.pos = 0, end
	text := buf[at+4 : at+4+n]
	// Most strings are short, and two overlapping words copy and search them faster than calls can.
	var hasNUL bool
	switch src := stringBytes(s); {
	case n > 16:
		copy(text, s)
		hasNUL = strings.IndexByte(s, 0) >= 0
	case n >= 8:
		head, tail := le.Uint64(src), le.Uint64(src[n-8:n])
		le.PutUint64(text, head)
		le.PutUint64(text[n-8:n], tail)
		hasNUL = zeroBytes(head)|zeroBytes(tail) != 0
	case n >= 4:
		head, tail := le.Uint32(src), le.Uint32(src[n-4:n])
		le.PutUint32(text, head)
		le.PutUint32(text[n-4:n], tail)
		hasNUL = zeroBytes(uint64(head)<<32|uint64(tail)) != 0
	case n > 0:
		text[0], text[n/2], text[n-1] = s[0], s[n/2], s[n-1]
		hasNUL = s[0] == 0 || s[n/2] == 0 || s[n-1] == 0
	}
	if hasNUL {
		e.fail("a string holds a NUL")
	}
}

var le = binary.LittleEndian

// zeroBytes is not 0 if a byte of x is.
func zeroBytes(x uint64) uint64 { return (x - 0x0101010101010101) &^ x & 0x8080808080808080 }

// String reads a string into s, which it leaves alone if the bytes are the same.
func (d *Decoder) String(s *string) {
	// Trying the old string's length first lets the processor run ahead to the next member.
	old := stringBytes(*s)
	n, at := len(old), d.aligned(4)
	if end := at + 4 + n + 1; end <= d.end {
		b := Block{d.buf[at:end:end], d.big}
		if text := b.buf[4:]; b.Uint32(0) == uint32(n+1) && text[n] == 0 {
			var same bool
			switch {
			case n >= 8 && n <= 16:
				same = le.Uint64(text) == le.Uint64(old) && le.Uint64(text[n-8:n]) == le.Uint64(old[n-8:n])
			case n >= 4 && n < 8:
				same = le.Uint32(text) == le.Uint32(old) && le.Uint32(text[n-4:n]) == le.Uint32(old[n-4:n])
			default:
				same = d.skimming || string(text[:n]) == *s
			}
			if d.pos = end; !same && !d.skimming {
				*s = d.keep(d.buf[at+4 : end-1 : len(d.buf)])
			}
			return
		}
	}
	d.resizedString(s)
}

func (d *Decoder) resizedString(s *string) {
	n := d.Length(1)
	at := d.pos
	switch d.pos += n; {
	case n > 0 && d.buf[d.pos-1] != 0:
		d.fail("a string has no terminator")
	case d.skimming:
	case n == 0: // some writers give an empty string no terminator
		*s = ""
	default:
		*s = d.keep(d.buf[at : d.pos-1 : len(d.buf)])
	}
}

// keep copies text, up to any NUL, into a string. Its capacity holds a terminator, and no more than the payload.
func (d *Decoder) keep(text []byte) string {
	// As in writing, two words beat calls. They take in the terminator, and the unused rest is written over later.
	if len(text) > 16 || cap(text) < 16 || len(d.text)-d.textUsed < 16 {
		return d.keepAny(text)
	}
	head, tail := le.Uint64(text[:8]), le.Uint64(text[8:16])
	room := d.text[d.textUsed : d.textUsed+16]
	le.PutUint64(room, head)
	le.PutUint64(room[8:], tail)
	n := bits.TrailingZeros64(zeroBytes(head)) / 8
	if n == 8 {
		n += bits.TrailingZeros64(zeroBytes(tail)) / 8
	}
	d.textUsed += n
	return bytesString(room[:n])
}

// keepAny is keep for any text. A sample's first string is alone in its memory.
// Further short ones share it, a few hundred bytes at most, which saves most allocations.
func (d *Decoder) keepAny(text []byte) string {
	const short, shared = 48, 512
	if i := bytes.IndexByte(text, 0); i >= 0 {
		text = text[:i] // as C reads it
	}
	n := len(text)
	if n == 0 || n > short || !d.keptText {
		d.keptText = true
		return string(text)
	}
	if n > len(d.text)-d.textUsed {
		d.text, d.textUsed = make([]byte, min(max(short, 8*len(d.text)), shared, n+len(d.buf)-d.pos)), 0
	}
	room := d.text[d.textUsed : d.textUsed+n]
	d.textUsed += copy(room, text)
	return bytesString(room)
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
	if n == 0 {
		return
	}
	e.room(1, n*size)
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
