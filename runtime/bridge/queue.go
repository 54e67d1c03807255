package bridge

import (
	"cmp"
	"container/list"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A buffer bounds the bytes of all queues. Its lock guards them too, and is never held for long.
type buffer struct {
	limit int

	mu     sync.Mutex
	queues map[*queue]bool
	// held leaves out each queue's newest batch, so that a sample of any size can wait.
	held int
}

// A queue holds what one source has yet to send. Adding to it never waits.
type queue struct {
	buffer   *buffer
	counters *counters
	class    string
	// ready holds a token when there is a new batch.
	ready chan struct{}
	// dropped, if it is set, is called with the lock held.
	dropped func(*batch, Cause)

	// maxAge and lifespan are how long a value may wait.
	maxAge, lifespan time.Duration
	batches          list.List
	held             int
	changes          uint64
	// latest has the last batch of each instance, and superseded the others, in a durable queue.
	latest     map[dds.Instance]*batch
	superseded []*batch
}

func (b *buffer) newQueue(class string, maxAge time.Duration, c *counters) *queue {
	q := &queue{buffer: b, counters: c, class: class, ready: make(chan struct{}, 1), maxAge: maxAge, lifespan: forever}
	if class == classDurable {
		q.latest, q.maxAge = make(map[dds.Instance]*batch), forever
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queues[q] = true
	return q
}

func (b *buffer) bytes() (total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for q := range b.queues {
		if newest := q.back(); newest != nil {
			total += q.held + newest.cost()
		}
	}
	return total
}

// dropOld drops what has waited too long, in queues that nothing else has touched meanwhile.
func (b *buffer) dropOld(now time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for q := range b.queues {
		q.dropOld(now)
	}
}

func batchOf(e *list.Element) *batch {
	if e == nil {
		return nil
	}
	return e.Value.(*batch)
}

func (q *queue) front() *batch { return batchOf(q.batches.Front()) }
func (q *queue) back() *batch  { return batchOf(q.batches.Back()) }

func (q *queue) add(r *record) {
	var next *batch
	if r.maxSize() > batchBytes {
		next = newBatch(r, false) // a long copy must not hold up the other queues
	}
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	switch b := q.back(); {
	case next != nil:
		q.push(next)
	case b != nil && b.admits(r) && (q.latest == nil || b.last.instance == r.instance):
		b.add(r)
	default:
		q.push(newBatch(r, b != nil && b.pooled != nil && b.full()))
	}
	q.changes++
}

// push appends a batch, and makes room for it.
func (q *queue) push(b *batch) {
	if last := q.back(); last != nil {
		last.shrink()
		q.charge(last.cost())
	}
	b.first, b.element = q.changes, q.batches.PushBack(b)
	if q.latest != nil {
		if before := q.latest[b.last.instance]; before != nil {
			q.superseded = append(q.superseded, before)
		}
		q.latest[b.last.instance] = b
	}
	q.dropOld(b.oldest)
	for q.buffer.held > q.buffer.limit {
		q.buffer.largest().dropOne()
	}
	signal(q.ready)
}

func (q *queue) charge(bytes int) {
	q.held += bytes
	q.buffer.held += bytes
}

// largest is the queue that pays for room, so that a busy topic does not cost a quiet one its samples.
func (b *buffer) largest() (largest *queue) {
	for q := range b.queues {
		if largest == nil || q.held > largest.held {
			largest = q
		}
	}
	return largest
}

// dropOne drops the oldest batch, but spares the last value of a durable instance while it can.
func (q *queue) dropOne() {
	if len(q.superseded) > 0 {
		q.drop(q.superseded[0], BufferFull)
	} else {
		q.drop(q.front(), BufferFull)
	}
}

func (q *queue) dropOld(now time.Duration) {
	for b := q.front(); b != nil; b = q.front() {
		switch age := now - b.last.taken; {
		case b.ends():
			return
		case age > q.lifespan:
			q.drop(b, Expired)
		case age > q.maxAge:
			q.drop(b, Stale)
		case q.class == classBestEffort && age > bestEffortWait && q.batches.Len() > 1:
			q.drop(b, SlowLink)
		default:
			return
		}
	}
}

func (q *queue) drop(b *batch, cause Cause) {
	q.remove(b)
	q.counters.drop(cause, uint64(b.count))
	if q.dropped != nil {
		q.dropped(b, cause)
	}
}

// remove takes out a batch, which is the newest only if it is alone.
func (q *queue) remove(b *batch) {
	if b != q.back() {
		q.charge(-b.cost())
	}
	q.batches.Remove(b.element)
	b.element = nil
	if q.latest[b.last.instance] == b {
		delete(q.latest, b.last.instance)
	}
	for len(q.superseded) > 0 && q.superseded[0].element == nil {
		q.superseded[0], q.superseded = nil, q.superseded[1:]
	}
}

// take returns the oldest batch that is still worth sending, or nil. Unless eager, it leaves one that can grow.
func (q *queue) take(now time.Duration, eager bool) *batch {
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	q.dropOld(now)
	b := q.front()
	if b == nil || !eager && b == q.back() && len(b.body) < batchBytes {
		return nil
	}
	q.remove(b)
	return b
}

func (q *queue) setLifespan(lifespan time.Duration) {
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	q.lifespan = cmp.Or(lifespan, forever)
}

// close drops what is left.
func (q *queue) close() {
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	for q.batches.Len() > 0 {
		q.drop(q.front(), Closed)
	}
	delete(q.buffer.queues, q)
}
