//go:build !zdds_portable

package transport

import "time"

// Sending.
const (
	// sendBatch is the most messages in one sendmmsg. Each may carry maxSegments datagrams.
	sendBatch = 32
	// maxSegments is the kernel's UDP_MAX_SEGMENTS, at its lowest.
	maxSegments = 64
	// maxDedicated bounds the descriptors that unreachable destinations can take.
	maxDedicated = 128
	// burstPause is about what a receiver needs to wake and empty a small buffer.
	burstPause = 100 * time.Microsecond
	// roomWait is short because poll reports room only once half of the buffer is free.
	roomWait = time.Millisecond
)

// Receiving.
const (
	// slotSize holds the longest datagram, or what UDP_GRO joins into one message.
	slotSize = 1 << 16
	// receiveBatch is the most messages in one recvmmsg. Each needs a slot.
	receiveBatch = 4
	// batchAfter is how many calls in a row must find datagrams to be worth a batch's memory.
	batchAfter = 256
	// largeMessage is a size at which staying in the cache saves more than batching calls.
	largeMessage = 16 << 10
	// Plain recvfrom is cheapest. It serves until this many datagrams are found waiting, or one
	// that is this long, since only then can the buffer overflow or offload pay.
	recvmmsgCount, recvmmsgSize = 4, 2 << 10
	// busyPolls is how many polls with no Wait show that nobody needs waking.
	busyPolls = 16
)
