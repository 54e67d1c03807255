package rpc

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
)

// Payloads.
const (
	maxFailureText = 4 << 10
	// largePayload is more than any failure, whose payload must stay as it is.
	largePayload = 2 * maxFailureText
)

// Servers.
const (
	defaultConcurrency = 64
	// A handler runs on the goroutine that took its request, since a hand-off doubles a round trip.
	// After one to two of takeOverTime, another goroutine takes the next request.
	takeOverTime = time.Millisecond
	// Handlers that take longer than slowHandler, which is many hand-offs, run side by side at once.
	slowHandler = 100 * time.Microsecond
	// Reading the clock slows a call, so while handlers are quick only one in timeEvery is timed.
	timeEvery = 8
	// A reply waits up to replyPatience for its client's reader to be discovered, and only so many wait.
	replyPatience     = 30 * time.Second
	maxWaitingReplies = 4096
	// closeTime is how long Close waits for handlers, so that their replies are sent.
	closeTime = 2 * time.Second
	// Replies to a client that has died are kept until its lease ends. The room for them keeps the other clients served meanwhile.
	replySamples, replyBytes = 1 << 18, 64 << 20
	// maxKeptPayload is the largest buffer that a worker keeps for its next request.
	maxKeptPayload = 1 << 20
	// maxKnownClients bounds what is remembered of clients whose requests do not name their reader.
	maxKnownClients = 4096
)

// Clients.
const (
	// confirmTime is the longest wait for a heartbeat from another vendor's server before it is called anyway.
	confirmTime = 3 * time.Second
	// After idleTime with no call, replies that nobody awaits are taken in the background.
	idleTime = 50 * time.Millisecond
)

// discoveryRetry paces the looks at what discovery has no event for.
var discoveryRetry = backoff.Exponential{First: 250 * time.Microsecond, Max: 50 * time.Millisecond}
