package secureconn

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestReplayWindowTakesEachCounterOnce(t *testing.T) {
	const sure = (replayWindowWords - 1) * 64 // how far behind a new counter is always taken
	for _, start := range []uint64{0, 1<<63 - 5000, math.MaxUint64 - 5000} {
		random, w, seen, newest := rand.New(rand.NewPCG(start, 1)), new(replayWindow), map[int64]bool{}, int64(0)
		for range 50_000 {
			n := newest - random.Int64N(2*sure)
			switch random.IntN(1000) {
			case 0:
				n = newest + random.Int64N(3*sure)
			case 1, 2, 3, 4, 5, 6, 7, 8, 9:
				n = newest + random.Int64N(100)
			}
			if len(seen) == 0 {
				n = 0
			}
			taken := w.add(start + uint64(n))
			if taken && seen[n] || !taken && !seen[n] && newest-n <= sure {
				t.Fatalf("from %d: %d taken: %v, seen: %v, with the newest at %d", start, n, taken, seen[n], newest)
			}
			seen[n], newest = seen[n] || taken, max(newest, n)
		}
	}
}
