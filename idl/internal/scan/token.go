// Package scan splits IDL text into tokens.
package scan

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// Kind is the category of a token.
type Kind uint8

// The kinds of token.
const (
	Invalid Kind = iota // an error only if it survives preprocessing
	Ident
	Number
	Char
	String
	Punct
	// Directive is a comment that may be an annotation, from its "@" on: //@key.
	Directive
	// Pragma is made by the preprocessor: what follows #pragma, with single spaces.
	Pragma
	// SkippedPragma is a Pragma in a branch that the preprocessor left out.
	SkippedPragma
)

// Token is a word, literal or sign.
type Token struct {
	Kind       Kind
	StartsLine bool
	Spaced     bool // follows white space or a comment
	// Detached is set on a Directive that follows a blank line, or has a space before its "@".
	Detached bool
	// Final is set on a macro's name that must not be expanded again.
	Final bool
	Text  string
	Pos   source.Pos
	// Doc is the comments just above the token and Remark the one after it on
	// its line, as written. See [CommentText].
	Doc, Remark string
}

// Is reports whether t is the given word or sign.
func (t *Token) Is(text string) bool { return t.Text == text && (t.Kind == Punct || t.Kind == Ident) }

// Complaint says what is wrong with an Invalid token.
func (t *Token) Complaint() string {
	r, size := utf8.DecodeRuneInString(t.Text)
	switch {
	case strings.HasPrefix(t.Text, "/*"):
		return "this comment is never closed"
	case r == '"' || r == '\'' || r == 'L':
		return "this literal is not closed on its line"
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("byte 0x%02x cannot be decoded; save the file as UTF-8", t.Text[0])
	}
	return fmt.Sprintf("unexpected character %#U", r)
}

// Join returns the text of tokens, with one space wherever the source had any.
func Join(tokens []Token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Spaced {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}
