package ros2

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
)

// A Snapshot is the graph at one moment. Each list is in order of name.
// The topics and services that carry an action are not listed apart from it.
type Snapshot struct {
	Nodes                     []NodeInfo
	Topics, Services, Actions []Interface

	owners map[dds.GUID]string // the node of each writer and reader
}

// NodeInfo is a node in the graph. Its full Name need not be unique.
type NodeInfo struct {
	Name        string
	Participant dds.GUID
}

// An Interface is a topic, a service or an action.
type Interface struct {
	Name string
	// Providers are its publishers or servers, and Users its subscriptions or clients.
	Providers, Users []Endpoint
}

// An Endpoint is a publisher, a subscription, a server or a client.
type Endpoint struct {
	// Node is a full name. It is empty if no node has claimed the endpoint, as in a bare participant.
	Node string
	// Type is that of the whole interface, such as std_srvs/srv/Trigger.
	Type string
	// GUID is that of its writer or reader: for a service the one for replies, and for an action the one for feedback.
	GUID dds.GUID
}

// Owners returns the full name of the node of each writer and reader that has one.
func (s Snapshot) Owners() map[dds.GUID]string { return maps.Clone(s.owners) }

// Node finds a node by its full name.
func (s Snapshot) Node(name string) (NodeInfo, bool) {
	return findByName(s.Nodes, name, func(n NodeInfo) string { return n.Name })
}

// Topic finds a topic by its full name.
func (s Snapshot) Topic(name string) (Interface, bool) {
	return findByName(s.Topics, name, Interface.name)
}

// Service finds a service by its full name.
func (s Snapshot) Service(name string) (Interface, bool) {
	return findByName(s.Services, name, Interface.name)
}

// Action finds an action by its full name.
func (s Snapshot) Action(name string) (Interface, bool) {
	return findByName(s.Actions, name, Interface.name)
}

func (i Interface) name() string { return i.Name }

func findByName[T any](sorted []T, name string, nameOf func(T) string) (found T, ok bool) {
	i, ok := slices.BinarySearchFunc(sorted, rosnames.Full(name), func(v T, name string) int { return cmp.Compare(nameOf(v), name) })
	if ok {
		found = sorted[i]
	}
	return found, ok
}

// ddsEndpoint is a writer or a reader, with the hash that it announces of its type.
type ddsEndpoint struct {
	dds.EndpointInfo
	typeHash string
}

// endpointsOf returns all that a participant knows of, less those that only watch.
func endpointsOf(p *dds.Participant) (all []ddsEndpoint) {
	for _, w := range p.Publications() {
		all = append(all, ddsEndpoint{w.EndpointInfo, userdata.AnnouncedHash(w.QoS.UserData)})
	}
	for _, r := range p.Subscriptions() {
		if !r.QoS.Role.Watches() {
			all = append(all, ddsEndpoint{r.EndpointInfo, userdata.AnnouncedHash(r.QoS.UserData)})
		}
	}
	return all
}

func newSnapshot(announced map[dds.GUID][]nodeEntities, endpoints []ddsEndpoint) (s Snapshot) {
	owners := map[dds.GUID]string{}
	s.owners = owners
	for writer, nodes := range announced {
		for _, n := range nodes {
			name := path.Join("/", n.namespace, n.name)
			s.Nodes = append(s.Nodes, NodeInfo{name, writer.Participant()})
			for _, guid := range slices.Concat(n.readers, n.writers) {
				owners[guid] = name
			}
		}
	}
	slices.SortFunc(s.Nodes, func(a, b NodeInfo) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.Participant.Compare(b.Participant))
	})

	topics, services, actions := interfaces{}, interfaces{}, interfaces{}
	for _, e := range endpoints {
		typ, _ := ROSType(e.TypeName)
		typ = cmp.Or(typ, e.TypeName)
		topic, isTopic := ROSTopic(e.Topic)
		service, isReply := rosnames.ServiceOfReplies(e.Topic)
		action, isFeedback := strings.CutSuffix(topic, rosnames.FeedbackSuffix)
		switch {
		case isTopic && isFeedback:
			actions.add(action, Endpoint{owners[e.GUID], strings.TrimSuffix(typ, "_FeedbackMessage"), e.GUID})
		case strings.Contains(e.Topic, rosnames.ActionInfix):
		case isTopic:
			topics.add(topic, Endpoint{owners[e.GUID], typ, e.GUID})
		case isReply && topicName.MatchString(service):
			services.add(service, Endpoint{owners[e.GUID], strings.TrimSuffix(typ, "_Response"), e.GUID})
		}
	}
	s.Topics, s.Services, s.Actions = topics.sorted(), services.sorted(), actions.sorted()
	return s
}

type interfaces map[string]Interface

func (all interfaces) add(name string, e Endpoint) {
	i := all[name]
	i.Name = name
	if e.GUID.Entity.IsWriter() {
		i.Providers = append(i.Providers, e)
	} else {
		i.Users = append(i.Users, e)
	}
	all[name] = i
}

func (all interfaces) sorted() []Interface {
	return slices.SortedFunc(maps.Values(all), func(a, b Interface) int { return cmp.Compare(a.Name, b.Name) })
}
