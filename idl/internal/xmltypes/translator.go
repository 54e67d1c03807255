package xmltypes

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/internal/xmltree"
)

// translator writes IDL. An attribute's text is checked first, so that it cannot become other IDL than it stands for.
// A method that is given a nil attribute does nothing, since its lack has been reported.
type translator struct {
	file   *source.File
	report *source.Report
	tokens []scan.Token
	used   map[*xmltree.Attr]bool
	// doc is for the next token.
	doc string
}

func (t *translator) pos(offset int) source.Pos { return source.Pos{File: t.file, Offset: offset} }

func (t *translator) errorf(offset int, format string, args ...any) {
	t.report.Errorf(t.pos(offset), format, args...)
}

func (t *translator) write(offset int, text string) {
	tokens := scan.Text(text, t.pos(offset))
	tokens[0].Spaced, tokens[0].Doc, t.doc = true, t.doc, ""
	t.tokens = append(t.tokens, tokens...)
}

// take returns the first of some attributes that e has, or nil.
func (t *translator) take(e *xmltree.Element, names ...string) *xmltree.Attr {
	for _, name := range names {
		if a := e.Attr(name); a != nil {
			t.used[a] = true
			return a
		}
	}
	return nil
}

// need is like take, but reports the attribute if it is missing.
func (t *translator) need(e *xmltree.Element, name string) *xmltree.Attr {
	a := t.take(e, name)
	if a == nil {
		t.errorf(e.Offset, "<%s> needs the attribute %s", e.Name, name)
	}
	return a
}

// children returns those of e that have one of the names, and reports the others.
func (t *translator) children(e *xmltree.Element, names ...string) (children []*xmltree.Element) {
	for _, child := range e.Children {
		if child.Is(names...) {
			children = append(children, child)
		} else if !child.Is("annotate", "directive", "verbatim") {
			t.errorf(child.Offset, "<%s> cannot stand in this <%s>", child.Name, e.Name)
		}
	}
	return children
}

// harmless are Connext's attributes that change nothing on the wire, folded.
var harmless = []string{"visibility", "typemodifier", "resolvename", "usevector", "transfermode", "languagebinding"}

// finish warns of the attributes of e that nothing has taken.
func (t *translator) finish(e *xmltree.Element) {
	for i, a := range e.Attrs {
		if !t.used[&e.Attrs[i]] && !slices.Contains(harmless, xmltree.Fold(a.Name)) {
			t.report.Warnf(t.pos(a.Offset), "the attribute %s means nothing in this <%s>, and is ignored", a.Name, e.Name)
		}
	}
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	scoped     = regexp.MustCompile(`^(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*$`)
)

// name writes the name that e declares. It is escaped, since XML has no keywords.
func (t *translator) name(e *xmltree.Element) {
	if name := t.need(e, "name"); name != nil && identifier.MatchString(name.Value) {
		t.write(name.ValueOffset, "_"+name.Value)
	} else if name != nil {
		t.errorf(name.ValueOffset, "%q is not a name: that is letters, digits and underscores, and starts with no digit", name.Value)
	}
}

func (t *translator) scopedName(a *xmltree.Attr) {
	if a != nil && scoped.MatchString(a.Value) {
		t.write(a.ValueOffset, escape(a.Value))
	} else if a != nil {
		t.errorf(a.ValueOffset, "%q is not the name of a type", a.Value)
	}
}

// escape escapes each part of a scoped name.
func escape(name string) string {
	name = strings.ReplaceAll(name, "::", "::_")
	if strings.HasPrefix(name, "::") {
		return name
	}
	return "_" + name
}

// expression writes a constant expression of IDL.
func (t *translator) expression(a *xmltree.Attr) {
	if a == nil {
		return
	}
	tokens := scan.Text(a.Value, t.pos(a.ValueOffset))
	depth, fits := 0, len(tokens) > 0
	for _, token := range tokens {
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		}
		operator := token.Kind == scan.Punct && strings.Contains("( ) :: + - * / % ~ & | ^ << >>", token.Text) && token.Text != ":"
		operand := token.Kind == scan.Ident || token.Kind == scan.Number || token.Kind == scan.Char || token.Kind == scan.String
		fits = fits && depth >= 0 && (operator || operand)
	}
	if !fits || depth != 0 {
		t.errorf(a.ValueOffset, "%s is %q, which is no number, constant or expression", a.Name, a.Value)
		return
	}
	t.write(a.ValueOffset, "(")
	t.tokens = append(t.tokens, tokens...)
	t.write(a.ValueOffset, ")")
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// text writes an attribute as a string.
func (t *translator) text(a *xmltree.Attr) { t.write(a.ValueOffset, `"`+quoter.Replace(a.Value)+`"`) }

// inIDL is a text that Connext has written as IDL: a literal, or the name of a constant.
var inIDL = regexp.MustCompile(`^(L?".*"|L?'.+'|\([\w:]+\)|\w*(::\w+)+)$`)

// value writes a value of the type that e has. A string or character may lack its quotes.
func (t *translator) value(e *xmltree.Element, a *xmltree.Attr) {
	if a == nil {
		return
	}
	bare := !inIDL.MatchString(a.Value)
	switch kind := primitiveOf(e); {
	case bare && (kind == "string" || kind == "wstring"):
		t.text(a)
	case bare && (kind == "char" || kind == "wchar") && utf8.RuneCountInString(a.Value) == 1 && !strings.ContainsAny(a.Value, "0123456789"):
		t.write(a.ValueOffset, "'"+quoter.Replace(a.Value)+"'")
	default:
		t.expression(a)
	}
}
