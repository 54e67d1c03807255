package ros2

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
)

var (
	// ErrNotSet reports a parameter that its node has not declared, or has given no value.
	ErrNotSet = errors.New("not set")
	// ErrRejected reports a goal, a cancellation or a parameter's value that the other side has refused.
	ErrRejected = errors.New("rejected")
)

// A ParameterClient reads and changes the parameters of another node. Its calls wait for that node.
type ParameterClient struct {
	host host
	node string

	mu      sync.Mutex
	clients map[string]io.Closer // by service; each is made when it is first needed, and nil after Close
}

// NewParameterClient makes a client of the node with a name such as /arm/driver.
func NewParameterClient[H Host](in H, node string) (*ParameterClient, error) {
	h := hostOf(in)
	if _, err := h.resolve(node, remapService); err != nil {
		return nil, err
	}
	return &ParameterClient{host: h, node: node, clients: map[string]io.Closer{}}, nil
}

// GetParameter returns one parameter of a client's node, which must have the type T.
func GetParameter[T ParameterType](ctx context.Context, c *ParameterClient, name string) (v T, err error) {
	value, err := c.Get(ctx, name)
	if err != nil {
		return v, err
	}
	v, err = ParameterAs[T](&value)
	if err != nil {
		return v, c.fail(name, err)
	}
	return v, nil
}

// SetParameter changes one parameter of a client's node.
func SetParameter[T ParameterType](ctx context.Context, c *ParameterClient, name string, v T) error {
	return c.Set(ctx, rcl.Parameter{Name: name, Value: ParameterValue(v)})
}

// List returns the names of the node's parameters, in order.
func (c *ParameterClient) List(ctx context.Context) ([]string, error) {
	response, err := callNode(ctx, c, rcl.ListParameters, listParameters, &rcl.SrvListParametersRequest{})
	if err != nil {
		return nil, err
	}
	slices.Sort(response.Result.Names)
	return response.Result.Names, nil
}

// Get returns a parameter's value, or fails with [ErrNotSet].
func (c *ParameterClient) Get(ctx context.Context, name string) (rcl.ParameterValue, error) {
	response, err := callNode(ctx, c, rcl.GetParameters, getParameters, &rcl.SrvGetParametersRequest{Names: []string{name}})
	if err != nil {
		return rcl.ParameterValue{}, err
	}
	if len(response.Values) != 1 || response.Values[0].Type == rcl.ParameterTypeParameterNotSet {
		return rcl.ParameterValue{}, c.fail(name, ErrNotSet)
	}
	return response.Values[0], nil
}

// Describe returns a parameter's type, description and range, or fails with [ErrNotSet].
func (c *ParameterClient) Describe(ctx context.Context, name string) (rcl.ParameterDescriptor, error) {
	response, err := callNode(ctx, c, rcl.DescribeParameters, describeParameters, &rcl.SrvDescribeParametersRequest{Names: []string{name}})
	if err != nil {
		return rcl.ParameterDescriptor{}, err
	}
	if d := response.Descriptors; len(d) != 1 || d[0].Type == rcl.ParameterTypeParameterNotSet && !d[0].DynamicTyping {
		return rcl.ParameterDescriptor{}, c.fail(name, ErrNotSet)
	}
	return response.Descriptors[0], nil
}

// Set changes all of some parameters, or none. If the node refuses, the error is [ErrRejected] and has its reason.
func (c *ParameterClient) Set(ctx context.Context, changes ...rcl.Parameter) error {
	response, err := callNode(ctx, c, rcl.SetParametersAtomically, setParametersAtomically, &rcl.SrvSetParametersAtomicallyRequest{Parameters: changes})
	if err == nil && !response.Result.Successful {
		return fmt.Errorf("ros2: %s has %w the change: %q", c.node, ErrRejected, response.Result.Reason)
	}
	return err
}

// Close ends the calls that are open. A second call returns nil.
func (c *ParameterClient) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, client := range c.clients {
		err = errors.Join(err, client.Close())
	}
	c.clients = nil
	return err
}

func (c *ParameterClient) fail(name string, err error) error {
	return fmt.Errorf("ros2: parameter %q of %s: %w", name, c.node, err)
}

func callNode[Request, Response any, Q dds.Message[Request], R dds.Message[Response]](
	ctx context.Context, c *ParameterClient, typ rosidl.Service[Request, Response], service string, request *Request,
) (*Response, error) {
	client, err := c.client(service, func() (io.Closer, error) { return newClient[Request, Response, Q, R](c.host, typ, c.node+service) })
	if err != nil {
		return nil, err
	}
	return client.(*rpc.Client[Request, Response]).Call(ctx, request)
}

func (c *ParameterClient) client(service string, create func() (io.Closer, error)) (io.Closer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients == nil {
		return nil, fmt.Errorf("ros2: the client of %s: %w", c.node, dds.ErrClosed)
	}
	if c.clients[service] == nil {
		client, err := create()
		if err != nil {
			return nil, err
		}
		c.clients[service] = client
	}
	return c.clients[service], nil
}
