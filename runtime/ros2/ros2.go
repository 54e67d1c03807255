// Package ros2 publishes and subscribes to ROS 2 topics, with no ROS installed.
//
// Generate Go from .msg files with zddsgen, and use ROS's names:
//
//	p, err := ros2.NewParticipant(dds.Config{}) // obeys ROS_DOMAIN_ID
//	r, err := ros2.NewReader[msgs.SensorMsgsImu](p, "/imu", ros2.QoS{})
//
// The results are ordinary writers and readers of package dds. There are no services or
// actions, and no node is announced.
package ros2

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/rihs"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// NewWriter makes a publisher of a ROS topic such as /chatter. It never blocks:
// a reader that falls more than the QoS's depth behind misses samples.
func NewWriter[T any, M dds.Message[T]](p *dds.Participant, topic string, q QoS) (*dds.Writer[T], error) {
	name, nameErr := DDSTopic(topic)
	policies, typeErr := AdaptWriter(q.writer(), M(new(T)).CDRType())
	if err := errors.Join(nameErr, typeErr); err != nil {
		return nil, err
	}
	return dds.NewWriter[T, M](p, name, policies)
}

// NewReader makes a subscription to a ROS topic such as /chatter. It never holds a writer back.
func NewReader[T any, M dds.Message[T]](p *dds.Participant, topic string, q QoS) (*dds.Reader[T], error) {
	name, nameErr := DDSTopic(topic)
	policies, typeErr := AdaptReader(q.reader(), M(new(T)).CDRType())
	if err := errors.Join(nameErr, typeErr); err != nil {
		return nil, err
	}
	return dds.NewReader[T, M](p, name, policies)
}

// AdaptWriter returns q with the type name, type hash and encoding that ROS expects of a
// writer of t. It serves writers that [NewWriter] cannot make, such as dynamic ones.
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
		return name, nil, nil // ROS matches without a hash, as Humble has none
	} else if err != nil {
		return "", nil, fmt.Errorf("ros2: %w", err)
	}
	hash, err := rihs.Hash(description.Model)
	if err != nil {
		return "", nil, fmt.Errorf("ros2: %w", err)
	}
	return name, []byte("typehash=" + hash + ";"), nil
}
