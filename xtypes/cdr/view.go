package cdr

import "bytes"

// This file serves content filters, which read a few members of a payload without copying them.

// Mode returns what [Decoder.Begin] needs to read a whole sample in dialect d.
func (d Dialect) Mode() Mode { return Mode{format: Format{Dialect: d}} }

// Broken reports whether the payload has proved malformed.
func (d *Decoder) Broken() bool { return d.broken }

// HasLength reports whether [Decoder.End] can step over the value without its being read.
func (f Frame) HasLength() bool { return f.kind >= delimited }

// Octets reads n bytes, and returns them as part of the payload.
func (d *Decoder) Octets(n int) []byte {
	if !d.Has(1, n) {
		return nil
	}
	return d.Take(n).buf
}

// Text reads a string, and returns it as part of the payload.
func (d *Decoder) Text() []byte {
	text := d.Octets(d.Length(1))
	if len(text) == 0 {
		return nil
	}
	if text[len(text)-1] != 0 {
		d.fail("a string has no terminator")
		return nil
	}
	return text[:bytes.IndexByte(text, 0)]
}
