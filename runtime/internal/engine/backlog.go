package engine

import (
	"maps"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
)

// backlog lists the matched writers whose next change waits, by what it waits for.
// Taking a sample then costs the same however many they are.
type backlog struct {
	forFilter   matchQueue
	forRoom     matchQueue
	forInstance map[*history.Instance]*matchQueue // for room within one instance

	progressAt clock.Time // when the wait for room began or last moved, or zero
	stalled    bool
}

func (b *backlog) needsRoom() bool { return b.forRoom.first != nil || len(b.forInstance) != 0 }

// matchQueue is a list whose members take turns, so that one writer cannot use all the room.
type matchQueue struct {
	first, last *matchedWriter
	instance    *history.Instance // its key in forInstance, or nil
}

// backlogPlace is a match's place in the one queue that it is in, if any.
type backlogPlace struct {
	queue      *matchQueue
	prev, next *matchedWriter
}

func (q *matchQueue) push(m *matchedWriter) {
	if m.backlog.queue == q {
		return
	}
	m.leaveQueue()
	m.backlog = backlogPlace{queue: q, prev: q.last}
	if q.last != nil {
		q.last.backlog.next = m
	} else {
		q.first = m
	}
	q.last = m
}

func (m *matchedWriter) leaveQueue() {
	place, q := m.backlog, m.backlog.queue
	if q == nil {
		return
	}
	if place.prev != nil {
		place.prev.backlog.next = place.next
	} else {
		q.first = place.next
	}
	if place.next != nil {
		place.next.backlog.prev = place.prev
	} else {
		q.last = place.prev
	}
	m.backlog = backlogPlace{}
	if q.first == nil && q.instance != nil {
		delete(m.reader.backlog.forInstance, q.instance)
	}
}

// holdBack queues a match whose change has found no room in an instance, nil if new, or in the history.
func (r *Reader) holdBack(m *matchedWriter, i *history.Instance, why history.Refusal, now clock.Time) {
	b := &r.backlog
	if b.progressAt == 0 {
		b.progressAt = now
		r.timer.FireBy(now.Add(StallTime))
	}
	if why != history.TooManySamplesOfInstance {
		b.forRoom.push(m)
		return
	}
	if b.forInstance == nil {
		b.forInstance = make(map[*history.Instance]*matchQueue)
	}
	if b.forInstance[i] == nil {
		b.forInstance[i] = &matchQueue{instance: i}
	}
	b.forInstance[i].push(m)
}

// fillRoom offers the history what waits, now that it has less of an instance, or of any if that is nil.
func (r *Reader) fillRoom(of *history.Instance, now clock.Time) {
	b, before := &r.backlog, r.history.Held().Samples
	if of != nil {
		r.resumeQueue(b.forInstance[of], now)
	} else {
		for _, q := range slices.Collect(maps.Values(b.forInstance)) {
			r.resumeQueue(q, now)
		}
	}
	r.resumeQueue(&b.forRoom, now)
	if r.history.Held().Samples != before {
		b.progressAt = now
	}
	r.checkStall(now)
}

// resumeQueue gives the members of a queue, which may be nil, their turns until one has to wait in it again.
func (r *Reader) resumeQueue(q *matchQueue, now clock.Time) {
	for q != nil && q.first != nil {
		m := q.first
		m.resume(now)
		if again := m.backlog.queue; again != nil && again != &r.backlog.forFilter && again.instance == q.instance {
			return
		}
	}
}

// resume offers the change that waits again, and those behind it.
func (m *matchedWriter) resume(now clock.Time) {
	m.leaveQueue()
	m.Deliver(now)
	m.answer(now)
	switch {
	case m.Waiting() != nil:
	case m.peer == nil:
		m.finish(now)
	case m.liveliness.lapsed:
		m.suspendInstances(now) // which the backlog has revived
	}
}

// checkStall tells the monitor when the reader starts or stops to hold its writers up with no progress.
func (r *Reader) checkStall(now clock.Time) {
	b := &r.backlog
	if !b.needsRoom() {
		b.progressAt = 0
	}
	due := b.progressAt.Add(StallTime)
	if stalled := b.needsRoom() && now >= due; stalled != b.stalled {
		b.stalled = stalled
		r.config.Monitor.Stalled(stalled)
	}
	if b.needsRoom() && !b.stalled {
		r.timer.FireBy(due)
	}
}

// Stalled reports whether the reader has held its writers up for StallTime, and no sample was taken.
func (r *Reader) Stalled() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.backlog.stalled
}
