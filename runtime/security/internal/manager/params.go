package manager

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/ratelimit"
)

// Handshakes.
const (
	// maxWaiting bounds the participants whose first handshake is unfinished.
	maxWaiting = 256
	// Handshakes get a quarter of a processor in the long run, and half a second of one at a
	// stretch, so that a flood of them leaves room for data.
	dutyFactor = 4
	dutyBurst  = 2 * time.Second
	// maxPause keeps a turn that the system held up from being paid for many times over.
	maxPause = 100 * time.Millisecond
	// messagesPerTurn keeps a full inbox from delaying what is due to be sent.
	messagesPerTurn = 16
	// A repeat under the same number fills the gaps in a fragmented message, but a peer
	// that had it whole and too early takes it only under a new one.
	sendsPerNumber = 4
	// announcementSize stands for the announcement that goes with each message.
	announcementSize = 1 << 10
)

var (
	// handshakeRate, in bytes to one host, lets a few hundred participants start there together.
	handshakeRate = ratelimit.Rate{PerSecond: 32 << 10, Burst: 1 << 20}
	// repeatRate leaves half of that, so that repeats cannot shut newcomers out.
	repeatRate = ratelimit.Rate{PerSecond: handshakeRate.PerSecond, Burst: handshakeRate.Burst / 2}
)

// Making other vendors authenticate again.
const (
	// maxGoodbyes bounds the lost peers that may still remember us.
	maxGoodbyes = 1024
	// goodbyeEvery counts handshake messages, so that a peer has time to forget us and to answer.
	goodbyeEvery = 8
	// offerEvery is how long a peer that has forgotten us, and never asks, may wait for a request.
	offerEvery = 5 * time.Second
)

// finalWait is for a final message that will not be repeated. It grows with each new start,
// since the peer may be refusing us instead.
var finalWait = backoff.Exponential{First: 2 * time.Second, Max: 16 * time.Second}

// Members.
const (
	// keysInFlight bounds the messages that a peer can hold up by not acknowledging them. It is
	// far above any honest need, since a key that is pushed out is not asked for again.
	keysInFlight = 1 << 17
	// keepalivesPerLease leaves time to repair a lost one before the peer gives up.
	keepalivesPerLease = 2
)

// Expiry and renewal.
const (
	// validityCheckPeriod bounds how long a step of the wall clock goes unnoticed.
	validityCheckPeriod = time.Minute
	// shortestWarningGap keeps warnings of expiry from crowding the last hour.
	shortestWarningGap = 15 * time.Minute
	// watchPeriod is how soon a new revocation list takes effect. Each look is seven calls of stat.
	watchPeriod = 2 * time.Second
	// failuresPerWarning repeats the warning of a broken folder each hour.
	failuresPerWarning = int(time.Hour / watchPeriod)
	// replacementGrace is how long credentials that were replaced, rather than revoked outright,
	// still count. Their owner has that long to find the new ones in its folder and show them.
	replacementGrace = 2*watchPeriod + time.Second
)
