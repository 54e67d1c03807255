package dds

import (
	"cmp"
	"fmt"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// This file makes visible what keeps samples from flowing between endpoints that match.

const stalledReader = "the reader stays full and holds its writers back; take its samples, or give it a keep-last history"

// flowProblems lists the readers that hold the writer up.
func (w *writer) flowProblems() (found []Problem) {
	for _, reader := range w.core.HeldUpBy() {
		program, host := w.monitor.whereIs(reader)
		reason := fmt.Sprintf("it holds the writer up by acknowledging nothing; program %q on host %q does not take its samples, or is stopped or out of reach", program, host)
		found = append(found, Problem{Endpoint: guidOf(w.guid), Topic: w.topic, Other: guidOf(reader), Reason: reason})
	}
	return found
}

// flowProblems says if the reader is stalled, and lists the writers of which it drops everything.
func (r *reader) flowProblems() (found []Problem) {
	if r.core.Stalled() {
		found = append(found, Problem{Endpoint: guidOf(r.guid), Topic: r.topic, Reason: stalledReader})
	}
	for _, f := range r.core.Faults() {
		reason := fmt.Sprintf("the reader drops all that it gets from it (%d in a row, as %s): %v", f.Count, f.Cause, f.Detail)
		found = append(found, Problem{Endpoint: guidOf(r.guid), Topic: r.topic, Other: guidOf(f.Writer), Reason: reason})
	}
	return found
}

// announceStall tells the domain whether the reader is stalled, for zdds doctor to find.
func (r *reader) announceStall() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		_ = r.announce(r.qos, r.filter) // it has been announced with this QoS before
	}
}

// whereIs names the program and the host of a matched reader, as far as it tells them.
func (m *monitor) whereIs(reader wire.GUID) (program, host string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.readers[reader].participant
	if p == nil {
		return "", ""
	}
	return cmp.Or(p.Name, p.Property(vendors.ProgramProperties...)), p.Host()
}

func (m *monitor) warnOfReader(message string, reader wire.GUID, attributes ...any) {
	program, host := m.whereIs(reader)
	m.endpoint.log.Warn(message, append([]any{"reader", reader, "program", program, "host", host}, attributes...)...)
}

func (m *monitor) HeldUp(reader wire.GUID) {
	m.mu.Lock()
	state, matched := m.readers[reader]
	if matched {
		m.readers[reader] = readerState{state.participant, true}
	}
	m.mu.Unlock()
	if !state.heldUp {
		m.warnOfReader("a reader holds a writer up; it does not take its samples, or is stopped or out of reach", reader)
	}
}

func (m *monitor) Inactive(reader wire.GUID) {
	m.warnOfReader("a reliable reader has answered nothing for a whole lease, and is not waited for until it does", reader)
}

func (m *monitor) Undelivered(reader wire.GUID, count int64) {
	m.warnOfReader("a reliable reader has missed samples while it was out of reach", reader, "samples", count)
}

func (m *monitor) Stalled(stalled bool) {
	if stalled && !m.hasStalled.Swap(true) {
		m.endpoint.log.Warn(stalledReader)
	}
	go m.stallChanged() // which needs discovery's lock
}
