package engine

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// formerWriters keeps a writer that was lost and is found again from repeating or overtaking itself.
type formerWriters struct {
	resumeAt map[wire.GUID]resumption
	leaving  map[wire.GUID]*inlet // each one's last match, while its backlog waits for room
}

type resumption struct {
	next        wire.SequenceNumber
	incarnation int64
}

const maxResumptions = 1024

// Match adds a writer, or changes the route and the policies of one that is matched.
func (r *Reader) Match(peer *Peer, w RemoteWriter) {
	peer.Expect(w.Route)
	r.change(func(now clock.Time) {
		in := r.inlets[w.GUID]
		if in == nil {
			next := wire.SequenceNumber(1)
			if at, ok := r.former.resumeAt[w.GUID]; ok && at.incarnation == w.Incarnation {
				next = at.next
			}
			delete(r.former.resumeAt, w.GUID)
			in = newInlet(r, peer, &w, next, now)
			in.predecessor, r.inlets[w.GUID] = r.former.leaving[w.GUID], in
			peer.attach(in)
		}
		in.update(&w)
		in.answer(now)
	})
}

// Unmatch removes a writer. What it sent in order is still delivered. If it may come back,
// as after a lost lease, a volatile reader remembers how far it had got.
func (r *Reader) Unmatch(writer wire.GUID, mayReturn bool) {
	r.change(func(now clock.Time) {
		in, f := r.inlets[writer], &r.former
		if in == nil {
			return
		}
		delete(r.inlets, writer)
		in.detach()
		// Each writer's next change is held whatever the limits, and writers can come and go without end.
		if in.listed && len(f.leaving) != 0 && r.shared.Overfull() {
			r.blocked = slices.DeleteFunc(r.blocked, func(other *inlet) bool { return other == in })
			in.listed = false
			r.drop(writer, DropHistoryFull, in.Close(), ErrFull)
		}
		if mayReturn && r.id.IsUser() && in.Reliable && r.config.QoS.Durability == qos.Volatile {
			if f.resumeAt == nil || len(f.resumeAt) >= maxResumptions {
				f.resumeAt = make(map[wire.GUID]resumption)
			}
			f.resumeAt[writer] = resumption{in.Arrived(), in.incarnation}
		}
		switch {
		case !in.listed:
			in.finish(now)
		case f.leaving == nil:
			f.leaving = map[wire.GUID]*inlet{writer: in}
		default:
			f.leaving[writer] = in
		}
	})
}

// mustWait reports whether the predecessor still has changes to deliver.
func (in *inlet) mustWait() bool {
	if !in.predecessor.listed {
		in.predecessor = nil
	}
	return in.predecessor != nil
}

// finish ends a writer that has gone, once its samples are in the history.
func (in *inlet) finish(now clock.Time) {
	if leaving := in.reader.former.leaving; leaving[in.GUID] == in {
		delete(leaving, in.GUID)
	}
	if stranded := in.Close(); stranded > 0 { // behind a hole that will never be filled
		in.reader.Drops.Add(DropLost, stranded)
	}
	in.loseInstances(now)
}
