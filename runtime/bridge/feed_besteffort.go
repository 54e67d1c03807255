package bridge

import (
	"context"

	"github.com/nats-io/nats.go"
)

// subscribe runs a best-effort feed. The client renews its subscriptions after an outage.
func (f *feed) subscribe(ctx context.Context) {
	// flowing has a token once a whole batch has come by the bulk connection.
	flowing := make(chan struct{}, 1)
	handler := func(delivered chan struct{}) nats.MsgHandler {
		return func(m *nats.Msg) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if ctx.Err() != nil {
				return
			}
			if s, p := f.receive(ctx, m); s != nil {
				p.settled = p.index // nothing is sent again
				s.add(p)
				for s.due() && f.deliver(ctx, s) == nil {
					signal(delivered)
				}
			}
		}
	}
	f.since = f.link.serverTime(f.link.now())
	defer func() { // a handler may be running
		f.mu.Lock()
		defer f.mu.Unlock()
		clear(f.sources)
	}()
	_, err := f.link.main.Subscribe(f.filter.subject(), handler(nil))
	for bulk := (address{f.filter.site, classBulk, f.filter.name, f.filter.detail}); err == nil && ctx.Err() == nil; {
		var subscription *nats.Subscription
		subscription, err = f.link.bulk.Subscribe(bulk.subject(), handler(flowing))
		if err == nil && f.awaitCongestion(ctx, flowing) {
			// The server would queue all that the link cannot carry, and every sample would be old.
			// So it gets nothing more to queue until it has sent what it has.
			_ = subscription.Drain()  // it fails only on a closed connection, as the next Subscribe then does
			_ = f.link.bulk.ping(ctx) // an outage empties the queue too
			select {
			case <-flowing:
			default:
			}
		}
	}
	f.importer.bridge.check(err)
}

// awaitCongestion pings while samples flow, until an answer is late. It reports false if ctx ends first.
func (f *feed) awaitCongestion(ctx context.Context, flowing <-chan struct{}) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-flowing:
		}
		s := f.link.await(ctx)
		if s == nil {
			return false
		}
		probe, cancel := context.WithTimeout(ctx, congestion+s.roundTrip)
		err := f.link.bulk.FlushWithContext(probe)
		cancel()
		if err != nil {
			return ctx.Err() == nil
		}
		sleep(ctx, congestion/5)
	}
}
