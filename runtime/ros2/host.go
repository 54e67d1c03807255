package ros2

import (
	"io"
	"log/slog"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Host is what publishers, subscriptions, clients and servers are made in. In a node they get its namespace
// and remappings, and are listed as its own. In a bare participant they belong to no node, and names are from the root.
type Host interface{ *Node | *dds.Participant }

// host is either kind of Host.
type host struct {
	participant *dds.Participant
	node        *Node // may be nil
}

func hostOf[H Host](h H) host {
	if n, ok := any(h).(*Node); ok {
		return host{n.participant, n}
	}
	return host{participant: any(h).(*dds.Participant)}
}

func (h host) log() *slog.Logger {
	if h.node == nil {
		return slog.Default()
	}
	return h.node.log
}

// resolve returns the full name of a topic or a service.
func (h host) resolve(name string, kind remapKind) (string, error) {
	if h.node == nil {
		return rosnames.Full(name), checkName(rosnames.Full(name))
	}
	return h.node.resolve(name, kind)
}

// adopt gives the node, if there is one, something that it is to list and to close. It closes that if it fails.
func (h host) adopt(c io.Closer, endpoints ...dds.GUID) error {
	if h.node == nil {
		return nil
	}
	return h.node.adopt(&entity{c, endpoints})
}

// offer has the node, if there is one, describe a type to those who ask.
func (h host) offer(key typeKey, source modelSource) {
	if h.node != nil {
		h.node.types.add(key, source)
	}
}

func (h host) offerMessage(t *cdr.Type) { h.offer(typeKey{t.Name, t.TypeObjects}, messageModel(t)) }
