package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/ratelimit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// When a writer asks for an acknowledgement. Asking with each sample would double the packets and the wake-ups.
const (
	// ackInterval is how long a steady writer on a clean path goes without asking.
	ackInterval         = 100 * time.Millisecond
	losslessAckInterval = time.Second
	// ackBytes keeps what awaits acknowledgement within the processor's cache.
	ackBytes = 96 << 10
	// A writer that pauses longer than steadyPause asks each time, or its timer would have to.
	steadyPause = 20 * time.Millisecond
)

// The heartbeat period is two round trips and one of these margins, by how much the answer matters.
const (
	idleMargin   = steadyPause + 5*time.Millisecond
	urgentMargin = 2 * time.Millisecond
	lossyMargin  = 50 * time.Microsecond
	// One lost heartbeat is no sign of a dead reader, so the period doubles only after promptHeartbeats.
	promptHeartbeats   = 2
	maxHeartbeatPeriod = time.Second
	// After countMemory any Count is taken for new, since a peer that forgot us starts again.
	countMemory = 500 * time.Millisecond
)

// Retries.
var (
	// A reader that has just matched asks for a heartbeat by itself, so the first can wait.
	firstHeartbeatRetry = backoff.Exponential{First: 60 * time.Millisecond, Max: maxHeartbeatPeriod}
	// Likewise the writer sends a heartbeat by itself, once it knows the reader.
	heartbeatRequestRetry = backoff.Exponential{First: 50 * time.Millisecond, Max: 4 * time.Second}
	// A reader repeats a request by itself, since some writers heartbeat only every few seconds.
	nackRetry = backoff.Exponential{First: 10 * time.Millisecond, Max: 4 * time.Second}
	// A path may carry requests but not their repairs, as when it drops long datagrams.
	futileRepairRetry = backoff.Exponential{First: time.Millisecond, Max: 250 * time.Millisecond}
)

// Repair.
const (
	// promptRepairs is how often one change is sent again before futileRepairRetry applies.
	promptRepairs = 8
	// nackSuppression keeps a run of heartbeats from drawing the same repair again and again
	// from a writer that cannot tell which one is being answered.
	nackSuppression = 2 * time.Millisecond
	// One answer asks for at most this many sets of changes, and of fragments.
	maxChangeSets   = 16
	maxFragmentSets = 128
	// maxRequests and maxRepairsInFlight bound what one reader can make a writer remember.
	maxRequests        = 8192
	maxRepairsInFlight = 64
)

// The reordering window.
const (
	// Each overtaken heartbeat can double it, and add reorderingStep.
	reorderingStep      = time.Millisecond
	maxReorderingWindow = 200 * time.Millisecond
	// Each heartbeat in order takes off one part in reorderingDecay, and reorderingMemory of them closes it.
	reorderingDecay  = 256
	reorderingMemory = time.Second
	// maxPendingHeartbeats bounds the record of those that are within it.
	maxPendingHeartbeats = 256
)

// Flow control.
const (
	// initialWindow fits the smallest usual socket buffer.
	initialWindow   = 48 << 10
	nativeMinWindow = 8 << 10
	// Other vendors do not say how much they can take, and repair slowly what overflows.
	foreignMinWindow = 64 << 10
	foreignMaxWindow = 512 << 10
	// queueAllowance is the delay that a writer may add to a path before it slows down.
	queueAllowance = 2 * time.Millisecond
	// jitterAllowance is how many times the mean jitter is not taken for a queue either.
	jitterAllowance = 4
	// lossRound is the least traffic over which loss is judged.
	lossRound = 96 << 10
	// Loss beyond one part in overflowLoss is taken for a full queue, not for noise.
	overflowLoss = 5
	// lossMemory is how long a path is treated as lossy after a loss.
	lossMemory = 5 * time.Second
	// assumedRTT stands in for the round trip until it is measured.
	assumedRTT = 5 * time.Millisecond
	// An answer that is pauseRTT later than usual may have waited in a stopped process. Taken for
	// the round trip, it would slow every repair, so it counts only if the next is late too.
	pauseRTT = 250 * time.Millisecond
	// maxProbes bounds the record of heartbeats that await an answer.
	maxProbes = 128
	// A heartbeat follows more than multicastBacklog bytes by multicast, for up to multicastBacklogTime.
	multicastBacklog     = 8 << 10
	multicastBacklogTime = 100 * time.Millisecond
)

