package clock

// timerQueue holds the timers that are due, in order.
type timerQueue struct{ first, last *Timer }

func (q *timerQueue) empty() bool { return q.first == nil }

func (q *timerQueue) push(t *Timer) {
	if q.empty() {
		q.first = t
	} else {
		q.last.next = t
	}
	q.last = t
}

func (q *timerQueue) pop() *Timer {
	t := q.first
	q.first, t.next = t.next, nil
	if q.empty() {
		q.last = nil
	}
	return t
}

// timerHeap holds the timers that are set, for package heap.
type timerHeap []*Timer

func (h timerHeap) Len() int           { return len(h) }
func (h timerHeap) Less(i, j int) bool { return h[i].when() < h[j].when() }

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return t
}
