// Package xmltree reads an XML file into elements that know where they stand in it.
package xmltree

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxDepth is how deep elements may nest.
const maxDepth = 100

// Element is an XML element. Names have no namespace, and offsets count bytes of the text.
type Element struct {
	Name     string
	Offset   int
	Attrs    []Attr
	Children []*Element
	// Text is what it holds besides elements, less the white space at the ends.
	Text string
	// Comment is the one that stands on its own lines just before it.
	Comment string
}

// Attr is an attribute of no namespace.
type Attr struct {
	Name, Value         string
	Offset, ValueOffset int
}

// Error says why a text is not XML.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Fold makes bit_bound and bitBound one name, since vendors differ in that way.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Is reports whether e has one of the names, by [Fold].
func (e *Element) Is(names ...string) bool {
	own := Fold(e.Name)
	return slices.ContainsFunc(names, func(name string) bool { return Fold(name) == own })
}

// Attr returns an attribute by [Fold], or nil.
func (e *Element) Attr(name string) *Attr {
	for i, a := range e.Attrs {
		if Fold(a.Name) == Fold(name) {
			return &e.Attrs[i]
		}
	}
	return nil
}

var attribute = regexp.MustCompile(`([^\s=<"']+)\s*=\s*("[^"]*"|'[^']*')`)

// Parse returns the root element of a text that is UTF-8, whatever it declares.
func Parse(text string) (*Element, *Error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	p := parser{text: text, open: []*openElement{{Element: new(Element)}}}
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		end := int(decoder.InputOffset())
		if errors.Is(err, io.EOF) {
			return p.root()
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(strings.Replace(syntax.Msg, "invalid UTF-8", "invalid UTF-8; save the file as UTF-8", 1))
		}
		if err != nil {
			return nil, &Error{max(start, end-1), "malformed XML: " + err.Error()}
		}
		if err := p.add(token, start, end); err != nil {
			return nil, err
		}
	}
}

type parser struct {
	text string
	// open are the elements that have not ended, after one that stands for the document.
	open    []*openElement
	comment string
	// lineUsed is set while the current line has had a tag, which a comment there is about.
	lineUsed bool
}

type openElement struct {
	*Element
	text []byte
}

func (p *parser) add(token xml.Token, start, end int) *Error {
	parent := p.open[len(p.open)-1]
	switch token := token.(type) {
	case xml.StartElement:
		e := &Element{Name: token.Name.Local, Offset: start, Comment: p.comment}
		parent.Children = append(parent.Children, e)
		p.open, p.comment, p.lineUsed = append(p.open, &openElement{Element: e}), "", true
		if len(p.open) > maxDepth {
			return &Error{start, fmt.Sprintf("elements nest deeper than the limit of %d", maxDepth)}
		}
		return e.setAttrs(token.Attr, p.text[start:end])
	case xml.EndElement:
		parent.Text = strings.TrimSpace(string(parent.text))
		p.open, p.comment, p.lineUsed = p.open[:len(p.open)-1], "", true
	case xml.CharData:
		parent.text = append(parent.text, token...)
		p.lineUsed = p.lineUsed && !slices.Contains(token, '\n')
	case xml.Comment:
		if !p.lineUsed {
			p.comment = string(token)
		}
	}
	return nil
}

func (e *Element) setAttrs(attrs []xml.Attr, tag string) *Error {
	places := attribute.FindAllStringSubmatchIndex(tag, len(attrs))
	seen := map[string]bool{}
	for i, place := range places {
		name := attrs[i].Name
		if name.Space != "" || name.Local == "xmlns" {
			continue
		}
		if seen[Fold(name.Local)] {
			return &Error{e.Offset + place[2], fmt.Sprintf("malformed XML: <%s> has the attribute %s twice", e.Name, name.Local)}
		}
		seen[Fold(name.Local)] = true
		e.Attrs = append(e.Attrs, Attr{name.Local, strings.TrimSpace(attrs[i].Value), e.Offset + place[2], e.Offset + place[4] + 1})
	}
	return nil
}

func (p *parser) root() (*Element, *Error) {
	switch roots := p.open[0].Children; len(roots) {
	case 0:
		return nil, &Error{0, "the file holds no XML element"}
	case 1:
		return roots[0], nil
	default:
		return nil, &Error{roots[1].Offset, fmt.Sprintf("malformed XML: <%s> follows the end of the root element", roots[1].Name)}
	}
}
