// Package doctor finds what keeps a domain's samples from flowing, and says how to mend it.
package doctor

import (
	"slices"

	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
)

// A Finding is a problem, or a note of something that may be meant.
type Finding struct {
	Problem bool   `json:"problem"`
	Subject string `json:"subject"`
	Cause   string `json:"cause"`
	// Mends are alternatives, or steps.
	Mends []string `json:"mends,omitempty"`
	// Topic and Endpoints are those that it is about, if any.
	Topic     string     `json:"-"`
	Endpoints []dds.GUID `json:"-"`
}

// A Report gathers the outcomes of checks.
type Report struct {
	Compatible int       `json:"compatible_pairs"`
	Findings   []Finding `json:"findings"`
}

// Problem adds a finding that is one.
func (d *Report) Problem(subject, cause string, mends ...string) {
	d.Findings = append(d.Findings, Finding{Problem: true, Subject: subject, Cause: cause, Mends: mends})
}

// Note adds a finding of something that may be meant.
func (d *Report) Note(subject, cause string, mends ...string) {
	d.Findings = append(d.Findings, Finding{Subject: subject, Cause: cause, Mends: mends})
}

// A Topic is the writers and readers that use one name on the wire.
type Topic struct {
	Name    string
	Writers []dds.Publication
	Readers []dds.Subscription
}

func (t Topic) endpoints() (all []dds.EndpointInfo) {
	for _, w := range t.Writers {
		all = append(all, w.EndpointInfo)
	}
	for _, r := range t.Readers {
		all = append(all, r.EndpointInfo)
	}
	return all
}

// withoutWatchers leaves out the readers that suit themselves to any writer.
func (t Topic) withoutWatchers() Topic {
	t.Readers = slices.DeleteFunc(slices.Clone(t.Readers), func(r dds.Subscription) bool { return r.QoS.Role.Watches() })
	return t
}

// Implementation returns what a participant announces of its software.
func Implementation(p dds.ParticipantInfo) vendors.Implementation {
	return vendors.Implementation{Vendor: vendors.ID(p.Vendor), ProtocolMinor: p.Protocol.Minor, Product: p.Release}
}

// HashesDiffer reports whether two ROS endpoints, by their user data, have different definitions of a message.
func HashesDiffer(a, b []byte) bool {
	x, y := topictype.AnnouncedHash(a), topictype.AnnouncedHash(b)
	return x != "" && y != "" && x != y
}
