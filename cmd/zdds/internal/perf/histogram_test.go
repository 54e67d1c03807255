package perf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestQuantilesAreWithinTheStatedError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var halves [2]histogram
	all := make([]time.Duration, 10_000)
	for i := range all {
		all[i] = time.Duration(math.Exp(random.Float64() * 25))
		halves[i%2].record(all[i])
	}
	halves[0].merge(&halves[1])
	slices.Sort(all)
	for _, q := range []float64{0.001, 0.125, 0.5, 0.9, 0.99, 0.999, 1} {
		got, want := halves[0].quantile(q), all[int(math.Ceil(q*float64(len(all))))-1]
		if (got - want).Abs() > want/250 {
			t.Errorf("quantile %v is %v, want %v", q, got, want)
		}
	}
}
