package access

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strconv"
)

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
	domainsChildren = children{choice: "id id_range", optional: "tag tag_expression", repeatable: "id id_range tag tag_expression"}
	rangeChildren   = children{choice: "min max"}
)

type domainSet struct {
	IDs            []domainID   `xml:"id"`
	Ranges         []idRange    `xml:"id_range"`
	Tags           []word       `xml:"tag"`
	TagExpressions []expression `xml:"tag_expression"`
}

// domainID is a number that, unlike encoding/xml's, does not take an empty element for 0.
type domainID uint32

func (id *domainID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(bytes.TrimSpace(text)), 10, 32)
	if err != nil {
		return fmt.Errorf("%q is not the number of a domain", text)
	}
	*id = domainID(n)
	return nil
}

type idRange struct {
	Min domainID `xml:"min"`
	Max domainID `xml:"max"`
}

func (r *idRange) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	type fields idRange
	r.Max = math.MaxUint32
	if err := d.DecodeElement((*fields)(r), &start); err != nil {
		return err
	}
	if r.Min > r.Max {
		return fmt.Errorf("the range from %d to %d holds no domain", r.Min, r.Max)
	}
	return nil
}

// contains takes a set that names no tag to hold every tag. Version 1.1 has no way to name
// one, and Cyclone DDS reads its documents so.
func (s *domainSet) contains(d Domain) bool {
	id := domainID(d.ID)
	inRange := func(r idRange) bool { return r.Min <= id && id <= r.Max }
	if !slices.Contains(s.IDs, id) && !slices.ContainsFunc(s.Ranges, inRange) {
		return false
	}
	return len(s.Tags)+len(s.TagExpressions) == 0 || slices.Contains(s.Tags, word(d.Tag)) || anyMatches(s.TagExpressions, d.Tag)
}
