package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var errNilReply = errors.New("the handler returned neither a reply nor an error")

// A Server answers the requests of one service.
type Server struct {
	endpoints
	config  Config
	handle  func(context.Context, cdr.Message) (cdr.Message, error)
	workers workers
	clients clientList

	// ctx is the handlers'. It ends when the server or its participant closes.
	ctx    context.Context
	cancel context.CancelFunc
	close  sync.Once

	// Each kind of drop is logged once, since a peer can cause any number.
	badRequest, unsentError, unsentReply sync.Once
}

// Serve answers a service's requests with a handler, until Close. Up to Config.Concurrency handlers run at once.
// A handler may keep its request, and must not change its reply after returning it. Its context ends with the server.
//
// A zdds client gets a handler's error as a [*HandlerError]. Other clients get no reply, and the error is logged.
func Serve[Request, Reply any, Q dds.Message[Request], R dds.Message[Reply]](
	p *dds.Participant, service string, config Config, handler func(context.Context, *Request) (*Reply, error),
) (*Server, error) {
	config, err := resolve[Request, Reply, Q, R](service, config)
	s := &Server{config: config, handle: func(ctx context.Context, request cdr.Message) (cdr.Message, error) {
		reply, err := handler(ctx, request.(Q))
		if err == nil && reply == nil {
			err = errNilReply
		}
		return R(reply), err
	}}
	if handler == nil {
		err = errors.New("the handler is nil")
	}
	if err == nil {
		err = s.start(p)
	}
	if err != nil {
		return nil, fmt.Errorf("rpc: serving %q: %w", service, err)
	}
	return s, nil
}

func (s *Server) start(p *dds.Participant) error {
	limits := &s.config.Reply.Writer.Limits
	limits.Samples, limits.Bytes = cmp.Or(limits.Samples, replySamples), cmp.Or(limits.Bytes, replyBytes)
	if err := s.open(p, s.config.Reply, s.config.Request, serviceKey, s.config.CycloneHeader); err != nil {
		return err
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.clients.server = s
	s.workers.start(s)
	return nil
}

// Endpoints returns the GUIDs of the server's writer of replies and its reader of requests.
func (s *Server) Endpoints() (writer, reader dds.GUID) { return s.endpoints.Endpoints() }

// Close takes no more requests and ends the handlers' context. It waits up to 2 s for those that
// are running, so that their replies are sent. A second call returns nil.
func (s *Server) Close() (err error) {
	s.close.Do(func() {
		err = s.reader.Close()
		s.cancel()
		select {
		case <-s.workers.ended:
		case <-time.After(closeTime):
		}
		err = errors.Join(err, s.closeWriter())
	})
	return err
}

// An exchange is a request and its reply. A worker reuses one.
type exchange struct {
	request, reply envelope
	info           dds.SampleInfo
	related        dds.SampleIdentity
}

// answer runs the handler, and reports whether there is a reply to send.
func (s *Server) answer(x *exchange) bool {
	peer, ok := s.clients.peerOf(&x.info)
	if !ok {
		return false
	}
	x.related = x.info.Identity()
	if namesReader(&x.info) {
		x.related.Writer = x.info.Related.Writer
	}
	request, err := s.decode(&x.request, peer.header)
	if err != nil {
		s.badRequest.Do(func() {
			s.config.Logger.Warn("a request cannot be decoded; more are not logged", "client", x.info.Writer, "error", err)
		})
		return s.refuse(x, err)
	}
	x.reply.body, err = s.handle(s.ctx, request)
	if err == nil {
		err = s.checkType(x.reply.body)
	}
	if err != nil {
		return s.refuse(x, err)
	}
	x.reply.header, x.reply.hasHeader = x.request.header, peer.header
	if peer.header {
		x.related = dds.SampleIdentity{}
	}
	return true
}

func (s *Server) decode(e *envelope, hasHeader bool) (cdr.Message, error) {
	if hasHeader {
		if err := e.readHeader(); err != nil {
			return nil, err
		}
	}
	return e.decode(s.config.Request.New)
}

// refuse makes the reply a failure, and reports whether the client can understand that.
func (s *Server) refuse(x *exchange, cause error) bool {
	if peer, _ := s.lookupPeer(x.info.Writer, &s.config); !peer.native || !namesReader(&x.info) {
		if s.ctx.Err() == nil {
			s.unsentError.Do(func() {
				s.config.Logger.Warn("a request has failed, and its client cannot be told; more are not logged", "client", x.info.Writer, "error", cause)
			})
		}
		return false
	}
	x.reply.body, x.reply.hasHeader, x.related.Sequence = failure(cause), false, -x.info.Sequence
	return true
}

// send writes a reply, or leaves it to wait for its client's reader.
func (s *Server) send(x *exchange) {
	err := s.write(x)
	if errors.Is(err, dds.ErrUnknownReader) {
		err = s.clients.sendOnceMatched(x)
	}
	s.noteUnsent(x, err)
}

func (s *Server) write(x *exchange) error {
	// A request cannot have its reply sent to another participant. One that a router has passed on goes back to the router.
	if namesReader(&x.info) && x.info.Related.Writer.Prefix == x.info.Writer.Prefix {
		return s.writeTo(x, x.info.Related.Writer)
	}
	return s.clients.writeToReadersOf(x)
}

func (s *Server) writeTo(x *exchange, reader dds.GUID) error {
	_, err := s.writer.WriteWith(context.Background(), &x.reply, dds.WriteOptions{Related: x.related, To: reader})
	unwritable := errors.Is(err, cdr.ErrValue) || errors.Is(err, cdr.ErrMalformed) || errors.Is(err, dds.ErrTooLarge)
	if unwritable && x.related.Sequence >= 0 && s.refuse(x, err) {
		return s.writeTo(x, reader)
	}
	return err
}

func (s *Server) noteUnsent(x *exchange, err error) {
	if err != nil && !errors.Is(err, dds.ErrClosed) {
		s.unsentReply.Do(func() {
			s.config.Logger.Warn("a reply was not sent; more are not logged", "client", x.info.Writer, "error", err)
		})
	}
}
