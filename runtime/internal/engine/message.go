package engine

import (
	"bytes"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/receive"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why a participant drops a datagram or a submessage.
const (
	DropMalformed      drops.Cause = "malformed_packet"
	DropUnmatched      drops.Cause = "from_unmatched_writer"
	DropFragmentedSPDP drops.Cause = "fragmented_announcement"
)

// messageReceiver takes the datagrams of one receive loop apart, and hands the submessages to
// endpoints (RTPS 2.5, 8.3.4). They answer once for the whole batch.
type messageReceiver struct {
	engine *Engine
	loop   *receive.Loop
	now    clock.Time

	// The endpoints that the batch has reached.
	matches []*matchedWriter
	writers []*Writer
	// newcomers are the unknown participants that have announced themselves in the batch.
	newcomers []wire.GUIDPrefix

	// The context of the submessage in hand.
	header wire.Header
	from   wire.Locator
	forUs  bool
	change rtps.Change
	// attached is the payload of the datagram's first DATA, if that lies in shared memory.
	attached *buffer.Buffer

	last lookup
	// locked is the reader whose lock is held, or nil. That of a reader with a handler is kept for a run
	// of changes within one datagram, since no taker waits for it.
	locked *Reader
}

// lookup is the latest way from a GUID to its readers. It holds while the engine's generation stands.
type lookup struct {
	generation uint64
	prefix     wire.GUIDPrefix
	peer       *Peer
	writer     wire.EntityID
	matches    []*matchedWriter
}

// Datagram implements receive.Consumer.
func (r *messageReceiver) Datagram(datagram []byte, from wire.Locator, now clock.Time) {
	r.now, r.from, r.forUs, r.change.Timestamp = now, from, true, 0
	r.attached = r.loop.Attached()
	rest, err := r.header.Parse(datagram)
	if err == nil {
		r.findPeer()
	}
	// What follows an announcement waits until discovery has read that. Dropping it would cost a round trip or a retry.
	if err == nil && r.last.peer == nil && r.attached == nil && slices.Contains(r.newcomers, r.header.Prefix) {
		r.loop.Postpone(datagram, from)
		return
	}
	// An invalid submessage voids the rest of its datagram.
	for s := (wire.Submessage{}); err == nil && len(rest) != 0; {
		rest, err = s.Parse(rest)
		if err == nil {
			err = r.interpret(&s, len(datagram))
		}
	}
	r.lock(nil)
	if err != nil && !wire.IsPing(datagram) {
		r.engine.Drops.Add(DropMalformed, 1)
	}
}

// lock gives up the reader's lock that is held, and takes another's, unless that is nil.
func (r *messageReceiver) lock(reader *Reader) {
	if r.locked != nil {
		r.locked.mu.Unlock()
	}
	r.locked = reader
	if reader != nil {
		reader.mu.Lock()
	}
}

// EndBatch implements receive.Consumer.
func (r *messageReceiver) EndBatch(now clock.Time) (woke bool) {
	if b := &r.engine.bundler; len(r.writers) > 1 || len(r.matches) > 1 {
		b.hold()
		defer b.release()
	}
	for _, w := range r.writers {
		woke = w.endBatch(r.loop, now) || woke
	}
	for _, m := range r.matches {
		woke = m.endBatch(r.loop, now) || woke
	}
	clear(r.writers)
	clear(r.matches)
	r.writers, r.matches, r.newcomers = r.writers[:0], r.matches[:0], r.newcomers[:0]
	return woke
}

func (r *messageReceiver) findPeer() {
	generation := r.engine.generation.Load()
	if generation != r.last.generation || r.last.prefix != r.header.Prefix {
		r.last = lookup{generation: generation, prefix: r.header.Prefix, peer: r.engine.peer(r.header.Prefix)}
	}
	if p := r.last.peer; p != nil && p.Heard() != r.now {
		p.anySigns.heard.Store(int64(r.now))
	}
}

func (r *messageReceiver) interpret(s *wire.Submessage, datagramSize int) (err error) {
	if s.Kind != wire.KindData && s.Kind != wire.KindInfoTS {
		r.lock(nil)
	}
	switch s.Kind {
	case wire.KindData:
		err = r.change.Parse(s)
		r.change.Owner = nil
		if a := r.attached; a != nil && r.change.Writer.IsUser() {
			r.change.Payload, r.change.Owner, r.attached = a.Bytes, a.Owner(), nil
		}
		if err == nil && r.forUs {
			r.data()
		}
	case wire.KindInfoTS:
		r.change.Timestamp, err = wire.ParseInfoTS(s)
	case wire.KindInfoDst:
		var to wire.GUIDPrefix
		to, err = wire.ParseInfoDst(s)
		r.forUs = to == r.engine.Header.Prefix || to == wire.GUIDPrefix{}
	case wire.KindInfoSrc:
		r.header, err = wire.ParseInfoSrc(s)
		if err == nil {
			r.change.Timestamp = 0
			r.findPeer()
		}
	case wire.KindInfoReply, wire.KindInfoReplyIP4:
		// Answers go where discovery says: a stray packet must not aim them elsewhere.
		err = new(wire.InfoReply).Parse(s)
	case wire.KindHeaderExtension:
		var x wire.HeaderExtension
		err = x.Parse(s)
		if int64(x.MessageLength) > int64(datagramSize) {
			err = wire.ErrMalformed
		}
	case wire.KindDataFrag, wire.KindHeartbeat, wire.KindHeartbeatFrag, wire.KindGap:
		if r.forUs {
			err = r.fromWriter(s)
		}
	case wire.KindAckNack, wire.KindNackFrag, wire.KindReceipt:
		if r.forUs && r.last.peer != nil {
			err = r.fromReader(s)
		}
	case wire.KindPad:
	default:
		if r.forUs && r.last.peer != nil {
			err = r.extension(s)
		}
	}
	return err
}

func (r *messageReceiver) data() {
	c := &r.change
	if c.Writer == wire.EntitySPDPWriter {
		r.announcement(c.Data)
		return
	}
	found := r.toReaders(c.Endpoints, func(m *matchedWriter) {
		m.assertByChange(c.Seq, 0, r.now)
		m.HandleData(c, r.now)
	})
	if !found {
		r.engine.Drops.Add(DropUnmatched, 1)
	}
}

func (r *messageReceiver) dataFrag(f *wire.DataFrag) {
	if f.Writer != wire.EntitySPDPWriter {
		found := r.toReaders(f.Endpoints, func(m *matchedWriter) {
			m.assertByChange(f.Seq, uint32(f.First), r.now)
			m.HandleDataFrag(f, r.now)
		})
		if !found {
			r.engine.Drops.Add(DropUnmatched, 1)
		}
		return
	}
	// An announcement is taken only if it is whole, since nothing is kept for a sender that is not known.
	if len(f.Payload) == int(f.SampleSize) {
		r.announcement(f.Data)
	} else if r.engine.Drops.Add(DropFragmentedSPDP, 1) {
		r.engine.Log.Warn("a participant splits its announcement, and is ignored; shorten its user data and properties", "from", r.from, "counter", DropFragmentedSPDP)
	}
}

func (r *messageReceiver) announcement(d wire.Data) {
	r.lock(nil)
	e, a := r.engine, &Announcement{r.header, r.from, d}
	a.Payload = bytes.Clone(a.Payload)
	if r.last.peer == nil && len(r.newcomers) < maxNewcomers {
		r.newcomers = append(r.newcomers, r.header.Prefix)
	}
	r.loop.Schedule(&receive.Task{Run: func() receive.Work {
		e.bundler.hold()
		defer e.bundler.release()
		e.announced(a)
		return receive.Work{Calls: 1}
	}})
}

func (r *messageReceiver) fromWriter(s *wire.Submessage) error {
	switch s.Kind {
	case wire.KindDataFrag:
		var f wire.DataFrag
		f.Timestamp = r.change.Timestamp
		if err := f.Parse(s); err != nil {
			return err
		}
		r.dataFrag(&f)
	case wire.KindHeartbeat:
		var h wire.Heartbeat
		if err := h.Parse(s); err != nil {
			return err
		}
		r.toReaders(h.Endpoints, func(m *matchedWriter) {
			if h.Liveliness {
				m.assertByHeartbeat(h.Count, r.now)
			}
			m.HandleHeartbeat(&h, r.now)
		})
	case wire.KindHeartbeatFrag:
		var h wire.HeartbeatFrag
		if err := h.Parse(s); err != nil {
			return err
		}
		r.toReaders(h.Endpoints, func(m *matchedWriter) { m.HandleHeartbeatFrag(&h) })
	case wire.KindGap:
		var g wire.Gap
		if err := g.Parse(s); err != nil {
			return err
		}
		r.toReaders(g.Endpoints, func(m *matchedWriter) { m.HandleGap(&g, r.now) })
	}
	return nil
}

// toReaders calls handle, under its reader's lock, for each match that a submessage is meant for.
func (r *messageReceiver) toReaders(e wire.Endpoints, handle func(*matchedWriter)) (found bool) {
	last := &r.last
	if last.peer == nil {
		return false
	}
	if e.Writer != last.writer {
		r.lock(nil)
		last.writer, last.matches = e.Writer, last.peer.matchesOf(e.Writer)
	}
	for _, m := range addressed(last.matches, e.Reader) {
		found = true
		if r.locked != m.reader {
			r.lock(m.reader)
		}
		if m.peer != nil {
			handle(m)
			if m.inBatchOf != r.loop {
				m.inBatchOf = r.loop
				r.matches = append(r.matches, m)
			}
		}
		if m.reader.calls.handler.Load() == nil {
			r.lock(nil)
		}
	}
	return found
}

func (r *messageReceiver) fromReader(s *wire.Submessage) error {
	from := r.last.prefix
	switch {
	case s.Kind == wire.KindAckNack:
		var a wire.AckNack
		if err := a.Parse(s); err != nil {
			return err
		}
		r.toWriter(a.Writer, func(w *Writer) { w.handleAckNack(from, &a, r.now) })
	case s.Kind == wire.KindNackFrag:
		var n wire.NackFrag
		if err := n.Parse(s); err != nil {
			return err
		}
		r.toWriter(n.Writer, func(w *Writer) { w.machine.HandleNackFrag(from, &n, r.now) })
	case r.last.peer.Native:
		var m wire.Receipt
		if err := m.Parse(s); err != nil {
			return err
		}
		r.toWriter(m.Writer, func(w *Writer) { w.machine.HandleReceipt(from, &m, r.now) })
	default:
		return r.extension(s)
	}
	return nil
}

func (r *messageReceiver) toWriter(id wire.EntityID, handle func(*Writer)) {
	found, ok := r.engine.writers.Load(id)
	if !ok {
		return
	}
	r.last.peer.answeredFrom(r.from)
	w := found.(*Writer)
	w.mu.Lock()
	defer w.mu.Unlock()
	handle(w)
	if w.inBatchOf != r.loop {
		w.inBatchOf = r.loop
		r.writers = append(r.writers, w)
	}
}
