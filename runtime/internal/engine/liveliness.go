package engine

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// writerLiveliness is a writer's lease, as the writer itself or one of its readers keeps it.
type writerLiveliness struct {
	kind     qos.Liveliness
	lease    time.Duration // zero means none
	asserted clock.Time
	lapsed   bool
	// protected says that only what is new, and came under DDS-Security's protection, asserts it.
	protected bool
}

// newestSigns tells a protected writer's new submessages from replays, which carry valid tags too.
type newestSigns struct {
	seq          wire.SequenceNumber
	fragment     uint32
	heartbeat    wire.Count
	hasHeartbeat bool
}

// AssertLiveliness asserts the writers that are manual by participant.
func (e *Engine) AssertLiveliness() { e.assert(e.Now()) }

func (e *Engine) assert(now clock.Time) {
	if e.manualWriters.Load() != 0 {
		e.asserted.Store(int64(now))
		e.OnAssert(now)
	}
}

// Asserted returns when the application last wrote or asserted, while any such writer exists.
func (e *Engine) Asserted() clock.Time { return clock.Time(e.asserted.Load()) }

func (w *Writer) leaseEnd() clock.Time {
	l := &w.liveliness
	if l.kind == qos.Automatic || l.lease == 0 || l.lapsed && l.kind == qos.ManualByTopic {
		return clock.Never
	}
	return l.asserted.Add(l.lease)
}

func (w *Writer) checkLease(now clock.Time) {
	l := &w.liveliness
	if at := w.engine.Asserted(); l.kind == qos.ManualByParticipant && at > l.asserted {
		l.asserted, l.lapsed = at, false
	}
	if now < w.leaseEnd() {
		return
	}
	if !l.lapsed {
		w.config.Monitor.LivelinessLost()
	}
	l.asserted, l.lapsed = now, true // another writer may revive it, so look again
}

func (w *Writer) assert(now clock.Time) {
	w.liveliness.asserted, w.liveliness.lapsed = now, false
	if w.id.IsUser() {
		w.engine.assert(now)
	}
}

// AssertLiveliness tells the readers that the writer is alive.
func (w *Writer) AssertLiveliness() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closing {
		return ErrClosed
	}
	now := w.engine.Now()
	w.assert(now)
	out := w.engine.outbox()
	w.machine.AssertLiveliness(out)
	w.engine.outboxes.Put(out)
	w.schedule(now)
	return nil
}

// assertByChange takes a change, or its fragments from one on, as a sign of life.
func (m *matchedWriter) assertByChange(seq wire.SequenceNumber, fragment uint32, now clock.Time) {
	if n := &m.newest; m.liveliness.protected {
		if seq < n.seq || seq == n.seq && fragment <= n.fragment {
			return
		}
		n.seq, n.fragment = seq, fragment
	}
	m.assert(now)
}

func (m *matchedWriter) assertByHeartbeat(count wire.Count, now clock.Time) {
	if n := &m.newest; m.liveliness.protected {
		if n.hasHeartbeat && !count.After(n.heartbeat) {
			return
		}
		n.heartbeat, n.hasHeartbeat = count, true
	}
	m.assert(now)
}

// assert takes a sign of life from the writer itself.
func (m *matchedWriter) assert(now clock.Time) {
	m.liveliness.asserted = now
	if m.liveliness.lapsed {
		m.checkLease(now)
	}
}

func (m *matchedWriter) leaseEnd() clock.Time {
	l := &m.liveliness
	if l.lease == 0 {
		return clock.Never
	}
	last, signs := l.asserted, &m.peer.anySigns
	if l.protected {
		signs = &m.peer.protectedSigns
	}
	switch l.kind {
	case qos.Automatic:
		last = max(last, clock.Time(signs.heard.Load()))
	case qos.ManualByParticipant:
		last = max(last, clock.Time(signs.asserted.Load()))
	}
	if !l.lapsed {
		last = max(last, m.reader.engine.Resumed())
	}
	return last.Add(l.lease)
}

func (m *matchedWriter) checkLease(now clock.Time) {
	end := m.leaseEnd()
	lapsed := now >= end
	if !lapsed {
		m.timer.FireBy(end)
	}
	if lapsed == m.liveliness.lapsed {
		return
	}
	m.liveliness.lapsed = lapsed
	m.reader.config.Monitor.LivelinessChanged(m.GUID, !lapsed)
	m.peer.setLapsed(m, lapsed && m.liveliness.kind != qos.ManualByTopic)
	if lapsed {
		m.suspendInstances(now)
	} else {
		m.CatchUp()
	}
}
