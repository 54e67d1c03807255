package tf2

import (
	"slices"
	"sort"

	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

// A frame is a node of the tree. Times are nanoseconds since 1970.
type frame struct {
	name string
	// samples say where it is in its parent, in order of time. A root has none, and a static frame one.
	samples []sample
	static  bool
	// reparented is set once samples have named different parents.
	reparented bool
}

type sample struct {
	time      int64
	parent    *frame
	transform geometry_msgs.Transform
}

func (f *frame) newest() *sample { return &f.samples[len(f.samples)-1] }

// firstAfter returns the index of the first sample that is later than a time.
func (f *frame) firstAfter(time int64) int {
	return sort.Search(len(f.samples), func(i int) bool { return f.samples[i].time > time })
}

// parentAt returns the parent at the time that is nearest to the given one, or nil for a root.
func (f *frame) parentAt(time int64) *frame {
	switch {
	case len(f.samples) == 0:
		return nil
	case f.reparented:
		return f.samples[max(f.firstAfter(time)-1, 0)].parent
	}
	return f.samples[0].parent
}

// transformAt reports false if the samples do not reach to the time.
func (f *frame) transformAt(time int64) (geometry_msgs.Transform, bool) {
	if f.static {
		return f.samples[0].transform, true
	}
	if time < f.samples[0].time || time > f.newest().time {
		return identity, false
	}
	next := f.firstAfter(time)
	before := &f.samples[next-1]
	if before.time == time || before.parent != f.samples[next].parent {
		return before.transform, true
	}
	after := &f.samples[next]
	return interpolate(&before.transform, &after.transform, float64(time-before.time)/float64(after.time-before.time)), true
}

// insert adds a sample, or replaces that of the same time, and drops those that are older than the newest by more than keep.
func (f *frame) insert(s sample, keep int64) {
	if len(f.samples) > 0 && f.newest().parent != s.parent {
		f.reparented = true
	}
	if next := f.firstAfter(s.time); next > 0 && f.samples[next-1].time == s.time {
		f.samples[next-1] = s
	} else {
		f.samples = slices.Insert(f.samples, next, s)
	}
	expired := f.firstAfter(f.newest().time - keep - 1)
	f.samples = f.samples[max(expired, len(f.samples)-maxSamples):]
}

func (f *frame) reset(static bool) { *f = frame{name: f.name, static: static} }
