package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/dds"
)

// The details of the subjects of calls.
const (
	detailRequest = "request"
	detailReply   = "reply"
)

// kindFailure marks a reply whose payload is the text of an error. A record's instance names its call.
const kindFailure = dds.KindDispose

// calls carries requests and replies between this site and others, once and in order, as if
// they were reliable samples. It stores no position, so no restart can repeat a request.
type calls struct {
	bridge *Bridge

	mu     sync.Mutex
	queues map[address]*queue // by the site, name and detail that they are sent to
	open   map[callID]chan<- outcome
}

// A callID has the site that was called, so that no other can answer.
type callID struct {
	site string
	id   dds.Instance
}

type outcome struct {
	reply []byte
	err   error
}

func newCalls(b *Bridge) *calls {
	return &calls{bridge: b, queues: make(map[address]*queue), open: make(map[callID]chan<- outcome)}
}

func (c *calls) start() {
	b := c.bridge
	if slices.ContainsFunc(b.config.Exports, func(e Export) bool { return isROS(e.Pattern) && !e.JSON }) ||
		slices.ContainsFunc(b.config.Imports, func(i Import) bool { return isROS(i.Pattern) }) {
		b.receiving.start(c.receive)
	}
}

// call sends a request to a site's service, and waits for the reply until ctx ends.
func (c *calls) call(ctx context.Context, site, name string, request []byte) ([]byte, error) {
	id, answer := callID{site: site}, make(chan outcome, 1)
	_, _ = rand.Read(id.id[:]) // it never fails
	c.mu.Lock()
	c.open[id] = answer
	c.mu.Unlock()
	defer c.finish(id, outcome{})
	c.send(address{site, classCall, name, detailRequest}, record{instance: id.id, payload: request})
	select {
	case o := <-answer:
		return o.reply, o.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c *calls) finish(id callID, o outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answer := c.open[id]; answer != nil {
		delete(c.open, id)
		answer <- o
	}
}

func (c *calls) reply(site, name string, id dds.Instance, o outcome) {
	r := record{instance: id, payload: o.reply}
	if o.err != nil {
		r.kind, r.payload = kindFailure, []byte(o.err.Error())
	}
	c.send(address{site, classCall, name, detailReply}, r)
}

func (c *calls) send(to address, r record) {
	r.source, r.taken = time.Now().UnixNano(), c.bridge.link.now()
	c.queue(to).add(&r)
}

// queue returns the one for an address, and starts its sender if it is new.
func (c *calls) queue(to address) *queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	if q := c.queues[to]; q != nil {
		return q
	}
	b := c.bridge
	// A late reply does no harm, and the result of an action must outlast an outage.
	q := b.buffer.newQueue(classCall, forever, b.exportCounters(to.name))
	if to.detail == detailRequest {
		q.maxAge, q.dropped = b.config.MaxAge, func(dropped *batch, cause Cause) { go c.fail(to.site, dropped, cause) }
	}
	c.queues[to] = q
	b.sending.start(func(ctx context.Context) {
		defer q.close()
		if b.link.await(ctx) != nil {
			from := address{b.config.Site, classCall, to.site + "/" + to.name, to.detail}
			frame := binaryFramer(from, b.participant.GUID(), uint64(b.link.serverTime(b.link.now())))
			(&sender{link: b.link, queue: q, frame: frame, finish: b.closing}).run(ctx)
		}
	})
	return q
}

// fail ends the calls whose requests a queue has dropped.
func (c *calls) fail(site string, requests *batch, cause Cause) {
	for r := range records(requests.body) {
		c.finish(callID{site, r.instance}, outcome{err: fmt.Errorf("the bridge did not send the request: %s", cause)})
	}
}

// receive takes what other sites address to this one.
func (c *calls) receive(ctx context.Context) {
	b, sources := c.bridge, make(map[address]*sequencer)
	if b.link.await(ctx) == nil {
		return
	}
	since := b.link.serverTime(0)
	in := cursor{link: b.link, stream: streamReliable, filter: join(root, anySite, classCall, escape(b.config.Site), ">"), place: place{Time: since}}
	in.handle = func(m *nats.Msg, _ place) {
		from, ok := parseSubject(m.Subject)
		from.name = strings.TrimPrefix(from.name, b.config.Site+"/")
		if !ok || !c.expects(from) {
			return
		}
		s := sources[from]
		if s == nil {
			if !b.importer.admit(from.site) {
				return
			}
			s = &sequencer{counters: b.importCounters(from), held: &b.held, since: since}
			sources[from] = s
		}
		p, err := parsePart(m.Data, b.link.now())
		if err != nil {
			s.counters.refuse(err)
			return
		}
		s.add(p)
		s.passAll(func(r *record, _ uint64, taken int64) { c.handle(from, r, taken, s.counters) })
	}
	in.run(ctx)
}

// expects reports whether messages from an address are requests for what is exported, or replies for what is imported.
func (c *calls) expects(from address) bool {
	config := &c.bridge.config
	rule, _ := config.importing(from.site, from.name, true)
	return from.detail == detailRequest && config.export(from.name, true, false) != nil || from.detail == detailReply && rule != nil
}

var errStaleRequest = errors.New("the request waited too long for the link, and was not delivered")

func (c *calls) handle(from address, r *record, taken int64, counters *counters) {
	b, id := c.bridge, r.instance
	switch {
	case from.detail == detailReply && r.kind == kindFailure:
		c.finish(callID{from.site, id}, outcome{err: fmt.Errorf("at the site %q: %.1024s", from.site, r.payload)})
	case from.detail == detailReply:
		c.finish(callID{from.site, id}, outcome{reply: r.payload})
	case b.link.since(taken) > b.config.MaxAge:
		counters.drop(Stale, 1)
		c.reply(from.site, from.name, id, outcome{err: errStaleRequest})
		return
	default:
		b.services.serve(from.name, r.payload, func(o outcome) { c.reply(from.site, from.name, id, o) })
	}
	counters.pass(1, len(r.payload))
}
