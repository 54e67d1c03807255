package rtps

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// push sends new changes along one route to readers that are all at the same position,
// as far as the narrowest window allows. A heartbeat follows each quarter of a window,
// so that answers come back while the rest is on its way.
func (w *Writer) push(out *Outbox, readers []*readerProxy, route *transport.Route, now clock.Time) {
	lead := readers[0]
	to, endpoints := lead.GUID.Prefix, w.endpoints(lead)
	multicast := *route != lead.Route
	if multicast {
		to = wire.GUIDPrefix{}
	}
	if len(readers) > 1 {
		endpoints.Reader = wire.EntityUnknown
	}
	for lead.next.seq <= w.log.Last() {
		budget := history.Unlimited
		for _, r := range readers {
			if budget = min(budget, r.budget()); r.Reliable {
				budget = min(budget, r.window/4)
			}
		}
		if budget == 0 {
			return
		}
		out.address(route, to)
		spent, reached := w.pack(out, readers, endpoints, budget)
		for _, r := range readers {
			if spent == 0 && r.acked == r.next.seq {
				r.acked = reached.seq // all of it was for others
			}
			// A reader that is moved past changes which have left the log must hear of it.
			r.owed = r.owed || r.Reliable && r.next.seq < w.first(r)
			r.next = reached
			if spent == 0 || !r.Reliable {
				continue
			}
			r.sent += int64(spent)
			if r.sharing = multicast; multicast {
				out.readdress(r.GUID.Prefix)
			}
			w.heartbeat(out, r, r.wantsAnswer(wire.SequenceNumber(w.config.AskEvery), now), now)
		}
	}
}

// pack spends a budget on the changes that readers are due. Only for zdds does it stop
// within a change: other vendors take a pause there for loss.
func (w *Writer) pack(out *Outbox, readers []*readerProxy, e wire.Endpoints, budget int) (spent int, at position) {
	lead := readers[0]
	d := wire.Data{Endpoints: e}
	for at = lead.next; spent < budget && at.seq <= w.log.Last(); {
		c := w.find(lead, at.seq)
		if c == nil || !c.IsFor(lead.GUID) {
			if lead.untold == 0 {
				lead.untold = at.seq
			}
			if at = (position{seq: w.log.Last() + 1}); c != nil {
				at.seq = c.Seq + 1
			}
			continue
		}
		if c.Seq != at.seq || lead.untold != 0 {
			w.skip(out, lead, e, at.seq, c.Seq)
			if c.Seq != at.seq {
				at = position{seq: c.Seq}
			}
		}
		lead.describe(&d, c)
		part := cut{lead.Native, at.fragment, allFragments, history.Unlimited}
		if lead.Native {
			part.budget = budget - spent
		}
		var size int
		size, at = out.change(&d, part)
		if spent += size; w.config.KeepsLast && len(d.Payload) > capacity(&out.route) {
			pin(readers, c)
		}
	}
	return spent, at
}

// skip tells readers that the changes from one number up to another are not coming.
// Those before the writer's first are left to the heartbeat, which makes them count as lost.
func (w *Writer) skip(out *Outbox, lead *readerProxy, e wire.Endpoints, from, until wire.SequenceNumber) {
	if lead.untold != 0 {
		from, lead.untold = lead.untold, 0
	} else {
		from = max(from, w.first(lead))
	}
	if from < until && (lead.Reliable || e.Reader == wire.EntityUnknown) {
		out.gap(e, from, until)
	}
}

// find returns the oldest change numbered seq or later that r can be sent, or nil.
func (w *Writer) find(r *readerProxy, seq wire.SequenceNumber) *history.Change {
	c := w.log.From(seq)
	if r.pinned.Payload != nil && r.pinned.Seq >= seq && (c == nil || r.pinned.Seq < c.Seq) {
		return &r.pinned
	}
	return c
}

func pin(readers []*readerProxy, c *history.Change) {
	for _, r := range readers {
		if r.Reliable && r.pinned.Payload == nil {
			c.Payload.Hold()
			r.pinned = *c
		}
	}
}
