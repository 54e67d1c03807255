package buffer

import (
	"sync"
	"sync/atomic"
)

// Owner has memory that is not on Go's heap, and counts the buffers that refer to it.
// Its methods are safe for concurrent use.
type Owner interface {
	Acquire()
	Release()
}

// references recycles the buffers that have no memory of their own.
var references = sync.Pool{New: func() any { return &Buffer{class: classes} }}

// Refer returns a buffer for some of an owner's memory. Put releases that.
func Refer(memory []byte, owner Owner) *Buffer {
	owner.Acquire()
	b := references.Get().(*Buffer)
	b.Bytes, b.owner = memory, owner
	return b
}

// Owner returns what Refer was given, or nil.
func (b *Buffer) Owner() Owner { return b.owner }

func (b *Buffer) release() {
	b.owner.Release()
	b.Bytes, b.owner = nil, nil
	references.Put(b)
}

// Divisible returns b, or a buffer that takes its place, such that [Refer] can be called with its Owner.
func Divisible(b *Buffer) *Buffer {
	if b.owner != nil {
		return b
	}
	return Refer(b.Bytes, (*divided)(b))
}

// divided is a buffer on the heap as the Owner of its own memory.
type divided Buffer

func (d *divided) Acquire() { atomic.AddInt32(&d.holds, 1) }

func (d *divided) Release() {
	left := atomic.AddInt32(&d.holds, -1)
	if left == 0 {
		Put((*Buffer)(d))
	}
}
