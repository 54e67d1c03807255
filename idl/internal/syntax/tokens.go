package syntax

import (
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/zdds-go/zdds/idl/internal/scan"
)

const (
	identToken lexer.TokenType = iota + 1
	keywordToken
	interfaceToken // interface, valuetype, ...
	modifierToken  // local, abstract or custom before one of those
	literalToken   // a number or character
	stringToken
	signToken
	joinerToken // "::" with no space before it
)

// symbols tells participle the token types. Tokens come from a [feed].
type symbols struct{}

func (symbols) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Keyword": keywordToken, "Interface": interfaceToken, "Modifier": modifierToken,
	}
}

func (symbols) Lex(string, io.Reader) (lexer.Lexer, error) { return &feed{}, nil }

// feed hands tokens to participle, deciding which words are keywords.
type feed struct {
	tokens []scan.Token
	next   int
	// inData says of each open brace whether it holds members, not definitions.
	inData []bool
	// opensData is what the next brace will hold.
	opensData bool
}

func peeker(tokens []scan.Token) *lexer.PeekingLexer {
	lex, _ := lexer.Upgrade(&feed{tokens: tokens}) // a feed never fails
	return lex
}

func (f *feed) Next() (lexer.Token, error) {
	out := lexer.Token{Type: lexer.EOF, Pos: Index{Offset: f.next}}
	if f.next == len(f.tokens) {
		return out, nil
	}
	t := &f.tokens[f.next]
	out.Type, out.Value = signToken, t.Text
	switch {
	case t.Kind == scan.Ident:
		out.Type, out.Value = f.word(t.Text)
	case t.Kind == scan.Number || t.Kind == scan.Char:
		out.Type = literalToken
	case t.Kind == scan.String:
		out.Type = stringToken
	case t.Text == "::" && !t.Spaced:
		out.Type = joinerToken
	case t.Text == "@" && f.text(1) == "annotation" && f.isName(2) && f.text(3) == "{":
		out.Value = "@annotation"
	}
	f.follow(out)
	f.next++
	return out, nil
}

func (f *feed) follow(t lexer.Token) {
	switch t.Value {
	case "{":
		f.inData, f.opensData = append(f.inData, f.opensData), false
	case "}":
		f.inData = f.inData[:max(0, len(f.inData)-1)]
	case ";":
		f.opensData = false
	case "module":
	default:
		f.opensData = f.opensData || t.Type == keywordToken || t.Value == "@annotation"
	}
}

func (f *feed) text(ahead int) string {
	if i := f.next + ahead; i >= 0 && i < len(f.tokens) {
		return f.tokens[i].Text
	}
	return ""
}

func (f *feed) isName(ahead int) bool {
	return f.next+ahead < len(f.tokens) && f.tokens[f.next+ahead].Kind == scan.Ident
}

func (f *feed) word(text string) (lexer.TokenType, string) {
	keyword := isReserved(text) && f.text(-1) != "@"
	switch text {
	case "bitmask", "bitset", "exception":
		keyword = f.isName(1) && (f.text(2) == "{" || f.text(2) == ":")
	case "default":
		keyword = f.text(1) == ":" && f.text(-1) != "struct"
	case "local", "abstract", "custom":
		if f.startsInterface(1) {
			return modifierToken, text
		}
	default:
		if f.startsInterface(0) {
			return interfaceToken, text
		}
		if f.text(1) == "<" && isTemplate(strings.ToLower(text)) && f.text(-1) != "module" {
			return keywordToken, strings.ToLower(text)
		}
	}
	if keyword {
		return keywordToken, text
	}
	return identToken, text
}

func isReserved(word string) bool {
	switch word {
	case "struct", "union", "switch", "case", "module", "enum", "typedef", "const":
		return true
	}
	return false
}

func isTemplate(word string) bool {
	return word == "sequence" || word == "string" || word == "wstring" || word == "map" || word == "fixed"
}

// startsInterface tells a definition from a member whose type is named like one.
func (f *feed) startsInterface(ahead int) bool {
	switch f.text(ahead) {
	case "interface", "valuetype", "eventtype", "component", "home", "porttype", "connector":
		return f.isName(ahead+1) && !f.opensData && (len(f.inData) == 0 || !f.inData[len(f.inData)-1])
	}
	return false
}
