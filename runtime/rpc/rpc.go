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
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"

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

// A HandlerError is the error with which a zdds server's handler refused a request.
// Other vendors have no way to send or to receive one.
type HandlerError struct{ Text string }

func (e *HandlerError) Error() string { return fmt.Sprintf("the server answered %q", e.Text) }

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

// endpoints are a client's or a server's.
type endpoints struct {
	participant *dds.Participant
	writer      *dds.Writer[envelope]
	reader      *dds.Reader[envelope]
	writtenType string
}

// open makes both endpoints. They announce one id under idKey, by which peers pair them.
func (e *endpoints) open(p *dds.Participant, written, read Topic, idKey string) (err error) {
	id := []byte(idKey + "=" + rand.Text() + ";")
	w, r := written.Writer, read.Reader
	w.Reliability, w.UserData = qos.Reliable, slices.Concat(id, w.UserData)
	r.Reliability, r.UserData = qos.Reliable, slices.Concat(id, r.UserData)
	e.participant, e.writtenType = p, written.New().CDRType().Name
	e.reader, err = dds.NewMessageReader(p, read.Name, func() *envelope { return &envelope{typ: keyless(read.New())} }, r)
	if err != nil {
		return err
	}
	e.writer, err = dds.NewMessageWriter(p, written.Name, func() *envelope { return &envelope{typ: keyless(written.New()), body: written.New()} }, w)
	if err != nil {
		return errors.Join(err, e.reader.Close())
	}
	return nil
}

// checkType refuses a dynamic value of another type. A raw one need not have any.
func (e *endpoints) checkType(m cdr.Message) error {
	if name := m.CDRType().Name; name != e.writtenType && name != "" {
		return fmt.Errorf("%w: it is %s, not %s", cdr.ErrValue, name, e.writtenType)
	}
	return nil
}

// keyless keeps a type's key from making an instance of each call.
func keyless(m cdr.Message) *cdr.Type {
	t := *m.CDRType()
	t.Keyed = false
	return &t
}

// closeWriter does not report what peers that have gone never got, since the calls have told of that.
func (e *endpoints) closeWriter() error {
	err := e.writer.Close()
	if errors.Is(err, dds.ErrUndelivered) {
		return nil
	}
	return err
}

// Endpoints returns the GUIDs of the writer and the reader.
func (e *endpoints) Endpoints() (writer, reader dds.GUID) { return e.writer.GUID(), e.reader.GUID() }
