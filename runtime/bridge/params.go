package bridge

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
)

// The defaults of [Config].
const (
	// DefaultMaxAge equals the usual lease, after which DDS too gives up a volatile writer's samples.
	DefaultMaxAge = 10 * time.Second
	DefaultBuffer = 64 << 20
)

// MaxRepeats is the most samples of a topic that are written a second time after an importing bridge was killed.
const MaxRepeats = 8192

// Messages.
const (
	// messageBytes is the most that one message carries. It takes half a second at 1 Mbit/s.
	messageBytes = 64 << 10
	// bulkBytes is the size past which a message takes the bulk connection, and bulkTime is how
	// long the messages after it do too, so that they do not overtake it.
	bulkBytes = 16 << 10
	bulkTime  = 2 * time.Second
	// batchBytes is the most that several records take together. Such a message fits the 32 KiB buffers
	// of the client, and costs the server a third less than one of twice the size, byte for byte.
	batchBytes = 30 << 10
	// A batch is dropped whole, so it spans a short time.
	batchChanges = 1024
	batchTime    = 100 * time.Millisecond
	// Past smallBatchBytes, a batch moves to memory that is reused.
	smallBatchBytes = 2 << 10
	// overhead is what a batch or a message is taken to cost besides its bytes.
	overhead = 256
	// bestEffortWait is how long a best-effort sample waits for the link once there is a newer one.
	bestEffortWait = 250 * time.Millisecond
)

// Sending.
const (
	// A sender's window grows while the round trip stays within queueDelay of its shortest.
	minWindow  = messageBytes + overhead
	maxWindow  = 8 << 20
	queueDelay = 200 * time.Millisecond
	// With more than eagerMessages on their way, a batch waits until it is full.
	eagerMessages = 8
	// The wait for an acknowledgement doubles from ackTime to maxAckTime.
	ackTime    = 2 * time.Second
	maxAckTime = time.Minute
	// rollupBytes is how much history of one durable instance is always kept. At most twice that is.
	rollupBytes = 32 << 20
	// keepTime is how long the messages of a durable instance that has ended stay for importers that are out of reach.
	keepTime = 24 * time.Hour
)

// Receiving.
const (
	// A pull on the main connection is small, so that it holds nothing else up.
	pullBytes     = 2 * bulkBytes
	bulkPullBytes = 1 << 20
	pullMessages  = 256
	pullTime      = 30 * time.Second
	heartbeat     = 2 * time.Second
	// holeTime is how long messages wait for an earlier one that may yet be sent again.
	holeTime = 30 * time.Second
	// partTime is the longest pause within a large sample that counts as transfer, and not as waiting.
	partTime = 2 * time.Second
	// heldBytes bounds the parts and the early messages of all sources. It admits the largest sample of DDS.
	heldBytes = 512 << 20
	// maxTargets bounds the writers and services that one other site can have us make.
	maxTargets = 4096
	// backlogTime is how far a feed that resumes reads back into what is stale, to count it and find the ends of instances.
	backlogTime = 5 * time.Minute
	// maxCalls bounds the calls of one service that are open.
	maxCalls = 4096
	// progressBytes is the most that one source takes in a position, with the longest site and id.
	progressBytes = 512
	// saveTime is the pause between a feed's positions.
	saveTime = time.Second
	// congestion is the delay of the bulk connection at which best-effort topics pause.
	congestion = 500 * time.Millisecond
)

// The link.
const (
	pingTime    = 5 * time.Second
	requestTime = 5 * time.Second
	retryTime   = 250 * time.Millisecond
	clockTime   = 10 * time.Minute
	// lingerTime is how long Close waits for the server and for readers.
	lingerTime = 2 * time.Second
)

// Discovery.
const (
	// typeTime is how long a writer's samples wait for its type.
	typeTime = 5 * time.Second
	// A new writer waits up to matchTime for the readers that are known, and knows them after settleTime.
	matchTime  = 3 * time.Second
	settleTime = 300 * time.Millisecond
	// graceTime is how long the last samples of a writer that has gone may take.
	graceTime = 2 * time.Second
	// rememberTime is how long a writer that has gone, or a large instance that has ended, is known if it comes back.
	rememberTime = time.Hour
	// departureTime is how long a participant that has left is remembered, for the writers that it leaves behind.
	departureTime = time.Minute
	// claimTime is how long a new run has to find the writers that the run before it announced.
	claimTime = 10 * time.Second
	// tick is the period of what is not urgent, and reportTime the pause between reports of one kind of drop.
	tick       = time.Second
	reportTime = 10 * time.Second
)

// discoveryRetry paces the search for a server's reader, which may be discovered after its writer.
var discoveryRetry = backoff.Exponential{First: time.Millisecond, Max: tick}
