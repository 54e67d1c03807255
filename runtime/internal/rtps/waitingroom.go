package rtps

import "slices"

// waitingRoom bounds the changes that are due but wait for the sink, one for each writer. One
// that does not fit is let go, and asked for again when its turn has come. Otherwise a full
// reader would hold a sample for every writer.
type waitingRoom struct {
	changes, bytes int            // held or promised
	queue          []*WriterProxy // those whose change was let go, in order
}

// waitingPlace is one proxy's place in the waiting room.
type waitingPlace struct {
	bytes  int
	queued bool // the bytes are wanted, but not yet promised
}

func (r *Reader) fitsWaitingRoom(bytes int) bool {
	room := &r.waitingRoom
	return room.changes == 0 || room.changes < r.MaxAhead && bytes <= r.MaxAheadBytes-room.bytes
}

func (w *waitingRoom) add(changes, bytes int) { w.changes, w.bytes = w.changes+changes, w.bytes+bytes }

// mayWait reports whether the change that is due can be held. If not, the proxy queues for a place.
func (p *WriterProxy) mayWait(size int) bool {
	room := &p.reader.waitingRoom
	if p.place.bytes != 0 {
		return !p.place.queued
	}
	p.place.bytes = size + slotOverhead
	// A best-effort writer would not send it again.
	if !p.Reliable || len(room.queue) == 0 && p.reader.fitsWaitingRoom(p.place.bytes) {
		room.add(1, p.place.bytes)
		return true
	}
	p.place.queued = true
	room.queue = append(room.queue, p)
	return false
}

// leaveWaitingRoom gives the proxy's place to those that are next in turn.
func (p *WriterProxy) leaveWaitingRoom() {
	room := &p.reader.waitingRoom
	if p.place.queued {
		room.queue = slices.DeleteFunc(room.queue, func(other *WriterProxy) bool { return other == p })
	} else if p.place.bytes != 0 {
		room.add(-1, -p.place.bytes)
	}
	p.place = waitingPlace{}
	for len(room.queue) != 0 && p.reader.fitsWaitingRoom(room.queue[0].place.bytes) {
		next := room.queue[0]
		room.queue[0], room.queue = nil, room.queue[1:]
		room.add(1, next.place.bytes)
		next.place.queued, next.ackNack.due = false, true
		next.sink.Wake()
	}
}
