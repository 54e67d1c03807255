package bridge

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sort"
	"sync/atomic"
	"time"
)

// A part is a message of changes that has arrived.
type part struct {
	header
	body    []byte
	arrived time.Duration
	// before is the place from which the stream gives the message again.
	before place
}

func parsePart(message []byte, arrived time.Duration) (p part, err error) {
	p.arrived = arrived
	p.body, err = p.parse(message)
	return p, err
}

// progress is how much of a source has been delivered. A feed stores it with its position.
type progress struct {
	Writer []byte
	Run    uint64 `json:",string"`
	// Message and Change are the numbers of the next ones that are due.
	Message, Change uint64
	// Sequence is the writer's number of the last change.
	Sequence int64
	// Resumed says that the writer has a new run, of which no change has been passed yet.
	// Only the writer's own numbers then tell what is new, and what was lost in between.
	Resumed bool `json:",omitempty"`
	// Readers is how many the target had.
	Readers int
}

// A sequencer puts one source's messages in order, joins their parts, passes each change once,
// and counts those that are missing. It has no lock and no clock.
type sequencer struct {
	progress
	counters *counters
	held     *atomic.Int64
	// since is the server's time from which the feed has had all messages.
	since int64

	pending []part // in order of index
	settled uint64
	// quiet leaves losses uncounted.
	quiet bool
}

var errHeld = errors.New("too many bytes wait for their missing parts")

func (s *sequencer) add(p part) {
	switch {
	case p.run < s.Run:
		return
	case p.run > s.Run:
		s.discard(len(s.pending))
		sequence, resumed := s.Sequence, s.Sequence > 0 && slices.Equal(s.Writer, p.writer[:])
		s.progress, s.settled = progress{Writer: slices.Clone(p.writer[:]), Run: p.run, Message: p.index, Change: p.first, Readers: s.Readers}, 0
		if resumed {
			s.Sequence, s.Resumed = sequence, true
		} else if int64(p.run) >= s.since {
			s.Change = 0
		}
	}
	s.settled = max(s.settled, p.settled)
	at, repeated := slices.BinarySearchFunc(s.pending, p.index, func(p part, index uint64) int { return cmp.Compare(p.index, index) })
	if repeated || p.index < s.Message {
		return
	}
	s.pending = slices.Insert(s.pending, at, p)
	if s.held.Add(int64(len(p.body)+overhead)) > heldBytes && len(s.pending) > 1 {
		s.counters.refuse(errHeld)
		s.discard(len(s.pending))
	}
}

// discard forgets the first n pending parts.
func (s *sequencer) discard(n int) {
	for _, p := range s.pending[:n] {
		s.held.Add(-int64(len(p.body) + overhead))
		s.Message = p.index + 1
	}
	s.pending = slices.Delete(s.pending, 0, n)
}

// due reports whether the first pending parts are a whole batch, whose turn it is.
// It gives up the messages that were stored and have not come, since the stream has dropped them.
func (s *sequencer) due() bool {
	for len(s.pending) > 0 {
		head := &s.pending[0]
		if head.index > s.Message && s.settled <= s.Message {
			return false
		}
		if head.index > s.Message {
			s.Message = min(head.index, s.settled)
			continue
		}
		// The parts are in order, so those that follow without a gap are found by halving.
		joined := sort.Search(len(s.pending), func(i int) bool { return s.pending[i].index != head.index+uint64(i) })
		switch {
		case head.part != 0:
			s.discard(1)
		case uint64(joined) >= uint64(head.parts):
			return true
		case s.settled > head.index+uint64(joined):
			s.discard(joined)
		default:
			return false
		}
	}
	return false
}

// giveUp stops waiting for a message that later ones have long been waiting for.
func (s *sequencer) giveUp(now time.Duration) {
	if n := len(s.pending); n > 0 && now-s.pending[n-1].arrived > holeTime {
		s.settled = max(s.settled, s.pending[n-1].index)
	}
}

// passAll is pass for each batch that is due, and a deliver that cannot fail.
func (s *sequencer) passAll(deliver func(r *record, number uint64, taken int64)) {
	for s.due() {
		_ = s.pass(func(r *record, number uint64, taken int64) error {
			deliver(r, number, taken)
			return nil
		})
	}
}

// pass hands over the new changes of the batch that is due, each with its number and with the server's
// time at which its wait began. If deliver fails, the batch stays due from that change on.
func (s *sequencer) pass(deliver func(r *record, number uint64, taken int64) error) error {
	head := &s.pending[0]
	parts, body, epoch := s.pending[:head.parts], head.body, head.epoch
	if len(parts) > 1 {
		bodies := make([][]byte, len(parts))
		for i := range parts {
			bodies[i] = parts[i].body
			// The time that a large sample takes to flow is no wait.
			epoch += int64(min(max(parts[i].arrived-parts[max(i-1, 0)].arrived, 0), partTime))
		}
		body = bytes.Join(bodies, nil)
	}
	next := head.first
	for r, err := range records(body) {
		number := next
		next++
		if err != nil {
			s.counters.refuse(err)
			break
		}
		if number < s.Change {
			continue
		}
		if s.Resumed && r.sequence <= s.Sequence {
			s.Change = number + 1
			continue
		}
		if err := deliver(r, number, epoch+int64(r.taken)); err != nil {
			return err
		}
		missing := number - s.Change
		if s.Resumed {
			missing = uint64(r.sequence - s.Sequence - 1)
		}
		if !s.quiet {
			s.counters.drop(Lost, missing)
		}
		s.Change, s.Sequence, s.Resumed = number+1, r.sequence, false
	}
	s.discard(len(parts))
	return nil
}
