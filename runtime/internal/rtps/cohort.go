package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// group is a set of readers that one datagram can reach: those of one participant,
// or reliable ones on one multicast route.
type group struct {
	route   transport.Route
	readers []*readerProxy
}

// cohorts shares datagrams. The readers of a group that are level with each other form a
// cohort and are served together. The rest are served alone until they catch up.
type cohorts struct {
	groups  []group
	regroup bool
	// sharedFrom is the first change that is meant for every reader.
	sharedFrom wire.SequenceNumber
	cohort     []*readerProxy
}

// multicasts reports whether r is sent data by multicast. Only repair can make up for a
// network that drops it, and heavy loss suggests such a network.
func (r *readerProxy) multicasts() bool { return r.Reliable && r.Multicast.Exists() && !r.overflowed }

// questionRoute is the way for a heartbeat that goes alone. By unicast it would overtake what
// waits in a busy reader's multicast socket, all of which would then seem lost. But only
// unicast finds a reader that multicast has stopped reaching.
func (r *readerProxy) questionRoute(now clock.Time) *transport.Route {
	const backlog, longestBusy = 8 << 10, 100 * time.Millisecond
	if r.sharing && r.multicasts() && r.sent-r.drained > backlog && (r.silentSince == 0 || now.Sub(r.silentSince) < longestBusy) {
		return &r.Multicast
	}
	return &r.Route
}

func (w *Writer) formGroups() {
	type key struct {
		route  transport.Route
		to     wire.GUIDPrefix
		manner Encoding
	}
	first, spread := map[transport.Route]wire.GUIDPrefix{}, map[transport.Route]bool{}
	for _, r := range w.readers {
		if !r.multicasts() {
			continue
		}
		if other, ok := first[r.Multicast]; !ok {
			first[r.Multicast] = r.GUID.Prefix
		} else if other != r.GUID.Prefix {
			spread[r.Multicast] = true
		}
	}
	index := map[key]int{}
	w.groups, w.regroup = nil, false
	for _, r := range w.readers {
		k := key{route: r.Route, to: r.GUID.Prefix}
		if r.multicasts() && spread[r.Multicast] {
			k = key{route: r.Multicast, manner: r.Encoding}
		}
		if _, ok := index[k]; !ok {
			index[k], w.groups = len(w.groups), append(w.groups, group{route: k.route})
		}
		g := &w.groups[index[k]]
		g.readers = append(g.readers, r)
	}
}

func (w *Writer) pushCohorts(out *Outbox, now clock.Time) {
	behind := false
	for _, r := range w.readers {
		behind = behind || r.confirmed && r.next.seq <= w.log.Last() || !r.Reliable
	}
	if !behind {
		return
	}
	if w.regroup {
		w.formGroups()
	}
	for i := range w.groups {
		g := &w.groups[i]
		if len(g.readers) < 2 || len(w.formCohort(g)) < 2 {
			continue
		}
		w.push(out, w.cohort, &g.route, now)
		for _, r := range w.cohort {
			r.transmitted = !w.config.KeepsLast && r.Reliable
		}
	}
	clear(w.cohort)
}

// formCohort picks the foremost readers of a group, less any that would hold the others up.
func (w *Writer) formCohort(g *group) []*readerProxy {
	front := position{seq: w.sharedFrom}
	w.cohort = w.cohort[:0]
	for _, r := range g.readers {
		w.regroup = w.regroup || g.route != r.Route && !r.multicasts()
		stalled := r.budget() == 0 && (w.config.KeepsLast || r.unanswered > 1)
		if r.next.before(front) || stalled || r.Reliable && !r.confirmed {
			continue
		}
		if front.before(r.next) {
			front, w.cohort = r.next, w.cohort[:0]
		}
		w.cohort = append(w.cohort, r)
	}
	return w.cohort
}
