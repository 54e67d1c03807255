package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Forever is the number of ReplayConfig.Loops that never ends.
const Forever = math.MaxInt

// ReplayConfig says how a recording is replayed. The zero value replays all of it once, as it happened.
type ReplayConfig struct {
	// With a Start, durable topics begin with what their writers held at that time.
	Selection
	// Speed is 2 for twice as fast, and infinity for as fast as the readers allow. Zero means 1.
	Speed float64
	// Loops is how many times it is replayed. Zero means once.
	Loops int
	// Rename gives topics other names. Both may be DDS or ROS names.
	Rename map[string]string
	// ClockRate, unless zero, publishes the recording's time on ROS's /clock so many times a second.
	ClockRate float64
	// Delay is how much longer to wait for readers before the first sample. Replay always waits for discovery.
	Delay time.Duration
	// Progress, if it is set, is told a few times a second how far into the recording the replay is.
	Progress func(position time.Duration, samples uint64)
	// Warn, if it is set, hears once of each channel that cannot be replayed, or has samples that cannot.
	Warn func(error)
}

// Replayed is what a replay has done.
type Replayed struct {
	// Samples counts the values that were written, and Skipped those that could not be.
	Samples, Skipped uint64
}

// A player is one replay.
type player struct {
	ReplayConfig
	recording   *Recording
	participant *dds.Participant
	channels    []*Channel
	writers     map[*Channel]*replayWriter
	decoder     Decoder
	clock       *rosClock // may be nil
	done        Replayed
	told        time.Time // when Progress last was

	closing   sync.WaitGroup
	mu        sync.Mutex
	closeErrs []error
}

// Replay writes the recording's changes again, each with a writer like the one that was recorded.
// They get new source timestamps. It returns when the readers have them all, and its writers are closed.
func (r *Recording) Replay(ctx context.Context, p *dds.Participant, config ReplayConfig) (Replayed, error) {
	pl := &player{ReplayConfig: config, recording: r, participant: p, writers: map[*Channel]*replayWriter{}}
	pl.Speed = cmp.Or(pl.Speed, 1)
	err := pl.prepare()
	for loop := 0; loop < max(pl.Loops, 1) && err == nil; loop++ {
		err = pl.openWriters(ctx)
		pl.Delay = 0
		if err == nil {
			err = pl.play(ctx)
		}
	}
	for _, w := range pl.writers {
		pl.closeWriter(ctx, w)
	}
	pl.closing.Wait()
	if pl.clock != nil {
		pl.closeErrs = append(pl.closeErrs, pl.clock.Close())
	}
	return pl.done, cmp.Or(err, errors.Join(pl.closeErrs...))
}

func (p *player) warn(warning error) {
	if p.Warn != nil {
		p.Warn(warning)
	}
}

func (p *player) prepare() (err error) {
	length := p.recording.End.Sub(p.recording.Start)
	switch {
	case !(p.Speed > 0) || !(p.ClockRate >= 0):
		return errors.New("a replay's speed and its clock's rate cannot be negative")
	case p.Start > length:
		return fmt.Errorf("the start, %v, is past the recording's length of %v", p.Start, length)
	case p.End != 0 && p.End < p.Start:
		return fmt.Errorf("the end, %v, is before the start", p.End)
	}
	for from := range p.Rename {
		if !slices.ContainsFunc(p.recording.Channels, func(c *Channel) bool { return named([]string{from}, c.Topic) }) {
			return fmt.Errorf("the recording has no topic %q to rename", from)
		}
	}
	selected, err := p.recording.Select(p.Topics...)
	if err != nil {
		return err
	}
	for _, c := range selected {
		w, err := newReplayWriter(c, p.Rename)
		switch {
		case err != nil:
			return err
		case c.Encoding != cdrEncoding || c.TypeName == "":
			p.warn(fmt.Errorf("%q is left out, since it is not CDR of a named type", c.Name()))
			p.done.Skipped += c.Samples
		case w.topic != clockTopic || p.ClockRate == 0:
			p.writers[c], p.channels = w, append(p.channels, c)
		}
	}
	if len(p.channels) == 0 {
		return errors.New("the recording has nothing to replay")
	}
	if p.ClockRate > 0 {
		p.clock, err = newClock(p.participant, p.ClockRate, p.Speed)
	}
	return err
}

