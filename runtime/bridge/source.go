package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/internal/software"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// A source exports one writer.
type source struct {
	exporter *exporter
	// ready is closed once the source takes changes, and changed has a token when the writer has.
	ready, changed chan struct{}
	// stayed ends when the writer first goes.
	stayed context.Context
	leave  context.CancelFunc
	// retired says that the writer's next changes may belong to another source.
	retired atomic.Bool

	// The exporter's lock guards these. returns counts the sources of this writer that have ended.
	writer         *dds.Publication
	present, ended bool
	returns        int
	// absentAt is when the writer of an ended source was last looked for. What was received before then is only late.
	absentAt time.Time

	mu      sync.Mutex
	keys    *keys // nil unless the writer has a key, and its type is known
	outlets []*outlet
	// late counts what comes after the source has ended. It is nil for a writer that is not exported.
	late *counters
	// untyped, unless nil, is why the changes cannot be exported as JSON, as a rule asks.
	untyped error
	// received is when DDS got the last change, and taken when the bridge did.
	received time.Time
	taken    time.Duration
}

// An outlet is a form in which a source is exported.
type outlet struct {
	queue *queue
	// period is that of the rate cap, or zero. passed has the instances that have had their sample in the one that ends at until.
	period, until time.Duration
	passed        map[dds.Instance]bool
}

func newSource(e *exporter, returns int) *source {
	s := &source{exporter: e, returns: returns, ready: make(chan struct{}), changed: make(chan struct{}, 1)}
	s.stayed, s.leave = context.WithCancel(context.Background())
	return s
}

func (s *source) state() (w *dds.Publication, present bool) {
	s.exporter.mu.Lock()
	defer s.exporter.mu.Unlock()
	return s.writer, s.present
}

// awaitReady reports false if ctx has ended and the source does not take changes yet.
func (s *source) awaitReady(ctx context.Context) bool {
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	select {
	case <-s.ready:
		return true
	default:
		return false
	}
}

func (s *source) add(c *dds.Change, info *dds.SampleInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !info.ReceivedTime.Equal(s.received) { // changes that came together share one reading of the clock
		s.received, s.taken = info.ReceivedTime, s.exporter.bridge.link.now()
	}
	r := record{kind: c.Kind, sequence: info.Sequence, source: info.SourceTime.UnixNano(), taken: s.taken, instance: c.Instance, payload: c.Payload}
	if s.untyped != nil {
		s.late.refuse(s.untyped)
	} else if s.outlets == nil && s.late != nil {
		s.late.drop(Missed, 1)
	}
	if s.keys != nil {
		if err := s.keys.identify(&r); err != nil {
			s.late.refuse(err)
			return
		}
	}
	for _, o := range s.outlets {
		if o.admits(&r) {
			o.queue.add(&r)
		}
	}
}

func (o *outlet) admits(r *record) bool {
	if o.period == 0 || r.kind != dds.KindWrite {
		return true
	}
	if r.taken >= o.until {
		// Periods follow each other without a gap, so that a steady writer gets the whole rate.
		if o.until == 0 || r.taken >= o.until+o.period {
			o.until = r.taken
		}
		o.until += o.period
		clear(o.passed)
	}
	if o.passed[r.instance] {
		o.queue.counters.drop(RateCap, 1)
		return false
	}
	o.passed[r.instance] = true
	return true
}

// run exports the writer, if it is foreign to bridges, until it has gone or the bridge closes.
func (s *source) run(ctx context.Context, owner dds.ParticipantInfo, foreign bool) {
	b := s.exporter.bridge
	w, _ := s.state()
	if !foreign {
		if owner.GUID == (dds.GUID{}) {
			s.late = b.exportCounters(w.Topic)
		}
		close(s.ready)
		s.awaitEnd(ctx, func(*dds.Publication) {})
		return
	}
	quirks := software.Of(owner).Quirks()
	a := announcement{Writer: w.GUID, TypeName: w.TypeName, Keyed: w.Keyed, QoS: offerOf(w, quirks)}
	typ, typeErr := s.findType(ctx, w, &a)
	s.late = b.exportCounters(w.Topic)
	if typ != nil && w.Keyed {
		s.keys = newKeys(typ, &a.QoS, quirks, a.Type != nil && vendors.ID(owner.Vendor) == vendors.ZDDS)
	}

	var senders sync.WaitGroup
	finish, offered := make(chan struct{}), make(chan qos.Writer, 1)
	if rule := b.config.export(w.Topic, false, false); rule != nil {
		q := s.open(rule, &a)
		senders.Go(func() { s.offer(ctx, w.Topic, a, &sender{link: b.link, queue: q, finish: finish}, offered) })
	}
	if rule := b.config.export(w.Topic, false, true); rule != nil && typ == nil {
		b.log.Warn("a writer cannot be exported as JSON without its type", "topic", w.Topic, "type", w.TypeName, "error", typeErr)
		s.untyped = fmt.Errorf("JSON needs the writer's type: %w", typeErr)
	} else if rule != nil {
		out := &sender{link: b.link, queue: s.open(rule, &a), finish: finish}
		out.frame = jsonFramer(b.config.Site, w.Topic, &a, typ, s.late)
		senders.Go(func() { out.run(ctx) })
	}
	outlets := s.outlets
	if outlets != nil {
		b.log.Info("exporting a writer", "topic", w.Topic, "type", w.TypeName, "as", a.class(), "writer", w.GUID)
	}
	close(s.ready)

	s.awaitEnd(ctx, func(w *dds.Publication) {
		for _, o := range outlets {
			o.queue.setLifespan(w.QoS.Lifespan)
		}
		replace(offered, offerOf(w, quirks))
	})
	s.mu.Lock()
	s.outlets, s.keys = nil, nil
	s.mu.Unlock()
	close(finish)
	senders.Wait()
	for _, o := range outlets {
		o.queue.close()
	}
}

