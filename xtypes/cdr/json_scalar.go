package cdr

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// word returns the text of a number or boolean, which may be quoted. It must not be kept.
func (r *JSONReader) word() string { return bytesString(r.value.content(r.text)) }

// Bool reads a boolean, which as the key of a map is quoted.
//
//go:noinline
func (r *JSONReader) Bool() bool {
	word := r.word()
	if word != "true" && word != "false" {
		r.want("true or false")
	}
	return word == "true"
}

// integer returns the text of a number, less any fraction and exponent if it is whole.
// It works on the digits, since a float would round those of a 64-bit integer.
func (r *JSONReader) integer() string {
	const maxDigits = 20
	word := r.word()
	if !strings.ContainsFunc(word, func(c rune) bool { return c == '.' || c == 'e' || c == 'E' }) {
		return word
	}
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(word), "e")
	power, err := strconv.ParseInt(exponent, 10, 32)
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if scaled && err != nil || whole == "" {
		return word
	}
	digits := strings.TrimRight(whole+fraction, "0")
	zeros := power + int64(len(whole)-len(digits))
	switch {
	case digits == "":
		return "0"
	case zeros < 0 || zeros > maxDigits:
		return word
	}
	return mantissa[:len(mantissa)-len(unsigned)] + digits + strings.Repeat("0", int(zeros))
}

// Int reads a signed integer of the given width.
func (r *JSONReader) Int(bits int) int64 {
	x, err := strconv.ParseInt(r.integer(), 10, bits)
	if err != nil {
		r.want("a signed integer of %d bits", bits)
	}
	return x
}

// Uint reads an unsigned integer or a bitmask of the given width.
func (r *JSONReader) Uint(bits int) uint64 {
	x, err := strconv.ParseUint(r.integer(), 10, bits)
	if err != nil {
		r.want("an unsigned integer of %d bits", bits)
	}
	return x
}

// Float32 reads a float.
func (r *JSONReader) Float32() float32 { return float32(r.float(32)) }

// Float64 reads a double.
func (r *JSONReader) Float64() float64 { return r.float(64) }

func (r *JSONReader) float(bits int) float64 {
	x, err := strconv.ParseFloat(r.word(), bits)
	switch {
	case r.Null(): // JavaScript writes all three so
		r.want(`a float of %d bits, "NaN", "Infinity" or "-Infinity"`, bits)
	case err != nil:
		r.want("a float of %d bits", bits)
	}
	return x
}

// Enum reads an enum. lookup gives the value of a literal's name.
func (r *JSONReader) Enum(lookup func(name string) (int32, bool)) int32 {
	if r.value.kind == jsonString {
		if x, ok := lookup(r.Text()); ok {
			return x
		}
	}
	x, err := strconv.ParseInt(r.integer(), 10, 32)
	if err != nil {
		r.want("a literal of the enum")
	}
	return int32(x)
}

// Char reads a char, of 8 bits, or a wchar, of 16.
func (r *JSONReader) Char(bits int) uint16 {
	if r.value.kind == charElement {
		return r.charOfString(r.top().index, bits)
	}
	if s := r.word(); r.value.kind == jsonString && utf8.RuneCountInString(s) == 1 {
		if c, _ := utf8.DecodeRuneInString(s); c>>bits == 0 {
			return uint16(c)
		}
	}
	x, err := strconv.ParseUint(r.integer(), 10, bits)
	if err != nil {
		r.want("one character of %d bits", bits)
	}
	return uint16(x)
}

func (r *JSONReader) charOfString(i, bits int) uint16 {
	if i >= len(r.chars) {
		return 0
	}
	if r.chars[i]>>bits != 0 {
		r.want("Latin-1 characters")
	}
	return r.chars[i]
}

// Text reads a string or wstring.
//
//go:noinline
func (r *JSONReader) Text() string {
	if r.value.kind != jsonString {
		r.want("a string")
		return ""
	}
	return string(r.value.content(r.text))
}

// Bytes reads a sequence of octets.
func (r *JSONReader) Bytes() []byte {
	if r.value.kind == jsonString {
		x, err := base64.StdEncoding.AppendDecode(nil, r.value.content(r.text))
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
