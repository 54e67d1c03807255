package rpc

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

var errNoReader = fmt.Errorf("%w: the client has no reader of replies", dds.ErrUnknownReader)

// namesReader reports whether a request says where its reply is to go, as those of zdds and of rmw_fastrtps do.
func namesReader(request *dds.SampleInfo) bool { return request.Related.Writer.Entity.IsReader() }

// clientList finds where a server's replies go, and holds those whose readers are not yet discovered.
type clientList struct {
	server *Server

	mu sync.Mutex
	// Both are by the writer of requests that name no reader.
	peers   map[dds.GUID]peer
	readers map[dds.GUID]dds.GUID
	waiting []waitingReply
}

type waitingReply struct {
	*exchange
	since time.Time
}

// peerOf reports false for a client that has gone, whose request cannot be told from a header.
func (l *clientList) peerOf(request *dds.SampleInfo) (_ peer, ok bool) {
	if namesReader(request) || !l.server.config.CycloneHeader {
		return peer{}, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	known, ok := l.peers[request.Writer]
	if ok {
		return known, true
	}
	known, ok = l.server.lookupPeer(request.Writer, &l.server.config)
	if ok {
		l.peers = remember(l.peers, request.Writer, known)
	}
	return known, ok
}

func remember[V any](m map[dds.GUID]V, key dds.GUID, value V) map[dds.GUID]V {
	if m == nil || len(m) >= maxKnownClients {
		m = map[dds.GUID]V{}
	}
	m[key] = value
	return m
}

// writeToReadersOf sends a reply to each reader that may be its client's.
func (l *clientList) writeToReadersOf(x *exchange) error {
	l.mu.Lock()
	reader, ok := l.readers[x.info.Writer]
	l.mu.Unlock()
	if ok {
		return l.server.writeTo(x, reader)
	}
	readers, certain := l.findReaders(x.info.Writer)
	if len(readers) == 0 {
		return errNoReader
	}
	if certain {
		l.mu.Lock()
		l.readers = remember(l.readers, x.info.Writer, readers[0])
		l.mu.Unlock()
	}
	for _, reader := range readers {
		if err := l.server.writeTo(x, reader); err != nil && !errors.Is(err, dds.ErrUnknownReader) {
			return err
		}
	}
	return nil
}

// findReaders is certain if the client announces an id. Otherwise its participant may yet get another client.
func (l *clientList) findReaders(writer dds.GUID) (readers []dds.GUID, certain bool) {
	writers := l.server.reader.Status().Writers
	i := slices.IndexFunc(writers, func(w dds.MatchedWriter) bool { return w.GUID == writer })
	if i < 0 {
		return nil, false
	}
	for _, r := range l.server.writer.Status().Readers {
		if paired(&writers[i].Publication, &r.Subscription, clientKey) {
			readers = append(readers, r.GUID)
		}
	}
	return readers, hasID(&writers[i].Publication, clientKey)
}

// sendOnceMatched keeps a reply whose request has outrun the discovery of its client's reader.
func (l *clientList) sendOnceMatched(x *exchange) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) >= maxWaitingReplies {
		return fmt.Errorf("%w, and %d replies are waiting for one", errNoReader, len(l.waiting))
	}
	l.waiting = append(l.waiting, waitingReply{&exchange{reply: x.reply, info: x.info, related: x.related}, time.Now()})
	if len(l.waiting) == 1 {
		go l.retry()
	}
	return nil
}

// retry runs while any reply waits.
func (l *clientList) retry() {
	for attempts, more := uint(0), true; more; attempts++ {
		select {
		case <-time.After(discoveryRetry.Delay(attempts)):
		case <-l.server.ctx.Done():
			return
		}
		l.mu.Lock()
		tried := slices.Clone(l.waiting)
		l.mu.Unlock()
		count, present := len(tried), map[dds.GUID]bool{}
		for _, w := range l.server.reader.Status().Writers {
			present[w.GUID] = true
		}
		left := slices.DeleteFunc(tried, func(w waitingReply) bool { return !present[w.info.Writer] || l.try(w) })
		l.mu.Lock()
		l.waiting = append(left, l.waiting[count:]...)
		more = len(l.waiting) != 0
		l.mu.Unlock()
	}
}

// try reports whether a reply is done with.
func (l *clientList) try(w waitingReply) bool {
	err := l.server.write(w.exchange)
	if errors.Is(err, dds.ErrUnknownReader) && time.Since(w.since) < replyPatience {
		return false
	}
	l.server.noteUnsent(w.exchange, err)
	return true
}
