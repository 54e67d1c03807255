package constant

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Suffixes are C's, which vendors' compilers let through, and d for fixed point.
var (
	integerForm = regexp.MustCompile(`^(0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+)[uUlL]{0,3}$`)
	fixedForm   = regexp.MustCompile(`^([0-9]{1,64}\.?[0-9]{0,64}|\.[0-9]{1,64})[dD]$`)
	floatForm   = regexp.MustCompile(`^((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[fFlLdD]?$`)
)

// Literal returns the value of one number or character, or of adjacent strings.
func Literal(texts []string) (Value, error) {
	switch first := texts[0]; first[len(first)-1] {
	case '"':
		var b strings.Builder
		wide := slices.ContainsFunc(texts, func(text string) bool { return text[0] == 'L' })
		for _, text := range texts {
			s, err := unquote(text, wide)
			if err != nil {
				return Value{}, err
			}
			b.WriteString(s)
		}
		return MakeString(b.String()), nil
	case '\'':
		return character(first)
	default:
		return number(first)
	}
}

func number(text string) (Value, error) {
	if m := integerForm.FindStringSubmatch(text); m != nil {
		n, err := strconv.ParseUint(m[1], 0, 64)
		if errors.Is(err, strconv.ErrRange) {
			return Value{}, fmt.Errorf("%.40s does not fit 64 bits", text)
		} else if err != nil {
			return Value{}, fmt.Errorf("%.40s starts with 0, so it is octal and cannot have an 8 or 9", text)
		}
		v := MakeUint(n)
		v.bitPattern = strings.ContainsAny(text, "xXbB")
		return v, nil
	}
	if m := fixedForm.FindStringSubmatch(text); m != nil {
		r, _ := new(big.Rat).SetString(m[1])
		return makeFixed(r)
	}
	if m := floatForm.FindStringSubmatch(text); m != nil {
		f, _ := strconv.ParseFloat(m[1], 64) // infinite if out of range
		return makeFinite(f)
	}
	return Value{}, fmt.Errorf("%.40s is not a number", text)
}

func character(text string) (Value, error) {
	// Read as wide, an escape is the character with that code.
	s, err := unquote(text, true)
	if err != nil {
		return Value{}, err
	}
	r, size := utf8.DecodeRuneInString(s)
	if s == "" || size != len(s) {
		return Value{}, errors.New("a character literal holds exactly one character")
	}
	return MakeInt(int64(r)).as(Char), nil
}

// CheckEncoding refuses the text of a literal if it is not UTF-8.
func CheckEncoding(text string) error {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return fmt.Errorf("byte 0x%02x in this literal cannot be decoded; save the file as UTF-8", text[i])
		}
	}
	return nil
}

const (
	escapeLetters = "ntvbrfa\\?'\""
	escapeValues  = "\n\t\v\b\r\f\a\\?'\""
)

// unquote returns the content of a quoted literal. An octal or hex escape is a
// byte in a narrow literal and a character in a wide one.
func unquote(text string, wide bool) (string, error) {
	if err := CheckEncoding(text); err != nil {
		return "", err
	}
	text = strings.TrimPrefix(text, "L")
	var b strings.Builder
	for rest := text[1 : len(text)-1]; ; {
		plain, escape, found := strings.Cut(rest, `\`)
		b.WriteString(plain)
		if !found {
			return b.String(), nil
		}
		var err error
		rest, err = unescape(&b, escape, wide)
		if err != nil {
			return "", err
		}
	}
}

// unescape writes the escape at the start of s, which follows a backslash, and returns the rest.
func unescape(b *strings.Builder, s string, wide bool) (string, error) {
	c, digits, base, most := s[0], s[1:], 16, 2
	switch i := strings.IndexByte(escapeLetters, c); {
	case i >= 0:
		b.WriteByte(escapeValues[i])
		return s[1:], nil
	case c == 'u':
		most, wide = 4, true
	case '0' <= c && c <= '7':
		digits, base, most = s, 8, 3
	case c != 'x':
		// IDL leaves this undefined; comments in rosidl's output have it.
		b.WriteByte('\\')
		return s, nil
	}
	for n := min(most, len(digits)); n > 0; n-- {
		code, err := strconv.ParseUint(digits[:n], base, 16)
		switch {
		case err != nil:
			continue
		case wide && utf8.ValidRune(rune(code)):
			b.WriteRune(rune(code))
		case !wide && code <= 0xff:
			b.WriteByte(byte(code))
		default:
			return "", fmt.Errorf("the escape for code %#x is out of range", code)
		}
		return digits[n:], nil
	}
	return "", fmt.Errorf(`\%c must be followed by a hex digit`, c)
}
