package cdr

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// maxJSONDepth is how deeply lists and objects may nest, as in package json.
const maxJSONDepth = 10000

// scanJSON finds the values of a JSON text (RFC 8259) without converting them, so that a type
// can then take its members in its own order. It reuses the memory of tokens.
// It also takes the bare NaN, Infinity and -Infinity that Python writes.
func scanJSON(tokens []jsonToken, text []byte) ([]jsonToken, error) {
	if len(text) >= math.MaxInt32 {
		return tokens[:0], &JSONError{Problem: "the text is over 2 GiB"}
	}
	s := jsonScanner{text: text, tokens: tokens[:0]}
	switch {
	case s.value() && s.peek() == 0 && s.pos == len(text):
		return s.tokens, nil
	case s.depth > maxJSONDepth:
		return s.tokens, s.fault("values nest too deeply")
	case s.depth == 0 && len(s.tokens) > 0:
		return s.tokens, s.fault("more text follows the value")
	case s.pos == len(text):
		return s.tokens, s.fault("the text ends early")
	}
	r, _ := utf8.DecodeRune(text[s.pos:])
	return s.tokens, s.fault(fmt.Sprintf("invalid character %q", r))
}

// A jsonScanner's methods report whether the text was well formed. If not, pos is at the fault.
type jsonScanner struct {
	text   []byte
	pos    int
	depth  int
	tokens []jsonToken
}

func (s *jsonScanner) fault(problem string) error {
	return &JSONError{Problem: problem, Offset: s.pos, Syntax: true}
}

// peek moves past white space and returns the next byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	for ; s.pos < len(s.text); s.pos++ {
		if c := s.text[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// take moves past c if that is the next byte.
func (s *jsonScanner) take(c byte) bool {
	if s.pos == len(s.text) || s.text[s.pos] != c {
		return false
	}
	s.pos++
	return true
}

// punctuation is take after any white space.
func (s *jsonScanner) punctuation(c byte) bool { return s.peek() == c && s.take(c) }

func (s *jsonScanner) add(kind jsonKind, start int, encoded bool) {
	s.tokens = append(s.tokens, jsonToken{kind: kind, encoded: encoded, start: int32(start), end: int32(s.pos), next: int32(len(s.tokens) + 1)})
}

func (s *jsonScanner) value() bool {
	switch s.peek() {
	case '{':
		return s.container(jsonObject, '}')
	case '[':
		return s.container(jsonList, ']')
	case '"':
		return s.string()
	case 't':
		return s.word(jsonBool, "true")
	case 'f':
		return s.word(jsonBool, "false")
	case 'n':
		return s.word(jsonNull, "null")
	case 'N':
		return s.word(jsonNumber, "NaN")
	case 'I':
		return s.word(jsonNumber, "Infinity")
	}
	return s.number() || s.word(jsonNumber, "-Infinity")
}

func (s *jsonScanner) container(kind jsonKind, closing byte) bool {
	s.depth++
	if s.depth > maxJSONDepth {
		return false
	}
	index, count := len(s.tokens), int32(0)
	s.add(kind, s.pos, false)
	s.pos++
	for ; !s.punctuation(closing); count++ {
		if count > 0 && !s.take(',') || kind == jsonObject && !s.name() || !s.value() {
			return false
		}
	}
	t := &s.tokens[index]
	t.end, t.length, t.next = int32(s.pos), count, int32(len(s.tokens))
	s.depth--
	return true
}

func (s *jsonScanner) name() bool { return s.peek() == '"' && s.string() && s.punctuation(':') }

func (s *jsonScanner) word(kind jsonKind, word string) bool {
	start, end := s.pos, s.pos+len(word)
	if end > len(s.text) || string(s.text[start:end]) != word {
		return false
	}
	s.pos = end
	s.add(kind, start, false)
	return true
}

// number leaves pos at the start of a malformed number.
func (s *jsonScanner) number() bool {
	start := s.pos
	s.take('-')
	ok := s.take('0') || s.digits()
	if ok && s.take('.') {
		ok = s.digits()
	}
	if ok && (s.take('e') || s.take('E')) {
		if !s.take('+') {
			s.take('-')
		}
		ok = s.digits()
	}
	if ok {
		s.add(jsonNumber, start, false)
	} else {
		s.pos = start
	}
	return ok
}

func (s *jsonScanner) digits() bool {
	start, end := s.pos, s.pos
	for end < len(s.text) && s.text[end]-'0' <= 9 {
		end++
	}
	s.pos = end
	return end > start
}

func (s *jsonScanner) string() bool {
	text, start := s.text, s.pos
	var escaped bool
	var union byte // of all the bytes, to tell whether they are ASCII
	i := start + 1
	for i < len(text) && text[i] != '"' && text[i] >= ' ' {
		size := 1
		if text[i] == '\\' {
			escaped, size = true, escapeSize(text[i:])
			if size == 0 {
				break
			}
		}
		union |= text[i]
		i += size
	}
	s.pos = i
	if !s.take('"') {
		return false
	}
	s.add(jsonString, start, escaped || union >= utf8.RuneSelf && !utf8.Valid(text[start:i]))
	return true
}

// escapeSize returns the length of the escape that text starts with, or 0 if it is malformed.
func escapeSize(text []byte) int {
	switch {
	case len(text) >= 2 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0:
		return 2
	case len(text) >= 6 && text[1] == 'u' && strings.Trim(string(text[2:6]), "0123456789abcdefABCDEF") == "":
		return 6
	}
	return 0
}
