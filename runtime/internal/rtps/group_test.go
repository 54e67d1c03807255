package rtps

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// trio is a writer and three readers: the first two in one participant, and all on one multicast route.
// It is the Sender of them all, and delivers a datagram to whoever would hear it.
type trio struct {
	*testing.T
	now         clock.Time
	history     *history.Writer
	writer      *Writer
	out         *Outbox
	readers     [3]*member
	inFlight    []flight
	sentData    int // DATA submessages
	undelivered map[wire.GUID]int64
}

type flight struct {
	route    transport.Route
	datagram []byte
}

type member struct {
	RemoteReader
	proxy *WriterProxy
	out   *Outbox
	deaf  bool
	taken []wire.SequenceNumber
	lost  int64
}

func (m *member) Offer(c *Change, _ clock.Time) Outcome {
	m.taken = append(m.taken, c.Seq)
	return Consumed
}

func (m *member) Lose(count int64)          { m.lost += count }
func (m *member) Drop(drops.Cause)          {}
func (m *member) Wake()                     {}
func (m *member) Parted(clock.Time) bool    { return false }
func (m *member) CaughtUp(bool, clock.Time) {}
func (m *member) Validated() bool           { return true }

func routeTo(port uint32) transport.Route {
	route := ethernet
	route.Locator.Port = port
	return route
}

func newTrio(t *testing.T) *trio {
	g := &trio{T: t, now: clock.Time(time.Hour), history: history.NewWriter(history.WriterConfig{Depth: history.Unlimited}), undelivered: map[wire.GUID]int64{}}
	g.out = NewOutbox(wire.Header{Version: wire.Version, Prefix: writerGUID.Prefix}, g)
	g.writer = NewWriter(WriterConfig{
		ID: writerGUID.Entity, AskEvery: 64, Inactive: func(wire.GUID) {},
		Undelivered: func(reader wire.GUID, count int64) { g.undelivered[reader] += count },
	}, &g.history.Log)
	for i, guid := range []wire.GUID{{Prefix: wire.GUIDPrefix{2}, Entity: 0x104}, {Prefix: wire.GUIDPrefix{2}, Entity: 0x204}, {Prefix: wire.GUIDPrefix{3}, Entity: 0x104}} {
		m := &member{RemoteReader: RemoteReader{
			GUID: guid, Route: routeTo(uint32(guid.Prefix[0])), Multicast: routeTo(9), Reliable: true, Encoding: Encoding{Native: true}, MaxSilence: 10 * time.Second,
		}}
		m.out = NewOutbox(wire.Header{Version: wire.Version, Prefix: guid.Prefix}, g)
		m.proxy = NewWriterProxy(&Reader{
			ID: guid.Entity, Buffers: new(buffer.Cache), Lock: new(sync.Mutex), MaxAhead: 1000, MaxAheadBytes: 1 << 20,
			Reassembly: &Reassembly{MaxSampleSize: 1 << 20, MaxMemory: 1 << 20},
		}, RemoteWriter{GUID: writerGUID, Route: routeTo(1), Reliable: true, Native: true}, Resumption{}, m)
		g.readers[i] = m
		g.writer.Match(m.RemoteReader)
	}
	g.run(time.Second)
	return g
}

func (g *trio) Send(route *transport.Route, _ wire.GUIDPrefix, packets []transport.Packet, _ bool) {
	for _, p := range packets {
		g.inFlight = append(g.inFlight, flight{*route, slices.Concat(p.Head, p.Body)})
	}
}

// add puts a change in the log, for some readers or with none for all.
func (g *trio) add(status wire.Status, to ...wire.GUID) {
	key := []byte{byte(g.history.Last())}
	a := wire.Attributes{Timestamp: 1, Status: status}
	if to != nil {
		a.Extras = &wire.Extras{For: to}
	}
	c := g.history.Add(g.history.Register(key, wire.KeyHash{key[0]}), buffer.Get(8), a, g.now)
	if status != 0 {
		g.writer.NoteEnd(c, g.now)
	}
}

func (g *trio) run(d time.Duration) {
	for end := g.now.Add(d); g.now < end; g.now = g.now.Add(time.Millisecond) {
		g.writer.Transmit(g.out, g.now)
		g.history.Release(g.writer.Acked(), g.now)
		flights := g.inFlight
		g.inFlight = nil
		for _, f := range flights {
			g.deliver(f)
		}
		for _, m := range g.readers {
			if m.proxy.Wants(g.now) {
				m.proxy.Transmit(m.out, g.now)
			}
		}
	}
}