// Pacing, for other vendors' readers. Rates are in bytes a second.
const (
	// minBurst is half of what Linux's default socket buffer holds of Ethernet frames.
	minBurst  = 64 << 10
	burstTime = 400 * time.Microsecond
	// initialPace is about what gigabit Ethernet carries.
	initialPace      = 110e6
	minPace, maxPace = 1e6, 4e9
	// A reader that answers late gets a fixed window that covers the wait. Loss shows late too, so it starts slowly.
	lateWindow      = 8 << 20
	initialLatePace = 16e6
	// Loss is judged over at least minPaceRound bytes. Less than scatteredLoss of them is taken for noise.
	minPaceRound, maxPaceRound = 512 << 10, 1 << 30
	scatteredLoss              = 0.08
	// Above initialPace, repairing more than fastPaceLoss takes longer than the speed saves.
	fastPaceLoss = 0.025
	// An overflow costs several samples' time to repair, so the pace grows carefully beyond what got through the last.
	paceGrowth, carefulPaceGrowth = 1.25, 1.05
	// bestEffortDelay is the longest that pacing should hold a best-effort sample back.
	bestEffortDelay = 25 * time.Millisecond
)

// Packing.
const (
	// An outbox grows to hold what a few calls with segmentation offload can send.
	outboxSize    = 160 << 10
	outboxPackets = 256
	// Below this size a datagram is one of many in a system call, and worth padding to match them.
	offloadedDatagram = 16 << 10
	// A shorter fragment is copied, which leaves its datagram open for a heartbeat.
	gatherSize = 1024
	// usualFragment fits an Ethernet frame. A route with longer datagrams takes several
	// fragments in each, so that a change of route seldom changes the size.
	usualFragment = 1344
	// A sample of a few datagrams is cut finely, so that its tail shares one with the next
	// sample's head. That takes fewer datagrams, and keeps them of one length.
	fineFragment = 64
	fineSample   = fineFragment * wire.SetSpan
	// A payload that is attached to a datagram takes no room on the route. It counts as at most
	// attachedCost, which still has the reader asked to acknowledge it.
	attachedCost = 256 << 10
	// attachedRoom is what may follow it in its datagram: heartbeats, and no fragment that is sent from where it lies.
	attachedRoom = gatherSize
	// fragmentOverhead allows for a key hash and a status.
	fragmentOverhead = wire.DataFragOverhead + 32
)

// What a reader keeps.
const (
	// maxReach is how far past the change that is due a reader keeps track.
	maxReach = 1 << 16
	// A GAP is believed only as far as a reader asks, which bounds the work that one can cause.
	gapReach = (maxChangeSets + 1) * wire.SetSpan
	// Once a reader's rings have this many slots in all, none grows past one ACKNACK's reach.
	maxTracked = 16 * maxReach
	// This many slots are kept for reuse, each with a bitmap of fragments of up to maxSpareBitmap words.
	maxSpareSlots  = 4096
	maxSpareBitmap = 1024
	// slotOverhead is about what a waiting change takes beside its payload.
	slotOverhead = 256
	// bestEffortAssemblies is how many samples a best-effort reader puts together at a time.
	bestEffortAssemblies = 4
	// maxFragments keeps tiny fragments from making the bookkeeping cost more than the sample.
	maxFragments = 1 << 22
	// An assembly has stalled once it is more than stallGrace behind slowestPace, in bytes a second.
	stallGrace  = time.Second
	slowestPace = 64 << 10
	// maxExamined bounds the search for a stalled assembly among those of one priority.
	maxExamined = 16
)

// What a writer keeps for readers that it has lost. Most of them have died, so it must be little.
const (
	maxAbsentReaders = 1024
	maxKeptEnds      = 4096
	// RecoveryTime is how long after an outage began the state of instances can still be restored.
	RecoveryTime = 15 * time.Minute
)

// Address validation.
const (
	// challengeSpan is how many sequence numbers a challenge uses. All but three carry a secret bit.
	challengeSpan = 64
	// challengeSteps is how many a challenge in steps has. Each carries six secret bits.
	challengeSteps = 11
	// promptChallenges is how many are put to a reader without a pause.
	promptChallenges = 3
)

// spanRate bounds the spans that are set aside, since a reader may spend time on each number that a writer skips.
var spanRate = ratelimit.Rate{PerSecond: 20, Burst: 256}

// maxVerdicts is how many changes a writer tells apart for a filtered reader that has not acknowledged them, in 128 KiB.
const maxVerdicts = 1 << 20
