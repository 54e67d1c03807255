package bridge

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A streamFeed is the part of a feed that reads a stream. The feed's lock guards it.
type streamFeed struct {
	*feed
	positions positionStore
	cursor    cursor
	// place is the cursor's, for other goroutines, and includes the message that was handled last.
	place    place
	snapshot bool
	// known has each source's progress as of the last position, and index its place there.
	known []sourceProgress
	index map[string]int
	// saved is the feed's delivered as of the stored position, and advanced is told when it grows.
	saved    uint64
	advanced sync.Cond
	// changed has a token when there is something to save, and urgent when that must not wait.
	changed, urgent chan struct{}
}

// A numbered is a change that is kept for later.
type numbered struct {
	record
	number uint64
	taken  int64
}

func newStreamFeed(f *feed) *streamFeed {
	at := address{f.link.config.Site, classPosition, f.filter.name, f.filter.class}
	if f.filter.site != anySite {
		at.detail += "~" + escape(f.filter.site)
	}
	s := &streamFeed{feed: f, index: make(map[string]int), changed: make(chan struct{}, 1), urgent: make(chan struct{}, 1)}
	s.positions = positionStore{link: f.link, subject: at.subject()}
	s.cursor = cursor{link: f.link, stream: streamReliable, filter: f.filter.subject()}
	if f.filter.class == classDurable {
		// The targets are new, and need the last values whatever was delivered before.
		s.cursor.stream, s.cursor.snapshot, s.snapshot = streamDurable, true, true
	}
	s.advanced.L = &f.mu
	return s
}

func (f *streamFeed) run(ctx context.Context) {
	stored, err := f.positions.load(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		f.importer.bridge.log.Warn("a stored position cannot be read, so samples may be missing", "topic", f.filter.name, "error", err)
	}
	f.resume(stored)
	f.cursor.place = f.place
	f.cursor.handle = func(m *nats.Msg, at place) { f.handle(ctx, m, at) }
	f.cursor.caughtUp = func() { f.writeSnapshot(ctx) }
	if f.filter.class == classDurable {
		f.cursor.outdated = f.startAnew
	}
	var helpers sync.WaitGroup
	helpers.Go(func() { f.keepSaving(ctx) })
	helpers.Go(func() { f.watchHoles(ctx) })
	f.cursor.run(ctx)
	helpers.Wait()
	f.importer.bridge.sending.start(func(ctx context.Context) { f.save(ctx) })
}

// resume takes up a stored position. Without one, the feed has what was sent since the bridge started.
func (f *streamFeed) resume(stored *position) {
	started := f.link.serverTime(0)
	f.since, f.place = started, place{Time: started}
	signal(f.changed)
	if stored == nil {
		return
	}
	f.since, f.place = stored.Since, stored.Place
	for _, p := range stored.Sources {
		f.note(p)
	}
	// Fresh samples must not wait for a long backlog of stale ones. The gap is counted with each source's next.
	if maxAge := f.link.config.MaxAge; maxAge != forever && time.Duration(started-f.place.Time)-backlogTime > maxAge {
		f.place = place{Time: started - int64(maxAge+backlogTime)}
	}
}

// startAnew readies a durable feed for another snapshot. Its writers go, since the ends of their instances may be erased.
func (f *streamFeed) startAnew() {
	f.importer.bridge.log.Warn("a durable topic was long out of reach, and starts again from its last values", "topic", f.filter.name)
	f.position() // which notes how far each source is
	f.mu.Lock()
	defer f.mu.Unlock()
	f.snapshot = true
	for _, s := range f.sources {
		s.discard(len(s.pending))
		s.target.renew()
	}
	clear(f.sources)
}

// progressOf returns how far a source was at the last position.
func (f *streamFeed) progressOf(s *remoteSource) (_ progress, ok bool) {
	i, ok := f.index[s.name()]
	if !ok {
		return progress{}, false
	}
	return f.known[i].progress, true
}

func (f *streamFeed) note(p sourceProgress) {
	if i, ok := f.index[p.Source]; ok {
		f.known[i] = p
	} else {
		f.index[p.Source], f.known = len(f.known), append(f.known, p)
	}
}

func (f *streamFeed) restore(s *remoteSource) {
	s.progress, _ = f.progressOf(s)
	if f.snapshot {
		s.progress, s.quiet, s.latest = progress{Readers: s.Readers}, true, make(map[dds.Instance]numbered)
	}
}

