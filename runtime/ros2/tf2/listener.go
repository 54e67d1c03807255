package tf2

import (
	"errors"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/tf2_msgs"
)

// The topics, and the depth that ROS gives them.
const (
	dynamicTopic, staticTopic = "/tf", "/tf_static"
	depth                     = 100
)

// A Listener is a [Buffer] that holds the transforms of /tf and /tf_static.
// It is cleared when its node's clock goes back, as when a simulation starts again.
type Listener struct {
	Buffer
	node            *ros2.Node
	dynamic, static *dds.Reader[tf2_msgs.TFMessage]

	receiving sync.Mutex
	heardAt   time.Time
	warned    map[string]bool // by child frame
}

// ListenerConfig describes a listener. The zero value works.
type ListenerConfig struct {
	// CacheTime is [Buffer.CacheTime].
	CacheTime time.Duration
}

// NewListener listens until it or its node is closed.
func NewListener(node *ros2.Node, config ListenerConfig) (_ *Listener, err error) {
	l := &Listener{Buffer: Buffer{CacheTime: config.CacheTime}, node: node, warned: map[string]bool{}}
	l.dynamic, err = ros2.NewReader[tf2_msgs.TFMessage](node, dynamicTopic, ros2.QoS{Depth: depth})
	if err != nil {
		return nil, err
	}
	l.static, err = ros2.NewReader[tf2_msgs.TFMessage](node, staticTopic, ros2.QoS{Reliability: ros2.Reliable, TransientLocal: true, Depth: depth})
	if err != nil {
		return nil, errors.Join(err, l.dynamic.Close())
	}
	l.dynamic.OnSample(func(m *tf2_msgs.TFMessage, _ dds.SampleInfo) { l.receive(m, false) })
	l.static.OnSample(func(m *tf2_msgs.TFMessage, _ dds.SampleInfo) { l.receive(m, true) })
	return l, nil
}

func (l *Listener) receive(m *tf2_msgs.TFMessage, static bool) {
	l.receiving.Lock()
	defer l.receiving.Unlock()
	now := l.node.Clock().Now().Round(0) // the time that stamps show, and not the monotonic one
	if now.Before(l.heardAt) {
		l.Clear()
	}
	l.heardAt = now
	for i := range m.Transforms {
		t := &m.Transforms[i]
		err := l.add(t, static)
		if err != nil && !l.warned[t.ChildFrameId] && len(l.warned) < maxFrames {
			l.warned[t.ChildFrameId] = true
			l.node.Logger().Warn("ignoring a transform, and in silence any more like it", "error", err)
		}
	}
}

// Close stops listening. The buffer keeps what it has.
func (l *Listener) Close() error { return errors.Join(l.dynamic.Close(), l.static.Close()) }