// offerOf returns a writer's QoS, with the layout that its vendor writes.
func offerOf(w *dds.Publication, quirks vendors.Quirks) qos.Writer {
	q := w.QoS
	q.Layout = cmp.Or(q.Layout, quirks.Layout)
	return q
}

// findType asks the writer for its type, which then goes in the announcement, and failing that the Config.
func (s *source) findType(ctx context.Context, w *dds.Publication, a *announcement) (typ *dynamic.Type, err error) {
	b := s.exporter.bridge
	ctx, cancel := context.WithTimeout(ctx, typeTime)
	defer cancel()
	stop := context.AfterFunc(s.stayed, cancel) // a writer that has gone cannot answer, and its samples wait
	defer stop()
	remote, err := dds.RemoteType{}, dds.ErrNoTypeInformation
	if w.HasTypeInformation {
		remote, err = b.participant.FetchEndpointType(ctx, w.GUID)
	}
	if err == nil && remote.Model.Declaration().Name == "" {
		err = errors.New("the writer gives its type without names")
	}
	if err == nil {
		typ, err = dynamic.NewType(remote.Model)
	}
	if err == nil {
		a.Type, _ = describeType(typ) // without one, the samples cross as bytes
		return typ, nil
	}
	if b.config.Types != nil {
		return b.config.Types(w.Topic, w.TypeName)
	}
	return nil, err
}

func (s *source) open(rule *Export, a *announcement) *queue {
	b := s.exporter.bridge
	o := &outlet{queue: b.buffer.newQueue(a.class(), b.config.MaxAge, s.late)}
	o.queue.setLifespan(a.QoS.Lifespan)
	if rule.MaxRate > 0 && a.class() == classBestEffort {
		const longest = 24 * time.Hour
		o.period, o.passed = time.Duration(min(float64(time.Second)/rule.MaxRate, float64(longest))), make(map[dds.Instance]bool)
	}
	s.outlets = append(s.outlets, o)
	return o.queue
}

// awaitEnd tells of each change of the writer, until it has gone for good or the bridge closes.
func (s *source) awaitEnd(ctx context.Context, changed func(*dds.Publication)) {
	var grace <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.exporter.bridge.closing:
			return
		case <-s.changed:
			w, present := s.state()
			changed(w)
			grace = nil
			if !present {
				grace = time.After(graceTime)
			}
		case <-grace:
			s.exporter.drain()
			if s.exporter.end(s) {
				return
			}
		}
	}
}

// offer announces the writer and each new QoS of it, and sends its samples. It withdraws a writer that has gone.
func (s *source) offer(ctx context.Context, topic string, a announcement, out *sender, offered <-chan qos.Writer) {
	b := s.exporter.bridge
	at, err := b.offers.claim(ctx, topic, &a, s.exporter.present)
	if err != nil || b.offers.announce(ctx, at, a) != nil {
		return
	}
	out.frame = binaryFramer(address{at.site, a.class(), at.name, at.detail}, a.Writer, a.Run)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		out.run(ctx)
	}()
	for {
		select {
		case q := <-offered:
			if !reflect.DeepEqual(q, a.QoS) {
				a.QoS = q
				_ = b.offers.announce(ctx, at, a) // if ctx has ended, so does the sender
			}
		case <-sent:
			if _, present := s.state(); !present {
				b.log.Info("an exported writer has gone", "topic", topic, "writer", a.Writer)
				b.offers.withdraw(ctx, at, a)
			}
			return
		}
	}
}
