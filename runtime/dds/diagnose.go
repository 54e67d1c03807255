package dds

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// Diagnosis is a participant's own account of whom it hears and of what does not match.
// It prints as a report, and marshals to JSON.
type Diagnosis struct {
	Self   ParticipantInfo
	Domain int
	// Interfaces are those whose addresses are announced, as in "eth0 10.0.0.7".
	Interfaces []string
	Peers      []ParticipantInfo
	// Problems are in order of topic. With none, every endpoint has a match, and no mismatch within its partitions.
	Problems []Problem
}

// Problem is something that keeps samples from flowing.
type Problem struct {
	// Endpoint and Topic are those of the local writer or reader. They are zero if Other is a participant,
	// or if the problem is the whole program's.
	Endpoint GUID
	Topic    string
	// Other is zero if the problem is that there is no other.
	Other GUID
	// From is where a participant that security keeps out was heard from.
	From netip.AddrPort
	// Reason says what is wrong and, where it is known, how to mend it.
	Reason string
}

// Diagnose reports on the participant's peers and endpoints. It sends nothing.
func (p *Participant) Diagnose() Diagnosis {
	d := Diagnosis{Domain: p.Domain(), Interfaces: p.interfaces()}
	for _, info := range p.Participants() {
		if info.Local {
			d.Self = info
			continue
		}
		d.Peers = append(d.Peers, info)
		if !info.Answered {
			d.Problems = append(d.Problems, Problem{Other: info.GUID, Reason: p.silence(info.GUID)})
		}
	}
	d.Problems = append(d.Problems, p.refusals()...)
	d.Problems = append(d.Problems, p.schedulingProblems()...)
	around := sync.OnceValue(p.surroundings)
	writers, readers := p.endpoints.list()
	for _, w := range writers {
		d.Problems = append(d.Problems, w.matchState(1).problems(around)...)
		d.Problems = append(d.Problems, w.flowProblems()...)
	}
	for _, r := range readers {
		d.Problems = append(d.Problems, r.matchState(1).problems(around)...)
		d.Problems = append(d.Problems, r.flowProblems()...)
	}
	slices.SortStableFunc(d.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), a.Endpoint.Compare(b.Endpoint))
	})
	return d
}

const unanswered = "it is heard but has not answered; if that lasts, a firewall or a route stops what we send to it"

func (p Problem) String() string {
	if p.Other == (GUID{}) {
		return p.Reason
	}
	return fmt.Sprintf("%s %v: %s", role(p.Other), p.Other, p.Reason)
}

func role(guid GUID) string {
	switch {
	case guid.Entity.IsWriter():
		return "writer"
	case guid.Entity.IsReader():
		return "reader"
	}
	return "participant"
}

func (d Diagnosis) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "participant %v in domain %d, on %s\n", d.Self.GUID, d.Domain, strings.Join(d.Interfaces, ", "))
	for _, peer := range d.Peers {
		via := peer.Route.Address.String()
		if peer.Route.SharedMemory {
			via = "shared memory"
		}
		fmt.Fprintf(&b, "peer %v: %s %q on host %q, by %s, heard %v ago\n", peer.GUID, peer.VendorName,
			cmp.Or(peer.Name, peer.Program), peer.Host, via, max(d.Self.LastHeard.Sub(peer.LastHeard), 0).Round(time.Millisecond))
	}
	if len(d.Peers) == 0 {
		b.WriteString("no peers\n")
	}
	for _, problem := range d.Problems {
		if problem.Topic != "" {
			fmt.Fprintf(&b, "%s %v of %q: ", role(problem.Endpoint), problem.Endpoint, problem.Topic)
		}
		fmt.Fprintln(&b, problem)
	}
	return b.String()
}
