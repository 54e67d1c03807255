package bridge

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A feed takes the messages of one topic and class, from one site or all, to their targets.
type feed struct {
	importer *importer
	link     *link
	filter   address

	mu      longLock
	sources map[string]*remoteSource // by the subject of their messages, up to the source's id
	// since is the server's time from which the feed has had all messages.
	since int64
	// delivered counts the changes that were handed to targets.
	delivered uint64
	// stream is nil in a best-effort feed.
	stream *streamFeed
}

// A remoteSource is a source as a feed knows it.
type remoteSource struct {
	sequencer
	target *target
	// latest has the last change of each instance while the snapshot of a durable topic is read.
	latest map[dds.Instance]numbered
}

// name tells the source from the feed's others.
func (s *remoteSource) name() string { return join(escape(s.target.at.site), s.target.at.detail) }

// startFeed is called with the importer's lock held.
func startFeed(im *importer, filter address) *feed {
	f := &feed{importer: im, link: im.bridge.link, filter: filter, sources: make(map[string]*remoteSource)}
	if filter.class == classBestEffort {
		im.bridge.receiving.start(f.subscribe)
	} else {
		f.stream = newStreamFeed(f)
		im.bridge.receiving.start(f.stream.run)
	}
	return f
}

// source returns the one that a message is from, or nil if it is not for this feed.
func (f *feed) source(subject string) *remoteSource {
	subject, _, _ = strings.Cut(subject, "~")
	if s := f.sources[subject]; s != nil {
		return s
	}
	at, ok := parseSubject(subject)
	if !ok {
		return nil
	}
	if at.class == classBulk { // it is the same source as on the other connection
		at.class = classBestEffort
		return f.source(at.subject())
	}
	t := f.importer.target(at.source())
	if t == nil || t.filter(at.class) != f.filter {
		return nil
	}
	s := &remoteSource{sequencer: sequencer{counters: t.counters, held: &f.importer.bridge.held, since: f.since}, target: t}
	if f.stream != nil {
		f.stream.restore(s)
	}
	f.sources[subject] = s
	return s
}

var errUnannounced = errors.New("a message is from a source that was not announced")

// receive reads a message, and returns a nil source if there is nothing to do with it. It is called with the lock held.
func (f *feed) receive(ctx context.Context, m *nats.Msg) (*remoteSource, part) {
	if isErasure(m) {
		return nil, part{}
	}
	s := f.source(m.Subject)
	if s == nil {
		return nil, part{}
	}
	p, err := parsePart(m.Data, f.link.now())
	if err == nil && s.target.describe(ctx, p.run) == nil {
		err = errUnannounced
	}
	if err != nil {
		s.counters.refuse(err)
		return nil, p
	}
	if p.run > s.Run && s.target.takeEmptied() && f.filter.class == classDurable {
		s.Sequence = 0 // the history that the new run sends is needed again
	}
	return s, p
}

// deliver writes the batch that is due. It fails only if ctx ends.
func (f *feed) deliver(ctx context.Context, s *remoteSource) error {
	d := s.target.begin(ctx, s.pending[0].writer, s.Readers)
	defer d.end()
	defer func() { f.delivered += uint64(d.samples) }()
	return s.pass(d.write)
}