// play replays the selection once.
func (p *player) play(ctx context.Context) error {
	// minLoop keeps a recording of one instant from being repeated at full speed.
	const minLoop = 10 * time.Millisecond
	from := p.recording.Start.Add(p.Start)
	var s schedule
	var held durableHistory
	for sample, err := range p.recording.entries(p.channels, p.Selection, func(c *Channel) bool { return c.QoS.Durability != qos.Volatile }) {
		if err != nil {
			return err
		}
		w := p.writers[sample.Channel]
		if p.Start > 0 && sample.ReceivedTime.Before(from) {
			held.add(sample, w.instance(&p.decoder, sample), w.depth())
			continue
		}
		if s.began.IsZero() {
			s, err = p.begin(ctx, from, &held)
		}
		if err == nil {
			err = p.advance(ctx, &s, sample.ReceivedTime)
		}
		if err == nil {
			err = p.write(ctx, w, sample)
		}
		if err != nil {
			return err
		}
	}
	if s.began.IsZero() {
		if _, err := p.begin(ctx, from, &held); err != nil {
			return err
		}
		return pace.Sleep(ctx, minLoop)
	}
	return pace.Sleep(ctx, minLoop-time.Since(s.began))
}

// begin writes what durable writers held at the start, and then starts the time.
func (p *player) begin(ctx context.Context, from time.Time, held *durableHistory) (schedule, error) {
	for _, sample := range held.samples() {
		if err := p.write(ctx, p.writers[sample.Channel], sample); err != nil {
			return schedule{}, err
		}
	}
	if p.clock != nil {
		p.clock.next = from
	}
	return schedule{from: from, began: time.Now(), speed: p.Speed}, nil
}

// advance waits until a time of the recording is due.
func (p *player) advance(ctx context.Context, s *schedule, to time.Time) error {
	for p.clock != nil && !p.clock.next.After(to) {
		if err := p.clock.tick(ctx, s); err != nil {
			return err
		}
	}
	if p.Progress != nil && time.Since(p.told) > 250*time.Millisecond {
		p.Progress(to.Sub(p.recording.Start), p.done.Samples)
		p.told = time.Now()
	}
	return s.wait(ctx, to)
}

func (p *player) write(ctx context.Context, w *replayWriter, s *Sample) error {
	if s.event == eventGone {
		p.closeWriter(ctx, w)
		return nil
	}
	if w.writer == nil {
		if err := w.open(p.participant); err != nil {
			return err
		}
	}
	err := w.write(ctx, &p.decoder, s)
	switch {
	case err == nil && s.Kind == dds.KindWrite:
		p.done.Samples++
	case err == nil, errors.Is(err, dds.ErrUnknownInstance), errors.Is(err, ErrUnknownKey):
		// The end of an instance that this replay has not written is no news.
	case ctx.Err() != nil, errors.Is(err, dds.ErrClosed):
		return cmp.Or(ctx.Err(), err)
	default:
		p.done.Skipped++
		if !w.warned {
			p.warn(fmt.Errorf("skipping the samples of %q that cannot be written: %w", s.Channel.Name(), err))
		}
		w.warned = true
	}
	return nil
}

// closeWriter closes a writer when its readers have all, without holding up the others.
func (p *player) closeWriter(ctx context.Context, w *replayWriter) {
	writer := w.writer
	if writer == nil {
		return
	}
	w.writer = nil
	p.closing.Go(func() {
		err := writer.WaitAcked(ctx)
		if err == nil && slices.ContainsFunc(writer.Status().Readers, notAwaited) {
			err = pace.Sleep(ctx, settle.GraceTime)
		}
		err = cmp.Or(err, writer.Close())
		p.mu.Lock()
		defer p.mu.Unlock()
		if err != nil {
			p.closeErrs = append(p.closeErrs, err)
		}
	})
}
