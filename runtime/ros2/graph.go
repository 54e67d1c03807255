package ros2

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
)

// A Graph follows the nodes of a domain, and what they publish, serve and call.
// Discovery takes a moment, so a new one knows little: wait for what you need.
type Graph struct {
	participant *dds.Participant
	reader      *dds.Reader[participantEntities]

	mu      sync.Mutex
	nodes   map[dds.GUID][]nodeEntities // by the writer that told of them
	pruneAt int
	changed chan struct{} // closed by the next change of nodes, or by Close
	closed  bool
}

// NewGraph follows the graph without being a node in it. A node has one already: see [Node.Graph].
func NewGraph(p *dds.Participant) (*Graph, error) {
	reader, err := dds.NewReader[participantEntities](p, rosnames.DiscoveryTopic, discoveryReaderQoS())
	if err != nil {
		return nil, err
	}
	g := &Graph{participant: p, reader: reader, nodes: map[dds.GUID][]nodeEntities{}, changed: make(chan struct{})}
	reader.OnSample(func(list *participantEntities, info dds.SampleInfo) { g.note(info.Writer, list.nodes) })
	return g, nil
}

// Close ends the waits. A second call returns nil.
func (g *Graph) Close() error {
	g.mu.Lock()
	g.closed = true
	g.wake()
	g.mu.Unlock()
	return g.reader.Close()
}

func (g *Graph) note(writer dds.GUID, nodes []nodeEntities) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.nodes[writer] = nodes
	if len(g.nodes) > g.pruneAt+maxAbsentAnnouncers {
		g.nodes = g.present()
		g.pruneAt = len(g.nodes)
	}
	g.wake()
}

func (g *Graph) wake() {
	close(g.changed)
	g.changed = make(chan struct{})
}

// present returns the nodes whose participants are there now.
func (g *Graph) present() map[dds.GUID][]nodeEntities {
	matched := map[dds.GUID]bool{}
	for _, w := range g.reader.Status().Writers {
		matched[w.GUID] = true
	}
	nodes := maps.Clone(g.nodes)
	maps.DeleteFunc(nodes, func(writer dds.GUID, _ []nodeEntities) bool { return !matched[writer] })
	return nodes
}

// Snapshot returns what is known now.
func (g *Graph) Snapshot() Snapshot {
	g.mu.Lock()
	nodes := g.present()
	g.mu.Unlock()
	return newSnapshot(nodes, endpointsOf(g.participant))
}

// Wait calls found after each change of the graph, until it reports true, and returns that snapshot.
func (g *Graph) Wait(ctx context.Context, found func(Snapshot) bool) (Snapshot, error) {
	writers, err := dds.NewPublicationReader(g.participant)
	if err != nil {
		return Snapshot{}, err
	}
	defer writers.Close()
	readers, err := dds.NewSubscriptionReader(g.participant)
	if err != nil {
		return Snapshot{}, err
	}
	defer readers.Close()
	for open := true; ; {
		drain(writers)
		drain(readers)
		g.mu.Lock()
		changed, closed := g.changed, g.closed
		g.mu.Unlock()
		if closed || !open {
			return Snapshot{}, dds.ErrClosed
		}
		snapshot := g.Snapshot()
		if found(snapshot) {
			return snapshot, nil
		}
		select {
		case <-changed:
		case _, open = <-writers.Ready():
		case _, open = <-readers.Ready():
		case <-ctx.Done():
			return snapshot, ctx.Err()
		}
	}
}

func drain[T any](r *dds.Reader[T]) {
	for v, more := new(T), true; more; {
		_, more = r.TryTake(v)
	}
}

// WaitNode waits for the node with a full name.
func (g *Graph) WaitNode(ctx context.Context, name string) (node NodeInfo, err error) {
	_, err = g.Wait(ctx, func(s Snapshot) (ok bool) {
		node, ok = s.Node(name)
		return ok
	})
	return node, waitError("the node", name, err)
}

// WaitTopic waits until a topic has a publisher.
func (g *Graph) WaitTopic(ctx context.Context, name string) (Interface, error) {
	return g.waitProvider(ctx, "a publisher of", name, Snapshot.Topic)
}

// WaitService waits until a service has a server.
func (g *Graph) WaitService(ctx context.Context, name string) (Interface, error) {
	return g.waitProvider(ctx, "a server of", name, Snapshot.Service)
}

// WaitAction waits until an action has a server.
func (g *Graph) WaitAction(ctx context.Context, name string) (Interface, error) {
	return g.waitProvider(ctx, "a server of", name, Snapshot.Action)
}

func (g *Graph) waitProvider(ctx context.Context, what, name string, find func(Snapshot, string) (Interface, bool)) (found Interface, err error) {
	_, err = g.Wait(ctx, func(s Snapshot) bool {
		found, _ = find(s, name)
		return len(found.Providers) != 0
	})
	return found, waitError(what, name, err)
}

func waitError(what, name string, err error) error {
	if err != nil {
		return fmt.Errorf("ros2: waiting for %s %s: %w", what, rosnames.Full(name), err)
	}
	return nil
}
