package transport

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
)

// Sockets. What only Linux's use is in params_linux.go.
const (
	// defaultSocketBuffer holds a burst of a few large samples, such as camera frames.
	defaultSocketBuffer = 4 << 20
	// sendTimeout is how long Send waits, with no progress, before it drops datagrams. It outlasts
	// a scheduler's time slice, and is short beside any lease.
	sendTimeout = 50 * time.Millisecond
	// pollBatch bounds the datagrams of one Poll, so that its caller soon answers them.
	pollBatch = 16
	// maxDatagram is the most that UDP carries, rounded down to RTPS's alignment.
	maxDatagram = 65504
	// minMTU keeps room for an announcement, which may not be split; IP fragments it if need be.
	minMTU = 1280
)

// Finding peers.
const (
	// indices is how many participants have standard ports before the next domain's begin.
	indices = 120
	// probeStep is how many standard ports are tried at a host where nobody is known yet.
	probeStep = 16
	// MaxCandidates bounds the work that one announcement can cause.
	MaxCandidates = 32
	// maxSpareAddresses keeps an announcement within one Ethernet frame on a host with many interfaces.
	maxSpareAddresses = 8
	// maxMulticastSenders bounds what unknown hosts can make us remember.
	maxMulticastSenders = 4096
	// echoTimeout is how long our own multicast may take to come back.
	echoTimeout = 200 * time.Millisecond

	// resolvePeriod is how often a name is looked up, since the hosts behind it come and go.
	resolvePeriod = 5 * time.Second
	// resolveTimeout lets a resolver try a second name server.
	resolveTimeout = 10 * time.Second

	// watchPause bounds the work on a host whose interfaces or routes change all the time.
	watchPause = 50 * time.Millisecond
	// listPeriod is how often interfaces are listed where the system gives no notice of changes.
	listPeriod = 3 * time.Second
	// listRetry follows a failure to list them, which mostly means that descriptors ran out.
	listRetry = time.Second
)

// resolveBackoff soon finds a name that appears just after the program starts.
var resolveBackoff = backoff.Exponential{First: time.Second, Max: resolvePeriod}

// Shared memory.
const (
	// A link dials once UDP has cost about as much as making a segment would. Participants that
	// only match, as most on a busy host do, never pay for one. Both are in bytes.
	dialThreshold, packetCost = 64 << 10, 1 << 10
	// minPooled is the size from which a sample goes in the pool. A writer's history would hold
	// more smaller ones than the pool has chunks.
	minPooled = 32 << 10
	// A peer that is out of descriptors cannot even refuse a segment, so its answer is awaited.
	answerCheckPeriod, answerTimeout = 10 * time.Millisecond, 400 * time.Millisecond
	// checkPeriod is how often a link in use looks at its peer. The third check finds one that
	// has stopped, which is well within the default lease.
	checkPeriod = 750 * time.Millisecond
	// startTimeout is how long Flush gives a peer to start on a new segment. It outlasts a barrier.
	startTimeout, startCheckPeriod = 100 * time.Millisecond, 100 * time.Microsecond
	// A barrier's marker is lost if the socket is full, so it is sent again.
	barrierAttempts, barrierRetry = 8, 5 * time.Millisecond
)

// redialBackoff keeps a peer that always refuses segments from costing much.
var redialBackoff = backoff.Exponential{First: time.Second, Max: time.Minute}
