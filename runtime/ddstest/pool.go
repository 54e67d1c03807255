package ddstest

import (
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/transport"
)

// pool stands in for the shared memory that holds large samples.
type pool struct{}

// NewPool returns memory for large samples. It is for participants to call.
func (*Host) NewPool() transport.Pool { return pool{} }

func (pool) Get(size int) *buffer.Buffer { return newChunk(make([]byte, size)) }
func (pool) Sweep() (empty bool)         { return true }
func (pool) Close()                      {}

// chunk is zeroed once nothing refers to it, as a real one would be overwritten by the next sample.
type chunk struct {
	memory  []byte
	buffers atomic.Int32
}

func newChunk(memory []byte) *buffer.Buffer { return buffer.Refer(memory, &chunk{memory: memory}) }

func (c *chunk) Acquire() { c.buffers.Add(1) }

func (c *chunk) Release() {
	left := c.buffers.Add(-1)
	if left == 0 {
		clear(c.memory)
	}
}
