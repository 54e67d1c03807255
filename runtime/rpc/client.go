package rpc

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var errNilRequest = errors.New("the request is nil")

// A Client calls one service.
type Client[Request, Reply any] struct {
	// Every generic function is compiled once for each pair of types, so the work is left to client.
	client  *client
	request func(*Request) cdr.Message
	reply   func(cdr.Message) *Reply
}

// NewClient makes a client of a service. It does not wait for a server.
func NewClient[Request, Reply any, Q dds.Message[Request], R dds.Message[Reply]](p *dds.Participant, service string, config Config) (*Client[Request, Reply], error) {
	config, err := resolve[Request, Reply, Q, R](service, config)
	c := &client{service: service, config: config, id: rand.Uint64()}
	if err == nil {
		err = c.start(p)
	}
	if err != nil {
		return nil, fmt.Errorf("rpc: making a client of %q: %w", service, err)
	}
	return &Client[Request, Reply]{c, func(v *Request) cdr.Message { return Q(v) }, func(m cdr.Message) *Reply { return m.(R) }}, nil
}

// Call sends a request to one server and returns its reply, which is the caller's to keep.
// If there is no server it waits for one. It fails with [ErrServerGone] as soon as that server is known
// to have gone, and never sends a request twice. A handler's error comes as a [*HandlerError].
func (c *Client[Request, Reply]) Call(ctx context.Context, request *Request) (*Reply, error) {
	return c.CallAt(ctx, dds.GUID{}, request)
}

// CallAt is like Call, for the server in one participant, such as the one that holds a session.
// If that is not among [Client.Servers], it fails at once with [ErrServerGone]. The zero GUID means any.
func (c *Client[Request, Reply]) CallAt(ctx context.Context, participant dds.GUID, request *Request) (*Reply, error) {
	if request == nil {
		return nil, c.client.fail("calling", errNilRequest)
	}
	reply, err := c.client.call(ctx, participant, c.request(request))
	if err != nil {
		return nil, c.client.fail("calling", err)
	}
	return c.reply(reply), nil
}

// WaitServer waits until there is a server that can be called.
func (c *Client[Request, Reply]) WaitServer(ctx context.Context) error {
	if _, err := c.client.servers.await(ctx); err != nil {
		return c.client.fail("waiting for", err)
	}
	return nil
}

// Servers returns the participants whose servers can be called. Call uses the first, which was found first.
func (c *Client[Request, Reply]) Servers() (participants []dds.GUID) {
	for _, s := range *c.client.servers.ready.Load() {
		participants = append(participants, s.writer.Participant())
	}
	return participants
}

// Endpoints returns the GUIDs of the client's writer of requests and its reader of replies.
func (c *Client[Request, Reply]) Endpoints() (writer, reader dds.GUID) { return c.client.Endpoints() }

// Close ends the calls that are open with [dds.ErrClosed]. A second call returns nil.
func (c *Client[Request, Reply]) Close() error {
	return errors.Join(c.client.reader.Close(), c.client.closeWriter())
}

// client is the part of a Client that does not depend on its types.
type client struct {
	endpoints
	service string
	config  Config
	servers serverList
	replies replies

	// id and sequence make the headers.
	id       uint64
	sequence atomic.Int64

	calls        sync.Pool
	unnamedReply sync.Once
}

func (c *client) start(p *dds.Participant) error {
	if err := c.open(p, c.config.Request, c.config.Reply, clientKey, c.config.CycloneHeader); err != nil {
		return err
	}
	c.calls.New = func() any { return &call{wake: make(chan struct{}, 1)} }
	c.replies.start(c)
	c.servers.start(c)
	return nil
}

func (c *client) fail(doing string, err error) error {
	return fmt.Errorf("rpc: %s %q: %w", doing, c.service, err)
}

func (c *client) call(ctx context.Context, participant dds.GUID, request cdr.Message) (cdr.Message, error) {
	if err := c.checkType(request); err != nil {
		return nil, err
	}
	for {
		server, err := c.servers.find(ctx, participant)
		if err != nil {
			return nil, err
		}
		reply, err := c.callServer(ctx, server, request)
		if !errors.Is(err, dds.ErrUnknownReader) {
			return reply, err
		}
		c.servers.refresh() // that server left before the request was sent
	}
}

func (c *client) callServer(ctx context.Context, server *remoteServer, request cdr.Message) (cdr.Message, error) {
	if server.window != nil {
		select {
		case server.window <- struct{}{}:
			defer func() { <-server.window }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	k := c.calls.Get().(*call)
	k.Context, k.server, k.request.body = ctx, server, request
	defer c.recycle(k)
	if err := c.replies.exchange(k); err != nil {
		return nil, err
	}
	if k.failed {
		return nil, k.reply.failure()
	}
	return k.reply.decode(c.config.Reply.New)
}

// send writes a call's request, and returns the key by which its reply is known.
func (c *client) send(k *call) (callKey, error) {
	options := dds.WriteOptions{To: k.server.reader}
	k.request.hasHeader = k.server.header
	if k.server.header {
		k.request.header = header{c.id, c.sequence.Add(1)}
		_, err := c.writer.WriteWith(k.Context, &k.request, options)
		return headerKey(k.request.header), err
	}
	options.Related = dds.SampleIdentity{Writer: c.reader.GUID(), Sequence: unknownSequence}
	id, err := c.writer.WriteWith(k.Context, &k.request, options)
	return callKey(id.Sequence), err
}

// identify finds the call that a reply answers. Other vendors' servers send each reply to every client.
func (c *client) identify(reply *envelope, info *dds.SampleInfo) (key callKey, failed, ours bool) {
	related := info.Related
	switch {
	case !info.Valid:
	case related == dds.SampleIdentity{} && !c.config.CycloneHeader:
		c.unnamedReply.Do(func() {
			c.config.Logger.Warn("a reply names no request, and is dropped; more are not logged", "server", info.Writer)
		})
	case related == dds.SampleIdentity{}:
		ours = reply.readHeader() == nil && reply.header.client == c.id
		return headerKey(reply.header), false, ours
	case related.Writer == c.reader.GUID() || related.Writer == c.writer.GUID():
		return callKey(max(related.Sequence, -related.Sequence)), related.Sequence < 0, true
	}
	return 0, false, false
}

func (c *client) recycle(k *call) {
	k.Context, k.server, k.request.body = nil, nil, nil
	c.calls.Put(k)
}
