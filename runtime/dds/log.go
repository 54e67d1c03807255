package dds

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	maxQueuedLogs             = 1024
	dropLogRecord drops.Cause = "log_record"
)

// logQueue calls the user's log handler from a goroutine of its own. The runtime logs under
// its locks, and a handler may block, or publish what it is given.
type logQueue struct {
	dropped *drops.Counters

	mu      sync.Mutex
	pending []queuedRecord
	idle    chan struct{} // nil unless a goroutine is draining, which closes it
}

type queuedRecord struct {
	to     slog.Handler
	record slog.Record
}

func (q *logQueue) add(r queuedRecord) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pending) >= maxQueuedLogs {
		q.dropped.Add(dropLogRecord, 1)
		return
	}
	q.pending = append(q.pending, r)
	if q.idle == nil {
		q.idle = make(chan struct{})
		go q.drain()
	}
}

func (q *logQueue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.pending) != 0 {
		batch := q.pending
		q.pending = nil
		q.mu.Unlock()
		for _, r := range batch {
			_ = r.to.Handle(context.Background(), r.record) // as slog.Logger does
		}
		q.mu.Lock()
	}
	close(q.idle)
	q.idle = nil
}

// flush waits, though not for long, until all that is queued has been handled.
func (q *logQueue) flush() {
	q.mu.Lock()
	idle := q.idle
	q.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(time.Second):
		}
	}
}

// queuedHandler is a slog.Handler that goes through a logQueue.
type queuedHandler struct {
	slog.Handler
	queue *logQueue
}

func (h queuedHandler) Handle(_ context.Context, r slog.Record) error {
	public := slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	for a := range r.Attrs {
		public.AddAttrs(withPublicType(a))
	}
	h.queue.add(queuedRecord{h.Handler, public})
	return nil
}

// withPublicType lets a handler recognise the identities and addresses that the runtime logs.
func withPublicType(a slog.Attr) slog.Attr {
	switch v := a.Value.Any().(type) {
	case wire.GUID:
		return slog.Any(a.Key, guidOf(v))
	case wire.GUIDPrefix:
		return slog.Any(a.Key, GUIDPrefix(v))
	case wire.Locator:
		return slog.Any(a.Key, locatorOf(v))
	}
	return a
}

func (h queuedHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	return queuedHandler{h.Handler.WithAttrs(attributes), h.queue}
}

func (h queuedHandler) WithGroup(name string) slog.Handler {
	return queuedHandler{h.Handler.WithGroup(name), h.queue}
}
