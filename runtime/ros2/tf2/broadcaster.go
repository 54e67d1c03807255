package tf2

import (
	"context"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/tf2_msgs"
)

// A Broadcaster publishes transforms.
type Broadcaster struct {
	writer *dds.Writer[tf2_msgs.TFMessage]
	static bool

	mu      sync.Mutex
	message tf2_msgs.TFMessage
}

// NewBroadcaster publishes on /tf, until it or its node is closed.
func NewBroadcaster(node *ros2.Node) (*Broadcaster, error) {
	return newBroadcaster(node, dynamicTopic, ros2.QoS{Depth: depth})
}

// NewStaticBroadcaster publishes on /tf_static. For as long as it is open, a listener
// that starts late gets the last transform that it has sent of each frame.
func NewStaticBroadcaster(node *ros2.Node) (*Broadcaster, error) {
	return newBroadcaster(node, staticTopic, ros2.Latched())
}

func newBroadcaster(node *ros2.Node, topic string, q ros2.QoS) (*Broadcaster, error) {
	w, err := ros2.NewWriter[tf2_msgs.TFMessage](node, topic, q)
	if err != nil {
		return nil, err
	}
	return &Broadcaster{writer: w, static: q.TransientLocal}, nil
}

// Send publishes transforms together. If listeners would refuse one, it sends none.
func (b *Broadcaster) Send(ctx context.Context, transforms ...geometry_msgs.TransformStamped) error {
	for i := range transforms {
		if err := validate(&transforms[i]); err != nil {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := b.message.Transforms[:0]
	if b.static {
		replaced := map[string]bool{}
		for _, t := range transforms {
			replaced[frameName(t.ChildFrameId)] = true
		}
		kept = slices.DeleteFunc(b.message.Transforms, func(t geometry_msgs.TransformStamped) bool { return replaced[frameName(t.ChildFrameId)] })
	}
	b.message.Transforms = append(kept, transforms...)
	return b.writer.Write(ctx, &b.message)
}

// Close withdraws the broadcaster.
func (b *Broadcaster) Close() error { return b.writer.Close() }
