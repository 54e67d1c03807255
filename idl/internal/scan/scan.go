package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// File returns the tokens of f.
func File(f *source.File) []Token {
	s := scanner{file: f, newlines: 1, docStart: -1}
	s.text, s.splices = joinLines(f.Text)
	s.tokens = make([]Token, 0, len(f.Text)/8)
	return s.run()
}

// Text returns the tokens of text that is not in a file, all at pos.
func Text(text string, pos source.Pos) []Token {
	tokens := File(&source.File{Text: text})
	for i := range tokens {
		tokens[i].Pos = pos
	}
	return tokens
}

type scanner struct {
	file    *source.File
	text    string // with continued lines joined
	splices []splice
	at      int
	tokens  []Token

	// What has been passed since the last token.
	spaced           bool
	newlines         int
	blank            bool // a blank line
	lineUsed         bool // the current line has a token or comment
	docStart, docEnd int
}

func (s *scanner) run() []Token {
	for s.at < len(s.text) {
		rest := s.text[s.at:]
		switch c := rest[0]; {
		case c == ' ' || c == '\t':
			s.skip(1)
		case c == '\n':
			s.newline()
			s.skip(1)
		case IsLetter(c):
			s.word(rest)
		case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
			s.emit(Number, numberLength(rest))
		case c == '"' || c == '\'':
			s.quoted(rest, 0)
		case strings.HasPrefix(rest, "//"):
			s.lineComment()
		case strings.HasPrefix(rest, "/*"):
			s.blockComment(rest)
		default:
			s.sign(rest)
		}
	}
	return s.tokens
}

// IsLetter reports whether c may start an identifier.
func IsLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *scanner) skip(n int) {
	s.at += n
	s.spaced = true
}

func (s *scanner) newline() {
	if !s.lineUsed {
		s.blank, s.docStart = true, -1
	}
	s.lineUsed, s.spaced = false, true
	s.newlines++
}

func (s *scanner) emit(kind Kind, n int) *Token {
	t := Token{Kind: kind, Text: s.text[s.at : s.at+n], StartsLine: s.newlines > 0, Spaced: s.spaced}
	t.Pos = source.Pos{File: s.file, Offset: s.offset(s.at)}
	if s.docStart >= 0 && kind != Directive {
		t.Doc, s.docStart = s.written(s.docStart, s.docEnd), -1
	}
	s.tokens = append(s.tokens, t)
	s.at += n
	s.spaced, s.newlines, s.blank, s.lineUsed = false, 0, false, true
	return &s.tokens[len(s.tokens)-1]
}

func (s *scanner) word(rest string) {
	if len(rest) > 1 && rest[0] == 'L' && (rest[1] == '"' || rest[1] == '\'') {
		s.quoted(rest, 1)
		return
	}
	n := 1
	for n < len(rest) && (IsLetter(rest[n]) || isDigit(rest[n])) {
		n++
	}
	s.emit(Ident, n)
}

// numberLength takes whatever looks like part of a number, as C does, so that a
// malformed one is one token.
func numberLength(rest string) int {
	hex := len(rest) > 1 && rest[1]|0x20 == 'x'
	n := 1
	for ; n < len(rest); n++ {
		c := rest[n]
		exponentSign := (c == '+' || c == '-') && rest[n-1]|0x20 == 'e' && !hex
		if !IsLetter(c) && !isDigit(c) && c != '.' && !exponentSign {
			break
		}
	}
	return n
}

func (s *scanner) quoted(rest string, open int) {
	n := open + 1
	for ; n < len(rest) && rest[n] != '\n'; n++ {
		switch {
		case rest[n] == '\\' && !strings.HasPrefix(rest[n+1:], "\n"):
			n++
		case rest[n] != rest[open]:
		case rest[n] == '"':
			s.emit(String, n+1)
			return
		default:
			s.emit(Char, n+1)
			return
		}
	}
	s.emit(Invalid, min(n, len(rest)))
}

// ">" is never joined to what follows, since ">>" may close two templates.
var longSigns = []string{"::", "<<", "<=", "==", "!=", "&&", "||", "##", "..."}

func (s *scanner) sign(rest string) {
	for _, sign := range longSigns {
		if rest[0] == sign[0] && strings.HasPrefix(rest, sign) {
			s.emit(Punct, len(sign))
			return
		}
	}
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case strings.ContainsRune(";,{}()[]<>:=+-*/%~|^&@#!?.", r):
		s.emit(Punct, 1)
	case unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b':
		s.skip(size)
	default:
		s.emit(Invalid, size)
	}
}
