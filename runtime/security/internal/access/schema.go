// Package access is the access control plugin DDS:Access:Permissions: it reads governance
// and permissions documents and says what they allow. Signatures are the caller's business.
//
// It has no goroutine and no lock. A parsed document never changes, so it may be shared.
package access

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// children lists the elements that one element holds.
type children struct {
	required   string // each of these
	choice     string // at least one of these
	optional   string
	repeatable string // those of the above that may come more than once
}

// schema maps an element, or "parent/element", to its children. The document itself has no name,
// and an element that is not listed holds text. Order is not checked: no meaning depends
// on it but that of rules, and other vendors' documents vary.
type schema map[string]children

func newDecoder(text []byte) *xml.Decoder {
	d := xml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	d.CharsetReader = charset.NewReaderLabel
	return d
}

// decode refuses what encoding/xml would pass over: a misspelt, missing or repeated element
// would quietly change what a document allows.
func decode[T any](text []byte, s schema) (*T, error) {
	d, document := newDecoder(text), new(T)
	err := s.check(d, "", "")
	if err == nil {
		d = newDecoder(text)
		err = d.Decode(document)
	}
	if err != nil {
		line, _ := d.InputPos()
		return nil, fmt.Errorf("line %d of the XML: %w", line, err)
	}
	return document, nil
}

// check reads up to the end of the element named element.
func (s schema) check(d *xml.Decoder, parent, element string) error {
	c, holdsElements := s[parent+"/"+element]
	if !holdsElements {
		c, holdsElements = s[element]
	}
	known := strings.Fields(c.required + " " + c.choice + " " + c.optional)
	seen := map[string]bool{}
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return c.complete(seen)
		}
		switch t := token.(type) {
		case xml.EndElement:
			return c.complete(seen)
		case xml.CharData:
			if text := bytes.TrimSpace(t); holdsElements && len(text) > 0 {
				err = fmt.Errorf("the text %.40q stands where only elements may", text)
			}
		case xml.StartElement:
			switch name := t.Name.Local; {
			case seen[name] && !slices.Contains(strings.Fields(c.repeatable), name):
				err = fmt.Errorf("<%s> is repeated", name)
			case slices.Contains(known, name):
				seen[name] = true
				err = s.check(d, element, name)
			case slices.ContainsFunc(t.Attr, marksOptional):
				err = d.Skip()
			default:
				err = fmt.Errorf("<%s> is not supported here", name)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (c children) complete(seen map[string]bool) error {
	for name := range strings.FieldsSeq(c.required) {
		if !seen[name] {
			return fmt.Errorf("<%s> is missing", name)
		}
	}
	choice := strings.Fields(c.choice)
	if len(choice) > 0 && !slices.ContainsFunc(choice, func(name string) bool { return seen[name] }) {
		return fmt.Errorf("<%s> is missing", strings.Join(choice, "> or <"))
	}
	return nil
}

// listOf describes an element that holds one or more of another.
func listOf(name string) children { return children{required: name, repeatable: name} }

func marksOptional(a xml.Attr) bool {
	return a.Name.Local == "must_interpret" && strings.EqualFold(a.Value, "false")
}
