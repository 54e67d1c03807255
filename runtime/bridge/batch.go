package bridge

import (
	"container/list"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A batch is a series of one writer's records, which are sent or dropped together.
type batch struct {
	body []byte
	// pooled holds the body, if that is from the pool.
	pooled *[batchBytes]byte
	first  uint64 // the number of the first change
	count  int
	// last is the newest record, without its payload. In a durable queue, all have its instance.
	last    record
	oldest  time.Duration // when the first record was taken
	element *list.Element // nil once the batch has left the queue
}

// bodies has memory for the batches of busy queues.
var bodies = sync.Pool{New: func() any { return new([batchBytes]byte) }}

// newBatch starts one with a record. After a batch that has filled, it takes its memory from the pool at once.
func newBatch(r *record, afterFull bool) *batch {
	b := &batch{oldest: r.taken}
	if afterFull {
		b.pool()
	}
	b.add(r)
	return b
}

func (b *batch) cost() int { return cap(b.body) + overhead }

// ends reports whether the records end instances. Those never go stale.
func (b *batch) ends() bool { return b.last.kind != dds.KindWrite }

func (b *batch) full() bool { return len(b.body) >= batchBytes*3/4 }

func (b *batch) admits(r *record) bool {
	return len(b.body)+r.maxSize() <= batchBytes && b.count < batchChanges && r.taken-b.oldest < batchTime &&
		b.ends() == (r.kind != dds.KindWrite)
}

func (b *batch) add(r *record) {
	if b.pooled == nil && b.count > 0 && len(b.body)+r.maxSize() > smallBatchBytes {
		b.pool()
	}
	b.body = r.append(slices.Grow(b.body, r.maxSize()), &b.last)
	b.last.kind, b.last.instance = r.kind, r.instance
	b.last.sequence, b.last.source, b.last.taken = r.sequence, r.source, r.taken
	b.count++
}

func (b *batch) pool() {
	b.pooled = bodies.Get().(*[batchBytes]byte)
	b.body = append(b.pooled[:0], b.body...)
}

// shrink keeps a batch that has to wait from holding much more memory than it uses.
func (b *batch) shrink() {
	if b.pooled != nil && !b.full() {
		body := slices.Clone(b.body)
		b.release()
		b.body = body
	}
}

// release is called once nothing refers to the body.
func (b *batch) release() {
	if b.pooled != nil {
		bodies.Put(b.pooled)
		b.pooled, b.body = nil, nil
	}
}
