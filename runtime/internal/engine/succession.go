package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A writer with a store goes on with the numbers of the writers that had that store before it, and names them.
// A durable reader treats it as the last of those, back from an outage. Each predecessor comes with the number
// up to which the two agree, so that a store which was copied or put back from a backup hides nothing.
// It also comes with a proof, so that a writer which lacks the store cannot have another's changes passed over.

// inherit takes the reader's place, and the instances, from the latest of a writer's predecessors that it knows.
// With none, it returns those of a new writer.
func (r *Reader) inherit(w *RemoteWriter, now clock.Time) (at rtps.Resumption, source *history.Source) {
	if !r.followsStore(w) {
		return at, new(history.Source)
	}
	for _, p := range w.Lineage.Predecessors {
		seal := p.Proof.Seal()
		if m := r.matches[p.Writer]; m != nil && m.seal == seal {
			return m.handOver(p.Seq, now)
		}
		if m := r.draining[p.Writer]; m != nil && m.seal == seal {
			return m.handOver(p.Seq, now)
		}
		if f := r.former.byGUID[p.Writer]; f != nil && f.seal == seal {
			r.former.take(p.Writer)
			return f.at.ForSuccessor(p.Seq), f.source
		}
	}
	return at, new(history.Source)
}

// followsStore reports whether the reader is sent a history that outlives its writer.
func (r *Reader) followsStore(w *RemoteWriter) bool {
	return w.Native && w.Reliable && !w.Ignored && w.QoS.Durability >= qos.Transient && r.config.QoS.Durability != qos.Volatile
}

// handOver leaves the changes before a number to a successor. The match goes on, since the writer is most likely
// dead but may be running on another copy of the store.
func (m *matchedWriter) handOver(until wire.SequenceNumber, now clock.Time) (rtps.Resumption, *history.Source) {
	m.suspendInstances(now)
	source := m.source
	m.source = &history.Source{Origin: source.Origin, Strength: source.Strength, Lifespan: source.Lifespan}
	return m.Supersede(until), source
}
