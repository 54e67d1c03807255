package engine

import (
	"bytes"
	"math"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why a participant drops a datagram or a submessage.
const (
	DropMalformed      drops.Cause = "malformed_packet"
	DropUnmatched      drops.Cause = "from_unmatched_writer"
	DropFragmentedSPDP drops.Cause = "fragmented_announcement"
)

// chore is what is done once a batch is in and no lock is held: one of the two is set.
type chore struct {
	reader       *Reader
	announcement *Announcement
}

func (c chore) do(e *Engine) {
	if c.reader != nil {
		c.reader.serve()
	} else {
		e.announced(c.announcement)
	}
}

// receiver takes datagrams apart and hands the pieces to endpoints. What they owe in
// return is settled once for the whole batch. The pump's lock guards it.
type receiver struct {
	pump     *pump
	callback func([]byte, wire.Locator)

	now   clock.Time
	bytes int
	woke  bool // the batch woke a goroutine

	inlets  []*inlet
	writers []*Writer
	chores  []chore
	done    int

	// The context of the submessage in hand.
	header wire.Header
	from   wire.Locator
	forUs  bool
	change rtps.Change

	// The last look-ups, good while the engine's generation stands.
	generation uint64
	prefix     wire.GUIDPrefix
	peer       *Peer
	writer     wire.EntityID
	matched    []*inlet
}

func (r *receiver) init(p *pump) { r.pump, r.callback = p, r.receive }

// poll takes in a batch, and reports whether there was one.
func (r *receiver) poll() bool {
	last := r.now
	r.bytes, r.woke = 0, false
	if !r.pump.source.Poll(r.callback) {
		return false
	}
	volume := int64(r.bytes)
	if r.now.Sub(last) < spinTime/2 {
		volume += int64(r.pump.volume.Load()) * 15 / 16
	}
	r.pump.volume.Store(int32(min(volume, math.MaxInt32)))
	if b := &r.pump.engine.bundler; len(r.writers) > 1 || len(r.inlets) > 1 {
		b.hold()
		defer b.release()
	}
	for _, w := range r.writers {
		r.woke = w.settle(r.pump, r.now) || r.woke
	}
	for _, in := range r.inlets {
		woke, due := in.settle(r.pump, r.now)
		if r.woke = r.woke || woke; due {
			r.chores = append(r.chores, chore{reader: in.reader})
		}
	}
	clear(r.writers)
	clear(r.inlets)
	r.writers, r.inlets = r.writers[:0], r.inlets[:0]
	return true
}

func (r *receiver) next(c *chore) bool {
	if r.done == len(r.chores) {
		r.chores, r.done = r.chores[:0], 0
		return false
	}
	*c, r.chores[r.done] = r.chores[r.done], chore{}
	r.done++
	return true
}

func (r *receiver) receive(datagram []byte, from wire.Locator) {
	e := r.pump.engine
	if r.bytes == 0 {
		r.now = e.Now()
	}
	r.bytes += len(datagram) + 1
	r.from, r.forUs, r.change.Timestamp = from, true, 0
	rest, err := r.header.Parse(datagram)
	if err == nil {
		r.findPeer()
	}
	// An invalid submessage voids the rest of its datagram.
	for s := (wire.Submessage{}); err == nil && len(rest) != 0; {
		if rest, err = s.Parse(rest); err == nil {
			err = r.interpret(&s, len(datagram))
		}
	}
	if err != nil {
		e.Drops.Add(DropMalformed, 1)
	}
}

func (r *receiver) findPeer() {
	e := r.pump.engine
	if generation := e.generation.Load(); generation != r.generation || r.prefix != r.header.Prefix {
		r.generation, r.prefix, r.peer, r.writer, r.matched = generation, r.header.Prefix, e.peer(r.header.Prefix), wire.EntityUnknown, nil
	}
	if r.peer != nil && r.peer.Heard() != r.now {
		r.peer.heard.Store(int64(r.now))
	}
}

func (r *receiver) interpret(s *wire.Submessage, datagramSize int) (err error) {
	switch s.Kind {
	case wire.KindData:
		if err = r.change.Parse(s); err == nil && r.forUs {
			r.data()
		}
	case wire.KindInfoTS:
		r.change.Timestamp, err = wire.ParseInfoTS(s)
	case wire.KindInfoDst:
		var to wire.GUIDPrefix
		to, err = wire.ParseInfoDst(s)
		r.forUs = to == r.pump.engine.Header.Prefix || to == wire.GUIDPrefix{}
	case wire.KindInfoSrc:
		if r.header, err = wire.ParseInfoSrc(s); err == nil {
			r.change.Timestamp = 0
			r.findPeer()
		}
	case wire.KindInfoReply, wire.KindInfoReplyIP4:
		// Answers go where discovery says: a stray packet must not aim them elsewhere.
		err = new(wire.InfoReply).Parse(s)
	case wire.KindHeaderExtension:
		var x wire.HeaderExtension
		if err = x.Parse(s); int64(x.MessageLength) > int64(datagramSize) {
			err = wire.ErrMalformed
		}
	case wire.KindDataFrag, wire.KindHeartbeat, wire.KindHeartbeatFrag, wire.KindGap:
		if r.forUs {
			err = r.fromWriter(s)
		}
	case wire.KindAckNack, wire.KindNackFrag, wire.KindReceipt:
		if r.forUs && r.peer != nil {
			err = r.fromReader(s)
		}
	}
	return err
}

func (r *receiver) data() {
	c := &r.change
	if c.Writer == wire.EntitySPDPWriter {
		a := &Announcement{r.header, r.from, c.Data}
		a.Payload = bytes.Clone(a.Payload)
		r.chores = append(r.chores, chore{announcement: a})
		return
	}
	if !r.toReaders(c.Endpoints, func(in *inlet) { in.assert(r.now); in.HandleData(c, r.now) }) {
		r.pump.engine.Drops.Add(DropUnmatched, 1)
	}
}

// toReaders calls handle, under its reader's lock, for each match that a submessage is meant for.
func (r *receiver) toReaders(e wire.Endpoints, handle func(*inlet)) (found bool) {
	if r.peer == nil {
		return false
	}
	if e.Writer != r.writer {
		r.writer, r.matched = e.Writer, r.peer.inletsOf(e.Writer)
	}
	for _, in := range r.matched {
		if e.Reader != wire.EntityUnknown && e.Reader != in.reader.id {
			continue
		}
		in.reader.mu.Lock()
		if !in.gone {
			if handle(in); in.touchedBy != r.pump {
				in.touchedBy, r.inlets = r.pump, append(r.inlets, in)
			}
		}
		in.reader.mu.Unlock()
		found = true
	}
	return found
}

func (r *receiver) fromWriter(s *wire.Submessage) (err error) {
	switch s.Kind {
	case wire.KindDataFrag:
		var f wire.DataFrag
		f.Timestamp = r.change.Timestamp
		switch err = f.Parse(s); {
		case err != nil:
		case f.Writer == wire.EntitySPDPWriter:
			r.announcementFragments(&f)
		case !r.toReaders(f.Endpoints, func(in *inlet) { in.assert(r.now); in.HandleDataFrag(&f, r.now) }):
			r.pump.engine.Drops.Add(DropUnmatched, 1)
		}
	case wire.KindHeartbeat:
		var h wire.Heartbeat
		if err = h.Parse(s); err == nil {
			r.toReaders(h.Endpoints, func(in *inlet) {
				if h.Liveliness {
					in.assert(r.now)
				}
				in.HandleHeartbeat(&h, r.now)
			})
		}
	case wire.KindHeartbeatFrag:
		var h wire.HeartbeatFrag
		if err = h.Parse(s); err == nil {
			r.toReaders(h.Endpoints, func(in *inlet) { in.HandleHeartbeatFrag(&h) })
		}
	case wire.KindGap:
		var g wire.Gap
		if err = g.Parse(s); err == nil {
			r.toReaders(g.Endpoints, func(in *inlet) { in.HandleGap(&g, r.now) })
		}
	}
	return err
}

// announcementFragments takes an announcement only if it is whole: nothing is kept for a stranger.
func (r *receiver) announcementFragments(f *wire.DataFrag) {
	if len(f.Payload) != int(f.SampleSize) {
		if e := r.pump.engine; e.Drops.Add(DropFragmentedSPDP, 1) {
			e.Log.Warn("a participant splits its announcement, and is ignored; shorten its user data and properties", "from", r.from, "counter", DropFragmentedSPDP)
		}
		return
	}
	r.change.Data = f.Data
	r.data()
}

func (r *receiver) fromReader(s *wire.Submessage) (err error) {
	switch {
	case s.Kind == wire.KindAckNack:
		var a wire.AckNack
		if err = a.Parse(s); err == nil {
			r.toWriter(a.Writer, func(w *Writer) { w.handleAckNack(r.prefix, &a, r.now) })
		}
	case s.Kind == wire.KindNackFrag:
		var n wire.NackFrag
		if err = n.Parse(s); err == nil {
			r.toWriter(n.Writer, func(w *Writer) { w.machine.HandleNackFrag(r.prefix, &n, r.now) })
		}
	case r.peer.Native:
		var m wire.Receipt
		if err = m.Parse(s); err == nil {
			r.toWriter(m.Writer, func(w *Writer) { w.machine.HandleReceipt(r.prefix, &m, r.now) })
		}
	}
	return err
}

func (r *receiver) toWriter(id wire.EntityID, handle func(*Writer)) {
	found, ok := r.pump.engine.writers.Load(id)
	if !ok {
		return
	}
	r.peer.answeredFrom(r.from)
	w := found.(*Writer)
	w.mu.Lock()
	defer w.mu.Unlock()
	if handle(w); w.touchedBy != r.pump {
		w.touchedBy, r.writers = r.pump, append(r.writers, w)
	}
}