func (g *trio) deliver(f flight) {
	var header wire.Header
	var to wire.GUIDPrefix
	p := &pair{T: g.T, now: g.now, writer: g.writer}
	rest, err := header.Parse(f.datagram)
	for s := (wire.Submessage{}); err == nil && len(rest) != 0; {
		rest, err = s.Parse(rest)
		switch s.Kind {
		case wire.KindInfoDst:
			to = wire.GUIDPrefix(s.Body)
		case wire.KindAckNack:
			g.writer.HandleAckNack(header.Prefix, parse[wire.AckNack](p, &s), g.now)
		case wire.KindReceipt:
			g.writer.HandleReceipt(header.Prefix, parse[wire.Receipt](p, &s), g.now)
		case wire.KindData:
			g.sentData++
			g.toReaders(p, f.route, to, parse[Change](p, &s).Reader, &s)
		case wire.KindHeartbeat:
			g.toReaders(p, f.route, to, parse[wire.Heartbeat](p, &s).Reader, &s)
		case wire.KindGap:
			g.toReaders(p, f.route, to, parse[wire.Gap](p, &s).Reader, &s)
		}
	}
	p.check(err)
}

func (g *trio) toReaders(p *pair, route transport.Route, to wire.GUIDPrefix, entity wire.EntityID, s *wire.Submessage) {
	for _, m := range g.readers {
		hears := !m.deaf && (route == m.Route || route == m.Multicast)
		if hears && (to == wire.GUIDPrefix{} || to == m.GUID.Prefix) && (entity == wire.EntityUnknown || entity == m.GUID.Entity) {
			p.proxy = m.proxy
			p.handle(s)
		}
	}
}

func (g *trio) expect(reader int, lost int64, taken ...wire.SequenceNumber) {
	g.Helper()
	if m := g.readers[reader]; !slices.Equal(m.taken, taken) || m.lost != lost {
		g.Errorf("reader %d took %v and lost %d, want %v and %d", reader, m.taken, m.lost, taken, lost)
	}
	if g.writer.Acked() <= g.history.Last() || g.writer.Due() != clock.Never {
		g.Errorf("not at rest: %d of %d are acknowledged", g.writer.Acked()-1, g.history.Last())
	}
}

func TestThreeReadersShareOneDatagram(t *testing.T) {
	g := newTrio(t)
	g.add(0)
	g.add(0)
	g.run(time.Second)
	for reader := range g.readers {
		g.expect(reader, 0, 1, 2)
	}
	if g.sentData != 2 {
		t.Errorf("2 changes took %d DATA submessages", g.sentData)
	}
}

func TestChangeForOneReaderOfAGroup(t *testing.T) {
	for deaf := -1; deaf < 3; deaf++ {
		g := newTrio(t)
		g.add(0)
		g.add(0, g.readers[1].GUID)
		g.add(0, g.readers[2].GUID)
		g.add(0, wire.GUID{Prefix: g.readers[0].GUID.Prefix})
		g.add(0)
		for i, m := range g.readers {
			m.deaf = i == deaf // so that it gets its changes by repair
		}
		g.run(10 * time.Millisecond)
		g.readers[max(deaf, 0)].deaf = false
		g.run(time.Second)
		g.expect(0, 0, 1, 4, 5)
		g.expect(1, 0, 1, 2, 4, 5)
		g.expect(2, 0, 1, 3, 5)

		before := g.sentData
		g.add(0)
		g.run(time.Second)
		if g.sentData != before+1 {
			t.Errorf("afterwards a change for all took %d DATA submessages", g.sentData-before)
		}
	}
}

func TestSilentReaderIsGivenUpAndLaterGetsOnlyTheEnds(t *testing.T) {
	g := newTrio(t)
	silent := g.readers[2]
	silent.deaf = true
	g.add(0)
	g.run(9 * time.Second)
	if g.writer.Acked() != 1 || len(g.undelivered) != 0 {
		t.Fatal("the reader was given up on before its MaxSilence")
	}
	g.run(3 * time.Second)
	g.add(wire.Disposed)
	g.add(0)
	g.run(time.Second)
	silent.deaf = false
	g.run(2 * time.Second)
	g.add(0)
	g.run(time.Second)
	g.expect(0, 0, 1, 2, 3, 4)
	g.expect(2, 2, 2, 4)
	if len(g.undelivered) != 1 || g.undelivered[silent.GUID] != 2 {
		t.Errorf("the writer reported %v", g.undelivered)
	}
}
