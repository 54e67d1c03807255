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
}

// Sink takes one writer's changes, in order.
type Sink interface {
	// Accept takes a change and its Buffer, or reports that there is no room yet.
	Accept(c *Change, now clock.Time) bool
	// Lose reports changes that the writer no longer has, or will not send again.
	Lose(count int64)
	// Drop reports a submessage that was discarded.
	Drop(drops.Cause)
	// Stranger reports whether the writer may have been invented.
	Stranger() bool
}

// Reader is what the proxies of one reader share. The reader's lock guards it and them.
type Reader struct {
	ID         wire.EntityID
	Buffers    *buffer.Cache
	Reassembly *Reassembly
	// Lock is tried only by another reader, which needs the memory of this one's assemblies.
	Lock *sync.Mutex
	// MaxAhead and MaxAheadBytes bound the changes that wait for an earlier one, or for room.
	// The change that is due never counts as over.
	MaxAhead, MaxAheadBytes int

	ahead, aheadBytes   int
	tracked             int        // slots in all the proxies' rings
	ackNacks, nackFrags wire.Count // one series for all writers, so that it survives a rematch
	spare               []*slot
}

// Ahead returns how many changes wait for an earlier one, or for room.
func (r *Reader) Ahead() int { return r.ahead }

// Overfull reports whether changes that were due have taken those past their bounds.
func (r *Reader) Overfull() bool { return r.ahead > r.MaxAhead || r.aheadBytes > r.MaxAheadBytes }
