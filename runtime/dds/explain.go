package dds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zdds-go/zdds/internal/matching"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// maxListed bounds each list in an explanation.
const maxListed = 5

func listed(items []string, separator string) string {
	if len(items) > maxListed {
		items = append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	return strings.Join(items, separator)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// A TimeoutError is in the error of a wait for matches or acknowledgements whose
// deadline passed. It wraps [context.DeadlineExceeded].
type TimeoutError struct {
	// Awaited is "readers", "writers" or "acknowledgements".
	Awaited, Topic string

	err error
	// The reasons are found only on request, which a program that polls with short timeouts never makes.
	reasons func() []string
}

func (e *endpoint) timedOut(awaited string, err error, reasons func() []string) error {
	return &TimeoutError{awaited, e.topic, err, sync.OnceValue(reasons)}
}

func (e *TimeoutError) Unwrap() error { return e.err }

// Reason says what the wait lacked, or is empty.
func (e *TimeoutError) Reason() string { return listed(e.reasons(), "; ") }

func (e *TimeoutError) Error() string {
	if len(e.reasons()) == 0 {
		return e.err.Error()
	}
	return e.err.Error() + ": " + e.Reason()
}

// explain adds to the error of a wait that timed out why the endpoint lacks wanted matches.
func (e *endpoint) explain(err error, wanted int) error {
	if !errors.Is(err, context.DeadlineExceeded) || e.local.Reader != nil && e.hasMatches(wanted) {
		return err
	}
	// The endpoint is often closed by the time that the error is printed, so its own state is noted now.
	state, awaited := e.matchState(wanted), "readers"
	if e.local.Reader != nil {
		awaited = "writers"
	}
	return e.timedOut(awaited, err, func() (reasons []string) {
		for _, problem := range state.problems(e.participant.surroundings) {
			reasons = append(reasons, problem.String())
		}
		return reasons
	})
}

// explainUnacked adds to the error of a wait that timed out which readers are furthest behind.
func (w *writer) explainUnacked(err error) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	readers := slices.DeleteFunc(w.core.Readers(), func(r rtps.Progress) bool { return r.Watcher })
	return w.timedOut("acknowledgements", err, func() (reasons []string) {
		slices.SortFunc(readers, func(a, b rtps.Progress) int { return cmp.Compare(a.Acked, b.Acked) })
		for _, r := range readers {
			if r.Reliable && r.Acked == readers[0].Acked {
				reasons = append(reasons, fmt.Sprintf("reader %v has not acknowledged sample %d", r.GUID, r.Acked))
			}
		}
		return reasons
	})
}

func (e *endpoint) hasMatches(wanted int) bool {
	e.participant.discovery.Do(func() {
		for pair := range e.local.Pairs() {
			if pair.State == discovery.Matched {
				wanted--
			}
			if wanted <= 0 {
				break
			}
		}
	})
	return wanted <= 0
}

// matchState is a snapshot of what may stand between an endpoint and the matches that it wants.
type matchState struct {
	endpoint *endpoint
	own      discovery.Description
	// pairs are those that do not match, or have a caveat.
	pairs []discovery.Pair
	// apart counts the endpoints in other partitions, if matches are lacking. someApart are the first few.
	apart     int
	someApart []discovery.Description
	// found counts the topic's endpoints of the opposite kind, if they are too few.
	found  int
	tooFew bool

	readers []rtps.Progress
}

// matchState is empty for an endpoint that is not announced.
func (e *endpoint) matchState(wanted int) *matchState {
	s, view := &matchState{endpoint: e}, e.participant.discovery.View()
	e.participant.discovery.Do(func() {
		announced := view.Endpoint(e.guid)
		if announced == nil {
			return
		}
		s.own = announced.Description
		matches := 0
		for pair := range e.local.Pairs() {
			if r := pair.Other.Subscription; r != nil && r.QoS.Role == qos.Watcher {
				continue
			}
			s.found++
			if pair.State == discovery.Matched {
				matches++
			}
			if pair.State != discovery.Matched || e.caveat(pair) != "" {
				s.pairs = append(s.pairs, pair)
			}
		}
		if matches < wanted { // otherwise the other partitions are doing their job
			s.apart, s.someApart = view.InOtherPartitions(announced, maxListed-1)
		}
		s.found += s.apart
		s.tooFew = s.found < wanted
	})
	if e.local.Writer != nil {
		s.readers = e.local.Writer.Readers()
	}
	return s
}

// problems puts the state in words. It calls around only if the endpoint has found too few others.
func (s *matchState) problems(around func() *surroundings) (found []Problem) {
	e := s.endpoint
	add := func(other wire.GUID, reason string) {
		found = append(found, Problem{Endpoint: guidOf(e.guid), Topic: e.topic, Other: guidOf(other), Reason: reason})
	}
	for _, pair := range s.pairs {
		add(pair.Other.Common().GUID, cmp.Or(pair.Reason, e.caveat(pair)))
	}
	for _, other := range s.someApart {
		writer, reader := s.own, other
		if e.local.Reader != nil {
			writer, reader = reader, writer
		}
		add(other.Common().GUID, matching.PartitionConflict(writer.Partitions(), reader.Partitions()).String())
	}
	for _, r := range s.readers {
		if !r.Confirmed && !r.Uncounted {
			add(r.GUID, fmt.Sprintf("the reader matches but has not answered from %v; it may not have found this writer, or may refuse it", r.Route.Locator))
		}
	}
	slices.SortFunc(found, func(a, b Problem) int { return a.Other.Compare(b.Other) })

	others := "reader"
	if e.local.Reader != nil {
		others = "writer"
	}
	if more := s.apart - len(s.someApart); more > 0 {
		add(wire.GUID{}, fmt.Sprintf("Partition: it also shares none with %s", counted(more, "more "+others)))
	}
	if s.tooFew {
		add(wire.GUID{}, fmt.Sprintf("found %s of the topic %s", counted(s.found, others), around().describe(e.topic)))
	}
	return found
}

// caveat says why a pair that matches may still exchange nothing, or is empty.
func (e *endpoint) caveat(pair discovery.Pair) string {
	if pair.Sends == qos.XCDR2 && pair.Participant.Quirks().MayNotReadXCDR2 {
		return "the writer uses XCDR2, which Fast DDS 2 cannot decode if it is built on Fast-CDR 1; set the writer's Representation to XCDR1"
	}
	return ""
}
