package engine

import (
	"cmp"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// formerWriters keeps a writer that was lost and is found again from repeating or overtaking itself.
type formerWriters struct {
	resumeAt, older map[wire.GUID]resumption
	leaving         map[wire.GUID]*inlet // each one's last match, while its backlog waits for room
}

type resumption struct {
	next        wire.SequenceNumber
	incarnation int64
}

// A reader remembers at least the last maxResumptions writers that it lost, and at most twice as many.
const maxResumptions = 4096

const dropResumption drops.Cause = "lost_writer_limit"

// remember returns the writers that it has to forget.
func (f *formerWriters) remember(writer wire.GUID, at resumption) (forgotten map[wire.GUID]resumption) {
	if f.resumeAt == nil || len(f.resumeAt) == maxResumptions {
		forgotten, f.older, f.resumeAt = f.older, f.resumeAt, make(map[wire.GUID]resumption)
	}
	f.resumeAt[writer] = at
	return forgotten
}

// resume returns the first change that is wanted of a writer.
func (f *formerWriters) resume(w *RemoteWriter) wire.SequenceNumber {
	at := cmp.Or(f.resumeAt[w.GUID], f.older[w.GUID])
	delete(f.resumeAt, w.GUID)
	delete(f.older, w.GUID)
	if at.incarnation != w.Incarnation {
		return 1
	}
	return max(at.next, 1)
}

// Match adds a writer, or changes the route and the policies of one that is matched.
func (r *Reader) Match(peer *Peer, w RemoteWriter) {
	peer.Expect(w.Route)
	r.change(func(now clock.Time) {
		in := r.inlets[w.GUID]
		if in == nil {
			in = newInlet(r, peer, &w, r.former.resume(&w), now)
			in.predecessor, r.inlets[w.GUID] = r.former.leaving[w.GUID], in
			peer.attach(in)
		}
		in.update(&w)
		in.answer(now)
	})
}

// Departure says why a match ends.
type Departure uint8

// The ends of a match.
const (
	// Left is for an endpoint that has said goodbye, and so will not return.
	Left Departure = iota
	// Lost is for one that has not been heard for a lease, and may still be running.
	Lost
	// Unmatched is for one that is still there, but no longer fits ours.
	Unmatched
)

// Unmatch removes a writer. What it sent in order is still delivered. If it may come back,
// as after a lost lease, a volatile reader remembers how far it had got.
func (r *Reader) Unmatch(writer wire.GUID, why Departure) {
	mayReturn := why != Left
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
			forgotten := f.remember(writer, resumption{in.Arrived(), in.incarnation})
			if len(forgotten) != 0 && r.Drops.Add(dropResumption, len(forgotten)) {
				r.engine.Log.Warn("a reader has lost so many writers that it forgets the oldest, which may repeat samples if they return; more are only counted",
					"reader", r.GUID(), "counter", dropResumption)
			}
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
