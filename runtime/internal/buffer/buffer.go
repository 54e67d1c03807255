// Package buffer recycles payload memory, so that the steady state allocates nothing.
package buffer

import (
	"math/bits"
	"sync"
)

// Buffer holds one payload.
type Buffer struct {
	Bytes   []byte
	owner   Owner // of Bytes, if they are not its own
	next    *Buffer
	variant *Buffer // the first of a list

	// These are small so that a Buffer takes one cache line.
	holds int32 // or once it is Divisible, the buffers that refer to it
	class uint8
	form  uint8 // of a variant
}

// Sizes are rounded up to one of four steps between powers of two, which wastes at most a fifth.
const (
	smallest     = 64
	classes      = 4*(31-6) + 1
	cachedSizes  = 4*(14-6) + 1 // up to 16 KiB
	cachedMemory = 512 << 10
)

func classOf(size int) (class, capacity int) {
	if size <= smallest {
		return 0, smallest
	}
	shift := bits.Len(uint(size-1)) - 3
	steps := (size-1)>>shift + 1
	return 4*(shift-4) + steps - 4, steps << shift
}

// shared gives memory back to the garbage collector once it goes unused.
var shared [classes]sync.Pool

// Get returns a buffer of size bytes, whose contents are arbitrary. size is at most MaxSize.
func Get(size int) *Buffer {
	class, capacity := classOf(size)
	b, ok := shared[class].Get().(*Buffer)
	if !ok {
		b = allocate(class, capacity)
	}
	b.Bytes = b.Bytes[:size]
	return b
}

// allocate makes small buffers several at a time, since a history that needs one more
// is growing, and pools the others. Any of them keeps all alive, so they are few.
func allocate(class, capacity int) *Buffer {
	count := 1
	if capacity <= 1280 {
		count = 4
	}
	buffers, memory := make([]Buffer, count), make([]byte, count*capacity)
	for i := range buffers {
		buffers[i] = Buffer{Bytes: memory[i*capacity:][:capacity:capacity], class: uint8(class)}
		if i != 0 {
			Put(&buffers[i])
		}
	}
	return &buffers[0]
}

// Put recycles b, which may be nil.
func Put(b *Buffer) {
	switch {
	case b == nil:
	case b.holds > 0:
		b.holds--
	default:
		Put(b.variant)
		b.variant = nil
		if b.owner != nil {
			b.release()
		} else {
			shared[b.class].Put(b)
		}
	}
}

// Hold makes b outlast one more Put. One lock must guard every holder.
func (b *Buffer) Hold() { b.holds++ }

// MaxSize is the size of the largest buffer.
const MaxSize = 1 << 30

// Contents returns the bytes of b, which may be nil.
func (b *Buffer) Contents() []byte {
	if b == nil {
		return nil
	}
	return b.Bytes
}

// Cache keeps a few small buffers for one endpoint, whose lock guards it.
// It is several times quicker than the shared pool behind it.
type Cache struct {
	free   [cachedSizes]*Buffer
	memory int
}

// Get is like the function Get.
func (c *Cache) Get(size int) *Buffer {
	class, _ := classOf(size)
	if class >= cachedSizes || c.free[class] == nil {
		return Get(size)
	}
	b := c.free[class]
	c.free[class], b.next = b.next, nil
	c.memory -= cap(b.Bytes)
	b.Bytes = b.Bytes[:size]
	return b
}

// Copy returns a buffer that holds payload, or nil if that is empty.
func (c *Cache) Copy(payload []byte) *Buffer {
	if len(payload) == 0 {
		return nil
	}
	b := c.Get(len(payload))
	copy(b.Bytes, payload)
	return b
}

// Put is like the function Put.
func (c *Cache) Put(b *Buffer) {
	switch {
	case b == nil:
	case b.holds > 0:
		b.holds--
	case b.variant != nil || b.class >= cachedSizes || c.memory >= cachedMemory:
		Put(b)
	default:
		c.free[b.class], b.next = b, c.free[b.class]
		c.memory += cap(b.Bytes)
	}
}
