package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/dds"
)

// offers are the site's own announcements. They outlive a run of the bridge, so a new
// run reads them first, goes on with those whose writers it finds, and withdraws the rest.
type offers struct {
	bridge *Bridge
	loaded chan struct{}

	mu     sync.Mutex
	stored map[address]*announcement
	inUse  map[address]bool
}

func newOffers(b *Bridge) *offers {
	return &offers{bridge: b, loaded: make(chan struct{}), stored: make(map[address]*announcement), inUse: make(map[address]bool)}
}

func (o *offers) run(ctx context.Context) {
	o.load(ctx)
	if sleep(ctx, claimTime) {
		o.withdrawUnclaimed(ctx)
		o.keepSweeping(ctx)
	}
}

func (o *offers) load(ctx context.Context) {
	c := cursor{link: o.bridge.link, stream: streamState, filter: join(root, escape(o.bridge.config.Site), classAnnouncement, ">")}
	c.handle = func(m *nats.Msg, _ place) {
		at, ok := parseSubject(m.Subject)
		if a, err := parseAnnouncement(m.Data); ok && err == nil {
			o.stored[at] = a
		}
	}
	if c.readSnapshot(ctx) {
		close(o.loaded)
	}
}

func (o *offers) withdrawUnclaimed(ctx context.Context) {
	o.mu.Lock()
	left := make(map[address]announcement)
	for at, a := range o.stored {
		if !a.Gone && !o.inUse[at] {
			left[at], o.inUse[at] = *a, true
		}
	}
	o.mu.Unlock()
	for at, a := range left {
		o.withdraw(ctx, at, a)
	}
}

// claim picks the id of a new source, and sets its Run. A writer gets the id that it had before, and
// leaves alone those of the others that are present. It fails only if ctx ends.
func (o *offers) claim(ctx context.Context, name string, a *announcement, present func(dds.GUID) bool) (address, error) {
	select {
	case <-ctx.Done():
		return address{}, ctx.Err()
	case <-o.loaded:
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	var best address
	for kind, slot := a.kind(), 0; ; slot++ {
		at := address{o.bridge.config.Site, classAnnouncement, name, fmt.Sprint(kind, "-", slot)}
		before := o.stored[at]
		own, free := before != nil && before.Writer == a.Writer, before == nil || before.Gone || !present(before.Writer)
		if !o.inUse[at] && (own || free && best == address{}) {
			best = at
		}
		if before == nil && !o.inUse[at] {
			break
		}
	}
	a.Version, a.Run = version, uint64(o.bridge.link.serverTime(o.bridge.link.now()))
	if before := o.stored[best]; before != nil {
		a.Run = max(a.Run, before.Run+1)
	}
	o.inUse[best] = true
	return best, nil
}

// announce tries until the server has the announcement or ctx ends.
func (o *offers) announce(ctx context.Context, at address, a announcement) error {
	o.mu.Lock()
	o.stored[at] = &a
	o.mu.Unlock()
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if s := o.bridge.link.await(ctx); s != nil && len(data) > s.maxPayload && a.Type != nil {
		o.bridge.log.Warn("a type is past the server's max_payload, and crosses by its name alone", "topic", at.name, "bytes", len(data))
		a.Type = nil
		return o.announce(ctx, at, a)
	}
	return o.bridge.link.store(ctx, at.subject(), data)
}

// withdraw says that a source has ended, and frees its id.
func (o *offers) withdraw(ctx context.Context, at address, a announcement) {
	a.Gone = true
	if o.announce(ctx, at, a) == nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.inUse, at)
	}
}
