package rtps

import (
	"math/rand/v2"
	"testing"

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
