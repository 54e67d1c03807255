package bridge

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A target is the local writer that stands in for a source of another site.
type target struct {
	importer *importer
	at       address // of the announcement
	rule     *Import
	topic    string
	counters *counters

	announced atomic.Pointer[announcement]
	changed   chan struct{}
	// writer is nil while the source is gone. It changes under the lock.
	writer atomic.Pointer[writer]

	mu longLock
	// emptied says that the writer was closed, and its history with it.
	emptied bool
	// applied is the announcement that the writer follows, and fault why there is no writer.
	applied *announcement
	fault   error
	opened  time.Duration
	// from is the remote writer whose samples were written last, and wrote when. Both are zero before the first.
	from  [16]byte
	wrote time.Duration
	// asked is the greatest run for which the server was asked for the announcement.
	asked uint64
}

// filter is the address of the feed that has the target's samples.
func (t *target) filter(class string) address {
	f := address{anySite, class, t.at.name, "*"}
	if len(t.rule.From) > 0 {
		f.site = t.at.site
	}
	return f
}

// announce takes an announcement, unless a later one is known.
func (t *target) announce(a *announcement) {
	for {
		known := t.announced.Load()
		if known != nil && (a.Run < known.Run || a.Run == known.Run && known.Gone) {
			return
		}
		if t.announced.CompareAndSwap(known, a) {
			if known != nil && known.Run != a.Run && known.Writer == a.Writer && !known.Gone {
				t.importer.bridge.log.Warn("an exporting bridge has started again, and samples may be missing", "site", t.at.site, "topic", t.at.name)
			}
			signal(t.changed)
			return
		}
	}
}

// describe returns the announcement, or nil. It asks the server for one of a run that is not known yet.
func (t *target) describe(ctx context.Context, run uint64) *announcement {
	if a := t.announced.Load(); a != nil && a.Run >= run {
		return a
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if run > t.asked {
		t.asked = run
		data, _ := t.importer.bridge.link.load(ctx, t.at.subject()) // it fails only if ctx ends
		if a, err := parseAnnouncement(data); err == nil {
			t.announce(a)
		}
	}
	return t.announced.Load()
}

// maintain has the writer follow the announcements. It is made ahead of any sample, so that readers have found it by then.
func (t *target) maintain(ctx context.Context) {
	for again := (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-t.changed:
		case <-again:
		}
		again = nil
		if !t.update() {
			again = time.After(graceTime / 2)
		}
	}
}

// update reports false if the last samples of a writer that has gone may still be coming.
func (t *target) update() (done bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	a := t.announced.Load()
	if a.Gone || t.holdsState(a.Writer.Bytes()) {
		if t.writer.Load() != nil && t.importer.bridge.link.now()-max(t.wrote, t.opened) < graceTime/2 {
			return false
		}
		t.close()
	}
	if !a.Gone {
		t.apply(a)
	}
	return true
}

// holdsState reports whether the writer has instances or values that must not pass for those of another remote writer.
func (t *target) holdsState(other [16]byte) bool {
	return t.wrote != 0 && t.from != other && (t.applied.Keyed || t.applied.QoS.Durability != qos.Volatile)
}

func (t *target) close() {
	if w := t.writer.Swap(nil); w != nil {
		t.emptied = true
		t.importer.bridge.log.Info("an imported writer has gone", "site", t.at.site, "topic", t.at.name)
		t.importer.bridge.receiving.start(func(context.Context) { _ = w.Close() }) // it logs what readers have missed
	}
	t.applied, t.fault, t.wrote = nil, nil, 0
}

// takeEmptied reports whether the writer was closed since the last call. It waits for a close that is under way.
func (t *target) takeEmptied() (emptied bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	emptied, t.emptied = t.emptied, false
	return emptied
}

// renew replaces the writer with one that has no instances.
func (t *target) renew() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.close()
	signal(t.changed)
}

