package engine

import (
	"cmp"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/receive"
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
	// KnowsReaderAs, unless zero, is the id to which it addresses the reader.
	KnowsReaderAs wire.EntityID
	// HiddenKeys says that its key hashes are MD5, however short the keys.
	HiddenKeys bool
	// ProtectedLiveliness says that plain or repeated messages do not assert it.
	ProtectedLiveliness bool
	// LegacyRelated says that the vendor parameter for a related identity means that in its samples.
	LegacyRelated bool
	// OtherVersion says that its type may have values that the reader's has not.
	OtherVersion bool
	// Incarnation differs between runs of a participant that keeps its GUID.
	Incarnation int64
	// AuthenticatedAt is when its participant's handshake ended, or zero. A new run needs a new
	// handshake, so while this stays, a replay cannot pass for a writer that has started again.
	AuthenticatedAt clock.Time
	// Lineage names the writers that had its store before.
	Lineage durable.Lineage
	// Ignored has the reader acknowledge all that the writer sends, and deliver none of it.
	Ignored bool
}

func (w *RemoteWriter) isAuthenticatedAt(t clock.Time) bool { return t != 0 && t == w.AuthenticatedAt }

// matchedWriter joins one writer to one reader, whose lock guards it. It is the Sink of its
// WriterProxy. Each of its parts has a file of its own.
type matchedWriter struct {
	*rtps.WriterProxy
	reader    *Reader
	readerID  wire.EntityID // as the writer knows it
	peer      *Peer         // nil once the match has ended
	source    *history.Source
	timer     *clock.Timer
	inBatchOf *receive.Loop

	incarnation     int64
	authenticatedAt clock.Time
	departure       Departure    // why the match has ended
	seal            durable.Seal // zero unless a successor may go on from it

	keys       keyFormat
	admission  admissionState
	backlog    backlogPlace
	liveliness writerLiveliness
	newest     newestSigns
	faults     faults
}

func (r *Reader) newMatch(w *RemoteWriter, resumed rtps.Resumption, source *history.Source) *matchedWriter {
	m := &matchedWriter{reader: r, source: source, incarnation: w.Incarnation, keys: keyFormat{w.KeyLayout, w.HiddenKeys}}
	if r.followsStore(w) {
		m.seal = w.Lineage.Seal
	}
	m.readerID = cmp.Or(w.KnowsReaderAs, r.id)
	m.admission.legacyRelated = w.LegacyRelated
	m.admission.decodes = w.OtherVersion && r.config.Scratch != nil && !r.config.AnyVersion
	m.faults.promised = w.Reliable && w.QoS.History.Depth() == 0
	m.timer = r.engine.NewTimer(m.tick)
	w.Durable, w.AckAll = r.config.QoS.Durability != qos.Volatile, w.Ignored
	m.WriterProxy = rtps.NewWriterProxy(&r.proxies, w.RemoteWriter, resumed, m)
	return m
}

func (m *matchedWriter) attach(peer *Peer, w *RemoteWriter, now clock.Time) {
	m.peer, m.authenticatedAt = peer, w.AuthenticatedAt
	m.liveliness = writerLiveliness{kind: w.QoS.Liveliness, lease: w.QoS.Lease, asserted: now, protected: w.ProtectedLiveliness}
	if w.Ignored {
		m.liveliness.lease = 0
	} else {
		m.reader.writerCount++
	}
	m.timer.FireBy(m.leaseEnd())
	peer.attach(m)
}

func (m *matchedWriter) detach() {
	if !m.AckAll {
		m.reader.writerCount--
	}
	m.timer.Stop()
	m.peer.detach(m)
	m.peer = nil
}

func (m *matchedWriter) update(w *RemoteWriter) {
	m.SetRoute(w.Route)
	m.MayWithhold = m.MayWithhold || w.MayWithhold
	layout := cmp.Or(m.reader.config.QoS.Layout, w.QoS.Layout)
	m.source.Origin = &history.Origin{Writer: w.GUID, Address: w.Address.AddrPort(), Dialect: cdr.Dialect(layout)}
	m.source.Strength, m.source.Lifespan = w.QoS.Strength, w.QoS.Lifespan
}

// answer sends the ACKNACK that is due, if any, and sets the timer for the next.
func (m *matchedWriter) answer(now clock.Time) {
	if m.peer == nil {
		return
	}
	if m.Wants(now) {
		e := m.reader.engine
		out := e.outbox()
		m.Transmit(out, now)
		e.outboxes.Put(out)
	}
	m.timer.FireBy(m.Due())
}

func (m *matchedWriter) tick(clock.Time) {
	m.reader.change(func(now clock.Time) {
		if m.peer != nil {
			m.checkLease(now)
			m.answer(now)
		}
	})
}

// endBatch acts on a batch of submessages, and reports whether that woke a goroutine.
func (m *matchedWriter) endBatch(loop *receive.Loop, now clock.Time) (woke bool) {
	r := m.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	m.inBatchOf = nil
	if r.closed {
		return false
	}
	if r.news && r.id.IsUser() {
		r.loop = loop
		r.engine.deliveries.Add(1)
	}
	m.answer(now)
	return r.publish(loop)
}

// Wake implements rtps.Sink.
func (m *matchedWriter) Wake() { m.timer.FireBy(m.reader.engine.Now()) }

// Validated implements rtps.Sink.
func (m *matchedWriter) Validated() bool { return m.peer != nil && m.peer.Answered() }
