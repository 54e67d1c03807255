package ros2

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/rihs"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// NewWriter makes a publisher of a ROS topic such as /chatter. It never blocks:
// a reader that falls more than the QoS's depth behind misses samples.
func NewWriter[T any, M dds.Message[T], H Host](in H, topic string, q QoS) (*dds.Writer[T], error) {
	h := hostOf(in)
	w, err := newWriter[T, M](h, topic, q, func() *T { return new(T) })
	if err != nil {
		return nil, err
	}
	if err := h.adopt(w, w.GUID()); err != nil {
		return nil, err
	}
	return w, nil
}

// NewReader makes a subscription to a ROS topic such as /chatter. It never holds a writer back.
func NewReader[T any, M dds.Message[T], H Host](in H, topic string, q QoS) (*dds.Reader[T], error) {
	h := hostOf(in)
	r, err := newReader[T, M](h, topic, q, func() *T { return new(T) })
	if err != nil {
		return nil, err
	}
	if err := h.adopt(r, r.GUID()); err != nil {
		return nil, err
	}
	return r, nil
}

// newNodeWriter makes a publisher that the node itself writes, lists and closes.
func newNodeWriter[T any, M dds.Message[T]](n *Node, topic string, q QoS) (*dds.Writer[T], error) {
	h := hostOf(n)
	w, err := newWriter[T, M](h, topic, q, func() *T { return new(T) })
	if err != nil {
		return nil, err
	}
	return w, h.adopt(unreported{w}, w.GUID())
}

// newWriter and newReader leave it to their callers to have the endpoint adopted.
func newWriter[T any, M dds.Message[T]](h host, topic string, q QoS, newValue func() *T) (*dds.Writer[T], error) {
	t := M(newValue()).CDRType()
	name, nameErr := h.resolve(topic, remapTopic)
	policies, typeErr := AdaptWriter(q.writer(), t)
	if err := errors.Join(nameErr, typeErr); err != nil {
		return nil, err
	}
	h.offerMessage(t)
	return dds.NewMessageWriter[T, M](h.participant, rosnames.Topic(name), newValue, policies)
}

func newReader[T any, M dds.Message[T]](h host, topic string, q QoS, newValue func() *T) (*dds.Reader[T], error) {
	t := M(newValue()).CDRType()
	name, nameErr := h.resolve(topic, remapTopic)
	policies, typeErr := AdaptReader(q.reader(), t)
	if err := errors.Join(nameErr, typeErr); err != nil {
		return nil, err
	}
	h.offerMessage(t)
	return dds.NewMessageReader[T, M](h.participant, rosnames.Topic(name), newValue, policies)
}

// AdaptWriter returns q with the type name, type hash and encoding that ROS expects of a
// writer of t. It serves writers that [NewWriter] cannot make, such as dynamic ones. The hash replaces q.UserData.
func AdaptWriter(q qos.Writer, t *cdr.Type) (_ qos.Writer, err error) {
	q.Representation, q.Layout, q.NoAutoDispose = qos.XCDR1, qos.FastDDS2Layout, true
	q.TypeName, q.UserData, err = describe(t)
	// ROS matches by name. Other vendors are not shown the type of a renamed endpoint anyway.
	q.OmitTypeInformation = q.TypeName == t.Name
	return q, err
}

// AdaptReader is [AdaptWriter] for a reader.
func AdaptReader(q qos.Reader, t *cdr.Type) (_ qos.Reader, err error) {
	q.Layout = qos.FastDDS2Layout // whichever DDS the node runs on
	q.TypeName, q.UserData, err = describe(t)
	q.OmitTypeInformation = q.TypeName == t.Name
	return q, err
}

func describe(t *cdr.Type) (name string, userData []byte, err error) {
	name, ok := DDSType(t.Name)
	if !ok {
		return "", nil, fmt.Errorf("ros2: %q is not named like a ROS message, package::msg::Name; generate it from a .msg file", t.Name)
	}
	description, err := typeobject.Load(t)
	if errors.Is(err, typeobject.ErrNone) {
		return name, userdata.TypeHash(""), nil // ROS matches without a hash, as Humble has none
	} else if err != nil {
		return "", nil, fmt.Errorf("ros2: %w", err)
	}
	hash, err := rihs.Hash(description.Model)
	if err != nil {
		return "", nil, fmt.Errorf("ros2: %w", err)
	}
	return name, userdata.TypeHash(hash), nil
}
