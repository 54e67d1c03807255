package ros2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
)

// NodeConfig describes a node. The zero value works.
type NodeConfig struct {
	// Namespace is that of the node and of its relative names. Empty means the root.
	Namespace string
	// Args is a command line, of which the node reads what follows --ros-args. Nil means the program's own.
	Args []string
	// DDS describes the participant that is made for the node, with ROS's variables applied as by [Configure].
	DDS dds.Config
	// Participant, unless nil, is used instead. Several nodes can share one, and Close leaves it open.
	Participant *dds.Participant
}

// A Node is a named member of a ROS graph. It owns the publishers, subscriptions, services, actions and
// parameters that are made in it, and gives them their full names. Every method is safe for concurrent use.
type Node struct {
	name, namespace string
	args            arguments
	log             *slog.Logger
	participant     *dds.Participant
	ownsParticipant bool
	announcer       *announcer
	types           typeDescriptions
	parameters      parameters
	clock           *Clock

	ctx    context.Context
	cancel context.CancelFunc

	mu       sync.Mutex
	entities map[*entity]bool
	pruneAt  int // the number of entities at which those that have been closed are looked for
	closed   bool
}

// An entity is a publisher, subscription, client or server, which has one or more endpoints.
type entity struct {
	io.Closer
	endpoints []dds.GUID
}

// NewNode joins the graph. The node serves its parameters and the descriptions of its types, and runs until Close.
func NewNode(name string, config NodeConfig) (*Node, error) {
	n := &Node{entities: map[*entity]bool{}}
	n.clock = newClock(n)
	n.ctx, n.cancel = context.WithCancel(context.Background())
	err := n.configure(name, &config)
	if err == nil {
		err = n.start(config)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("ros2: node %q: %w", name, err), n.Close())
	}
	return n, nil
}

func (n *Node) configure(name string, config *NodeConfig) (err error) {
	if config.Args == nil && len(os.Args) > 0 {
		config.Args = os.Args[1:]
	}
	n.args, err = parseArguments(config.Args)
	if err != nil {
		return err
	}
	n.name = n.args.replacement(remapNode, name, name)
	n.namespace = rosnames.Full(n.args.replacement(remapNamespace, n.name, config.Namespace))
	n.log = cmp.Or(config.DDS.Logger, slog.Default()).With("node", n.FullName())
	return errors.Join(checkNodeName(name), checkNamespace(n.namespace))
}

func (n *Node) start(config NodeConfig) (err error) {
	n.participant = config.Participant
	if n.participant == nil {
		n.participant, err = newEnclaveParticipant(config.DDS, cmp.Or(n.args.enclave, rootEnclave))
		if err != nil {
			return err
		}
		n.ownsParticipant = true
	}
	n.announcer, err = announce(n)
	if err != nil {
		return err
	}
	if err := n.parameters.start(n); err != nil {
		return err
	}
	if err := n.clock.start(); err != nil {
		return err
	}
	return n.types.serve(n)
}

// Name returns the node's name, after remapping and without its namespace.
func (n *Node) Name() string { return n.name }

// Namespace returns the node's namespace, which starts with a slash.
func (n *Node) Namespace() string { return n.namespace }

// FullName returns the name by which others know the node, such as /arm/driver.
func (n *Node) FullName() string { return path.Join(n.namespace, n.name) }

// Participant returns the participant that carries the node.
func (n *Node) Participant() *dds.Participant { return n.participant }

// Logger returns the logger of [NodeConfig.DDS], or the default one, with the node's name. For /rosout, see [NewLogHandler].
func (n *Node) Logger() *slog.Logger { return n.log }

// Graph returns the node's view of the graph. It is closed with the node.
func (n *Node) Graph() *Graph { return n.announcer.graph }

// Close closes all that was made in the node, and withdraws it. Goals that are running are aborted.
// A second call returns nil.
func (n *Node) Close() error {
	n.mu.Lock()
	entities, closed := slices.Collect(maps.Keys(n.entities)), n.closed
	n.entities, n.closed = nil, true
	n.mu.Unlock()
	if closed {
		return nil
	}
	n.cancel()
	err := closeAll(entities...)
	if n.announcer != nil {
		err = errors.Join(err, n.announcer.withdraw(n))
	}
	if n.ownsParticipant {
		err = errors.Join(err, n.participant.Close())
	}
	return err
}

func (n *Node) adopt(e *entity) error {
	n.mu.Lock()
	closed := n.closed
	if !closed {
		n.prune()
		n.entities[e] = true
	}
	n.mu.Unlock()
	if closed {
		return errors.Join(fmt.Errorf("ros2: node %s: %w", n.FullName(), dds.ErrClosed), e.Close())
	}
	n.announcer.changed()
	return nil
}

// prune forgets the entities that the program has closed. Until then they do no harm, since peers list only endpoints that exist.
func (n *Node) prune() {
	if len(n.entities) < max(n.pruneAt, firstPrune) {
		return
	}
	exists := map[dds.GUID]bool{}
	for _, e := range endpointsOf(n.participant) {
		exists[e.GUID] = true
	}
	maps.DeleteFunc(n.entities, func(e *entity, _ bool) bool { return !exists[e.endpoints[0]] })
	n.pruneAt = 2 * len(n.entities)
}

// describe returns the node as ros_discovery_info has it.
func (n *Node) describe() nodeEntities {
	n.mu.Lock()
	defer n.mu.Unlock()
	info := nodeEntities{namespace: n.namespace, name: n.name}
	for e := range n.entities {
		for _, guid := range e.endpoints {
			if guid.Entity.IsReader() {
				info.readers = append(info.readers, guid)
			} else {
				info.writers = append(info.writers, guid)
			}
		}
	}
	return info
}

// now is the stamp of goals and of parameter events. A nil node has the system's time.
func (n *Node) now() builtin_interfaces.Time {
	if n == nil {
		return builtin_interfaces.FromTime(time.Now())
	}
	return builtin_interfaces.FromTime(n.clock.Now())
}
