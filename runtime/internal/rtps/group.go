package rtps

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// group is a set of readers that one datagram can reach: those of one participant,
// or reliable ones on one multicast route.
type group struct {
	route   transport.Route
	readers []*readerProxy
}

// groups shares datagrams. The readers of a group that are level with each other are served
// together. The rest are served alone until they catch up.
type groups struct {
	all   []group
	stale bool
	// sharedFrom is the first change that is meant for every reader, and so may be overheard.
	sharedFrom wire.SequenceNumber
	level      []*readerProxy // scratch
}

// groupMembership is a reader's part in its group.
type groupMembership struct {
	multicast bool // its latest changes went that way
	served    bool // with its group, during this Transmit
}

// canShare reports whether one datagram may carry a change to all of some readers.
// Others could overhear it, so a directed change is never shared.
func canShare(readers []*readerProxy, c *history.Change) bool {
	return !c.Directed() && !slices.ContainsFunc(readers, func(r *readerProxy) bool { return !r.wants(c) })
}

// multicasts reports whether r is sent data by multicast. Only repair can make up for a
// network that drops it, and heavy loss suggests such a network.
func (r *readerProxy) multicasts() bool {
	return r.Reliable && r.Multicast.Exists() && !r.flow.overflowed
}

// heartbeatRoute is the way for a heartbeat that goes alone. By unicast it would overtake what
// waits in a busy reader's multicast socket, all of which would then seem lost. But only
// unicast finds a reader that multicast has stopped reaching.
func (r *readerProxy) heartbeatRoute(now clock.Time) *transport.Route {
	if r.hasMulticastBacklog(now) {
		return &r.Multicast
	}
	return &r.Route
}

// hasMulticastBacklog reports whether much that r has not answered may yet be waiting in its multicast socket.
func (r *readerProxy) hasMulticastBacklog(now clock.Time) bool {
	backlog := r.group.multicast && r.multicasts() && r.flow.sent-r.flow.drained > multicastBacklog
	return backlog && (r.silentSince == 0 || now.Sub(r.silentSince) < multicastBacklogTime)
}

func (g *groups) form(readers []*readerProxy) {
	type key struct {
		route    transport.Route
		to       wire.GUIDPrefix
		encoding Encoding
	}
	// Multicast pays only where it reaches several participants.
	first, several := map[transport.Route]wire.GUIDPrefix{}, map[transport.Route]bool{}
	for _, r := range readers {
		if !r.multicasts() || r.selection != nil {
			continue
		}
		if other, ok := first[r.Multicast]; !ok {
			first[r.Multicast] = r.GUID.Prefix
		} else if other != r.GUID.Prefix {
			several[r.Multicast] = true
		}
	}
	mixed := mixedForms(readers)
	index := map[key]int{}
	g.all, g.stale = nil, false
	for _, r := range readers {
		k := key{route: r.Route, to: r.GUID.Prefix, encoding: r.Encoding}
		if r.multicasts() && several[r.Multicast] && !mixed[audience{route: r.Multicast}] {
			k = key{route: r.Multicast, encoding: r.Encoding}
		}
		if mixed[audience{participant: r.GUID.Prefix}] || r.selection != nil {
			continue
		}
		if _, ok := index[k]; !ok {
			index[k] = len(g.all)
			g.all = append(g.all, group{route: k.route})
		}
		members := &g.all[index[k]].readers
		*members = append(*members, r)
	}
}

func (w *Writer) pushToGroups(out *Outbox, now clock.Time) {
	behind := func(r *readerProxy) bool { return (r.confirmed || !r.Reliable) && r.next.seq <= w.log.Last() }
	if !slices.ContainsFunc(w.readers, behind) {
		return
	}
	if w.groups.stale {
		w.groups.form(w.readers)
	}
	for i := range w.groups.all {
		g := &w.groups.all[i]
		if len(g.readers) < 2 {
			continue
		}
		level := w.foremost(g, now)
		if len(level) < 2 {
			continue
		}
		together := w.push(out, level, &g.route, now)
		for _, r := range level {
			r.group.served = together && (!w.config.KeepsLast && r.Reliable || r.pace.waiting)
		}
	}
	clear(w.groups.level)
}

// foremost picks the readers of a group that are furthest on, less any that would hold the others up.
func (w *Writer) foremost(g *group, now clock.Time) []*readerProxy {
	front, level := position{seq: w.groups.sharedFrom}, w.groups.level[:0]
	for _, r := range g.readers {
		if g.route != r.Route && !r.multicasts() {
			w.groups.stale = true
		}
		// A reader that is only late stays, since unicast to it or to one that is left would overtake the backlog.
		silent := r.heartbeat.unanswered > 1 && !r.hasMulticastBacklog(now)
		stalled := r.budget() == 0 && (w.config.KeepsLast || silent)
		if r.next.before(front) || stalled || r.Reliable && !r.confirmed || r.pendingGap != 0 || r.Watcher {
			continue
		}
		if front.before(r.next) {
			front, level = r.next, level[:0]
		}
		level = append(level, r)
	}
	w.groups.level = level
	return level
}