func (f *streamFeed) handle(ctx context.Context, m *nats.Msg, at place) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, p := f.receive(ctx, m)
	if ctx.Err() != nil {
		return
	}
	p.before, f.place = f.place, at
	switch {
	case s == nil:
	case f.snapshot:
		s.collect(p)
	default:
		s.add(p)
		f.deliverDue(ctx, s)
	}
	signal(f.changed)
}

// deliverDue is called with the lock held, and gives it up while too much has been delivered since the stored position.
func (f *streamFeed) deliverDue(ctx context.Context, s *remoteSource) {
	for ctx.Err() == nil && s.due() {
		unsaved := f.delivered - f.saved
		if unsaved >= MaxRepeats/2 {
			signal(f.changed)
			signal(f.urgent)
		}
		if unsaved+batchChanges > MaxRepeats {
			f.advanced.Wait()
		} else if f.deliver(ctx, s) != nil {
			return
		}
	}
}

func (f *streamFeed) watchHoles(ctx context.Context) {
	for sleep(ctx, holeTime/3) {
		if !f.link.up() {
			continue
		}
		f.mu.Lock()
		for _, s := range slices.Collect(maps.Values(f.sources)) {
			if !f.snapshot {
				s.giveUp(f.link.now())
				f.deliverDue(ctx, s)
			}
		}
		f.mu.Unlock()
	}
}

// collect keeps the last change of each instance that a snapshot has of a living writer.
func (s *remoteSource) collect(p part) {
	if a := s.target.announced.Load(); a.Gone || p.run < a.Run {
		return
	}
	if p.run > s.Run {
		s.Sequence = 0
		clear(s.latest)
	}
	p.settled = p.index // a snapshot has holes by nature
	s.add(p)
	s.passAll(func(r *record, number uint64, taken int64) { s.latest[r.instance] = numbered{*r, number, taken} })
}

// writeSnapshot delivers the last values. What they have replaced since the stored position is lost.
func (f *streamFeed) writeSnapshot(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.sources {
		changes := slices.SortedFunc(maps.Values(s.latest), func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
		s.latest, s.quiet = nil, false
		if len(changes) == 0 {
			continue
		}
		before, resumed := f.progressOf(s)
		missing := s.Sequence - before.Sequence
		d := s.target.begin(ctx, [16]byte(s.Writer), s.Readers)
		for _, c := range changes {
			if c.sequence > before.Sequence {
				missing--
			}
			if d.write(&c.record, c.number, c.taken) != nil {
				break
			}
		}
		d.end()
		if resumed && bytes.Equal(before.Writer, s.Writer) {
			s.counters.drop(Lost, uint64(max(missing, 0)))
		}
	}
	f.snapshot = false
	signal(f.changed)
}

func (f *streamFeed) keepSaving(ctx context.Context) {
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.advanced.Broadcast()
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.changed:
		}
		f.save(ctx)
		select {
		case <-ctx.Done():
		case <-f.urgent:
		case <-time.After(saveTime):
		}
	}
}

// save stores the position once the readers have all that was delivered before it.
func (f *streamFeed) save(ctx context.Context) {
	p, delivered, writers := f.position()
	if p == nil {
		return
	}
	for _, w := range writers {
		_ = w.WaitAcked(ctx) // the writer logs a reader that has missed samples
	}
	if f.positions.store(ctx, p) == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.saved = delivered
		f.advanced.Broadcast()
	}
}

// position returns nil during a snapshot.
func (f *streamFeed) position() (p *position, delivered uint64, writers []*writer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.snapshot {
		return nil, 0, nil
	}
	p = &position{Place: f.place, Since: f.since}
	for _, s := range f.sources {
		if w := s.target.writer.Load(); w != nil {
			s.Readers, _ = f.importer.bridge.readers.expected(s.target.topic, w.QoS())
			writers = append(writers, w)
		}
		for _, held := range s.pending {
			if held.before.Time <= p.Place.Time && held.before.Sequence < p.Place.Sequence {
				p.Place = held.before
			}
		}
		if s.Run != 0 {
			f.note(sourceProgress{s.name(), s.progress})
		}
	}
	p.Sources = slices.Clone(f.known)
	return p, f.delivered, writers
}
