package history

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// timeline orders instances by when each last did something. All wait for the same
// period, so the first is due first, and the cost does not depend on their number.
// I is the instance, or its hash if that is all that is needed when it is due.
type timeline[I any] struct {
	period      time.Duration // zero turns the timeline off
	first, last *moment[I]
	renewals    []renewal[I]
}

// renewal is a move to the end of a timeline that has yet to be made. Among very many
// instances each move misses the cache three times, and in a batch the misses overlap.
type renewal[I any] struct {
	moment *moment[I]
	at     clock.Time
}

const renewalBatch = 64

// moment is an instance's place on a timeline. It is allocated on first use.
type moment[I any] struct {
	instance   I
	at         clock.Time
	line       *timeline[I]
	prev, next *moment[I]
}

// touch restarts the period of an instance, whose place is kept in *slot.
func (l *timeline[I]) touch(slot **moment[I], instance I, now clock.Time) {
	if l.period != 0 {
		l.append(slot, instance, now)
	}
}

// renew is like touch, but may put the move off until settle. Only stop undoes it.
func (l *timeline[I]) renew(slot **moment[I], instance I, now clock.Time) {
	if l.period != 0 {
		l.postpone(slot, instance, now)
	}
}

func (l *timeline[I]) postpone(slot **moment[I], instance I, now clock.Time) {
	if *slot == nil {
		l.append(slot, instance, now)
	} else if l.renewals = append(l.renewals, renewal[I]{*slot, now}); len(l.renewals) == renewalBatch {
		l.settle()
	}
}

// settle makes the moves that renew has put off.
func (l *timeline[I]) settle() {
	for _, r := range l.renewals {
		l.moveToEnd(r.moment, r.at)
	}
	clear(l.renewals)
	l.renewals = l.renewals[:0]
}

func (l *timeline[I]) append(slot **moment[I], instance I, now clock.Time) {
	if *slot == nil {
		*slot = &moment[I]{instance: instance}
	}
	l.settle()
	l.moveToEnd(*slot, now)
}

func (l *timeline[I]) moveToEnd(m *moment[I], at clock.Time) {
	m.leave()
	m.at, m.line, m.prev = at, l, l.last
	if l.last != nil {
		l.last.next = m
	} else {
		l.first = m
	}
	l.last = m
}

// stop takes an instance's place, which may be nil, off the timeline.
func (l *timeline[I]) stop(m *moment[I]) {
	l.settle()
	m.leave()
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
	switch {
	case l.first != nil:
		return l.first.at.Add(l.period)
	case len(l.renewals) != 0:
		return l.renewals[0].at.Add(l.period)
	}
	return clock.Never
}

// popDue removes an instance whose period is over, from a timeline on which none is renewed.
func (l *timeline[I]) popDue(now clock.Time) (instance I) {
	if l.due() > now {
		return instance
	}
	m := l.first
	m.leave()
	return m.instance
}

// restartDue passes each instance whose period is over to missed, and starts it another.
func (l *timeline[I]) restartDue(now clock.Time, missed func(I)) {
	if l.due() <= now {
		l.settle()
	}
	for l.due() <= now {
		m := l.first
		l.moveToEnd(m, now)
		missed(m.instance)
	}
}

// setPeriod changes the period. Turning the timeline off empties it.
func (l *timeline[I]) setPeriod(period time.Duration) {
	l.settle()
	for l.period = period; period == 0 && l.first != nil; {
		l.first.leave()
	}
}
