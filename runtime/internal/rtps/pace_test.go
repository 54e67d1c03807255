package rtps

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// plainPair is eachPair for what zdds readers are spared.
func plainPair(t *testing.T, remote RemoteReader, scenario func(*pair)) {
	eachPair(t, remote, func(p *pair) {
		if !p.remote.Native {
			p.meet()
			scenario(p)
		}
	})
}

func (l *lane) size() (bytes int) {
	for _, d := range l.datagrams {
		bytes += len(d)
	}
	return bytes
}

// sendPaced lets the writer send all that it will unasked, in bursts that a socket buffer holds.
func (p *pair) sendPaced() {
	p.Helper()
	for before := 0; ; {
		p.writer.Transmit(p.writerOut, p.now)
		if burst := p.toReader.size() - before; burst > 100<<10 {
			p.Fatalf("%d bytes were sent at once", burst)
		}
		if !p.writer.readers[0].pace.waiting {
			return
		}
		before, p.now = p.toReader.size(), p.writer.Due()
	}
}

func TestLargeChangeIsPaced(t *testing.T) {
	for _, remote := range []RemoteReader{reliable, {}} {
		plainPair(t, remote, func(p *pair) {
			p.add(1, 1_000_000)
			began := p.now
			p.sendPaced()
			expect(p, "it took about 9 ms", (p.now.Sub(began)-9*time.Millisecond).Abs() < time.Millisecond, true)
			p.ends(1)
			expect(p, "repairs", p.writer.Repairs, 0)
		})
	}
}

func TestRequestForFragmentsIsAnsweredWhole(t *testing.T) {
	plainPair(t, reliable, func(p *pair) {
		p.add(1, 1_000_000)
		p.sendPaced()
		p.toReader.datagrams = nil
		p.now = p.now.Add(time.Second)
		for range 2 { // with one count, as from Dust DDS
			request := wire.NackFrag{Endpoints: p.proxy.endpoints(), Seq: 1}
			request.Missing.Base = 100
			for n := range wire.FragmentNumber(wire.SetSpan) {
				request.Missing.Add(100 + n)
			}
			p.writer.HandleNackFrag(readerGUID.Prefix, &request, p.now)
			p.sendPaced()
			expect(p, "fragments", p.toReader.size()/usualFragment >= wire.SetSpan, true)
			p.toReader.datagrams, p.now = nil, p.now.Add(10*time.Millisecond)
		}
	})
}

func TestBestEffortChangeIsFinishedThoughReplaced(t *testing.T) {
	plainPair(t, RemoteReader{}, func(p *pair) {
		p.writer.config.KeepsLast = true
		for range 3 {
			p.add(1, 500_000)
			p.writer.Transmit(p.writerOut, p.now)
		}
		p.ends(1, 3)
		expect(p, "a change is still pinned", p.writer.readers[0].pinned.Payload != nil, false)
	})
}

func TestOneFragmentInEachSubmessage(t *testing.T) {
	plainPair(t, RemoteReader{Reliable: true, Encoding: Encoding{OneFragment: true}}, func(p *pair) {
		p.remote.Route.MaxDatagram = 65000
		p.writer.Match(p.remote)
		p.add(1, 100*usualFragment)
		p.sendPaced()
		expect(p, "there is a datagram for each fragment", len(p.toReader.datagrams) >= 100, true)
		p.ends(1)
	})
}

func TestEarlyRepairSendsOnlyWhatIsLost(t *testing.T) {
	plainPair(t, RemoteReader{Reliable: true, RepairsEarly: true}, func(p *pair) {
		p.add(1, 1_000_000)
		p.writer.Transmit(p.writerOut, p.now)
		p.toReader.lose(3, 4)
		p.deliver(&p.toReader)
		p.proxy.Transmit(p.readerOut, p.now)
		p.now = p.now.Add(time.Millisecond)
		p.writer.Transmit(p.writerOut, p.now) // this crosses the request
		p.run(2 * time.Millisecond)
		expect(p, "repairs while it is being sent", p.writer.Repairs, 1)
		expect(p, "it is being sent", p.writer.readers[0].midChange(), true)
		p.ends(1)
		expect(p, "duplicates", p.drops[DropDuplicate], 0)
	})
}

func TestRequestForTheNextFragmentDrawsTheRest(t *testing.T) {
	plainPair(t, RemoteReader{Reliable: true, AsksForNextFragment: true}, func(p *pair) {
		p.add(1, 40*usualFragment)
		p.sendPaced()
		p.toReader.datagrams = p.toReader.datagrams[:10]
		p.toReader.lose(3)
		for _, n := range []wire.FragmentNumber{4, 11, 12} {
			p.now = p.now.Add(time.Second)
			request := wire.NackFrag{Endpoints: p.proxy.endpoints(), Seq: 1, Count: wire.Count(n)}
			request.Missing.Base = n
			request.Missing.Add(n)
			p.writer.HandleNackFrag(readerGUID.Prefix, &request, p.now)
			p.sendPaced()
			p.deliver(&p.toReader)
		}
		expect(p, "changes taken after two requests for the end", len(p.taken), 1)
		expect(p, "duplicates", p.drops[DropDuplicate], 0)
	})
}

func TestPaceNearsAnOverflowCarefully(t *testing.T) {
	const readerTakes, change = 400e6, 6_000_000
	p, overflows := pacer{rate: initialPace}, 0
	for range 100 {
		p.sent, p.limited = change, true
		if p.rate > readerTakes {
			p.lost = change / 3
			overflows++
		}
		p.endRound()
	}
	if overflows > 12 || p.rate < readerTakes/2 {
		t.Errorf("%d of 100 changes overflowed, and the pace is %.0f MB/s", overflows, p.rate/1e6)
	}
}
