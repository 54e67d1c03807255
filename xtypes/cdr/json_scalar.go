package cdr

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// number returns the text of a number, which may be quoted.
func (r *JSONReader) number() string {
	if n, ok := r.value.(json.Number); ok {
		return string(n)
	}
	s, _ := r.value.(string)
	return s
}

// Bool reads a boolean, which as the key of a map is quoted.
//
//go:noinline
func (r *JSONReader) Bool() bool {
	switch r.value {
	case true, "true":
		return true
	case false, "false":
	default:
		r.want("true or false")
	}
	return false
}

// Int reads a signed integer of the given width.
func (r *JSONReader) Int(bits int) int64 {
	x, err := strconv.ParseInt(r.number(), 10, bits)
	if err != nil {
		r.want(fmt.Sprintf("a signed integer of %d bits", bits))
	}
	return x
}

// Uint reads an unsigned integer or a bitmask of the given width.
func (r *JSONReader) Uint(bits int) uint64 {
	x, err := strconv.ParseUint(r.number(), 10, bits)
	if err != nil {
		r.want(fmt.Sprintf("an unsigned integer of %d bits", bits))
	}
	return x
}

// Float32 reads a float.
func (r *JSONReader) Float32() float32 { return float32(r.float(32)) }

// Float64 reads a double.
func (r *JSONReader) Float64() float64 { return r.float(64) }

func (r *JSONReader) float(bits int) float64 {
	x, err := strconv.ParseFloat(r.number(), bits)
	if err != nil {
		r.want(fmt.Sprintf("a float of %d bits", bits))
	}
	return x
}

// Enum reads an enum. lookup gives the value of a literal's name.
func (r *JSONReader) Enum(lookup func(name string) (int32, bool)) int32 {
	if x, ok := lookup(r.number()); ok {
		return x
	}
	x, err := strconv.ParseInt(r.number(), 10, 32)
	if err != nil {
		r.want("a literal of the enum")
	}
	return int32(x)
}

// Char reads a char, of 8 bits, or a wchar, of 16.
func (r *JSONReader) Char(bits int) uint16 {
	if s, ok := r.value.(string); ok && utf8.RuneCountInString(s) == 1 {
		if c, _ := utf8.DecodeRuneInString(s); c>>bits == 0 {
			return uint16(c)
		}
	}
	x, err := strconv.ParseUint(r.number(), 10, bits)
	if err != nil {
		r.want(fmt.Sprintf("one character of %d bits", bits))
	}
	return uint16(x)
}

// Text reads a string or wstring.
//
//go:noinline
func (r *JSONReader) Text() string {
	s, ok := r.value.(string)
	if !ok {
		r.want("a string")
	}
	return s
}

// Bytes reads a sequence of octets.
func (r *JSONReader) Bytes() []byte {
	if s, ok := r.value.(string); ok {
		x, err := base64.StdEncoding.AppendDecode(nil, []byte(s))
		if err != nil {
			r.want("base64")
		}
		return x
	}
	var x []byte
	for i := range r.BeginList() {
		r.Element(i)
		x = append(x, byte(r.Uint(8)))
	}
	r.EndList()
	return x
}

// ByteArray reads an array of octets into x.
func (r *JSONReader) ByteArray(x []byte) {
	got := r.Bytes()
	if len(got) != len(x) {
		r.Fail(fmt.Sprintf("want %d bytes, got %d", len(x), len(got)))
	}
	copy(x, got)
}
