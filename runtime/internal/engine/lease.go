package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/qos"
)

func (w *Writer) leaseEnd() clock.Time {
	q := &w.config.QoS
	if q.Liveliness == qos.Automatic || q.Lease == 0 || w.lapsed && q.Liveliness == qos.ManualByTopic {
		return clock.Never
	}
	return w.asserted.Add(q.Lease)
}

func (w *Writer) checkLease(now clock.Time) {
	if at := w.engine.Asserted(); w.config.QoS.Liveliness == qos.ManualByParticipant && at > w.asserted {
		w.asserted, w.lapsed = at, false
	}
	if now < w.leaseEnd() {
		return
	}
	if !w.lapsed {
		w.config.Monitor.LivelinessLost()
	}
	w.asserted, w.lapsed = now, true // another writer may revive it, so look again
}

func (w *Writer) assert(now clock.Time) {
	w.asserted, w.lapsed = now, false
	if w.id.IsUser() {
		w.engine.assert(now)
	}
}

// AssertLiveliness tells the readers that the writer is alive.
func (w *Writer) AssertLiveliness() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sealed {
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

// assert takes a sign of life from the writer itself.
func (in *inlet) assert(now clock.Time) {
	if in.asserted = now; in.lapsed {
		in.checkLease(now)
	}
}

func (in *inlet) leaseEnd() clock.Time {
	if in.lease == 0 {
		return clock.Never
	}
	last := in.asserted
	switch in.liveliness {
	case qos.Automatic:
		last = max(last, in.peer.Heard())
	case qos.ManualByParticipant:
		last = max(last, clock.Time(in.peer.asserted.Load()))
	}
	return last.Add(in.lease)
}

func (in *inlet) checkLease(now clock.Time) {
	end := in.leaseEnd()
	alive := now < end
	if alive {
		in.reader.timer.FireBy(end)
	}
	if alive != in.lapsed {
		return
	}
	in.reader.config.Monitor.LivelinessChanged(in.GUID, alive)
	if in.lapsed = !alive; alive {
		in.peer.lapsed.Add(-1)
	} else {
		in.peer.lapsed.Add(1)
		in.loseInstances(now)
	}
}
