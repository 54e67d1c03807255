package web

import (
	"context"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/pace"
)

// A lease lasts this long after the last request. A hidden tab makes none.
const leaseTime = 4 * time.Second

// A probe reads one topic until its context ends.
type probe interface{ run(context.Context) }

// leases runs a probe for each topic that has been asked about of late.
type leases[P probe] struct {
	*tasks
	limit int

	mu      sync.Mutex
	byTopic map[string]*lease[P]
}

type lease[P probe] struct {
	probe   P
	renewed time.Time
}

// renew returns a topic's probe, which it creates and starts if need be. It reports false if too many are running.
func (l *leases[P]) renew(topic string, create func() P) (p P, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := l.byTopic[topic]
	if held == nil {
		if len(l.byTopic) >= l.limit {
			return p, false
		}
		if l.byTopic == nil {
			l.byTopic = map[string]*lease[P]{}
		}
		held = &lease[P]{probe: create()}
		l.byTopic[topic] = held
		ctx, stop := context.WithCancel(l.ctx)
		l.start(func() { held.probe.run(ctx) })
		l.start(func() {
			defer stop()
			l.awaitLapse(topic, held)
		})
	}
	held.renewed = time.Now()
	return held.probe, true
}

func (l *leases[P]) awaitLapse(topic string, held *lease[P]) {
	for left := leaseTime; left > 0; {
		if err := pace.Sleep(l.ctx, left); err != nil {
			return
		}
		l.mu.Lock()
		left = leaseTime - time.Since(held.renewed)
		if left <= 0 {
			delete(l.byTopic, topic)
		}
		l.mu.Unlock()
	}
}
