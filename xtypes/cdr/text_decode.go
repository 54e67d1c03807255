package cdr

import (
	"bytes"
	"math/bits"
)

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
			d.pos = end
			if !same && !d.skimming {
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
	d.pos += n
	switch {
	case n > 0 && d.buf[d.pos-1] != 0:
		d.fail("a string has no terminator")
	case d.skimming:
	case n == 0: // some writers give an empty string no terminator
		*s = ""
	default:
		*s = d.keep(d.buf[at : d.pos-1 : len(d.buf)])
	}
}

// Strings reads the elements of a sequence of strings, as [Decoder.String] does.
func (d *Decoder) Strings(s []string) {
	for i := 0; i < len(s); i++ {
		d.String(&s[i])
		if d.textUsed > 0 { // several have changed, so more will have
			i += d.shortStrings(s[i+1:])
		}
	}
}

// shortStrings reads strings for as long as they are short, plain and have room
// in d.text, and returns how many. It spares each the calls of [Decoder.String].
func (d *Decoder) shortStrings(s []string) int {
	const window = 4 + 16
	pos, used, i := d.pos, d.textUsed, 0
	for ; i < len(s); i++ {
		at := pos + (d.origin-pos)&3
		if d.end-at < window || len(d.text)-used < 16 {
			break
		}
		w := (*[window]byte)(d.buf[at : at+window])
		size, text := Block{w[:], d.big}.Uint32(0), (*[16]byte)(w[4:])
		n := int(size-1) & 15
		if size-1 > 15 || n != untilNUL(text) {
			break
		}
		pos = at + 4 + n + 1
		if !sameShort(stringBytes(s[i]), text[:n]) {
			s[i], used = d.share(used, text, n), used+n
		}
	}
	d.pos, d.textUsed = pos, used
	return i
}

func sameShort(a, b []byte) bool {
	if n := len(a); n == len(b) && n >= 8 {
		return le.Uint64(a) == le.Uint64(b) && le.Uint64(a[n-8:n]) == le.Uint64(b[n-8:n])
	}
	return string(a) == string(b)
}

// untilNUL returns how many bytes come before the first NUL, or 16.
func untilNUL(text *[16]byte) int {
	if nuls := zeroBytes(le.Uint64(text[:])); nuls != 0 {
		return bits.TrailingZeros64(nuls) >> 3
	}
	return 8 + bits.TrailingZeros64(zeroBytes(le.Uint64(text[8:])))>>3
}

// share returns the first n bytes of text as a string at d.text[at]. It copies
// all 16, which beats a call; the unused rest is written over later.
func (d *Decoder) share(at int, text *[16]byte, n int) string {
	room := (*[16]byte)(d.text[at : at+16])
	head, tail := le.Uint64(text[:]), le.Uint64(text[8:])
	le.PutUint64(room[:], head)
	le.PutUint64(room[8:], tail)
	return bytesString(room[:n])
}

// keep copies text, up to any NUL, into a string. Its capacity holds a terminator, and no more than the payload.
func (d *Decoder) keep(text []byte) string {
	if len(text) > 16 || cap(text) < 16 || len(d.text)-d.textUsed < 16 {
		return d.keepAny(text)
	}
	short := (*[16]byte)(text[:16])
	s := d.share(d.textUsed, short, untilNUL(short))
	d.textUsed += len(s)
	return s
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
