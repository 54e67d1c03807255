// Package doctor finds what keeps a domain's samples from flowing, and says how to mend it.
package doctor

import (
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

// Problems counts the findings that are problems.
func (d *Report) Problems() (n int) {
	for _, f := range d.Findings {
		if f.Problem {
			n++
		}
	}
	return n
}

// problem adds a finding of something that is wrong.
func (d *Report) problem(subject, cause string, mends ...string) {
	d.Findings = append(d.Findings, Finding{Problem: true, Subject: subject, Cause: cause, Mends: mends})
}

// note adds a finding of something that may be meant.
func (d *Report) note(subject, cause string, mends ...string) {
	d.Findings = append(d.Findings, Finding{Subject: subject, Cause: cause, Mends: mends})
}
