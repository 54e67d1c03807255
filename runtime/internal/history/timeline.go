package history

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// timeline orders instances by when each last did something. All wait for the same
// period, so the first is due first, and the cost does not depend on their number.
type timeline[I any] struct {
	period      time.Duration // zero turns the timeline off
	first, last *moment[I]
}

// moment is an instance's place on a timeline. It is allocated on first use.
type moment[I any] struct {
	instance   *I
	at         clock.Time
	line       *timeline[I]
	prev, next *moment[I]
}

// newInstance returns an instance and, if the timeline is on, its place. They are allocated
// together, so that among very many instances reaching both costs one cache miss.
func (l *timeline[I]) newInstance() (*I, *moment[I]) {
	if l.period == 0 {
		return new(I), nil
	}
	both := new(struct {
		place    moment[I]
		instance I
	})
	both.place.instance = &both.instance
	return &both.instance, &both.place
}

// touch restarts the period of an instance, whose place is kept in *slot.
func (l *timeline[I]) touch(slot **moment[I], instance *I, now clock.Time) {
	if l.period != 0 {
		l.append(slot, instance, now)
	}
}

func (l *timeline[I]) append(slot **moment[I], instance *I, now clock.Time) {
	if *slot == nil {
		*slot = &moment[I]{instance: instance}
	}
	m := *slot
	m.leave()
	m.at, m.line, m.prev = now, l, l.last
	if l.last != nil {
		l.last.next = m
	} else {
		l.first = m
	}
	l.last = m
}

func (m *moment[I]) waiting() bool { return m != nil && m.line != nil }

func (m *moment[I]) leave() {
	if !m.waiting() {
		return
	}
	if m.prev != nil {
		m.prev.next = m.next
	} else {
		m.line.first = m.next
	}
	if m.next != nil {
		m.next.prev = m.prev
	} else {
		m.line.last = m.prev
	}
	m.line, m.prev, m.next = nil, nil, nil
}

func (l *timeline[I]) due() clock.Time {
	if l.first == nil {
		return clock.Never
	}
	return l.first.at.Add(l.period)
}

// popDue removes an instance whose period is over.
func (l *timeline[I]) popDue(now clock.Time) *I {
	if l.due() > now {
		return nil
	}
	m := l.first
	m.leave()
	return m.instance
}

// setPeriod changes the period. Turning the timeline off empties it.
func (l *timeline[I]) setPeriod(period time.Duration) {
	for l.period = period; period == 0 && l.first != nil; {
		l.first.leave()
	}
}
