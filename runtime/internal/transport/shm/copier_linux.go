package shm

import "time"

const (
	// bulk is the length from which it matters how a datagram is copied.
	bulk = 16 << 10
	// The dearer way is tried for trialLength of every trialEvery copies.
	trialEvery, trialLength = 256, 4
)

// copier fills records in whichever of two ways has lately been quicker. Where the two
// processes' cores share a cache, that is an ordinary copy. Where they do not, each line has
// first to be taken from the receiver's cache, and writing past the cache is three times as
// quick. The system may move either process at any time.
type copier struct {
	cost   [2]float64 // nanoseconds a byte: ordinary, streamed
	copies uint
}

// streamedPenalty allows for the receiver then reading from memory, not from a cache.
const streamedPenalty = 1.4

var epoch = time.Now()

func (c *copier) copy(dst, src []byte) {
	if len(src) < bulk {
		copy(dst, src)
		return
	}
	c.copies++
	streamed := streamedPenalty*c.cost[1] < c.cost[0] != (c.copies%trialEvery < trialLength)
	cost, began := &c.cost[0], time.Since(epoch)
	if streamed {
		cost = &c.cost[1]
		stream(dst, src)
	} else {
		copy(dst, src)
	}
	// A copy that was interrupted, or met fresh pages, counts for little.
	took := float64(time.Since(epoch)-began) / float64(len(src))
	*cost += (min(took, 2**cost+0.05) - *cost) / 4
}
