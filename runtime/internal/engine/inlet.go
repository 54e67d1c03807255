package engine

import (
	"cmp"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// RemoteWriter is what a Reader must know of a writer.
type RemoteWriter struct {
	rtps.RemoteWriter
	QoS       qos.Writer
	Address   wire.Locator // of its participant, for users to see
	KeyLayout cdr.KeyLayout
	// HiddenKeys says that its key hashes are MD5, however short the keys.
	HiddenKeys bool
	// Incarnation differs between runs of a participant that keeps its GUID.
	Incarnation int64
	// Ignored has the reader acknowledge all that the writer sends, and deliver none of it.
	Ignored bool
}

// inlet joins one writer to one reader, whose lock guards it.
type inlet struct {
	*rtps.WriterProxy
	reader      *Reader
	peer        *Peer
	source      history.Source
	keyLayout   cdr.KeyLayout
	hiddenKeys  bool
	incarnation int64
	// predecessor is an earlier match with the same writer, whose backlog comes first.
	predecessor *inlet

	touchedBy *pump
	listed    bool // among the reader's blocked
	gone      bool
	rejected  wire.SequenceNumber // the last change that was reported as such
	judged    wire.SequenceNumber // the last change that the filter has seen
	kept      bool                // and its verdict

	liveliness qos.Liveliness
	lease      time.Duration
	asserted   clock.Time
	lapsed     bool
}

func newInlet(r *Reader, peer *Peer, w *RemoteWriter, next wire.SequenceNumber, now clock.Time) *inlet {
	in := &inlet{
		reader: r, peer: peer, keyLayout: w.KeyLayout, hiddenKeys: w.HiddenKeys, incarnation: w.Incarnation,
		liveliness: w.QoS.Liveliness, lease: w.QoS.Lease, asserted: now,
	}
	in.WriterProxy = rtps.NewWriterProxy(&r.shared, w.RemoteWriter, next, in)
	r.timer.FireBy(in.leaseEnd())
	return in
}

func (in *inlet) update(w *RemoteWriter) {
	in.Route = w.Route
	layout := cmp.Or(in.reader.config.QoS.Layout, w.QoS.Layout)
	in.source.Origin = &history.Origin{Writer: w.GUID, Address: w.Address.AddrPort(), Dialect: cdr.Dialect(layout)}
	in.source.Strength, in.source.Lifespan = w.QoS.Strength, w.QoS.Lifespan
}

func (in *inlet) detach() {
	in.gone = true
	in.peer.detach(in)
	if in.lapsed {
		in.peer.lapsed.Add(-1)
	}
}

func (in *inlet) loseInstances(now clock.Time) {
	r := in.reader
	r.history.LoseSource(&in.source, r.wall.at(r.engine, now), now)
	r.fresh = true
}

// answer sends what the writer is owed.
func (in *inlet) answer(now clock.Time) {
	r := in.reader
	if in.Wants(now) {
		out := r.engine.outbox()
		in.Transmit(out, now)
		r.engine.outboxes.Put(out)
	}
	r.timer.FireBy(in.Due())
}

// settle acts on a batch of submessages. Its results are those of Reader.publish.
func (in *inlet) settle(p *pump, now clock.Time) (woke, due bool) {
	r := in.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	if in.touchedBy = nil; r.closed {
		return false, false
	}
	if r.fresh && r.id.IsUser() {
		r.pump = p
		r.engine.deliveries.Add(1)
	}
	if !in.gone {
		in.answer(now)
	}
	return r.publish()
}
