package rtps

import (
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why a reader drops what it is sent. A reliable one asks again for all but DropTooLarge.
const (
	DropDuplicate      drops.Cause = "duplicate"
	DropOverheard      drops.Cause = "overheard_before_match"
	DropTooLarge       drops.Cause = "sample_too_large"
	DropOutOfOrder     drops.Cause = "out_of_order_limit"
	DropReassemblyFull drops.Cause = "reassembly_limit"
)

// Change is a whole change, as it came from a writer.
type Change struct {
	wire.Data
	// Buffer holds Payload, unless that still lies in the datagram.
	Buffer *buffer.Buffer
	// Owner, unless nil, has the shared memory in which Payload lies.
	Owner buffer.Owner
}

// Keep returns a buffer with the payload, which outlasts the datagram.
func (c *Change) Keep(cache *buffer.Cache) *buffer.Buffer {
	if c.Owner != nil {
		return buffer.Refer(c.Payload, c.Owner)
	}
	return cache.Copy(c.Payload)
}

// Outcome is what a Sink does with a change.
type Outcome uint8

// The outcomes. After the last two, the change is offered again at each Deliver.
const (
	// Consumed says that the change was stored or dropped, and its Buffer with it.
	Consumed Outcome = iota
	// Undecided says that a decision is pending. The stream is repaired meanwhile.
	Undecided
	// NoRoom is back-pressure: nothing more is asked for until there is room.
	NoRoom
)

// Sink takes one writer's changes, in order.
type Sink interface {
	// Offer presents the change that is due.
	Offer(c *Change, now clock.Time) Outcome
	// Lose reports changes that the writer no longer has, or will not send again.
	Lose(count int64)
	// Drop reports a submessage that was discarded.
	Drop(drops.Cause)
	// CaughtUp ends a CatchUp. complete says that no dispose or unregistration can have been missed.
	CaughtUp(complete bool, now clock.Time)
	// Parted says that the writer did not serve the reader for a while, and may have ended any instance.
	// The sink gives them up until CaughtUp, and reports whether there were any.
	Parted(now clock.Time) bool
	// Wake asks for a call of Transmit, because of something that another proxy did.
	Wake()
	// Validated reports whether the writer is known not to be invented.
	Validated() bool
}

// Reader is what the proxies of one reader share (8.4.10.3). The reader's lock guards it and them.
type Reader struct {
	ID         wire.EntityID
	Buffers    *buffer.Cache
	Reassembly *Reassembly
	// Lock is tried only by another reader, which needs the memory of this one's assemblies.
	Lock *sync.Mutex
	// MaxAhead and MaxAheadBytes bound the changes that wait for an earlier one. Those that are
	// due and wait for the sink have as much again, so that they are never crowded out.
	MaxAhead, MaxAheadBytes int

	ahead, aheadBytes   int
	waitingRoom         waitingRoom
	tracked             int        // slots in all the proxies' rings
	ackNacks, nackFrags wire.Count // one series for all writers, so that it survives a rematch
	spare               []*slot
}

// Ahead returns how many changes wait for an earlier one, or for the sink.
func (r *Reader) Ahead() int { return r.ahead }
