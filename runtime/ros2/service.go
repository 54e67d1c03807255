package ros2

import (
	"cmp"
	"context"
	"errors"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// NewClient makes a client of a service, which calls servers on Cyclone DDS and on Fast DDS alike.
//
// The type is one that zddsgen wrote, such as std_srvs.Trigger. Its Go types can also be dynamic.Value,
// as [DynamicService] gives them, or [rpc.Raw], for which its Name is enough.
func NewClient[Request, Response any, Q dds.Message[Request], R dds.Message[Response], H Host](
	in H, typ rosidl.Service[Request, Response], name string,
) (*rpc.Client[Request, Response], error) {
	return newClient[Request, Response, Q, R](hostOf(in), typ, name)
}

func newClient[Request, Response any, Q dds.Message[Request], R dds.Message[Response]](
	h host, typ rosidl.Service[Request, Response], name string,
) (*rpc.Client[Request, Response], error) {
	s, err := typedService(h, typ, name)
	if err != nil {
		return nil, err
	}
	client, err := rpc.NewClient[Request, Response, Q, R](h.participant, s.name, s.config)
	if err != nil {
		return nil, err
	}
	if err := h.adopt(client, guidsOf(client)...); err != nil {
		return nil, err
	}
	return client, nil
}

// NewServer serves a service, to clients on Cyclone DDS and on Fast DDS at once. The type is as for [NewClient].
//
// Up to 64 handlers run at the same time. ROS has no reply that says that a call failed: a handler's
// error reaches only zdds clients, and others get no reply. So prefer a field of the response.
func NewServer[Request, Response any, Q dds.Message[Request], R dds.Message[Response], H Host](
	in H, typ rosidl.Service[Request, Response], name string, handler func(context.Context, *Request) (*Response, error),
) (*rpc.Server, error) {
	h := hostOf(in)
	s, err := typedService(h, typ, name)
	if err != nil {
		return nil, err
	}
	server, err := rpc.Serve[Request, Response, Q, R](h.participant, s.name, s.config, handler)
	if err != nil {
		return nil, err
	}
	if err := h.adopt(server, guidsOf(server)...); err != nil {
		return nil, err
	}
	return server, nil
}

// A service is what package rpc needs to know of one of ROS's.
type service struct {
	name   string // the full one
	config rpc.Config
}

func typedService[Request, Response any](h host, typ rosidl.Service[Request, Response], name string) (service, error) {
	t := rosidl.ServiceType(typ)
	t.Request, t.Response = cmp.Or(t.Request, &cdr.Type{Name: t.Name + "_Request"}), cmp.Or(t.Response, &cdr.Type{Name: t.Name + "_Response"})
	s, err := h.service(t, name)
	newRequest, requestErr := constructor[Request](t.Request)
	newResponse, responseErr := constructor[Response](t.Response)
	s.config.Request.New, s.config.Reply.New = newRequest, newResponse
	return s, errors.Join(err, requestErr, responseErr)
}

// service leaves out how values are made.
func (h host) service(t rosidl.ServiceType, name string) (service, error) {
	name, nameErr := h.resolve(name, remapService)
	request, requestErr := serviceTopic(rosnames.RequestTopic(name), t.Request)
	reply, replyErr := serviceTopic(rosnames.ReplyTopic(name), t.Response)
	h.offerMessage(t.Request)
	h.offerMessage(t.Response)
	h.offer(typeKey{name: t.Name}, t.Model)
	config := rpc.Config{Request: request, Reply: reply, CycloneHeader: true, Window: serviceDepth, Logger: h.log()}
	return service{name, config}, cmp.Or(nameErr, requestErr, replyErr)
}

// serviceTopic leaves the histories to keep all, where ROS keeps ten, so that no call is lost here.
func serviceTopic(name string, t *cdr.Type) (topic rpc.Topic, err error) {
	topic.Name = name
	topic.Writer, err = AdaptWriter(topic.Writer, t)
	if err == nil {
		topic.Reader, err = AdaptReader(topic.Reader, t)
	}
	return topic, err
}

// An rpcEndpoint is a client or a server of package rpc.
type rpcEndpoint interface {
	Endpoints() (writer, reader dds.GUID)
}

func guidsOf(all ...rpcEndpoint) (guids []dds.GUID) {
	for _, e := range all {
		writer, reader := e.Endpoints()
		guids = append(guids, writer, reader)
	}
	return guids
}

// servePrivately serves, under the node's name, a service that cannot fail.
func servePrivately[Request, Response any, Q dds.Message[Request], R dds.Message[Response]](
	n *Node, typ rosidl.Service[Request, Response], name string, answer func(*Request) *Response,
) error {
	_, err := NewServer[Request, Response, Q, R](n, typ, "~"+name, func(_ context.Context, request *Request) (*Response, error) {
		return answer(request), nil
	})
	return err
}

func callOnce[Request, Response any, Q dds.Message[Request], R dds.Message[Response]](
	ctx context.Context, p *dds.Participant, typ rosidl.Service[Request, Response], name string, request *Request,
) (*Response, error) {
	client, err := NewClient[Request, Response, Q, R](p, typ, name)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Call(ctx, request)
}
