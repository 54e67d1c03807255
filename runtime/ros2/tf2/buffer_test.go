package tf2_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/tf2"
)

func at(seconds float64) time.Time { return time.Unix(0, int64(seconds*1e9)) }

// planar places child at (x, y) in parent, turned by yaw.
func planar(parent, child string, seconds, x, y, yaw float64) *geometry_msgs.TransformStamped {
	return &geometry_msgs.TransformStamped{
		Header: std_msgs.Header{FrameId: parent, Stamp: builtin_interfaces.FromTime(at(seconds))}, ChildFrameId: child,
		Transform: geometry_msgs.Transform{
			Translation: geometry_msgs.Vector3{X: x, Y: y},
			Rotation:    geometry_msgs.Quaternion{Z: math.Sin(yaw / 2), W: math.Cos(yaw / 2)},
		},
	}
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// ended makes a lookup answer from what the buffer has.
func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func near(a, b geometry_msgs.Transform) bool {
	p, q, u, v := a.Rotation, b.Rotation, a.Translation, b.Translation
	return math.Abs(u.X-v.X)+math.Abs(u.Y-v.Y)+math.Abs(u.Z-v.Z) < 1e-7 && math.Abs(math.Abs(p.X*q.X+p.Y*q.Y+p.Z*q.Z+p.W*q.W)-1) < 1e-12
}

func wantLookup(t *testing.T, b *tf2.Buffer, when time.Time, want *geometry_msgs.TransformStamped) {
	t.Helper()
	got, err := b.Lookup(ended(), want.Header.FrameId, want.ChildFrameId, when)
	if err != nil || got.Header != want.Header || got.ChildFrameId != want.ChildFrameId || !near(got.Transform, want.Transform) {
		t.Errorf("got %v, %v\nwant %v", got, err, *want)
	}
}

func robot(t *testing.T) *tf2.Buffer {
	b := new(tf2.Buffer)
	check(t,
		b.Add(planar("map", "odom", 11, 100, 0, 0)), b.Add(planar("map", "odom", 13, 100, 0, 0)),
		b.Add(planar("odom", "base", 14, 4, 0, math.Pi*2/3)), b.Add(planar("/odom", "base", 10, 0, 0, 0)),
		b.AddStatic(planar("base", "laser", 99, 1, 0, 0)), b.AddStatic(planar("base", "camera", 0, 0, 1, math.Pi/2)),
		b.AddStatic(planar("moon", "rover", 0, 0, 0, 0)),
	)
	return b
}

func TestChainsAndInterpolation(t *testing.T) {
	b := robot(t)
	wantLookup(t, b, at(13), planar("map", "laser", 13, 103, 1, math.Pi/2))
	wantLookup(t, b, at(13), planar("laser", "map", 13, -1, 103, -math.Pi/2))
	wantLookup(t, b, time.Time{}, planar("map", "laser", 13, 103, 1, math.Pi/2))
	wantLookup(t, b, at(0), planar("odom", "base", 14, 4, 0, math.Pi*2/3))
	wantLookup(t, b, at(10), planar("odom", "laser", 10, 1, 0, 0)) // map is not needed, and does not cover it
	wantLookup(t, b, time.Time{}, planar("camera", "laser", 0, -1, -1, -math.Pi/2))
	wantLookup(t, b, at(500), planar("camera", "laser", 500, -1, -1, -math.Pi/2))
	wantLookup(t, b, at(500), planar("base", "base", 500, 0, 0, 0))

	check(t, b.Add(planar("map", "dial", 1, 0, 0, 3)), b.Add(planar("map", "dial", 2, 0, 0, -3)))
	wantLookup(t, b, at(1.5), planar("map", "dial", 1.5, 0, 0, math.Pi)) // the short way round
}

func TestAFrameThatChangesItsParent(t *testing.T) {
	b := robot(t)
	check(t, b.Add(planar("map", "cup", 11, 7, 0, 0)), b.Add(planar("base", "cup", 13, 1, 0, 0)))
	wantLookup(t, b, at(12), planar("map", "cup", 12, 7, 0, 0))
	wantLookup(t, b, time.Time{}, planar("map", "cup", 13, 103, 1, math.Pi/2))
}

func TestErrorsNameFramesAndTimes(t *testing.T) {
	b := robot(t)
	check(t, b.AddStatic(planar("a", "b", 0, 0, 0, 0)), b.AddStatic(planar("b", "a", 0, 0, 0, 0)))
	for _, c := range []struct {
		source  string
		seconds float64
		kind    error
		text    string
	}{
		{"lazer", 0, tf2.ErrUnknownFrame, `look up "lazer" in "map": unknown frame: no transform has named "lazer"`},
		{"rover", 0, tf2.ErrNotConnected, `"rover" under "moon"`},
		{"a", 0, tf2.ErrNotConnected, "is in a loop"},
		{"laser", 13.5, tf2.ErrExtrapolation, `"odom" in "map" is known from 11.000000 to 13.000000, and is needed at 13.500000`},
	} {
		_, err := b.Lookup(ended(), "map", c.source, at(c.seconds))
		if !errors.Is(err, c.kind) || !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("%s: %v", c.source, err)
		}
	}
	for text, bad := range map[string]*geometry_msgs.TransformStamped{
		"need a name":    planar("", "x", 1, 0, 0, 0),
		"its own parent": planar("/x", "x", 1, 0, 0, 0),
		"not finite":     planar("map", "x", 1, math.NaN(), 0, 0),
		"set W to 1":     {Header: std_msgs.Header{FrameId: "map"}, ChildFrameId: "x"},
		"more than 10s":  planar("odom", "base", 3, 0, 0, 0),
	} {
		if err := b.Add(bad); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q, got %v", text, err)
		}
	}
}

func TestLookupWaitsOnlyForWhatMayCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := robot(t)
		if _, err := b.Lookup(t.Context(), "map", "base", at(10.5)); !errors.Is(err, tf2.ErrExtrapolation) {
			t.Errorf("before the oldest: %v", err)
		}
		check(t, b.Add(planar("base", "arm", 20, 0, 0, 0))) // it shares no time with the others yet
		go func() {
			for _, seconds := range []float64{15, 19, 22} {
				time.Sleep(time.Second)
				check(t, b.Add(planar("map", "odom", seconds, 100, 0, 0)), b.Add(planar("odom", "base", seconds, 4, 0, 0)))
			}
		}()
		got, err := b.Lookup(t.Context(), "map", "arm", time.Time{})
		if err != nil || got.Header.Stamp.Sec != 20 || got.Transform.Translation.X != 104 {
			t.Errorf("got %v, %v", got, err)
		}
		synctest.Wait()
		if _, err := b.Lookup(t.Context(), "odom", "base", at(11)); err == nil || !strings.Contains(err.Error(), "from 14.000000 to 22.000000") {
			t.Errorf("what has expired: %v", err)
		}
		b.Clear()
		check(t, b.Add(planar("odom", "base", 1, 2, 0, 0)))
		wantLookup(t, b, time.Time{}, planar("odom", "laser", 1, 3, 0, 0))
	})
}

// Rotation matrices are another way to the same answer.
func TestPointsMoveAsByMatrices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var b tf2.Buffer
	inLeaf := geometry_msgs.Point{X: 1, Y: 2, Z: 3}
	p := inLeaf
	for i := range 20 {
		x, y, z, w := random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		n := math.Sqrt(x*x + y*y + z*z + w*w)
		x, y, z, w = x/n, y/n, z/n, w/n
		step := planar(fmt.Sprint(i+1), fmt.Sprint(i), 0, random.Float64(), random.Float64(), 0)
		step.Transform.Rotation = geometry_msgs.Quaternion{X: x, Y: y, Z: z, W: w}
		check(t, b.AddStatic(step))
		p = geometry_msgs.Point{
			X: (1-2*(y*y+z*z))*p.X + 2*(x*y-z*w)*p.Y + 2*(x*z+y*w)*p.Z + step.Transform.Translation.X,
			Y: 2*(x*y+z*w)*p.X + (1-2*(x*x+z*z))*p.Y + 2*(y*z-x*w)*p.Z + step.Transform.Translation.Y,
			Z: 2*(x*z-y*w)*p.X + 2*(y*z+x*w)*p.Y + (1-2*(x*x+y*y))*p.Z,
		}
	}
	up, upErr := b.Lookup(ended(), "20", "0", time.Time{})
	down, downErr := b.Lookup(ended(), "0", "20", time.Time{})
	check(t, upErr, downErr)
	distance := func(a, b geometry_msgs.Point) float64 {
		return math.Abs(a.X-b.X) + math.Abs(a.Y-b.Y) + math.Abs(a.Z-b.Z)
	}
	if got := tf2.TransformPoint(up.Transform, inLeaf); distance(got, p) > 1e-9 {
		t.Errorf("up: got %v, want %v", got, p)
	}
	got := tf2.TransformPose(down.Transform, geometry_msgs.Pose{Position: p, Orientation: up.Transform.Rotation})
	if distance(got.Position, inLeaf) > 1e-9 || math.Abs(got.Orientation.W) < 1-1e-9 {
		t.Errorf("down: got %v", got)
	}
}

// tenFrames returns a lookup through ten moving frames, each with 10 s of transforms at 100 Hz.
func tenFrames(t testing.TB) func() {
	b := new(tf2.Buffer)
	for tick := range 1000 {
		for i := range 10 {
			seconds := 100 + float64(tick)/100
			check(t, b.Add(planar(fmt.Sprint(i), fmt.Sprint(i+1), seconds, seconds, 1, seconds)))
		}
	}
	ctx, n := t.Context(), 0
	return func() {
		n++
		if _, err := b.Lookup(ctx, "0", "10", at(100.003+float64(n%990)/100)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLookupAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(100, tenFrames(t)); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkLookupOverTenFrames(b *testing.B) {
	lookUp := tenFrames(b)
	b.ReportAllocs()
	for b.Loop() {
		lookUp()
	}
}
