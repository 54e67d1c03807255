package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Ident is a name being declared.
type Ident struct {
	Pos  Index
	Text string // without an escaping underscore
}

// Parse implements [participle.Parseable].
func (id *Ident) Parse(lex *lexer.PeekingLexer) error {
	if lex.Peek().Type != identToken {
		return participle.NextMatch
	}
	t := lex.Next()
	*id = Ident{t.Pos, Unescape(t.Value)}
	return nil
}

// Unescape removes the underscore that keeps a name from being a keyword.
func Unescape(name string) string {
	if len(name) > 1 && name[0] == '_' && name[1] > '9' {
		return name[1:]
	}
	return name
}

// Name refers to a declaration.
type Name struct {
	Pos      Index
	Absolute bool
	Escaped  bool // its first part was
	Parts    []string
}

func (n *Name) String() string {
	if n.Absolute {
		return "::" + strings.Join(n.Parts, "::")
	}
	return strings.Join(n.Parts, "::")
}

// Word returns the name if it could be a keyword, and else nothing.
func (n *Name) Word() string {
	if n.Absolute || n.Escaped || len(n.Parts) > 1 {
		return ""
	}
	return n.Parts[0]
}

// Last returns the name without its scopes.
func (n *Name) Last() string { return n.Parts[len(n.Parts)-1] }

// Parse implements [participle.Parseable].
func (n *Name) Parse(lex *lexer.PeekingLexer) error {
	first := lex.Peek()
	if first.Type != identToken && first.Value != "::" {
		return participle.NextMatch
	}
	return n.parse(lex, func(t *lexer.Token) bool { return t.Value == "::" })
}

func (n *Name) parse(lex *lexer.PeekingLexer, continues func(*lexer.Token) bool) error {
	n.Pos = lex.Peek().Pos
	n.Absolute = accept(lex, "::")
	n.Escaped = strings.HasPrefix(lex.Peek().Value, "_")
	for {
		if lex.Peek().Type != identToken {
			return expected(lex, "a name")
		}
		n.Parts = append(n.Parts, Unescape(lex.Next().Value))
		if !continues(lex.Peek()) {
			return nil
		}
		lex.Next()
	}
}

// TypeName is a name in the place of a type. The words of a primitive such as
// "unsigned long" are one part.
type TypeName struct{ Name }

// Parse implements [participle.Parseable].
func (n *TypeName) Parse(lex *lexer.PeekingLexer) error {
	if err := n.Name.Parse(lex); err != nil {
		return err
	}
	for word := n.Word(); word != ""; word = n.Parts[0] {
		longer := word + " " + lex.Peek().Value
		if word == "unsigned" && lex.Peek().Type == identToken || severalWords[longer] {
			lex.Next()
			n.Parts[0] = longer
			continue
		}
		break
	}
	return nil
}

var severalWords = map[string]bool{"long long": true, "long double": true, "unsigned long long": true}

// AnnotationName is "@" and a name. A space ends it, so that in "@key ::m::T t"
// the type is not taken for part of it.
type AnnotationName struct{ Name }

// Parse implements [participle.Parseable].
func (n *AnnotationName) Parse(lex *lexer.PeekingLexer) error {
	at := lex.Peek().Pos
	if !accept(lex, "@") {
		return participle.NextMatch
	}
	err := n.parse(lex, func(t *lexer.Token) bool { return t.Type == joinerToken })
	n.Pos = at
	return err
}

// Args is the bracketed arguments of an annotation. A vendor's own annotation
// may have arguments of any form, so Malformed is an error only for a known one.
type Args struct {
	List      []Arg
	Malformed error
}

// Arg is an argument of an annotation.
type Arg struct {
	Name  string // empty if not given
	Value *Expr
}

// Parse implements [participle.Parseable].
func (a *Args) Parse(lex *lexer.PeekingLexer) error {
	start := lex.MakeCheckpoint()
	if !accept(lex, "(") {
		return participle.NextMatch
	}
	a.Malformed = a.parseList(lex)
	if a.Malformed == nil {
		return nil
	}
	lex.LoadCheckpoint(start)
	for depth := 0; !lex.Peek().EOF() && lex.Peek().Value != ";"; {
		depth += nesting(lex.Next().Value)
		if depth == 0 {
			return nil
		}
	}
	return a.Malformed
}

func (a *Args) parseList(lex *lexer.PeekingLexer) error {
	for !accept(lex, ")") {
		if len(a.List) > 0 && !accept(lex, ",") {
			return expected(lex, `"," or ")"`)
		}
		var arg Arg
		start := lex.MakeCheckpoint()
		if name := lex.Next(); name.Type == identToken && accept(lex, "=") {
			arg.Name = Unescape(name.Value)
		} else {
			lex.LoadCheckpoint(start)
		}
		arg.Value = new(Expr)
		if err := arg.Value.Parse(lex); err != nil {
			return err
		}
		a.List = append(a.List, arg)
	}
	return nil
}

// Skipped is a statement that is not parsed, up to its semicolon.
type Skipped struct{ Pos Index }

// Parse implements [participle.Parseable].
func (s *Skipped) Parse(lex *lexer.PeekingLexer) error {
	s.Pos = lex.Peek().Pos
	if t := lex.Peek(); t.Type != identToken && t.Type != keywordToken && t.Value != "::" && t.Value != "<" {
		return participle.NextMatch
	}
	for depth := 0; ; lex.Next() {
		t := lex.Peek()
		depth += nesting(t.Value)
		if t.EOF() || depth < 0 || depth == 0 && t.Value == ";" {
			return nil
		}
	}
}

func nesting(sign string) int {
	switch sign {
	case "(", "{", "[":
		return 1
	case ")", "}", "]":
		return -1
	}
	return 0
}

func accept(lex *lexer.PeekingLexer, sign string) bool {
	if lex.Peek().Value != sign {
		return false
	}
	lex.Next()
	return true
}
