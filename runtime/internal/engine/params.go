package engine

import "time"

// Batching.
const (
	// burstGap is the longest pause between the writes of a burst: about the cost of sending one.
	burstGap = 4 * time.Microsecond
	// Filling and encoding a large sample, at fillRate bytes a nanosecond, is no pause.
	fillRate = 8
	// The first writes of a burst leave at once, since waking the flusher costs as much.
	burstStart = 3
	// A batch leaves when it would no longer fit one system call, or has waited this long.
	batchBytes = 62000
	batchAge   = 100 * time.Microsecond
	// A payload in shared memory takes no room in a datagram. It counts for this part of its size,
	// so that a batch wakes its readers once, and still fits their caches.
	sharedDiscount = 16
	// In a burst that has lasted this long the caller does all the sending, and waking the
	// flusher for each batch would only take its processor. The tail leaves within as long again.
	longBurst = 500 * time.Microsecond
	// Up to maxCoasting writes share a reading of the clock, if each takes less than quickWrite.
	maxCoasting, quickWrite = 7, 450 * time.Nanosecond
	// Beside the payload, a sample takes about this much of a datagram.
	sampleOverhead = 60
)

// Bundling of control messages. A bundle leaves when it is full or old, so that
// long work in discovery cannot hold other topics' acknowledgements back.
const (
	maxBundles   = 16
	maxBundle    = 8 << 10
	maxBundleAge = time.Millisecond
)

// Timers.
const (
	// Waking a writer sooner than minTimerDelay would only get in the way of a caller that is still writing.
	minTimerDelay = 250 * time.Microsecond
	// Its timer is put off once it is timerSlack early, which costs less than waking in vain.
	timerSlack = 12 * time.Millisecond
	// A transmission visits every reader. Past fewReaders, one serves all the matches of a minTimerDelay.
	fewReaders = 32
	// The wall clock is read once in each wallClockPeriod, and derived from the monotonic one between.
	wallClockPeriod = time.Millisecond
	// StallTime is how long a reader may hold a writer up, with no progress, before that is reported.
	StallTime = 2 * time.Second
)

// Memory.
const (
	// lockedCopy is the largest payload that is encoded or decoded under an endpoint's lock.
	// For a small one, taking the lock twice costs more than the wait that it saves.
	lockedCopy = 8 << 10
	// loanSlack is how much the rest of a value may grow while its loan is filled, and still need no copy.
	loanSlack = 1 << 10
	// A history that keeps many samples keeps them on the heap, so that it does not use up shared memory.
	// That is a writer's with maxRetainedShared for late joiners, and a reader's with maxQueuedShared.
	maxRetainedShared, maxQueuedShared = 8, 32
	// A reader remembers where it was with maxFormerWriters that it has lost, and up to about
	// maxSuspendedInstances of their instances. Most such writers have died.
	maxFormerWriters      = 8192
	maxSuspendedInstances = 1 << 17
	// maxNewcomers bounds the search among the participants that first announce themselves in one batch.
	maxNewcomers = 64
	// maxReports bounds the readers that a writer names in what it reports as undelivered.
	maxReports = 1024
	// A reader that has delivered a writer's samples drops all that it gets once persistentDrops have failed in a row.
	persistentDrops = 10
)

// builtinLimits apply to discovery and the other built-in topics, whatever the user's are.
// The largest of their samples are type lookup's replies.
var builtinLimits = Limits{SampleSize: 16 << 20, ReassemblyBytes: 32 << 20, OutOfOrderSamples: 32768, OutOfOrderBytes: 16 << 20}

// For watchers, a writer with the default limit holds up to watcherBytes of samples from watcherLargeSample up.
// That is a third of a second of 6 MB frames at 30 Hz. Of smaller samples, the limit itself holds dozens.
const watcherBytes, watcherLargeSample = 64 << 20, 256 << 10

// watcherLinger is how long a writer that closes waits for a watcher that acknowledges nothing more.
// It covers a few repairs, and a watcher that has died costs no more than this.
const watcherLinger = 500 * time.Millisecond

// restartGrace is how long a writer that is restored from a store keeps unacknowledged changes for
// the readers of its last run. Discovery finds them well within it, even if some announcements are lost.
const restartGrace = 5 * time.Second
