package rtps

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestSelectionKeepsItsCountPastItsRoom(t *testing.T) {
	random, s, want := rand.New(rand.NewPCG(1, 2)), &selection{start: 5, base: 5, until: 5}, int64(0)
	for range 2*maxVerdicts + 77 {
		wanted := random.IntN(100) == 0
		s.add(wanted)
		if wanted {
			want++
		}
		if s.has(s.until-1) != wanted {
			t.Fatalf("the verdict on %d has changed", s.until-1)
		}
	}
	for _, unjudged := range []wire.SequenceNumber{0, 100, 1 << 40} {
		s.skipTo(s.until + unjudged)
		want += int64(unjudged)
		if got := s.count(span{s.start, s.until}); got != want || len(s.wanted) > maxVerdicts/64 {
			t.Errorf("%d are wanted, not %d, in %d words", got, want, len(s.wanted))
		}
	}
}

type oddOnly struct{}

func (oddOnly) Passes(c *history.Change) bool { return c.Seq%2 == 1 }

func (p *pair) overheard(seq wire.SequenceNumber, size int) wire.Data {
	return wire.Data{Attributes: wire.Attributes{Seq: seq}, Payload: p.written[seq][:size]}
}

// The reader overhears multicast for others, so it lacks only fragments when the GAP is lost.
func TestRequestForFragmentsOfAWithheldChangeIsAnswered(t *testing.T) {
	for _, durable := range []bool{false, true} {
		eachPair(t, RemoteReader{Reliable: true, Durable: durable, Filter: oddOnly{}}, func(p *pair) {
			p.meet()
			p.write(8)
			p.ends(1)
			p.write(5000)
			p.proxy.HandleDataFrag(&wire.DataFrag{Data: p.overheard(2, 1024), First: 1, FragmentSize: 1024, SampleSize: 5000}, p.now)
			p.run(time.Second)
			p.write(8)
			p.toReader.lose(0)
			p.proxy.HandleData(&Change{Data: p.overheard(3, 8)}, p.now)
			p.ends(1, 3)
		})
	}
}
