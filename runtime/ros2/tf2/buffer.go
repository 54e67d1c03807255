// Package tf2 tracks ROS 2's coordinate frames, and says where one is in another at a given time.
//
// A [Listener] fills a [Buffer] from /tf and /tf_static, and a [Broadcaster] publishes there.
// All are safe for concurrent use.
package tf2

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

const (
	// defaultCacheTime and maxDepth are those of ROS's own buffer.
	defaultCacheTime = 10 * time.Second
	maxDepth         = 1000
	// maxFrames and maxSamples bound what a faulty broadcaster can make a buffer hold. The second is for one frame.
	maxFrames  = 1 << 16
	maxSamples = 1 << 20
	// lengthTolerance is how far from 1 the square of a rotation's length may be, as in ROS.
	lengthTolerance = 0.01
)

// A Buffer holds the recent transforms between frames. The zero value is ready to use.
type Buffer struct {
	// CacheTime is how far back from its newest transform each frame is kept. Zero means 10 s.
	// Set it before the first use.
	CacheTime time.Duration

	mu     sync.RWMutex
	frames map[string]*frame
	// changed is closed by the next change. It is nil while no lookup waits.
	changed chan struct{}
}

// Add records where t's child frame is in its header's frame, at its stamp.
func (b *Buffer) Add(t *geometry_msgs.TransformStamped) error { return b.add(t, false) }

// AddStatic is [Buffer.Add] for a transform that holds at all times.
func (b *Buffer) AddStatic(t *geometry_msgs.TransformStamped) error { return b.add(t, true) }

func (b *Buffer) add(t *geometry_msgs.TransformStamped, static bool) error {
	if err := validate(t); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	parent, child := b.frameNamed(t.Header.FrameId), b.frameNamed(t.ChildFrameId)
	if parent == nil || child == nil {
		return refusal(t, fmt.Errorf("the buffer has %d frames, which is its limit", maxFrames))
	}
	if static || child.static {
		child.reset(static)
	}
	s := sample{t.Header.Stamp.AsTime().UnixNano(), parent, t.Transform}
	s.transform.Rotation = normalized(s.transform.Rotation)
	keep := cmp.Or(max(b.CacheTime, 0), defaultCacheTime)
	if len(child.samples) > 0 && child.newest().time-s.time > int64(keep) {
		return refusal(t, fmt.Errorf("its time, %s, is more than %v before the newest, %s", seconds(s.time), keep, seconds(child.newest().time)))
	}
	child.insert(s, int64(min(keep, math.MaxInt64/2)))
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
	return nil
}

// frameNamed returns nil if the frame is new and there is no room for it.
func (b *Buffer) frameNamed(name string) *frame {
	name = frameName(name)
	if b.frames == nil {
		b.frames = map[string]*frame{}
	}
	if b.frames[name] == nil && len(b.frames) < maxFrames {
		name = strings.Clone(name) // a decoded string may share its memory with others
		b.frames[name] = &frame{name: name}
	}
	return b.frames[name]
}

// frameName drops the slash that ROS 1's frames start with.
func frameName(name string) string { return strings.TrimPrefix(name, "/") }

func validate(t *geometry_msgs.TransformStamped) error {
	parent, child := frameName(t.Header.FrameId), frameName(t.ChildFrameId)
	v, q := t.Transform.Translation, t.Transform.Rotation
	switch sum := v.X + v.Y + v.Z + dot(q, q); {
	case parent == "" || child == "":
		return refusal(t, errors.New("both frames need a name"))
	case strings.Contains(parent, "\x00") || strings.Contains(child, "\x00"):
		return refusal(t, errors.New("a frame's name cannot hold a NUL"))
	case parent == child:
		return refusal(t, errors.New("a frame cannot be its own parent"))
	case math.IsNaN(sum) || math.IsInf(sum, 0):
		return refusal(t, errors.New("it holds a number that is not finite"))
	case math.Abs(dot(q, q)-1) > lengthTolerance:
		return refusal(t, fmt.Errorf("its rotation has the length %.3g and not 1; for no rotation, set W to 1", math.Sqrt(dot(q, q))))
	}
	return nil
}

func refusal(t *geometry_msgs.TransformStamped, cause error) error {
	return fmt.Errorf("tf2: the transform of %q in %q is refused: %w", t.ChildFrameId, t.Header.FrameId, cause)
}

// Clear forgets all but the static transforms, as is needed when time starts again.
func (b *Buffer) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.frames {
		if !f.static {
			f.reset(false)
		}
	}
}

// Frames returns the names of the frames that have been seen, in order.
func (b *Buffer) Frames() []string {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return slices.Sorted(maps.Keys(b.frames))
}
