package access

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// Permissions says what each of some participants may do.
type Permissions struct {
	Grants []Grant `xml:"permissions>grant"`
}

// Grant says what one participant may do.
type Grant struct {
	Name           string        `xml:"name,attr"`
	Subject        word          `xml:"subject_name"`
	SubjectPattern word          `xml:"subject_name_expression"`
	NotBefore      dateTime      `xml:"validity>not_before"`
	NotAfter       dateTime      `xml:"validity>not_after"`
	Default        defaultAction `xml:"default"`
	Rules          []rule        `xml:",any"` // allow and deny rules count in the order written
}

var (
	ruleChildren     = children{required: "domains", optional: "publish subscribe relay", repeatable: "publish subscribe relay"}
	criteriaChildren = children{required: "topics", optional: "partitions data_tags"}
)

var permissionsSchema = schema{
	"":            {required: "dds"},
	"dds":         {required: "permissions"},
	"permissions": listOf("grant"),
	"grant": {
		required: "validity", choice: "subject_name subject_name_expression",
		optional: "allow_rule deny_rule default", repeatable: "allow_rule deny_rule",
	},
	"validity":   {required: "not_before not_after"},
	"allow_rule": ruleChildren,
	"deny_rule":  ruleChildren,
	"domains":    domainsChildren,
	"id_range":   rangeChildren,
	"publish":    criteriaChildren,
	"subscribe":  criteriaChildren,
	"relay":      criteriaChildren,
	"topics":     listOf("topic"),
	"partitions": listOf("partition"),
	"data_tags":  listOf("tag"),
	// The other <tag>, of a domain, holds text.
	"data_tags/tag": {required: "name value", repeatable: "name value"},
}

// ParsePermissions reads the XML of a permissions document.
func ParsePermissions(text []byte) (*Permissions, error) {
	p, err := decode[Permissions](text, permissionsSchema)
	if err != nil {
		return nil, err
	}
	for i := range p.Grants {
		g := &p.Grants[i]
		if (g.Subject == "") == (g.SubjectPattern == "") {
			return nil, fmt.Errorf("grant %q has to name one subject", g.Name)
		}
		g.Rules = slices.DeleteFunc(g.Rules, func(r rule) bool { return !r.allows() && r.XMLName.Local != "deny_rule" })
	}
	return p, nil
}

// defaultAction is ALLOW or DENY. A grant that has none denies.
type defaultAction string

func (a *defaultAction) UnmarshalText(text []byte) error {
	*a = defaultAction(bytes.TrimSpace(text))
	if *a != "ALLOW" && *a != "DENY" {
		return fmt.Errorf("the default %q is neither ALLOW nor DENY", text)
	}
	return nil
}

// RulesXML returns what g allows, as it is written: its rules, and then its default.
func (g *Grant) RulesXML() string {
	var b strings.Builder
	for _, r := range g.Rules {
		fmt.Fprintf(&b, "<%[1]s>%[2]s</%[1]s>\n      ", r.XMLName.Local, strings.ReplaceAll(r.XML, "\r", ""))
	}
	fmt.Fprintf(&b, "<default>%s</default>", cmp.Or(g.Default, "DENY"))
	return b.String()
}

type rule struct {
	XMLName   xml.Name
	XML       string     `xml:",innerxml"`
	Domains   domainSet  `xml:"domains"`
	Publish   []criteria `xml:"publish"`
	Subscribe []criteria `xml:"subscribe"`
	Relay     []criteria `xml:"relay"`
}

func (r *rule) allows() bool { return r.XMLName.Local == "allow_rule" }

// closesDomains reports whether r is a deny rule that names nothing but domains.
func (r *rule) closesDomains() bool {
	return !r.allows() && len(r.Publish)+len(r.Subscribe)+len(r.Relay) == 0
}

// MayJoin reports whether g lets its subject into a domain.
func (g *Grant) MayJoin(d Domain) bool {
	for _, r := range g.Rules {
		if r.Domains.contains(d) && (r.allows() || r.closesDomains()) {
			return r.allows()
		}
	}
	return g.Default == "ALLOW"
}

// Action is what an endpoint does.
type Action string

// The actions. Nothing is relayed, so a permission to relay allows neither.
const (
	Publish   Action = "publish"
	Subscribe Action = "subscribe"
)

// Tag is a data tag of an endpoint.
type Tag struct{ Name, Value string }

// Endpoint is a writer or a reader, as far as permissions care.
type Endpoint struct {
	Action     Action
	Topic      string
	Partitions []string
	Tags       []Tag
}

// Permit returns an error unless g allows e in a domain.
func (g *Grant) Permit(d Domain, e Endpoint) error {
	if len(e.Partitions) == 0 {
		e.Partitions = []string{""}
	}
	if !g.allows(d, &e) {
		return fmt.Errorf("grant %q has no permission to %s topic %q in partitions %q of %v", g.Name, e.Action, e.Topic, e.Partitions, d)
	}
	return nil
}

// MayUse reports whether g allows some endpoint on a topic.
func (g *Grant) MayUse(d Domain, topic string) bool {
	partitions := []expression{""}
	for _, r := range g.Rules {
		for _, c := range slices.Concat(r.Publish, r.Subscribe) {
			if r.allows() && anyMatches(c.Topics, topic) {
				partitions = append(partitions, c.Partitions...)
			}
		}
	}
	return slices.ContainsFunc(partitions, func(partition expression) bool {
		in := []string{string(partition)}
		return g.allows(d, &Endpoint{Publish, topic, in, nil}) || g.allows(d, &Endpoint{Subscribe, topic, in, nil})
	})
}

func (g *Grant) allows(d Domain, e *Endpoint) bool {
	for _, r := range g.Rules {
		list, applies := r.Publish, e.touches
		if e.Action == Subscribe {
			list = r.Subscribe
		}
		if r.allows() {
			applies = e.within
		}
		if r.Domains.contains(d) && (r.closesDomains() || slices.ContainsFunc(list, applies)) {
			return r.allows()
		}
	}
	return g.Default == "ALLOW"
}