// apply changes the writer's QoS to an announcement's, or makes a writer with that.
func (t *target) apply(a *announcement) {
	if t.applied == a {
		return
	}
	b, q := t.importer.bridge, localOffer(a)
	if t.rule.Naming == SitePartition {
		q.Partitions = sitePartitions(t.at.site, q.Partitions)
	}
	if w := t.writer.Load(); w != nil && t.applied.kind() == a.kind() && w.SetQoS(q) == nil {
		t.applied = a
		return
	}
	t.close()
	w, err := openWriter(b.participant, t.topic, a, q)
	t.applied, t.fault, t.opened = a, err, b.link.now()
	if err != nil {
		b.log.Warn("a writer cannot be imported", "site", t.at.site, "topic", t.at.name, "error", err)
		return
	}
	t.writer.Store(w)
	b.log.Info("importing a writer", "site", t.at.site, "topic", t.at.name, "type", a.TypeName, "as", a.class(), "local_topic", t.topic)
}

// A delivery writes records of one remote writer, and holds the target's lock until it ends.
type delivery struct {
	*target
	ctx            context.Context
	writer         *writer
	maxAge         time.Duration
	samples, bytes int
	now            int64 // by the server's clock
}

// begin readies the writer. A new one waits for the readers that are known, and for as many as it
// had before the bridge was restarted, since a volatile sample reaches only those that are matched.
func (t *target) begin(ctx context.Context, from [16]byte, readers int) delivery {
	t.mu.Lock()
	b, a := t.importer.bridge, t.announced.Load()
	if t.holdsState(from) {
		t.close()
	}
	t.apply(a)
	d := delivery{target: t, ctx: ctx, writer: t.writer.Load(), maxAge: b.config.MaxAge}
	if a.class() == classDurable {
		d.maxAge = forever
	}
	if t.wrote == 0 && d.writer != nil {
		t.awaitReaders(ctx, d.writer, readers)
	}
	if a.Gone || from != a.Writer.Bytes() {
		signal(t.changed)
	}
	t.from = from
	return d
}

func (t *target) awaitReaders(ctx context.Context, w *writer, before int) {
	link := t.importer.bridge.link
	sleep(ctx, settleTime-link.now())
	known, bestEffort := t.importer.bridge.readers.expected(t.topic, w.QoS())
	if link.now() < claimTime {
		known = max(known, before)
	}
	ctx, cancel := context.WithTimeout(ctx, t.opened+matchTime-link.now())
	defer cancel()
	_ = w.WaitMatched(ctx, known) // a reader of another type never matches
	if bestEffort {
		// Such a reader does not say when it knows the writer.
		sleep(ctx, t.opened+settleTime/3-link.now())
	}
}

// write fails only if ctx ends. taken is by the server's clock.
func (d *delivery) write(r *record, _ uint64, taken int64) error {
	if d.now == 0 || d.applied.QoS.Reliability != qos.BestEffort { // only a reliable write can have waited
		link := d.importer.bridge.link
		d.now = link.serverTime(link.now())
	}
	waited, lifespan := time.Duration(d.now-taken), d.applied.QoS.Lifespan
	switch value := r.kind == dds.KindWrite; {
	case d.writer == nil:
		d.counters.refuse(d.fault)
	case value && lifespan > 0 && (waited > lifespan || time.Since(time.Unix(0, r.source)) > lifespan):
		d.counters.drop(Expired, 1)
	case value && waited > d.maxAge:
		d.counters.drop(Stale, 1)
	default:
		switch err := d.writer.write(d.ctx, r); {
		case err == nil, errors.Is(err, dds.ErrUnknownInstance): // the values of that were written before this writer's time
			d.samples++
			d.bytes += len(r.payload)
		case errors.Is(err, context.Canceled):
			return err
		default:
			d.counters.refuse(err)
		}
	}
	return nil
}

func (d *delivery) end() {
	d.counters.pass(d.samples, d.bytes)
	d.wrote = d.importer.bridge.link.now()
	d.mu.Unlock()
}
