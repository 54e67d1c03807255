// Package rpc makes requests and answers them, over two DDS topics.
//
//	server, err := rpc.Serve(p, "Planner", rpc.Config{}, func(ctx context.Context, q *Query) (*Plan, error) { ... })
//
//	client, err := rpc.NewClient[Query, Plan](p, "Planner", rpc.Config{})
//	plan, err := client.Call(ctx, &query)
//
// Requests and replies are the bare types, and a reply names its request by a related sample
// identity. That is the enhanced mapping of DDS-RPC, which Fast DDS uses too. A request goes to
// one server, and a reply to one client. Every method is safe for concurrent use.
package rpc

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// The errors that a program can act on. Test for them with errors.Is.
var (
	// ErrNoServer reports a wait for a server that ended with its context, whose error it also is.
	// The request was not sent.
	ErrNoServer = errors.New("no server was found")
	// ErrServerGone reports a call whose server closed or was lost. It may have handled the request.
	ErrServerGone = errors.New("the server has gone")
)

// Config describes a client or a server. The zero value works.
type Config struct {
	Request, Reply Topic
	// Concurrency is how many handlers a server runs at once. Zero means 64.
	// With 1, requests are handled in the order in which they came.
	Concurrency int
	// Window is how many calls a client may have open at another vendor's server; more wait their turn.
	// Set it to the depth of a server that keeps only its last requests. Zero means no limit.
	Window int
	// CycloneHeader has peers on Cyclone DDS, which cannot send sample identities, spoken to as ROS 2
	// does: an eight-byte client id and an eight-byte number come before each request and reply.
	CycloneHeader bool
	// Logger hears of requests and replies that are dropped. Nil means slog.Default.
	Logger *slog.Logger
}

// Topic describes the topic of requests or that of replies.
type Topic struct {
	// Name, unless empty, replaces the service's name followed by _Request or _Reply.
	Name string
	// New makes a value of a type that is known only at run time: a *[Raw] or a *dynamic.Value.
	// Leave it nil for a generated type.
	New func() cdr.Message
	// Writer and Reader are the QoS of the endpoint that is made, which is reliable whatever they say.
	Writer qos.Writer
	Reader qos.Reader
}

// resolve fills in the defaults.
func resolve[Request, Reply any, Q dds.Message[Request], R dds.Message[Reply]](service string, c Config) (Config, error) {
	c.Request.Name, c.Reply.Name = cmp.Or(c.Request.Name, service+"_Request"), cmp.Or(c.Reply.Name, service+"_Reply")
	c.Concurrency, c.Logger = cmp.Or(c.Concurrency, defaultConcurrency), cmp.Or(c.Logger, slog.Default()).With("service", service)
	switch {
	case service == "":
		return c, errors.New("a service's name cannot be empty")
	case c.Concurrency < 0 || c.Window < 0:
		return c, errors.New("Config.Concurrency and Config.Window cannot be negative")
	}
	requestErr := resolveType[Request, Q](&c.Request)
	replyErr := resolveType[Reply, R](&c.Reply)
	return c, errors.Join(requestErr, replyErr)
}

func resolveType[T any, M dds.Message[T]](t *Topic) error {
	if t.New == nil {
		t.New = func() cdr.Message { return M(new(T)) }
	}
	if _, ok := t.New().(M); !ok {
		return fmt.Errorf("the New of %q makes a %T, not a %T", t.Name, t.New(), M(nil))
	}
	return nil
}
