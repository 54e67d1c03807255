package rtps

import (
	"cmp"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// push sends new changes along one route to readers that are all at the same position
// (8.4.9.1, 8.4.9.2), as far as the narrowest window allows. A heartbeat follows each quarter of
// a window, so that answers come back while the rest is on its way. It reports false if it
// stopped at a change that the readers cannot share.
func (w *Writer) push(out *Outbox, readers []*readerProxy, route *transport.Route, now clock.Time) (together bool) {
	lead := readers[0]
	to, endpoints := lead.GUID.Prefix, w.endpoints(lead)
	multicast := route != &lead.Route && *route != lead.Route
	if multicast {
		to = wire.GUIDPrefix{}
	}
	if len(readers) > 1 {
		endpoints.Reader = wire.EntityUnknown
	}
	for lead.next.seq <= w.log.Last() {
		budget := sharedBudget(readers)
		if budget == 0 {
			break
		}
		burst := w.sharedBurst(readers, now)
		if burst == 0 && lead.paces(w.find(lead, lead.next.seq)) {
			for _, r := range readers {
				r.pace.wait()
			}
			break
		}
		out.address(route, to)
		spent, reached := w.pack(out, readers, endpoints, budget, burst)
		if reached == lead.next {
			return false
		}
		withinChange := reached.seq == lead.next.seq
		for _, r := range readers {
			w.advance(r, spent, reached)
			if spent == 0 || !r.Reliable {
				continue
			}
			r.group.multicast = multicast
			if multicast {
				out.readdress(r.GUID.Prefix)
			}
			if withinChange && !r.Native {
				w.pauseWithinChange(out, r, now)
				continue
			}
			w.sendHeartbeat(out, r, w.shouldAsk(r, now), now)
		}
	}
	return true
}

func sharedBudget(readers []*readerProxy) int {
	budget := history.Unlimited
	for _, r := range readers {
		budget = min(budget, r.budget())
		if r.Reliable {
			budget = min(budget, r.flow.window/4)
		}
	}
	return budget
}

func (w *Writer) advance(r *readerProxy, spent int, reached position) {
	if !r.Native {
		r.pace.spend(spent, r.Route.MaxDatagram)
	}
	if !r.Reliable {
		r.next = reached
		return
	}
	// A reader that is moved past changes which have left the log must hear of it.
	if r.next.seq < w.first(r) {
		r.heartbeat.due = true
	}
	if spent == 0 && r.acked == r.next.seq {
		r.acked = reached.seq // none of it was for this reader
	}
	r.next = reached
	r.flow.sent += int64(spent)
}

// pack spends a budget on the changes that readers are due. Only for zdds does that stop it
// within a change. For other vendors it stops there once it has spent a burst.
func (w *Writer) pack(out *Outbox, readers []*readerProxy, e wire.Endpoints, budget, burst int) (spent int, at position) {
	lead := readers[0]
	d := wire.Data{Endpoints: e}
	for at = lead.next; spent < budget && at.seq <= w.log.Last(); {
		if lead.selection != nil {
			at = lead.passOverUnwanted(at)
			if at.seq > w.log.Last() {
				break
			}
		}
		c := w.find(lead, at.seq)
		switch {
		case c == nil && at.seq >= lead.missed.until && lead.selection == nil:
			lead.pendingGap = cmp.Or(lead.pendingGap, at.seq)
			return spent, position{seq: w.log.Last() + 1}
		case c == nil:
			return spent + w.skip(out, lead, e, span{at.seq, w.log.Last() + 1}), position{seq: w.log.Last() + 1}
		case c.Seq != at.seq:
			spent += w.skip(out, lead, e, span{at.seq, c.Seq})
			at = position{seq: c.Seq}
		}
		if len(readers) > 1 && !canShare(readers, c) {
			break
		}
		if !lead.wants(c) {
			lead.passOver(c.Seq)
			at = position{seq: c.Seq + 1}
			continue
		}
		if spent >= burst && lead.paces(c) {
			break
		}
		if lead.pendingGap != 0 || lead.selection != nil && at.fragment == 0 {
			spent += w.skip(out, lead, e, span{c.Seq, c.Seq})
		}
		lead.describe(&d, c)
		part := cut{lead.Native, lead.OneFragment, at.fragment, allFragments, max(burst-spent, 1)}
		if lead.Native {
			part.budget = max(budget-spent, 1)
		}
		var size int
		size, at = out.logged(&d, c, part)
		spent += size
		if w.config.KeepsLast && len(d.Payload) > capacity(&out.route) {
			pin(readers, c)
		}
	}
	return spent, at
}

// skip tells readers that some changes, and any that were passed over before them, are not coming.
// Those before the writer's first are left to the heartbeat, which makes them count as lost.
func (w *Writer) skip(out *Outbox, lead *readerProxy, e wire.Endpoints, s span) (spent int) {
	switch {
	case lead.selection != nil && lead.Native && !lead.Reliable:
		lead.sendCountedGap(out, e, span{cmp.Or(lead.pendingGap, s.from), s.from})
		lead.pendingGap = 0
		return 0
	case lead.pendingGap != 0:
		s.from, lead.pendingGap = lead.pendingGap, 0
	case !lead.Reliable && e.Reader != wire.EntityUnknown:
		return 0 // it takes the hole for a loss, as it is
	default:
		s.from = max(s.from, w.first(lead))
	}
	return w.sendGap(out, lead, e, s)
}

func pin(readers []*readerProxy, c *history.Change) {
	for _, r := range readers {
		if r.Reliable {
			r.pin(c)
		}
	}
}

func (r *readerProxy) pin(c *history.Change) {
	if r.pinned.Payload == nil {
		c.Payload.Hold()
		r.pinned = *c
	}
}

func (r *readerProxy) unpin() {
	buffer.Put(r.pinned.Payload)
	r.pinned = history.Change{}
}
