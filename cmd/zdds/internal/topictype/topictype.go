// Package topictype finds the types of topics, in files or on the network.
package topictype

import (
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// FetchTime is how long a peer is given to hand over a type.
const FetchTime = 10 * time.Second

// A Type is a type, and the name under which an endpoint announces it.
type Type struct {
	*dynamic.Type
	Name string
	// ROS is set if endpoints are to look like those of ROS.
	ROS bool
	// Source is the endpoint that gave the type, if one did.
	Source dds.GUID
}

// AdaptReader returns q as a reader of t announces it.
func (t *Type) AdaptReader(q qos.Reader) qos.Reader {
	if adapted, err := ros2.AdaptReader(q, t.New().CDRType()); err == nil && t.ROS {
		q = adapted
	}
	q.TypeName = t.Name
	return q
}

// fromPeer prepares a type that was fetched.
func fromPeer(remote dds.RemoteType) (*Type, error) {
	t, err := dynamic.NewType(remote.Model)
	if err != nil {
		return nil, err
	}
	_, ros := ros2.ROSType(remote.Name)
	return &Type{t, remote.Name, ros && remote.Name != remote.Model.Declaration().Name, remote.Endpoint}, nil
}
