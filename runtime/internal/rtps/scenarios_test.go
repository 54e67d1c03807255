package rtps

import (
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

var reliable, bestEffort = RemoteReader{Reliable: true}, RemoteReader{}

// large takes 15 fragments.
const large = 20_000

func TestOnlyWhatIsLostIsRepaired(t *testing.T) {
	for name, lost := range map[string][]int{"the first": {0}, "some between": {1, 2}, "the last": {3}, "all": {0, 1, 2, 3}} {
		t.Run(name, func(t *testing.T) {
			eachPair(t, reliable, func(p *pair) {
				p.meet()
				p.write(8, 8, 8, 8)
				p.toReader.lose(lost...)
				p.ends(1, 2, 3, 4)
				expect(p, "repairs", p.writer.Repairs, uint64(len(lost)))
			})
		})
	}
}

func TestLostRepairIsAskedForAgain(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		p.write(8, 8)
		for range 3 {
			p.toReader.lose(0)
			for n := 0; n == 0 || n < 100 && len(p.toReader.datagrams) == 0; n++ {
				p.run(time.Millisecond)
			}
		}
		p.ends(1, 2)
	})
}

func TestReorderedAndRepeatedDatagramsNeedNoRepair(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		p.write(8, large, 8, 3000)
		slices.Reverse(p.toReader.datagrams)
		p.toReader.datagrams = slices.Repeat(p.toReader.datagrams, 2)
		p.ends(1, 2, 3, 4)
		expect(p, "repairs", p.writer.Repairs, 0)
	})
}

func TestBestEffortSkipsWhatIsLate(t *testing.T) {
	eachPair(t, bestEffort, func(p *pair) {
		p.meet()
		p.write(8, 8, 8, 8)
		d := p.toReader.datagrams
		d[1], d[2] = d[2], d[1]
		p.ends(1, 3, 4)
		expect(p, "lost", p.lost, 1)
	})
}

func TestGapCoversWhatIsReplacedOrForOthers(t *testing.T) {
	for _, lost := range [][]int{nil, {0}} {
		eachPair(t, reliable, func(p *pair) {
			p.meet()
			p.add('a', 8)
			p.add('b', 8)
			p.add('c', 8).Extras = wire.ForParticipant(wire.GUIDPrefix{9}).Extras
			p.add('b', 8)
			p.writer.Transmit(p.writerOut, p.now)
			p.toReader.lose(lost...)
			p.ends(1, 4)
			expect(p, "lost", p.lost, 0)
		})
	}
}

func TestGapLongerThanAReaderAsks(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		p.write(8)
		for range 2 * gapReach {
			p.add('b', 8)
		}
		p.writer.Transmit(p.writerOut, p.now)
		p.toReader.lose(0)
		p.ends(1, 1+2*gapReach)
	})
}

func TestChangeReplacedBeforeItsRepairIsGivenUp(t *testing.T) {
	for _, size := range []int{8, large} {
		eachPair(t, reliable, func(p *pair) {
			p.meet()
			p.write(size)
			p.toReader.lose(0)
			p.add(1, 8)
			p.writer.Transmit(p.writerOut, p.now)
			p.ends(2)
			expect(p, "lost", p.lost, 1)
		})
	}
}

func TestOnlyLostFragmentsAreRepaired(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		p.write(large)
		p.toReader.lose(0, 7, 14)
		p.ends(1)
		expect(p, "repairs", p.writer.Repairs, 3)
		expect(p, "duplicates", p.drops[DropDuplicate], 0)
	})
}

func TestRouteNarrowsWithinAChange(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		p.write(10 * large)
		p.toReader.lose(3)
		p.remote.Route.MaxDatagram = 1232
		p.writer.Match(p.remote)
		p.ends(1)
	})
}

func TestStreamGoesOnPastAChangeThatIsTooLarge(t *testing.T) {
	for _, remote := range []RemoteReader{reliable, bestEffort} {
		eachPair(t, remote, func(p *pair) {
			p.proxy.reader.Reassembly.MaxSampleSize = 1000
			p.meet()
			p.write(large, 8, 1200, 8)
			p.ends(2, 4)
			expect(p, "refused", p.drops[DropTooLarge], 2)
			expect(p, "lost", p.lost, 2)
		})
	}
}

