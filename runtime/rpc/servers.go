package rpc

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A remoteServer is a reader of requests and a writer of replies that belong together.
type remoteServer struct {
	peer
	reader, writer dds.GUID
	found          time.Time
	window         chan struct{} // holds a token for each open call; nil if they are not limited
	gone           atomic.Bool   // no more replies will come
}

// serverList follows a client's matches, to know which servers can be called.
type serverList struct {
	client *client
	ready  atomic.Pointer[[]*remoteServer] // those of known that can be called

	mu      sync.Mutex
	known   []*remoteServer // oldest first, so that calls stay with one server
	changed chan struct{}   // closed by the next refresh
	closed  bool
	retry   *time.Timer
	retries uint
}

func (l *serverList) start(c *client) {
	l.client, l.changed = c, make(chan struct{})
	l.ready.Store(new([]*remoteServer))
	go l.follow(c.writer.Events(context.Background()))
	go l.follow(c.reader.Events(context.Background()))
}

// follow runs until its endpoint closes.
func (l *serverList) follow(events iter.Seq2[dds.Event, error]) {
	for event, err := range events {
		if err != nil || event.Kind == dds.Matched || event.Kind == dds.Unmatched {
			l.note(event, err != nil)
			l.refresh()
		}
	}
}

func (l *serverList) note(event dds.Event, closed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed, l.retries = l.closed || closed, 0
	if event.Kind != dds.Unmatched {
		return
	}
	// A server that closes withdraws its reader first, and may yet reply.
	l.known = slices.DeleteFunc(l.known, func(s *remoteServer) bool {
		if s.writer == event.Other {
			s.gone.Store(true)
		}
		return s.gone.Load()
	})
	l.client.replies.noteDeparture()
}

func (l *serverList) refresh() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.retry != nil {
		l.retry.Stop()
	}
	var ready []*remoteServer
	if !l.closed {
		ready = l.callable()
	}
	l.ready.Store(&ready)
	close(l.changed)
	l.changed = make(chan struct{})
}

// callable also sets the time to look again, if a server has yet to confirm.
func (l *serverList) callable() (ready []*remoteServer) {
	matched := l.matched()
	for _, s := range l.known {
		// Another vendor's server drops a reply if it does not yet know the reader. Ours waits for it.
		if confirmed, ok := matched[s]; ok && (confirmed || s.native || time.Since(s.found) >= confirmTime) {
			ready = append(ready, s)
		}
	}
	if len(ready) < len(matched) {
		l.retry = time.AfterFunc(discoveryRetry.Delay(l.retries), l.refresh)
		l.retries++
	}
	return ready
}

// matched returns the servers that match both ways, and whether each has shown that it knows the client's reader.
func (l *serverList) matched() map[*remoteServer]bool {
	matched := map[*remoteServer]bool{}
	readers := l.client.writer.Status().Readers
	for _, w := range l.client.reader.Status().Writers {
		i := slices.IndexFunc(readers, func(r dds.MatchedReader) bool { return paired(&w.Publication, &r.Subscription, serviceKey) })
		if i < 0 {
			continue
		}
		if s := l.remember(w.GUID, readers[i].GUID); s != nil {
			matched[s] = w.Confirmed
		}
		readers = slices.Delete(readers, i, i+1) // servers that announce no id are paired in order of GUID
	}
	return matched
}

func (l *serverList) remember(writer, reader dds.GUID) *remoteServer {
	for _, s := range l.known {
		if s.writer == writer && s.reader == reader {
			return s
		}
	}
	config := &l.client.config
	peer, ok := l.client.lookupPeer(writer, config)
	if !ok {
		return nil
	}
	s := &remoteServer{peer: peer, reader: reader, writer: writer, found: time.Now()}
	if config.Window != 0 && !peer.native {
		s.window = make(chan struct{}, config.Window)
	}
	l.known = append(l.known, s)
	return s
}

// find returns a participant's server, or for the zero GUID awaits any.
func (l *serverList) find(ctx context.Context, participant dds.GUID) (*remoteServer, error) {
	if participant == (dds.GUID{}) {
		return l.await(ctx)
	}
	for _, s := range *l.ready.Load() {
		if s.writer.Prefix == participant.Prefix {
			return s, nil
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, dds.ErrClosed
	}
	return nil, ErrServerGone
}

// await returns the oldest server, once there is one.
func (l *serverList) await(ctx context.Context) (*remoteServer, error) {
	for {
		if ready := *l.ready.Load(); len(ready) != 0 {
			return ready[0], nil
		}
		l.mu.Lock()
		ready, changed, closed := *l.ready.Load(), l.changed, l.closed
		l.mu.Unlock()
		switch {
		case closed:
			return nil, dds.ErrClosed
		case len(ready) != 0:
			continue
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, l.explain(ctx)
		}
	}
}

// explain has the endpoints say what stands in the way, which they do when a wait of theirs ends.
func (l *serverList) explain(ended context.Context) error {
	cause := l.client.writer.WaitMatched(ended, 1)
	if cause == nil {
		cause = l.client.reader.WaitMatched(ended, 1)
	}
	if cause == nil {
		cause = ended.Err()
	}
	return fmt.Errorf("%w: %w", ErrNoServer, cause)
}
