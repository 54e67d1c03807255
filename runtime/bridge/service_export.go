package bridge

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/rpc"
)

// services are the ROS services that this site exports. Each is known by its servers' writers of replies.
type services struct {
	bridge *Bridge
	mu     sync.Mutex
	byName map[string]*service
}

type service struct {
	// The lock of services guards these. gone is closed once there is no server.
	servers map[dds.GUID]bool
	open    int
	gone    chan struct{}
	client  *rpc.Client[rpc.Raw, rpc.Raw]
}

// serviceConfig describes both ends of the ROS service with a name and an announcement.
func (b *Bridge) serviceConfig(name string, a *announcement) rpc.Config {
	topic := func(name, typeName string) rpc.Topic {
		return rpc.Topic{
			Name: name, New: rpc.RawType(typeName),
			Writer: qos.Writer{Representation: qos.XCDR1, NoAutoDispose: true}, Reader: qos.Reader{IgnoreLocal: true},
		}
	}
	const depth = 10 // the requests that a ROS server keeps
	return rpc.Config{
		Request: topic(rosnames.RequestTopic(rosName(name)), a.TypeName), Reply: topic(rosnames.ReplyTopic(rosName(name)), a.ReplyTypeName),
		CycloneHeader: true, Window: depth, Concurrency: maxCalls, Logger: b.log,
	}
}

// update takes the news of any writer.
func (all *services) update(w *dds.Publication, present bool) {
	b := all.bridge
	name, isReply := serviceOfReplies(w.Topic)
	if !isReply || b.config.export(name, true, false) == nil || present && b.isBridge(&w.EndpointInfo) {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byName[name]
	if s == nil && present {
		s = &service{servers: make(map[dds.GUID]bool), gone: make(chan struct{})}
		all.byName[name] = s
		b.receiving.start(func(ctx context.Context) { all.offer(ctx, name, w, s) })
	}
	switch {
	case present:
		s.servers[w.GUID] = true
	case s != nil && s.servers[w.GUID]:
		delete(s.servers, w.GUID)
		if len(s.servers) == 0 {
			delete(all.byName, name)
			close(s.gone)
		}
	}
}

// offer announces a service for as long as it has a server.
func (all *services) offer(ctx context.Context, name string, replies *dds.Publication, s *service) {
	b, a := all.bridge, announcement{ReplyTypeName: replies.TypeName}
	for attempts := uint(0); a.TypeName == ""; attempts++ {
		select {
		case <-ctx.Done():
			return
		case <-s.gone:
			return
		case <-time.After(discoveryRetry.Delay(attempts)):
			a.TypeName = b.readers.typeName(rosnames.RequestTopic(rosName(name)), replies.GUID.Participant())
		}
	}
	client, err := rpc.NewClient[rpc.Raw, rpc.Raw](b.participant, name, b.serviceConfig(name, &a))
	if err != nil {
		b.log.Warn("a service cannot be exported", "service", rosName(name), "error", err)
		return
	}
	defer func() { _ = client.Close() }() // its calls tell of what was lost
	all.mu.Lock()
	s.client = client
	all.mu.Unlock()
	at, err := b.offers.claim(ctx, name, &a, b.exporter.present)
	if err != nil || b.offers.announce(ctx, at, a) != nil {
		return
	}
	b.log.Info("exporting a service", "service", rosName(name), "type", a.TypeName)
	select {
	case <-ctx.Done():
	case <-s.gone:
		b.log.Info("an exported service has gone", "service", rosName(name))
		b.offers.withdraw(ctx, at, a)
	}
}

var errNoServer = errors.New("the service has no server")

// serve calls a service, without waiting for it, and gives done the outcome.
func (all *services) serve(name string, request []byte, done func(outcome)) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byName[name]
	switch {
	case s == nil || s.client == nil:
		done(outcome{err: errNoServer})
	case s.open >= maxCalls:
		done(outcome{err: fmt.Errorf("the service has %d calls open", maxCalls)})
	default:
		s.open++
		all.bridge.receiving.start(func(ctx context.Context) {
			done(s.call(ctx, request))
			all.mu.Lock()
			defer all.mu.Unlock()
			s.open--
		})
	}
}

func (s *service) call(ctx context.Context, request []byte) outcome {
	// A request must not wait for a server until it is stale.
	found, cancel := context.WithTimeout(ctx, matchTime)
	defer cancel()
	if s.client.WaitServer(found) != nil {
		return outcome{err: errNoServer}
	}
	reply, err := s.client.Call(ctx, &rpc.Raw{Payload: request})
	if err != nil {
		return outcome{err: err}
	}
	return outcome{reply: reply.Payload}
}
