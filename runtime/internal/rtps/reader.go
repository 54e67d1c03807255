package rtps

import (
	"sync/atomic"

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
	Timestamp wire.Timestamp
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
}

// Reassembly bounds the memory that all of a participant's unfinished samples may take.
type Reassembly struct {
	MaxSampleSize int
	MaxMemory     int64
	used          atomic.Int64
}

func (r *Reassembly) reserve(size int, regardless bool) bool {
	if r.used.Add(int64(size)) > r.MaxMemory && !regardless {
		r.release(size)
		return false
	}
	return true
}

func (r *Reassembly) release(size int) { r.used.Add(int64(-size)) }

// Reader is what the proxies of one reader share. The reader's lock guards it and them.
type Reader struct {
	ID         wire.EntityID
	Buffers    *buffer.Cache
	Reassembly *Reassembly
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
