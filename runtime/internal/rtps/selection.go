package rtps

import (
	"math/bits"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A writer applies a reader's content filter (8.7.3) to each change once, and keeps the verdict
// until the reader has acknowledged the change. The verdicts outlive the changes, also while the
// reader is away, so that only what it wanted is ever reported as lost.

// Filter is a reader's content filter. It is called under the writer's lock, and only with values.
type Filter interface {
	Passes(*history.Change) bool
}

// selection records which changes a reader wants. It knows nothing of those before start or
// from until on, and takes them for wanted.
type selection struct {
	filter Filter // nil once the reader has dropped it
	reader wire.GUID

	start, base, until wire.SequenceNumber
	wanted             []uint64 // a bit for each change from base on
	// overflow counts the wanted changes whose bits found no room. They are taken to lie just before base.
	overflow wire.SequenceNumber

	withheld uint32     // how many numbers a best-effort reader has been sent GAPs for
	keptTo   clock.Time // when recording stops, for a reader that is away
}

func (s *selection) has(seq wire.SequenceNumber) bool {
	switch {
	case seq < s.start || seq >= s.until:
		return true
	case seq < s.base:
		return seq >= s.base-s.overflow
	}
	return s.wanted[(seq-s.base)/64]>>((seq-s.base)%64)&1 != 0
}

// passes reports whether the reader wants a change that the writer has.
func (s *selection) passes(c *history.Change) bool {
	if c.Seq >= s.base && c.Seq < s.until {
		return s.has(c.Seq)
	}
	return s.judge(c)
}

func (s *selection) judge(c *history.Change) bool {
	return c.IsFor(s.reader) && (c.Status != 0 || s.filter == nil || s.filter.Passes(c))
}

// run returns whether a change is wanted, and where the verdict next differs, or else limit.
func (s *selection) run(seq, limit wire.SequenceNumber) (wanted bool, until wire.SequenceNumber) {
	wanted = s.has(seq)
	for seq < limit && s.has(seq) == wanted {
		switch {
		case seq >= s.until:
			seq = limit
		case seq < s.start:
			seq = s.start
		case seq < s.base-s.overflow:
			seq = s.base - s.overflow
		case seq < s.base:
			seq = s.base
		default:
			word, at := s.wanted[(seq-s.base)/64], (seq-s.base)%64
			if wanted {
				word = ^word
			}
			seq = min(seq+min(wire.SequenceNumber(bits.TrailingZeros64(word>>at)), 64-at), s.until)
		}
	}
	return wanted, min(seq, limit)
}

// count returns how many changes of a span are wanted. With no selection, all are.
func (s *selection) count(of span) (count int64) {
	if s == nil {
		return int64(of.until - of.from)
	}
	for !of.empty() {
		wanted, until := s.run(of.from, of.until)
		if wanted {
			count += int64(until - of.from)
		}
		of.from = until
	}
	return count
}

// add records the verdict on the next change.
func (s *selection) add(wanted bool) {
	if s.until-s.base >= maxVerdicts {
		s.compress(s.base + maxVerdicts/2)
	}
	at := s.until - s.base
	if at%64 == 0 {
		s.wanted = append(s.wanted, 0)
	}
	if wanted {
		s.wanted[at/64] |= 1 << (at % 64)
	}
	s.until++
}

// compress keeps only the count of the wanted changes before seq, which is base plus a multiple of 64, or past until.
func (s *selection) compress(seq wire.SequenceNumber) {
	overflow := s.overflow + wire.SequenceNumber(s.count(span{s.base, seq}))
	s.wanted = slices.Delete(s.wanted, 0, int(min((seq-s.base+63)/64, wire.SequenceNumber(len(s.wanted)))))
	s.base, s.until, s.overflow = seq, max(s.until, seq), overflow
}

// skipTo takes the changes that left the log unjudged for wanted.
func (s *selection) skipTo(seq wire.SequenceNumber) {
	if seq-s.until > maxVerdicts {
		s.compress(seq)
	}
	for s.until < seq {
		s.add(true)
	}
}

// forget drops the verdicts that the reader is done with.
func (s *selection) forget(seq wire.SequenceNumber) {
	if words := (min(seq, s.until) - s.base) / 64; words > 0 {
		s.wanted = slices.Delete(s.wanted, 0, int(words))
		s.base, s.overflow = s.base+64*words, 0
	}
}

// selections are those of a writer's readers, present or away.
type selections struct {
	all    []*selection
	judged wire.SequenceNumber // they all reach this far
}

// setFilter applies a filter, or nil, to the changes that the reader has not been judged for.
func (w *Writer) setFilter(r *readerProxy, filter Filter) {
	if r.selection == nil && filter == nil {
		return
	}
	if r.selection == nil {
		from := max(r.next.seq, r.missed.from, r.missed.until)
		if r.inactive {
			from = w.log.Last() + 1
		}
		r.selection = &selection{reader: r.GUID, start: from, base: from, until: from}
	}
	s := r.selection
	s.filter, s.keptTo = filter, clock.Never
	if !slices.Contains(w.selections.all, s) {
		w.selections.all = append(w.selections.all, s)
	}
	w.selections.judged = min(w.selections.judged, s.until)
}

func (w *Writer) dropSelection(s *selection) {
	if s != nil {
		w.selections.all = slices.DeleteFunc(w.selections.all, func(other *selection) bool { return other == s })
	}
}

// updateSelections judges the new changes, each for all readers in turn, since filters share what they read of it.
func (w *Writer) updateSelections(now clock.Time) {
	all := slices.DeleteFunc(w.selections.all, func(s *selection) bool { return now >= s.keptTo })
	for c := w.log.From(w.selections.judged); c != nil; c = w.log.From(c.Seq + 1) {
		for _, s := range all {
			if s.until <= c.Seq {
				s.skipTo(c.Seq)
				s.add(s.judge(c))
			}
		}
	}
	w.selections = selections{all, w.log.Last() + 1}
	for _, r := range w.readers {
		if r.selection == nil {
			continue
		}
		done := r.acked
		if !r.Reliable {
			done = r.next.seq
		}
		r.selection.forget(done)
		// A reader that has dropped its filter can share datagrams again, once it is past all that was withheld.
		if r.selection.filter == nil && r.forOthers.empty() && r.acked >= r.missed.until && !r.selection.withholds(done) {
			w.dropSelection(r.selection)
			r.selection, w.groups.stale = nil, true
		}
	}
}

// withholds reports whether any change from seq on is unwanted.
func (s *selection) withholds(seq wire.SequenceNumber) bool {
	return s.count(span{seq, s.until}) < int64(s.until-seq)
}

// seesAll reports whether a filtered reader is sent a change all the same. After an outage,
// a durable zdds reader learns from the whole history which of its instances are still alive.
func (r *readerProxy) seesAll(seq wire.SequenceNumber) bool {
	return seq < r.missed.until && r.Durable && r.Native
}

// passOverUnwanted moves a filtered reader past the changes that it does not want.
func (r *readerProxy) passOverUnwanted(at position) position {
	if r.seesAll(at.seq) || at.seq < r.selection.base || r.selection.has(at.seq) {
		return at
	}
	_, until := r.selection.run(at.seq, r.selection.until)
	r.passOver(at.seq)
	r.forOthers.until = until
	return position{seq: until}
}

// flushGap tells a filtered reader of the changes that were passed over, which a heartbeat is about to announce.
func (w *Writer) flushGap(out *Outbox, r *readerProxy) {
	if r.selection != nil && r.pendingGap != 0 {
		w.skip(out, r, w.endpoints(r), span{r.next.seq, r.next.seq})
	}
}

// sendCountedGap goes ahead of each change for a filtered best-effort zdds reader, even if it is empty.
// The count tells the reader how much of any earlier hole was not for it.
func (r *readerProxy) sendCountedGap(out *Outbox, e wire.Endpoints, s span) {
	g := wire.Gap{Endpoints: e, Start: s.from, ValuesOnly: true, Counted: true, Earlier: r.selection.withheld}
	g.List.Base = s.until
	out.reserve(g.Size())
	out.buf = g.Append(out.buf)
	r.selection.withheld += uint32(s.until - s.from)
}

// sendSelectedGap is sendGap for a filtered zdds reader, whose heartbeats tell of no loss.
// Of the changes in the span lost, and those that have left the log, it marks the wanted ones as lost.
func (w *Writer) sendSelectedGap(out *Outbox, r *readerProxy, e wire.Endpoints, s, lost span) (spent int) {
	gone := span{max(r.selection.start, r.missed.from), w.log.First()}
	for !s.empty() {
		wanted, until := r.selection.run(s.from, s.until)
		for _, edge := range [...]wire.SequenceNumber{lost.from, lost.until, gone.from, gone.until, r.missed.until, w.ends.completeFrom} {
			if wanted && s.from < edge {
				until = min(until, edge)
			}
		}
		g := wire.Gap{Endpoints: e, ValuesOnly: !wanted}
		if wanted && (lost.contains(s.from) || gone.contains(s.from)) {
			g.Lost, g.ValuesOnly = true, s.from >= w.ends.completeFrom && until <= r.missed.until || s.from >= w.lostUntil(r)
			spent += g.Size()
		}
		out.gap(g, span{s.from, until})
		s.from = until
	}
	return spent
}
