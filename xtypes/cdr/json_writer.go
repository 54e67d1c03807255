package cdr

import (
	"encoding/base64"
	"errors"
	"math"
	"strconv"
	"sync"
	"unicode/utf8"
)

// JSONMessage is a struct or union with a JSON form:
//
//   - A struct is an object, inherited members first. An absent member is null.
//   - A union is an object of "_d", the discriminator, and the branch, if any.
//   - An integer or bitmask is a number, exact to 64 bits.
//   - A float is a number, or "NaN", "Infinity" or "-Infinity".
//   - An enum is the name of its literal, and a bitset an object of its fields.
//   - A character is a string of one; a char's code is its Unicode code point.
//   - A sequence or array is a list, nested by dimension. One of octet or uint8
//     is a base64 string, as a long double or fixed is.
//   - A map is an object, in key order.
//
// Reading also takes a list for base64, a number for an enum or character, a
// string for a number, a boolean or a list of characters, a whole number such as 7.0
// for an integer, a bare NaN or Infinity, and a union's branch without "_d". Members
// that are left out get their defaults; unknown and repeated ones are an error. So is
// null, unless the member can be absent or is a sequence or map.
type JSONMessage interface {
	EncodeJSON(w *JSONWriter)
	DecodeJSON(r *JSONReader)
}

// DiscriminatorName is the name of a union's discriminator in JSON.
const DiscriminatorName = "_d"

// AppendJSON appends the JSON form of m to dst.
func AppendJSON(dst []byte, m JSONMessage) ([]byte, error) {
	w := jsonWriters.Get().(*JSONWriter)
	defer func() {
		*w = JSONWriter{}
		jsonWriters.Put(w)
	}()
	w.buf = dst
	m.EncodeJSON(w)
	if w.tooDeep {
		return dst, errors.New("cdr: write JSON: " + depthProblem)
	}
	return w.buf, nil
}

var jsonWriters = sync.Pool{New: func() any { return new(JSONWriter) }}

// A JSONWriter writes the JSON form of a value, and places the commas.
// Its methods and the reader's are not inlined, which would make generated code
// much slower to compile.
type JSONWriter struct {
	buf     []byte
	comma   bool // a value precedes the next in its list or object
	keyAt   int
	depth   int
	tooDeep bool
}

// value returns the buffer, ready for a value.
func (w *JSONWriter) value() []byte {
	if w.comma {
		return append(w.buf, ',')
	}
	w.comma = true
	return w.buf
}

// BeginObject starts an object.
//
//go:noinline
func (w *JSONWriter) BeginObject() { w.buf, w.comma = append(w.value(), '{'), false }

// EndObject ends an object.
//
//go:noinline
func (w *JSONWriter) EndObject() { w.buf, w.comma = append(w.buf, '}'), true }

// BeginList starts a list.
//
//go:noinline
func (w *JSONWriter) BeginList() { w.buf, w.comma = append(w.value(), '['), false }

// EndList ends a list.
//
//go:noinline
func (w *JSONWriter) EndList() { w.buf, w.comma = append(w.buf, ']'), true }

// Name starts a member of an object, and returns w for its value.
//
//go:noinline
func (w *JSONWriter) Name(name string) *JSONWriter {
	w.String(name)
	w.buf, w.comma = append(w.buf, ':'), false
	return w
}

// BeginKey makes the next value, up to [JSONWriter.EndKey], the key of a map entry.
//
//go:noinline
func (w *JSONWriter) BeginKey() {
	w.buf = w.value()
	w.keyAt, w.comma = len(w.buf), false
}

// EndKey ends a map key. The entry's value follows.
//
//go:noinline
func (w *JSONWriter) EndKey() {
	if w.buf[w.keyAt] != '"' {
		w.buf = append(w.buf, '"', '"')
		copy(w.buf[w.keyAt+1:], w.buf[w.keyAt:len(w.buf)-2])
		w.buf[w.keyAt] = '"'
	}
	w.buf, w.comma = append(w.buf, ':'), false
}

// Enter reports whether a value of a recursive type may be written, in which case
// [JSONWriter.Leave] must follow.
func (w *JSONWriter) Enter() bool {
	w.tooDeep = w.tooDeep || w.depth >= MaxDepth
	if w.tooDeep {
		return false
	}
	w.depth++
	return true
}

// Leave ends a successful [JSONWriter.Enter].
func (w *JSONWriter) Leave() { w.depth-- }

// Null writes an absent value.
//
//go:noinline
func (w *JSONWriter) Null() { w.buf = append(w.value(), "null"...) }

// Bool writes a boolean.
//
//go:noinline
func (w *JSONWriter) Bool(x bool) { w.buf = strconv.AppendBool(w.value(), x) }

// Int writes a signed integer.
func (w *JSONWriter) Int(x int64) { w.buf = strconv.AppendInt(w.value(), x, 10) }

// Uint writes an unsigned integer or a bitmask.
func (w *JSONWriter) Uint(x uint64) { w.buf = strconv.AppendUint(w.value(), x, 10) }

// Float32 writes a float.
func (w *JSONWriter) Float32(x float32) { w.float(float64(x), 32) }

// Float64 writes a double.
func (w *JSONWriter) Float64(x float64) { w.float(x, 64) }

func (w *JSONWriter) float(x float64, bits int) {
	switch abs := math.Abs(x); {
	case math.IsNaN(x):
		w.String("NaN")
	case math.IsInf(x, 1):
		w.String("Infinity")
	case math.IsInf(x, -1):
		w.String("-Infinity")
	case math.Float64bits(x) == 0:
		w.buf = append(w.value(), '0')
	case abs != 0 && (abs < 1e-6 || abs >= 1e21):
		w.buf = strconv.AppendFloat(w.value(), x, 'e', -1, bits)
	default:
		w.buf = strconv.AppendFloat(w.value(), x, 'f', -1, bits)
	}
}

// Enum writes the name of a literal, or the value if name is empty.
func (w *JSONWriter) Enum(name string, value int32) {
	if name == "" {
		w.Int(int64(value))
	} else {
		w.String(name)
	}
}

// Char writes a char or wchar. Half a surrogate pair is no text, so it is a number.
func (w *JSONWriter) Char(x uint16) {
	if !utf8.ValidRune(rune(x)) {
		w.Uint(uint64(x))
	} else {
		w.String(string(rune(x)))
	}
}

// Bytes writes a sequence or array of octets.
func (w *JSONWriter) Bytes(x []byte) {
	w.buf = append(base64.StdEncoding.AppendEncode(append(w.value(), '"'), x), '"')
}

// String writes a string. It escapes every control character, so that the
// result is safe on a terminal, and writes U+FFFD for a byte that is not UTF-8.
func (w *JSONWriter) String(s string) {
	const hex = "0123456789abcdef"
	buf := append(w.value(), '"')
	plain := 0
	for plain < len(s) && s[plain] >= ' ' && s[plain] < 0x7f && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	buf = append(buf, s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		case r == '\t':
			buf = append(buf, `\t`...)
		case r < ' ' || r >= 0x7f && r < 0xa0 || r == '\u2028' || r == '\u2029':
			buf = append(buf, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	w.buf = append(buf, '"')
}
