package shm

import (
	"math/bits"
	"time"
)

// The layout of a segment is in segment_linux.go. Unlike these values, it is fixed by the version.

// descriptorShare is the part of the limit on open files beyond which we take none: a third, so
// that the program keeps most of them even with its UDP sockets.
const descriptorShare = 3

// Sending.
const (
	// A sender waits for room out of a budget, which each block that it fills tops up.
	// So a receiver that drains at memory's pace loses nothing, and one that has stopped
	// holds the sender up once.
	maxWaitBudget, waitBudgetPerBlock = 50 * time.Millisecond, time.Millisecond
	// warmBytes is how far into a block light traffic goes, so that it stays in the cache.
	warmBytes = 16 << 10
	// lightBlocks is how many blocks light traffic alternates between. Any more show a burst.
	lightBlocks = 2
	// quietChecks is how many checks in a row must pass with no burst before its memory is returned.
	quietChecks = 3
	// stalledChecks is how many times in a row Check may find that nothing was read.
	// The first may be a missed doorbell.
	stalledChecks = 2
)

// Receiving.
const (
	// inPlace is the length from which a copy costs too much. Shorter datagrams are
	// copied, so that their readers never see them change.
	inPlace = 8 << 10
	// One Poll takes at most about this much from a sender, so that the others have their turn.
	drainRecords, drainBytes = 64, 60 << 10
	// maxSenders bounds the work of an empty Poll, and on 32 bits the address space.
	maxSenders = 16 << (bits.UintSize / 64 * 5)
	// handshakeTimeout ends a connection that offers no segment. A sender offers one at once.
	handshakeTimeout = time.Second
	// acceptRetry follows a failure to accept, which mostly means that descriptors ran out.
	acceptRetry = 100 * time.Millisecond
)

// Large samples.
const (
	// A pool holds what a few writers with full histories need. Each chunk takes a descriptor.
	maxChunks    = 256
	maxPoolBytes = 64 << 20 << (bits.UintSize / 64 * 2)
	// idleSweeps is how many times Sweep finds a chunk unused before it retires it. A sensor of 1 Hz keeps its own.
	idleSweeps = 4
	// payloadOffset starts what follows a payload's four-byte header on a cache line.
	payloadOffset = cacheLine - 4
	// All of a process's chunks, its own and its peers', leave it most of its mappings and addresses.
	maxMappings    = 16384
	maxMappedBytes = 512 << 20 << (bits.UintSize / 64 * 11)
)
