package dds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
)

// maxListed bounds each list in an explanation.
const maxListed = 5

func listed(items []string, separator string) string {
	if len(items) > maxListed {
		items = append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	return strings.Join(items, separator)
}

// explain adds to the error of a wait that timed out why the endpoint lacks wanted matches.
func (e *endpoint) explain(err error, wanted int) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	matches, announced := 0, false
	e.participant.discovery.Do(func() {
		announced = e.participant.discovery.Endpoint(e.guid) != nil
		for pair := range e.local.Pairs() {
			if pair.Standing == discovery.Matched {
				matches++
			}
		}
	})
	if !announced || e.local.Reader != nil && matches >= wanted {
		return err
	}
	var reasons []string
	for _, problem := range e.problems(wanted) {
		reasons = append(reasons, problem.String())
	}
	return withReasons(err, reasons)
}

// explainUnacked adds to the error of a wait that timed out which readers are furthest behind.
func (w *writer) explainUnacked(err error) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	readers := w.core.Readers()
	slices.SortFunc(readers, func(a, b rtps.Progress) int { return cmp.Compare(a.Acked, b.Acked) })
	var reasons []string
	for _, r := range readers {
		if r.Reliable && r.Acked == readers[0].Acked {
			reasons = append(reasons, fmt.Sprintf("reader %v has not acknowledged sample %d", r.GUID, r.Acked))
		}
	}
	return withReasons(err, reasons)
}

func withReasons(err error, reasons []string) error {
	if len(reasons) == 0 {
		return err
	}
	return fmt.Errorf("%w: %s", err, listed(reasons, "; "))
}

// caveat says why a pair that matches may still exchange nothing, or is empty.
func (e *endpoint) caveat(pair discovery.Pair) string {
	if e.writesXCDR2 && pair.Participant.Quirks().MayNotReadXCDR2 {
		return "the writer uses XCDR2, which Fast DDS 2 cannot decode if it is built on Fast-CDR 1; set the writer's Representation to XCDR1"
	}
	return ""
}

// shortage describes the surroundings of an endpoint that has found too few others on its topic.
func (e *endpoint) shortage(found int) string {
	p, others := e.participant, "reader"
	if e.local.Reader != nil {
		others = "writer"
	}
	peers, silent := 0, 0
	var similar []string
	p.discovery.Do(func() {
		for peer := range p.discovery.Participants() {
			if !peer.Local {
				if peers++; !peer.Peer.Answered() {
					silent++
				}
			}
		}
		for name := range p.discovery.Topics() {
			if name != e.topic && similarNames(name, e.topic) {
				similar = append(similar, fmt.Sprintf("%q", name))
			}
		}
	})
	text := fmt.Sprintf("found %s of the topic among %s in domain %d", counted(found, others), counted(peers, "peer"), p.Domain())
	if tag := p.config.DomainTag; tag != "" {
		text += fmt.Sprintf(" with tag %q", tag)
	}
	text += fmt.Sprintf(" (interfaces: %s)", listed(p.interfaces(), ", "))
	if silent > 0 {
		text += fmt.Sprintf("; %s did not answer, which suggests a firewall", counted(silent, "peer"))
	}
	if refused := p.refusals(); len(refused) > 0 {
		text += fmt.Sprintf("; security keeps out %s, such as %v", counted(len(refused), "peer"), refused[0])
	}
	if slices.Sort(similar); len(similar) > 0 {
		text += "; similar topics: " + listed(similar, ", ")
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// similarNames allows for case, punctuation, a prefix such as ROS's "rt/", a suffix, and a slip of two letters.
func similarNames(a, b string) bool {
	const slip, shortest = 2, 3
	a, b = lettersOf(a), lettersOf(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < shortest {
		return a == b
	}
	head, tail := 0, 0
	for head < len(a) && a[head] == b[head] {
		head++
	}
	for head+tail < len(a) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return strings.Contains(b, a) || len(b)-head-tail <= slip
}

func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// interfaces names the announced addresses by their interfaces.
func (p *Participant) interfaces() (names []string) {
	all, _ := p.config.Network.Interfaces() // without them the addresses stand alone
	owners := make(map[netip.Addr]string)
	for _, i := range all {
		for _, prefix := range i.Addresses {
			owners[prefix.Addr()] = i.Name + " "
		}
	}
	for _, l := range p.engine.Conn.Addresses().DiscoveryUnicast {
		address := l.AddrPort().Addr()
		names = append(names, owners[address]+address.String())
	}
	return names
}
