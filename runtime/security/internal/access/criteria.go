package access

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

type criteria struct {
	Topics     []expression `xml:"topics>topic"`
	Partitions []expression `xml:"partitions>partition"`
	Tags       []tagPairs   `xml:"data_tags>tag"`
}

type tagPairs struct {
	Names  []word `xml:"name"`
	Values []word `xml:"value"`
}

func (p *tagPairs) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	type fields tagPairs
	if err := d.DecodeElement((*fields)(p), &start); err != nil {
		return err
	}
	if len(p.Names) != len(p.Values) {
		return errors.New("a <tag> needs a <value> for each <name>")
	}
	return nil
}

func (c *criteria) hasTag(t Tag) bool {
	for _, pairs := range c.Tags {
		for i := range pairs.Names {
			if t == (Tag{string(pairs.Names[i]), string(pairs.Values[i])}) {
				return true
			}
		}
	}
	return false
}

// within reports whether an allow rule covers all that e can reach.
func (e *Endpoint) within(c criteria) bool {
	if len(c.Partitions) == 0 {
		c.Partitions = []expression{""}
	}
	outside := func(partition string) bool {
		return !slices.ContainsFunc(c.Partitions, func(x expression) bool { return x.covers(partition) })
	}
	return anyMatches(c.Topics, e.Topic) &&
		!slices.ContainsFunc(e.Partitions, outside) &&
		!slices.ContainsFunc(e.Tags, func(t Tag) bool { return !c.hasTag(t) })
}

// touches reports whether a deny rule covers anything that e can reach.
func (e *Endpoint) touches(c criteria) bool {
	denied := func(partition string) bool {
		return slices.ContainsFunc(c.Partitions, func(x expression) bool { return x.overlaps(partition) })
	}
	return anyMatches(c.Topics, e.Topic) &&
		(len(c.Partitions) == 0 || slices.ContainsFunc(e.Partitions, denied)) &&
		(len(c.Tags) == 0 || slices.ContainsFunc(e.Tags, c.hasTag))
}

// An endpoint's partition may be a pattern too, and then stands for every name that it
// matches. Comparing it as text would let "*" pass for "?", and slip past a denial of "secret".

func isPattern(s string) bool { return strings.ContainsAny(s, fnmatch.Wildcards) }

// literalStart returns the text that every match of pattern starts with.
func literalStart(pattern string) string {
	if i := strings.IndexAny(pattern, fnmatch.Wildcards+`\`); i >= 0 {
		return pattern[:i]
	}
	return pattern
}

// covers reports whether e is sure to match every name that partition stands for.
func (e expression) covers(partition string) bool {
	if !isPattern(partition) {
		return e.matches(partition)
	}
	start := literalStart(string(e))
	return string(e) == partition || string(e) == start+"*" && strings.HasPrefix(partition, start)
}

// overlaps reports whether e may match a name that partition stands for.
func (e expression) overlaps(partition string) bool {
	if e.matches(partition) || !isPattern(partition) {
		return e.matches(partition)
	}
	ours, theirs := literalStart(string(e)), literalStart(partition)
	if ours == string(e) {
		return fnmatch.Match(partition, ours)
	}
	return strings.HasPrefix(ours, theirs) || strings.HasPrefix(theirs, ours)
}
