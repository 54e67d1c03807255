package shm

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
)

// Pool holds one participant's large samples, each in a chunk that its receivers map.
//
// A chunk is used again once its writer and every receiver are done with it. One that is idle,
// or that somebody keeps for long, is retired instead: it leaves the pool, is never written again,
// and lasts for as long as anyone has it mapped. So nobody can pin the pool, or see a sample change.
type Pool struct {
	mu     sync.Mutex
	chunks []*chunk // in the order of their last use
	bytes  int
	closed bool
}

// chunk is a sealed file that only its maker can write. Its pool's lock guards it.
type chunk struct {
	mapping
	pool    *Pool
	fd      int
	buffers int // that refer to it
	age     int // sweeps since it was last filled or offered
	retired bool
	loans   []loan
}

// loan records that an Outbox's receiver has a chunk mapped.
type loan struct {
	outbox *Outbox
	slot   int
	// due is what the receiver puts in the slot's word when it is done. It is zero before the first sample.
	due uint32
}

func (l loan) outstanding() bool {
	return l.due != 0 && l.outbox.segment.word(returnedWord(l.slot)).Load() != l.due
}

func (c *chunk) free() bool { return c.buffers == 0 && !slices.ContainsFunc(c.loans, loan.outstanding) }

// Get returns a buffer of size bytes, or nil if the pool cannot serve.
func (p *Pool) Get(size int) *buffer.Buffer {
	if size > maxChunk-payloadOffset {
		return nil
	}
	c := p.take(payloadOffset + size)
	if c == nil {
		return nil
	}
	defer c.Release()
	return buffer.Refer(c.memory[payloadOffset:][:size], c)
}

// take returns an acquired chunk. It prefers the one last used, which is likeliest to be in the cache.
func (p *Pool) take(size int) *chunk {
	capacity := max(1<<bits.Len(uint(size-1)), minChunk)
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.chunks) {
		if len(c.memory) == capacity && c.free() {
			p.chunks = append(slices.Delete(p.chunks, i, i+1), c)
			c.buffers, c.age = 1, 0
			return c
		}
	}
	if p.closed || !p.makeRoom(capacity) {
		return nil
	}
	c, err := createChunk(capacity)
	if err != nil {
		return nil // the sample goes through the segments
	}
	_ = unix.Madvise(c.memory[:size], unix.MADV_POPULATE_WRITE) // otherwise each page faults by itself
	c.pool, c.buffers = p, 1
	p.chunks, p.bytes = append(p.chunks, c), p.bytes+capacity
	return c
}

// makeRoom retires free chunks of other sizes until one more fits.
func (p *Pool) makeRoom(capacity int) bool {
	for len(p.chunks) == maxChunks || p.bytes+capacity > maxPoolBytes {
		i := slices.IndexFunc(p.chunks, (*chunk).free)
		if i < 0 {
			return false
		}
		p.chunks[i].retire()
	}
	return true
}

func createChunk(size int) (*chunk, error) {
	fd, err := createFile("zdds-sample", size)
	if err == nil {
		err = claim(fd)
	}
	if err != nil {
		return nil, err
	}
	m, err := mapChunk(fd, size, unix.PROT_READ|unix.PROT_WRITE)
	if err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	if err := seal(fd, unix.F_SEAL_FUTURE_WRITE); err != nil {
		m.release()
		return nil, errors.Join(err, unix.Close(fd))
	}
	return &chunk{mapping: m, fd: fd}, nil
}

// Sweep retires the chunks that have not been used for a while, and reports whether none is left.
// It is called about once a second until then.
func (p *Pool) Sweep() (empty bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range slices.Backward(p.chunks) {
		c.age++
		if c.age >= idleSweeps {
			c.retire()
		}
	}
	return len(p.chunks) == 0
}

// Close retires every chunk. Buffers that refer to one stay good.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, c := range slices.Backward(p.chunks) {
		c.retire()
	}
}

func (c *chunk) retire() {
	if c.retired {
		return
	}
	p := c.pool
	i := slices.Index(p.chunks, c)
	p.chunks, p.bytes = slices.Delete(p.chunks, i, i+1), p.bytes-len(c.memory)
	c.retired = true
	_ = unix.Close(c.fd) // it was written only through the mapping
	if c.buffers == 0 {
		c.release()
	}
}

// Acquire implements buffer.Owner.
func (c *chunk) Acquire() {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.buffers++
}

// Release implements buffer.Owner.
func (c *chunk) Release() {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.buffers--
	if c.buffers == 0 && c.retired {
		c.release()
	}
}
