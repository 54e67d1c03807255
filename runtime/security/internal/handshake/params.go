package handshake

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
)

// Nothing is acknowledged, so a message is repeated: soon at first, since a peer drops one
// that comes before our announcement, and in the end as often as Cyclone DDS does.
var resend = backoff.Exponential{First: 50 * time.Millisecond, Max: time.Second}

const (
	// Timeout is how long a handshake may take. A peer that answers at all needs far less.
	Timeout = 30 * time.Second

	// sendsPerStep slows the back-off, since a message in many fragments needs several tries on a bad link.
	sendsPerStep = 3
	// leastGap limits how often a peer, or someone posing as it, can make us send.
	leastGap = 10 * time.Millisecond
	// promptedSends is how often a message goes to an authenticated peer for one that anyone could
	// have forged. A peer that really wants a new handshake keeps asking.
	promptedSends = 2

	// MaxMessageSize limits a handshake message, which is mostly a permissions document.
	MaxMessageSize = 320 << 10
	// Anyone can send to an inbox, so all that it holds is bounded.
	maxHeld       = 8 << 20
	maxQueuedEach = 4
	minFragment   = 256
)
