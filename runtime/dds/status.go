package dds

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Status counts an endpoint's events since it was made. Reading it resets nothing.
type Status struct {
	Matches         int64
	IncompatibleQoS int64
	// IncompatiblePolicies says how often each policy was at fault.
	IncompatiblePolicies map[qos.Policy]int64
	InconsistentTopic    int64
	DeadlinesMissed      int64
	LastMissed           Instance
	// LivelinessLost counts the lapses of the writer itself, or of a reader's writers.
	LivelinessLost int64
}

// SampleStatus counts the samples that a reader did not get or did not admit.
type SampleStatus struct {
	SamplesLost     int64
	SamplesRejected int64
	LastRejected    Instance
	LastRejection   Rejection
}

// WriterStatus is a snapshot of a writer's statuses.
type WriterStatus struct {
	Status
	// Readers are those matched now, in order of GUID.
	Readers []MatchedReader
}

// ReaderStatus is a snapshot of a reader's statuses.
type ReaderStatus struct {
	Status
	SampleStatus
	// Writers are those matched now, in order of GUID.
	Writers []MatchedWriter
}

// Route says how a participant is reached.
type Route struct {
	// Address is invalid if SharedMemory is set.
	Address      netip.AddrPort
	SharedMemory bool
}

func routeOf(r transport.Route) Route {
	return Route{r.Locator.AddrPort(), r.Locator.Kind == shm.LocatorKind}
}

// MatchedReader is a reader as one writer sees it.
type MatchedReader struct {
	Subscription
	Route Route
	// Confirmed says that the reader knows the writer, so that WaitMatched counts it.
	Confirmed bool
	// Acknowledged is the Sequence up to which a reliable reader has every sample.
	Acknowledged int64
}

// MatchedWriter is a writer as one reader sees it.
type MatchedWriter struct {
	Publication
	Route Route
	// Alive is false while the writer's lease has run out.
	Alive bool
	// Confirmed says that the writer has sent the reader a heartbeat, and so knows of it.
	Confirmed bool
}

// pairs returns how the endpoint stands with each other, in order of GUID.
func (e *endpoint) pairs() (pairs []discovery.Pair) {
	e.participant.discovery.Do(func() { pairs = slices.Collect(e.local.Pairs()) })
	slices.SortFunc(pairs, func(a, b discovery.Pair) int { return a.Other.Common().GUID.Compare(b.Other.Common().GUID) })
	return pairs
}

func (m *monitor) snapshot() (Status, SampleStatus, map[wire.GUID]bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.status
	status.IncompatiblePolicies = maps.Clone(status.IncompatiblePolicies)
	return status, m.samples, maps.Clone(m.lapsed)
}

func (w *writer) Status() (s WriterStatus) {
	s.Status, _, _ = w.monitor.snapshot()
	progress := make(map[wire.GUID]MatchedReader)
	for _, r := range w.core.Readers() {
		progress[r.GUID] = MatchedReader{Route: routeOf(r.Route), Confirmed: r.Confirmed, Acknowledged: max(int64(r.Acked)-1, 0)}
	}
	for _, pair := range w.pairs() {
		if r, ok := progress[pair.Other.Common().GUID]; ok && pair.State == discovery.Matched {
			r.Subscription = w.participant.subscription(pair.Other.Subscription)
			s.Readers = append(s.Readers, r)
		}
	}
	return s
}

func (r *reader) Status() (s ReaderStatus) {
	var lapsed map[wire.GUID]bool
	s.Status, s.SampleStatus, lapsed = r.monitor.snapshot()
	for _, pair := range r.pairs() {
		if w := pair.Other.Publication; pair.State == discovery.Matched {
			s.Writers = append(s.Writers, MatchedWriter{r.participant.publication(w), routeOf(pair.Route), !lapsed[w.GUID], r.core.Confirmed(w.GUID)})
		}
	}
	return s
}

// What an application reports of the samples that it has taken.
const (
	dropReportedLost     drops.Cause = "reported_lost"
	dropReportedRejected drops.Cause = "reported_rejected"
)

func (r *reader) ReportLost(info SampleInfo) {
	r.core.Drops.Add(dropReportedLost, 1)
	r.monitor.SamplesLost(info.Writer.toWire(), 1)
}

func (r *reader) ReportRejected(info SampleInfo) {
	r.core.Drops.Add(dropReportedRejected, 1)
	r.monitor.SampleRejected(info.Writer.toWire(), wire.KeyHash(info.Instance), history.Refusal(RejectedByApplication))
}
