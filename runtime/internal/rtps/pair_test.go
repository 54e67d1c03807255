package rtps

import (
	"bytes"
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

var (
	writerGUID = wire.GUID{Prefix: wire.GUIDPrefix{1}, Entity: 0x103}
	readerGUID = wire.GUID{Prefix: wire.GUIDPrefix{2}, Entity: 0x104}
	ethernet   = transport.Route{MaxDatagram: 1472, Capacity: 1 << 20}
)

// lane holds the datagrams that are on their way in one direction.
type lane struct{ datagrams [][]byte }

func (l *lane) Send(_ *transport.Route, _ wire.GUIDPrefix, packets []transport.Packet, _ bool) {
	for _, p := range packets {
		l.datagrams = append(l.datagrams, slices.Concat(p.Head, p.Body))
	}
}

func (l *lane) lose(indexes ...int) {
	for _, i := range slices.Backward(indexes) {
		l.datagrams = slices.Delete(l.datagrams, i, i+1)
	}
}

// pair is a writer and a reader, with a clock and a link that a test works by hand.
type pair struct {
	*testing.T
	now                clock.Time
	history            *history.Writer
	writer             *Writer
	remote             RemoteReader
	proxy              *WriterProxy
	toReader, toWriter lane
	writerOut          *Outbox
	readerOut          *Outbox

	written map[wire.SequenceNumber][]byte
	taken   []wire.SequenceNumber
	lost    int64
	drops   map[drops.Cause]int
	proved  []wire.Locator
	full    bool
}

// eachPair runs a scenario between two zdds endpoints, and between two that speak only plain RTPS.
// They are matched, but have exchanged nothing.
func eachPair(t *testing.T, remote RemoteReader, scenario func(*pair)) {
	for name, native := range map[string]bool{"zdds": true, "plain": false} {
		t.Run(name, func(t *testing.T) {
			p := &pair{T: t, now: clock.Time(time.Hour), remote: remote, written: map[wire.SequenceNumber][]byte{}, drops: map[drops.Cause]int{}}
			p.remote.GUID, p.remote.Route, p.remote.Native = readerGUID, ethernet, native
			p.writerOut = NewOutbox(wire.Header{Version: wire.Version, Prefix: writerGUID.Prefix}, &p.toReader)
			p.readerOut = NewOutbox(wire.Header{Version: wire.Version, Prefix: readerGUID.Prefix}, &p.toWriter)
			p.history = history.NewWriter(history.WriterConfig{Depth: 1, Retain: 1})
			p.writer = NewWriter(WriterConfig{
				ID: writerGUID.Entity, AskEvery: 64, Challenges: remote.Unvalidated,
				Validated:   func(_ wire.GUIDPrefix, at wire.Locator) { p.proved = append(p.proved, at) },
				IsValidated: func(wire.GUIDPrefix, wire.Locator) bool { return false },
			}, &p.history.Log)
			p.writer.Match(p.remote)
			p.proxy = NewWriterProxy(&Reader{
				ID: readerGUID.Entity, Buffers: new(buffer.Cache), Lock: new(sync.Mutex), MaxAhead: 1000, MaxAheadBytes: 1 << 20,
				Reassembly: &Reassembly{MaxSampleSize: 1 << 20, MaxMemory: 1 << 20},
			}, RemoteWriter{GUID: writerGUID, Route: ethernet, Reliable: remote.Reliable, Native: native}, Resumption{}, p)
			scenario(p)
		})
	}
}

func (p *pair) Offer(c *Change, _ clock.Time) Outcome {
	if p.full {
		return NoRoom
	}
	if !bytes.Equal(c.Payload, p.written[c.Seq]) {
		p.Errorf("change %d is not what was written", c.Seq)
	}
	p.taken = append(p.taken, c.Seq)
	return Consumed
}

func (p *pair) Lose(count int64)          { p.lost += count }
func (p *pair) Drop(cause drops.Cause)    { p.drops[cause]++ }
func (p *pair) Validated() bool           { return true }
func (p *pair) Parted(clock.Time) bool    { return false }
func (p *pair) Wake()                     {}
func (p *pair) CaughtUp(bool, clock.Time) {}

// add puts a change in the log, in place of any other with its key.
func (p *pair) add(key byte, size int) *history.Change {
	i := p.history.Lookup([]byte{key})
	if i == nil {
		i = p.history.Register([]byte{key}, wire.KeyHash{key})
	}
	payload := buffer.Get(size)
	for n := range payload.Bytes {
		payload.Bytes[n] = byte(n%251) + byte(p.history.Last())
	}
	p.written[p.history.Last()+1] = bytes.Clone(payload.Bytes)
	p.history.Add(i, payload, wire.Attributes{Timestamp: 1}, p.now)
	p.history.Trim()
	return p.history.From(p.history.Last())
}

// write sends a change of each size, in datagrams of its own.
func (p *pair) write(sizes ...int) {
	for _, size := range sizes {
		p.add(byte(p.history.Last()+1), size)
		p.writer.Transmit(p.writerOut, p.now)
	}
}

// run lets time pass on a perfect link, with a round trip each millisecond.
func (p *pair) run(d time.Duration) {
	for end := p.now.Add(d); p.now < end; p.now = p.now.Add(time.Millisecond) {
		p.deliver(&p.toReader)
		if p.proxy.Wants(p.now) {
			p.proxy.Transmit(p.readerOut, p.now)
		}
		if p.deliver(&p.toWriter) || p.now >= p.writer.Due() {
			p.writer.Transmit(p.writerOut, p.now)
		}
	}
}

// meet lets the two get to know each other.
func (p *pair) meet() {
	p.writer.Transmit(p.writerOut, p.now)
	p.run(200 * time.Millisecond)
}

func (p *pair) deliver(l *lane) (some bool) {
	datagrams := l.datagrams
	l.datagrams = nil
	for _, datagram := range datagrams {
		for s, rest := (wire.Submessage{}), datagram[wire.HeaderSize:]; len(rest) != 0; {
			var err error
			rest, err = s.Parse(rest)
			p.check(err)
			p.handle(&s)
		}
	}
	return len(datagrams) != 0
}

func parse[T any, P interface {
	*T
	Parse(*wire.Submessage) error
}](p *pair, s *wire.Submessage) P {
	m := P(new(T))
	p.check(m.Parse(s))
	return m
}

func (p *pair) handle(s *wire.Submessage) {
	switch s.Kind {
	case wire.KindData:
		p.proxy.HandleData(parse[Change](p, s), p.now)
	case wire.KindDataFrag:
		p.proxy.HandleDataFrag(parse[wire.DataFrag](p, s), p.now)
	case wire.KindHeartbeat:
		p.proxy.HandleHeartbeat(parse[wire.Heartbeat](p, s), p.now)
	case wire.KindHeartbeatFrag:
		p.proxy.HandleHeartbeatFrag(parse[wire.HeartbeatFrag](p, s))
	case wire.KindGap:
		p.proxy.HandleGap(parse[wire.Gap](p, s), p.now)
	case wire.KindAckNack:
		p.writer.HandleAckNack(readerGUID.Prefix, parse[wire.AckNack](p, s), p.now)
	case wire.KindNackFrag:
		p.writer.HandleNackFrag(readerGUID.Prefix, parse[wire.NackFrag](p, s), p.now)
	case wire.KindReceipt:
		p.writer.HandleReceipt(readerGUID.Prefix, parse[wire.Receipt](p, s), p.now)
	}
}

func (p *pair) check(err error) {
	if err != nil {
		p.Fatal(err)
	}
}

// ends checks what was taken, and that both sides then rest with nothing held.
func (p *pair) ends(want ...wire.SequenceNumber) {
	p.Helper()
	p.run(time.Second)
	if !slices.Equal(p.taken, want) {
		p.Errorf("took %v, want %v; dropped %v", p.taken, want, p.drops)
	}
	if p.writer.Acked() <= p.history.Last() || p.writer.Due() != clock.Never || p.proxy.Due() != clock.Never {
		p.Errorf("not at rest: %d of %d are acknowledged", p.writer.Acked()-1, p.history.Last())
	}
	if r := p.proxy.reader; r.ahead != 0 || r.aheadBytes != 0 || r.Reassembly.used != 0 {
		p.Errorf("the reader holds %d changes of %d bytes, %d unfinished", r.ahead, r.aheadBytes, r.Reassembly.used)
	}
}

func expect[T comparable](p *pair, what string, got, want T) {
	if got != want {
		p.Helper()
		p.Errorf("%s: got %v, want %v", what, got, want)
	}
}