func TestChangeThatIsTooLargeCountsOnceWhileItWaits(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.proxy.reader.Reassembly.MaxSampleSize = 1000
		p.meet()
		p.write(8, 1200, large)
		p.toReader.lose(0)
		p.toReader.datagrams = slices.Repeat(p.toReader.datagrams, 2)
		p.ends(1)
		expect(p, "refused", p.drops[DropTooLarge], 2)
		expect(p, "lost", p.lost, 2)
	})
}

func TestUnfinishedChangeKeepsNoLaterOneOut(t *testing.T) {
	for name, limit := range map[string]func(*Reader){
		"out of order": func(r *Reader) { r.MaxAheadBytes = large },
		"reassembly":   func(r *Reader) { r.Reassembly.MaxMemory = large },
	} {
		t.Run(name, func(t *testing.T) {
			for remote, want := range map[RemoteReader][]wire.SequenceNumber{reliable: {1, 2, 3}, bestEffort: {2, 3}} {
				eachPair(t, remote, func(p *pair) {
					limit(p.proxy.reader)
					p.meet()
					p.write(large, large, large)
					p.toReader.lose(1)
					p.ends(want...)
				})
			}
		})
	}
}

func TestChangeThatIsDueTakesTheMemoryOfALaterOne(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.proxy.reader.Reassembly.MaxMemory = large
		p.meet()
		p.write(large)
		p.toReader.datagrams = nil
		p.write(large)
		p.toReader.lose(1)
		p.run(50 * time.Millisecond)
		expect(p, "taken in 50 ms", len(p.taken), 2)
		p.ends(1, 2)
	})
}

func TestFullReaderHoldsTheWriterBack(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.proxy.reader.MaxAhead = 2
		p.meet()
		p.full = true
		p.write(8, large, 8, 8)
		p.run(time.Second)
		expect(p, "first unacknowledged", p.writer.Acked(), 1)
		expect(p, "repairs", p.writer.Repairs, 0)
		p.full = false
		p.proxy.Deliver(p.now)
		p.ends(1, 2, 3, 4)
	})
}

var challenged = RemoteReader{Reliable: true, Durable: true, Unvalidated: true}

func TestChallengeIsPassedInOneRoundTrip(t *testing.T) {
	eachPair(t, challenged, func(p *pair) {
		p.write(8)
		p.run(time.Millisecond)
		expect(p, "proofs", len(p.proved), 1)
		p.ends(challengeSpan + 1)
	})
}

func TestAnswerFromTheLastAddressProvesNothingOfTheNext(t *testing.T) {
	eachPair(t, challenged, func(p *pair) {
		p.write(8)
		p.deliver(&p.toReader)
		p.proxy.Transmit(p.readerOut, p.now)
		p.remote.Route.Locator.Address[15] = 7
		p.writer.Match(p.remote)
		p.deliver(&p.toWriter)
		expect(p, "proofs", len(p.proved), 0)

		p.writer.Transmit(p.writerOut, p.now)
		p.ends(challengeSpan + 1)
		expect(p, "proved at the next", slices.Equal(p.proved, []wire.Locator{p.remote.Route.Locator}), true)
	})
}

func TestRepairByAWriterThatIgnoresFinalRequests(t *testing.T) {
	plainPair(t, reliable, func(p *pair) {
		p.proxy.IgnoresFinalRequests = true
		p.write(100, 100)
		p.toReader.lose(0)
		p.deliver(&p.toReader)
		p.proxy.Transmit(p.readerOut, p.now)
		var s wire.Submessage
		_, err := s.Parse(p.toWriter.datagrams[0][wire.HeaderSize+wire.InfoDstSize:])
		p.check(err)
		expect(p, "the request is final", parse[wire.AckNack](p, &s).Final, false)
		p.ends(1, 2)
	})
}
