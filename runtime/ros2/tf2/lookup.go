package tf2

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

// The error of a lookup wraps one of these, and also the context's if it waited in vain.
var (
	ErrUnknownFrame  = errors.New("unknown frame")
	ErrNotConnected  = errors.New("the frames are not connected")
	ErrExtrapolation = errors.New("the time is not covered")
)

// latest stands for the newest time that a whole chain covers.
const latest = math.MaxInt64

// Lookup returns the transform that takes data from the source frame to the target frame, which is
// also the source's pose in the target. The zero time, or ROS's zero stamp, asks for the latest one.
//
// It waits until ctx ends for the transforms that it needs, and answers from what is there even
// if ctx has ended already. A time before the oldest that is kept fails at once.
func (b *Buffer) Lookup(ctx context.Context, target, source string, at time.Time) (geometry_msgs.TransformStamped, error) {
	q := query{frameName(target), frameName(source), latest}
	if stamp := builtin_interfaces.FromTime(at); stamp != (builtin_interfaces.Time{}) {
		q.time = stamp.AsTime().UnixNano()
	}
	b.mu.RLock()
	result, lack := b.resolve(q)
	b.mu.RUnlock()
	for lack != nil {
		var changed <-chan struct{}
		result, changed, lack = b.resolveOrWatch(q)
		switch {
		case lack == nil:
		case lack.final && (q.time != latest || !errors.Is(lack, ErrExtrapolation)): // the latest time moves on
			return result, fmt.Errorf("tf2: %v: %w", q, lack)
		case ctx.Err() != nil:
			return result, fmt.Errorf("tf2: %v: %w: %w", q, lack, context.Cause(ctx))
		default:
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	return result, nil
}

// resolveOrWatch also returns a channel that the next change closes.
func (b *Buffer) resolveOrWatch(q query) (geometry_msgs.TransformStamped, <-chan struct{}, *shortfall) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	result, lack := b.resolve(q)
	return result, b.changed, lack
}

type query struct {
	target, source string
	time           int64
}

func (q query) String() string {
	if q.time == latest {
		return fmt.Sprintf("look up %q in %q", q.source, q.target)
	}
	return fmt.Sprintf("look up %q in %q at %s", q.source, q.target, seconds(q.time))
}

// seconds writes a time as ROS's tools do.
func seconds(time int64) string { return strconv.FormatFloat(float64(time)/1e9, 'f', 6, 64) }

// A shortfall is why a query has no answer.
type shortfall struct {
	kind   error
	detail string
	final  bool // no later transform will help
}

func (s *shortfall) Error() string { return s.kind.Error() + ": " + s.detail }
func (s *shortfall) Unwrap() error { return s.kind }

func (b *Buffer) resolve(q query) (result geometry_msgs.TransformStamped, lack *shortfall) {
	target, source := b.frames[q.target], b.frames[q.source]
	switch {
	case target == nil:
		return result, unknown(q.target)
	case source == nil:
		return result, unknown(q.source)
	}
	top, lack := commonAncestor(target, source, q.time)
	if lack == nil && q.time == latest {
		q.time = min(newestBelow(top, target), newestBelow(top, source))
		top, lack = commonAncestor(target, source, q.time) // a frame may have had another parent then
	}
	if lack != nil {
		return result, lack
	}
	up, sourceLack := chain(top, source, q.time)
	down, targetLack := chain(top, target, q.time)
	if targetLack != nil && (sourceLack == nil || targetLack.final) {
		return result, targetLack
	} else if sourceLack != nil {
		return result, sourceLack
	}
	result.Header.FrameId, result.ChildFrameId, result.Transform = target.name, source.name, Compose(Inverse(down), up)
	if q.time != latest { // which is left only if all the chain is static
		result.Header.Stamp = builtin_interfaces.FromTime(time.Unix(0, q.time))
	}
	return result, nil
}

func unknown(name string) *shortfall {
	return &shortfall{kind: ErrUnknownFrame, detail: fmt.Sprintf("no transform has named %q", name), final: name == ""}
}

func commonAncestor(a, b *frame, time int64) (*frame, *shortfall) {
	rootA, depthA := root(a, time)
	rootB, depthB := root(b, time)
	switch {
	case depthA > maxDepth:
		return nil, loop(rootA)
	case depthB > maxDepth:
		return nil, loop(rootB)
	case rootA != rootB:
		return nil, &shortfall{kind: ErrNotConnected, detail: fmt.Sprintf("%q is under %q, and %q under %q", a.name, rootA.name, b.name, rootB.name)}
	}
	for a != b {
		if depthA > depthB {
			a, depthA = a.parentAt(time), depthA-1
		} else {
			b, depthB = b.parentAt(time), depthB-1
		}
	}
	return a, nil
}

func loop(f *frame) *shortfall {
	return &shortfall{kind: ErrNotConnected, detail: fmt.Sprintf("%q is in a loop, or more than %d frames deep", f.name, maxDepth)}
}

// root climbs to the top of f's tree, or to just past maxDepth.
func root(f *frame, time int64) (top *frame, depth int) {
	for parent := f.parentAt(time); parent != nil && depth <= maxDepth; parent = f.parentAt(time) {
		f, depth = parent, depth+1
	}
	return f, depth
}

// newestBelow returns the newest time that every frame from f up to top has reached.
func newestBelow(top, f *frame) int64 {
	newest := int64(latest)
	for ; f != top; f = f.parentAt(latest) {
		if !f.static {
			newest = min(newest, f.newest().time)
		}
	}
	return newest
}

// chain returns the transform from f to its ancestor top.
func chain(top, f *frame, time int64) (whole geometry_msgs.Transform, lack *shortfall) {
	for whole = identity; f != top; f = f.parentAt(time) {
		step, covered := f.transformAt(time)
		if !covered && (lack == nil || !lack.final) {
			lack = uncovered(f, time)
		}
		whole = Compose(step, whole)
	}
	return whole, lack
}

func uncovered(f *frame, time int64) *shortfall {
	oldest := f.samples[0].time
	return &shortfall{kind: ErrExtrapolation, final: time < oldest, detail: fmt.Sprintf("%q in %q is known from %s to %s, and is needed at %s",
		f.name, f.parentAt(time).name, seconds(oldest), seconds(f.newest().time), seconds(time))}
}
