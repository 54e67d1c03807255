package receive

import "time"

// Busy polling.
const (
	// pollTime is how long a goroutine polls before it sleeps: about what sleeping would cost.
	pollTime = 40 * time.Microsecond
	// A ROS server wakes two threads for each call, and so answers later than pollTime.
	callPollTime = 200 * time.Microsecond
	// A wait that was slept through looks longer than it was, by up to wakeTime.
	wakeTime = 40 * time.Microsecond
	// A stream's writer needs time for a large sample in proportion to the time that it took us.
	// An answer gets no such allowance, since sleeping adds little to so long a round trip.
	pollBytesPerMicrosecond = 4000
	maxPollTime             = 500 * time.Microsecond
	// flowingTime spans the gaps of any stream that is fast enough to care, and lets an idle program rest.
	flowingTime = 200 * time.Millisecond
	// The system often wakes the peer on this very core. Yielding lets it run, and shows the
	// system two busy processes, which it then parts. A yield that runs nothing delays a datagram,
	// so the next comes later.
	minYieldGap, maxYieldGap = 3 * time.Microsecond, 24 * time.Microsecond
	// A yield that lasts this long went to some other work, which makes polling worse than sleep.
	contendedYield = time.Millisecond
	// How much each kind of failure counts against polling. A success takes one off.
	timeoutPenalty, contentionPenalty = 2, 5
)

// Polling by callers.
const (
	// callerGrace is the longest that a source is left to a caller that has stopped polling.
	callerGrace = time.Millisecond
	// callerHoldOff is how long callers keep away after they meet a task, which the Loop runs sooner.
	callerHoldOff = 10 * time.Millisecond
	// maxDrainBatches ends a Drain while a peer keeps sending.
	maxDrainBatches = 256
)

// Tasks of the user's.
const (
	// A task that runs longer than SlowTask, beyond what its work needs, is slow.
	SlowTask = time.Millisecond
	// That work is allowed timePerCall for each call, and a nanosecond for each byte that it decodes.
	timePerCall = 10 * time.Microsecond
	// A batch of up to smallBatch bytes is taken in so quickly that its first task is timed from its arrival.
	// That saves reading the clock between a request and its reply.
	smallBatch = 2 << 10
	// A slow task keeps off the Loop's goroutine until it has made probationCalls quick calls, times
	// the square of the SlowTasks that it took. A short delay may have been the system's and not
	// its own, so it is soon forgiven; one of 25 ms takes 10,000 calls.
	probationCalls = 16
	maxProbation   = 1 << 20
	// The watchdog looks half a watchdogPeriod to a whole one after a task starts, so that in
	// steady traffic it can be put off and never wakes anything.
	watchdogPeriod = 30 * time.Millisecond
)
