package rtps

import (
	"cmp"
	"iter"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// WriterConfig is what is fixed about a Writer.
type WriterConfig struct {
	ID wire.EntityID
	// AskEvery is the most changes to send without asking for an acknowledgement.
	AskEvery int
	// KeepsLast says that the log replaces changes, so no reader should wait for another.
	KeepsLast bool
	// Directed gives each reader datagrams of its own.
	Directed bool
	// GaveUp is told of a reader that has passed its MaxSilence, and how many changes it lacks.
	GaveUp func(reader wire.GUID, lacked int)
	// Proved is told where a doubted reader has shown that it receives.
	Proved func(wire.GUIDPrefix, wire.Locator)
	// Challenges sets the log's first numbers aside, so that new readers can be challenged at once.
	Challenges bool
}

// Writer sends a log to its readers, and repairs what the reliable ones miss.
type Writer struct {
	// Repairs counts the changes and runs of fragments that were sent again.
	Repairs uint64

	config  WriterConfig
	log     *history.Log
	readers []*readerProxy
	byGUID  map[wire.GUID]*readerProxy
	cohorts

	heartbeats wire.Count // one series for all readers, so that it survives a rematch
	eager      bool
	due        clock.Time
	spansUntil clock.Time // the allowance of spans for challenges is spent until then
}

// NewWriter returns a writer that has no readers.
func NewWriter(config WriterConfig, log *history.Log) *Writer {
	if config.Challenges {
		log.Skip(challengeSpan)
	}
	return &Writer{config: config, log: log, byGUID: make(map[wire.GUID]*readerProxy), due: clock.Never}
}

// Match adds a reader, or changes the routes of one that is matched.
func (w *Writer) Match(remote RemoteReader) {
	r := w.byGUID[remote.GUID]
	if r == nil {
		r = &readerProxy{RemoteReader: remote, start: w.log.Last() + 1}
		if remote.Durable && remote.Reliable {
			r.start = 1
		}
		r.acked = max(r.start, w.log.First())
		r.next.seq, r.askedSeq, r.owed = r.acked, r.acked, r.answers()
		w.readers, w.byGUID[remote.GUID] = append(w.readers, r), r
		w.sharedFrom = max(w.sharedFrom, r.start)
		if r.doubted = remote.Unvalidated; r.doubted && w.config.Challenges {
			r.open(1)
		}
	}
	r.doubt(&remote)
	r.setRoutes(remote.Route, remote.Multicast)
	w.regroup = true
}

// Unmatch removes a reader, and returns how many changes it had not acknowledged.
func (w *Writer) Unmatch(guid wire.GUID) (unacknowledged int) {
	r := w.byGUID[guid]
	if r == nil {
		return 0
	}
	buffer.Put(r.pinned.Payload)
	delete(w.byGUID, guid)
	w.readers = slices.DeleteFunc(w.readers, func(other *readerProxy) bool { return other == r })
	w.regroup = true
	return w.lacked(r)
}

// Progress says how far a reader has got.
type Progress struct {
	RemoteReader
	Confirmed bool                // it knows the writer, as far as can be told
	Acked     wire.SequenceNumber // it is done with every change before this
}

func (r *readerProxy) progress() Progress {
	if r.Reliable {
		return Progress{r.RemoteReader, r.confirmed, r.acked}
	}
	return Progress{r.RemoteReader, r.confirmed || !r.Native, r.next.seq}
}

// Readers yields the progress of each reader.
func (w *Writer) Readers() iter.Seq[Progress] {
	return func(yield func(Progress) bool) {
		for _, r := range w.readers {
			if !yield(r.progress()) {
				return
			}
		}
	}
}

// Acked returns the first change that some reader still needs.
func (w *Writer) Acked() wire.SequenceNumber {
	acked := w.log.Last() + 1
	for _, r := range w.readers {
		if !r.Reliable {
			acked = min(acked, r.next.seq)
		} else if !r.dormant {
			acked = min(acked, r.acked)
		}
	}
	return acked
}

// SetEager says whether someone is waiting for acknowledgements. While one is, the writer
// asks for them at once.
func (w *Writer) SetEager(eager bool, now clock.Time) {
	w.eager = eager
	for _, r := range w.readers {
		if eager && r.outstanding() {
			r.owed = r.owed || r.askedSeq != r.next.seq
			r.probeAt = min(r.probeAt, now.Add(r.patience(true, now)))
		}
	}
}

// Due returns when Transmit next has work, unless something is written or arrives first.
func (w *Writer) Due() clock.Time { return w.due }

// Transmit sends the repairs, new changes and heartbeats that are due.
func (w *Writer) Transmit(out *Outbox, now clock.Time) {
	for _, r := range w.readers {
		if len(r.requests) != 0 {
			w.repair(out, r, now)
		}
	}
	if len(w.readers) > 1 && !w.config.Directed {
		w.pushCohorts(out, now)
	}
	w.due = clock.Never
	for i, r := range w.readers {
		if !r.transmitted && r.next.seq <= w.log.Last() {
			w.push(out, w.readers[i:i+1], &r.Route, now)
		}
		r.transmitted = false
		if r.outstanding() && now >= r.probeAt {
			r.unanswered++
			r.owed = true
			w.judgeSilence(r, now)
		}
		if r.owed {
			out.address(r.questionRoute(now), r.GUID.Prefix)
			w.heartbeat(out, r, true, now)
		}
		if r.outstanding() {
			w.due = min(w.due, r.probeAt)
		} else {
			r.silentSince = 0
		}
	}
	out.Flush()
}

func (w *Writer) judgeSilence(r *readerProxy, now clock.Time) {
	if r.Reliable && !r.dormant && r.MaxSilence != 0 && r.silentSince != 0 && now.Sub(r.silentSince) > r.MaxSilence {
		w.config.GaveUp(r.GUID, w.lacked(r))
		r.dormant, r.confirmed, r.greeted = true, false, false
	}
}

// lacked is how many changes a reader that is waited for has not acknowledged.
func (w *Writer) lacked(r *readerProxy) int {
	if !r.Reliable || r.dormant {
		return 0
	}
	return int(w.log.Last() + 1 - r.acked)
}

// AssertLiveliness tells every reader that the writer is alive.
func (w *Writer) AssertLiveliness(out *Outbox) {
	for _, r := range w.readers {
		h := w.nextHeartbeat(r)
		h.Final, h.Liveliness = true, true
		out.address(&r.Route, r.GUID.Prefix)
		out.reserve(wire.HeartbeatSize)
		out.buf = h.Append(out.buf)
	}
	out.Flush()
}

func (w *Writer) endpoints(r *readerProxy) wire.Endpoints {
	return wire.Endpoints{Reader: r.GUID.Entity, Writer: w.config.ID}
}

// first is the oldest change that r can be sent.
func (w *Writer) first(r *readerProxy) wire.SequenceNumber {
	if r.pinned.Payload != nil {
		return min(r.pinned.Seq, w.log.First())
	}
	return w.log.First()
}

// nextHeartbeat announces only what r has been sent, so that whatever it lacks is lost.
func (w *Writer) nextHeartbeat(r *readerProxy) wire.Heartbeat {
	first := w.first(r)
	// Cyclone applies one reader's heartbeat to all in its process, so only zdds gets its own start.
	if r.Native && !r.Durable {
		first = max(first, r.acked)
	}
	w.heartbeats++
	return wire.Heartbeat{Endpoints: w.endpoints(r), First: first, Last: max(r.next.seq, first) - 1, Count: w.heartbeats}
}

// heartbeat follows every transmission, so that a reader learns of a loss at once.
// Unless it asks for an answer, a reader that lacks nothing stays silent.
func (w *Writer) heartbeat(out *Outbox, r *readerProxy, ask bool, now clock.Time) {
	r.toldAt, r.probeAt = now, now.Add(r.patience(w.eager || r.room() == 0, now))
	if !ask && r.Route.Lossless || r.doubted && w.challenge(out, r, now) {
		return
	}
	h := w.nextHeartbeat(r)
	h.Final = !ask
	if r.Reliable && r.next.fragment != 0 && r.Native {
		part := wire.HeartbeatFrag{Endpoints: h.Endpoints, Seq: r.next.seq, Last: r.next.fragment, Count: h.Count}
		out.reserveControl(wire.HeartbeatFragSize + wire.HeartbeatSize)
		out.buf = part.Append(out.buf)
	}
	out.reserveControl(wire.HeartbeatSize)
	out.buf = h.Append(out.buf)
	if ask {
		r.ask(h.Count, h.Last, now)
		r.silentSince = cmp.Or(r.silentSince, now)
		r.owed, r.askedAt, r.askedBytes, r.askedSeq = false, now, r.sent, r.next.seq
	}
}
