package cdr

import (
	"encoding/binary"
	"strings"
)

// String writes a string. One that holds a NUL fails the encoding, since
// other languages would take that for its end.
func (e *Encoder) String(s string) {
	// Most strings are short, and two overlapping words copy and search them faster than calls can.
	const window = 3 + 4 + 16 + 1 // padding, length, text and NUL; a constant size spares the bounds checks
	n, pos, pad := len(s), e.pos, (e.origin-e.pos)&3
	if n > 16 || len(e.buf)-pos < window {
		e.anyString(s)
		return
	}
	w := (*[window]byte)(e.buf[pos : pos+window])
	e.pos = pos + pad + 4 + n + 1
	le.PutUint32(w[:], 0)
	Block{w[pad:], e.big}.PutUint32(0, uint32(n+1))
	text := (*[16 + 1]byte)(w[pad+4:])
	text[n] = 0
	var hasNUL bool
	switch src := stringBytes(s); {
	case n >= 8:
		head, tail := le.Uint64(src), le.Uint64(src[n-8:n])
		le.PutUint64(text[:], head)
		le.PutUint64(text[n-8:], tail)
		hasNUL = zeroBytes(head)|zeroBytes(tail) != 0
	case n >= 4:
		head, tail := le.Uint32(src), le.Uint32(src[n-4:n])
		le.PutUint32(text[:], head)
		le.PutUint32(text[n-4:], tail)
		hasNUL = zeroBytes(uint64(head)<<32|uint64(tail)) != 0
	case n > 0:
		text[0], text[n/2], text[n-1] = s[0], s[n/2], s[n-1]
		hasNUL = s[0] == 0 || s[n/2] == 0 || s[n-1] == 0
	}
	if hasNUL {
		e.fail(nulProblem)
	}
}

const nulProblem = "a string holds a NUL"

func (e *Encoder) anyString(s string) {
	n := 4 + len(s) + 1
	if !e.roomWithin(4, n) {
		return
	}
	b := e.Block(4, n)
	b.PutUint32(0, uint32(len(s)+1))
	copy(b.buf[4:], s)
	b.buf[n-1] = 0
	if strings.IndexByte(s, 0) >= 0 {
		e.fail(nulProblem)
	}
}

var le = binary.LittleEndian

// zeroBytes is not 0 if a byte of x is.
func zeroBytes(x uint64) uint64 { return (x - 0x0101010101010101) &^ x & 0x8080808080808080 }
