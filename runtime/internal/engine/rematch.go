package engine

import (
	"container/list"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const dropFormerWriter drops.Cause = "lost_writer_limit"

// Match adds a writer, or changes the route and the policies of one that is matched.
func (r *Reader) Match(peer *Peer, w RemoteWriter) {
	peer.Expect(w.Route)
	r.change(func(now clock.Time) {
		m := r.matches[w.GUID]
		if m == nil {
			m = r.startMatch(&w, now)
			m.attach(peer, &w, now)
			m.CatchUp()
			r.matches[w.GUID] = m
			r.waiters.wakeAll()
		}
		m.update(&w)
		m.answer(now)
	})
}

// startMatch goes on from the reader's last match with the same writer, if there was one.
func (r *Reader) startMatch(w *RemoteWriter, now clock.Time) *matchedWriter {
	if m := r.draining[w.GUID]; m != nil && m.incarnation == w.Incarnation && m.AckAll == w.Ignored {
		delete(r.draining, w.GUID)
		m.SameRun = w.isAuthenticatedAt(m.authenticatedAt)
		m.Rematch(m.departure == Lost)
		return m
	} else if m != nil {
		m.finish(now)
	}
	if f := r.former.byGUID[w.GUID]; f != nil && f.incarnation == w.Incarnation && !w.Ignored {
		r.former.take(w.GUID)
		w.SameRun = w.isAuthenticatedAt(f.authenticatedAt)
		m := r.newMatch(w, f.at, f.source)
		m.newest = f.newest
		return m
	}
	at, source := r.inherit(w, now)
	if f := r.former.take(w.GUID); f != nil {
		r.history.ForgetSource(f.source)
	}
	return r.newMatch(w, at, source)
}

// Unmatch removes a writer. What it sent in order is still delivered.
func (r *Reader) Unmatch(writer wire.GUID, why Departure) {
	r.change(func(now clock.Time) {
		m := r.matches[writer]
		if m == nil {
			return
		}
		delete(r.matches, writer)
		m.detach()
		m.departure = why
		if m.Waiting() == nil {
			m.finish(now)
			return
		}
		if r.draining == nil {
			r.draining = make(map[wire.GUID]*matchedWriter)
		}
		r.draining[writer] = m
	})
}

// finish ends a match once its samples are in the history. It reports those that will now never
// be, and remembers where it left off if the writer may come back.
func (m *matchedWriter) finish(now clock.Time) {
	r := m.reader
	delete(r.draining, m.GUID)
	m.leaveQueue()
	at, missing := m.End(m.departure == Lost)
	if missing > 0 && m.departure != Unmatched {
		m.Lose(missing)
	}
	if m.departure == Left && m.seal == (durable.Seal{}) || !r.id.IsUser() || m.AckAll {
		r.history.LoseSource(m.source, r.timestamp(now), now)
		r.history.ForgetSource(m.source)
		r.news = true
	} else {
		m.suspendInstances(now)
		r.remember(&formerWriter{guid: m.GUID, incarnation: m.incarnation, authenticatedAt: m.authenticatedAt, at: at, seal: m.seal, newest: m.newest, source: m.source, since: now})
	}
	r.checkStall(now)
}

// suspendInstances gives up the instances of a writer that may come back.
func (m *matchedWriter) suspendInstances(now clock.Time) {
	r := m.reader
	r.news = true
	if !m.Suspend() {
		r.history.LoseSource(m.source, r.timestamp(now), now)
		return
	}
	r.history.SuspendSource(m.source, r.timestamp(now), now)
}

// CaughtUp implements rtps.Sink.
func (m *matchedWriter) CaughtUp(complete bool, now clock.Time) {
	r := m.reader
	r.history.RestoreSource(m.source, complete, r.timestamp(now), now)
	r.news = true
}

// Parted implements rtps.Sink.
func (m *matchedWriter) Parted(now clock.Time) bool {
	r := m.reader
	r.history.SuspendSource(m.source, r.timestamp(now), now)
	r.news = true
	return m.source.Suspended() != 0
}

// formerWriter keeps a writer that is found again from repeating itself, and lets the reader count what it missed.
type formerWriter struct {
	guid            wire.GUID
	incarnation     int64
	authenticatedAt clock.Time
	at              rtps.Resumption
	seal            durable.Seal
	newest          newestSigns
	source          *history.Source
	since           clock.Time
	suspended       int // the instances that are remembered for it

	inAll, inRecent *list.Element
}

// formerWriters lists them oldest first.
type formerWriters struct {
	byGUID    map[wire.GUID]*formerWriter
	all       list.List
	recent    list.List // those whose instances are remembered
	suspended int
}

// take removes a writer and returns it, or nil.
func (all *formerWriters) take(guid wire.GUID) *formerWriter {
	f := all.byGUID[guid]
	if f != nil {
		delete(all.byGUID, guid)
		all.all.Remove(f.inAll)
		all.age(f)
	}
	return f
}

// age stops counting a writer's instances.
func (all *formerWriters) age(f *formerWriter) {
	if f.inRecent != nil {
		all.recent.Remove(f.inRecent)
		all.suspended -= f.suspended
		f.inRecent = nil
	}
}

func (r *Reader) remember(f *formerWriter) {
	all := &r.former
	if all.byGUID == nil {
		all.byGUID = make(map[wire.GUID]*formerWriter)
	}
	if len(all.byGUID) == maxFormerWriters {
		oldest := all.take(all.all.Front().Value.(*formerWriter).guid)
		r.history.ForgetSource(oldest.source)
		if r.Drops.Add(dropFormerWriter, 1) {
			r.engine.Log.Warn("a reader has lost so many writers that it forgets the oldest, which may repeat samples if they return; more are only counted",
				"reader", r.GUID(), "counter", dropFormerWriter)
		}
	}
	all.byGUID[f.guid] = f
	f.inAll = all.all.PushBack(f)
	f.suspended = f.source.Suspended()
	if f.suspended != 0 {
		f.inRecent = all.recent.PushBack(f)
		all.suspended += f.suspended
		r.forgetOldInstances(f.since)
	}
}

// forgetOldInstances gives up those of writers that have been away too long, or that make way for later ones.
func (r *Reader) forgetOldInstances(now clock.Time) {
	all := &r.former
	for all.recent.Len() != 0 {
		f := all.recent.Front().Value.(*formerWriter)
		tooMany := all.suspended > maxSuspendedInstances && all.recent.Len() > 1
		if due := f.since.Add(rtps.RecoveryTime); now < due && !tooMany {
			r.timer.FireBy(due)
			return
		}
		all.age(f)
		r.history.ForgetSource(f.source)
	}
}
