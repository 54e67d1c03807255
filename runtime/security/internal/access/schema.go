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

	"github.com/zdds-go/zdds/internal/fnmatch"
)

// children lists the elements that one element must have, and those it may have.
type children struct{ required, optional string }

// schema maps the name of an element to its children. The document itself has no name.
type schema map[string]children

// decode refuses what encoding/xml would pass over: a misspelt or missing element would
// quietly change what a document allows.
func decode[T any](text []byte, s schema) (*T, error) {
	d := xml.NewDecoder(bytes.NewReader(text))
	if err := s.check(d, ""); err != nil {
		line, _ := d.InputPos()
		return nil, fmt.Errorf("line %d of the XML: %w", line, err)
	}
	document := new(T)
	d = xml.NewDecoder(bytes.NewReader(text))
	if err := d.Decode(document); err != nil {
		line, _ := d.InputPos()
		return nil, fmt.Errorf("line %d of the XML: %w", line, err)
	}
	return document, nil
}

// check reads up to the end of the element named parent.
func (s schema) check(d *xml.Decoder, parent string) error {
	missing := strings.Fields(s[parent].required)
	known := slices.Concat(missing, strings.Fields(s[parent].optional))
	for {
		token, err := d.Token()
		if _, end := token.(xml.EndElement); end || errors.Is(err, io.EOF) {
			if len(missing) > 0 {
				return fmt.Errorf("<%s> is missing", missing[0])
			}
			return nil
		}
		if start, ok := token.(xml.StartElement); ok {
			switch name := start.Name.Local; {
			case slices.Contains(known, name):
				missing = slices.DeleteFunc(missing, func(m string) bool { return m == name })
				err = s.check(d, name)
			case slices.ContainsFunc(start.Attr, marksOptional):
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

func marksOptional(a xml.Attr) bool {
	return a.Name.Local == "must_interpret" && strings.EqualFold(a.Value, "false")
}

// word is text without the white space around it.
type word string

func (w *word) UnmarshalText(text []byte) error {
	*w = word(bytes.TrimSpace(text))
	return nil
}

// flag is a boolean that, unlike encoding/xml's, does not take an empty element for false.
type flag bool

func (f *flag) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(bytes.TrimSpace(text))) {
	case "true", "1":
		*f = true
	case "false", "0":
		*f = false
	default:
		return fmt.Errorf("%q is neither true nor false", text)
	}
	return nil
}

// expression is an fnmatch pattern.
type expression string

func (e *expression) UnmarshalText(text []byte) error {
	*e = expression(bytes.TrimSpace(text))
	if !fnmatch.Valid(string(*e)) {
		return fmt.Errorf("malformed or unsupported expression %q", *e)
	}
	return nil
}

func (e expression) matches(name string) bool { return fnmatch.Match(string(e), name) }

func anyMatches(expressions []expression, name string) bool {
	return slices.ContainsFunc(expressions, func(e expression) bool { return e.matches(name) })
}

// Domain is where a participant runs.
type Domain struct {
	ID  int
	Tag string
}

func (d Domain) String() string {
	if d.Tag == "" {
		return fmt.Sprintf("domain %d", d.ID)
	}
	return fmt.Sprintf("domain %d with tag %q", d.ID, d.Tag)
}

var (
	domainsChildren = children{optional: "id id_range tag tag_expression"}
	rangeChildren   = children{optional: "min max"}
)

type domainSet struct {
	IDs            []uint32     `xml:"id"`
	Ranges         []idRange    `xml:"id_range"`
	Tags           []word       `xml:"tag"`
	TagExpressions []expression `xml:"tag_expression"`
}

type idRange struct {
	Min uint32  `xml:"min"`
	Max *uint32 `xml:"max"`
}

func (s *domainSet) contains(d Domain) bool {
	id := uint32(d.ID)
	inRange := func(r idRange) bool { return id >= r.Min && (r.Max == nil || id <= *r.Max) }
	if !slices.Contains(s.IDs, id) && !slices.ContainsFunc(s.Ranges, inRange) {
		return false
	}
	if len(s.Tags)+len(s.TagExpressions) == 0 {
		return d.Tag == ""
	}
	return slices.Contains(s.Tags, word(d.Tag)) || anyMatches(s.TagExpressions, d.Tag)
}
