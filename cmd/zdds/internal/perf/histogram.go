package perf

import (
	"math"
	"math/bits"
	"time"
)

// Percentiles describe round trips, in microseconds. Min, Mean and Max are exact,
// and the others are within 0.4%.
type Percentiles struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p99_9"`
	Max  float64 `json:"max"`
}

// Each doubling of a duration is divided into 1<<precision buckets.
const precision = 7

// A histogram counts durations in a fixed space, however long the run.
type histogram struct {
	buckets              []uint64
	count                uint64
	sum, least, greatest time.Duration
}

func (h *histogram) record(d time.Duration) {
	shift := max(bits.Len64(uint64(d))-precision-1, 0)
	h.cover(1, d, d, d)
	h.buckets[shift<<precision+int(d>>shift)]++
}

func (h *histogram) merge(other *histogram) {
	if other.count > 0 {
		h.cover(other.count, other.sum, other.least, other.greatest)
	}
	for i, n := range other.buckets {
		h.buckets[i] += n
	}
}

func (h *histogram) cover(count uint64, sum, least, greatest time.Duration) {
	if h.count == 0 {
		h.buckets, h.least = make([]uint64, (64-precision)<<precision), least
	}
	h.count, h.sum, h.least, h.greatest = h.count+count, h.sum+sum, min(h.least, least), max(h.greatest, greatest)
}

// quantile returns the middle of the bucket that holds the duration of that rank.
func (h *histogram) quantile(q float64) time.Duration {
	i := 0
	for rank, seen := uint64(math.Ceil(q*float64(h.count))), h.buckets[0]; seen < rank; seen += h.buckets[i] {
		i++
	}
	shift := max(i>>precision-1, 0)
	middle := time.Duration(i-shift<<precision)<<shift + 1<<shift/2
	return min(max(middle, h.least), h.greatest)
}

func (h *histogram) percentiles() *Percentiles {
	if h.count == 0 {
		return nil
	}
	micros := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
	return &Percentiles{
		Min: micros(h.least), Mean: micros(h.sum / time.Duration(h.count)), Max: micros(h.greatest),
		P50: micros(h.quantile(0.5)), P90: micros(h.quantile(0.9)), P99: micros(h.quantile(0.99)), P999: micros(h.quantile(0.999)),
	}
}
