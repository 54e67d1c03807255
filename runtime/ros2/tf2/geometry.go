package tf2

import (
	"math"

	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

type (
	vector     = geometry_msgs.Vector3
	quaternion = geometry_msgs.Quaternion
)

var identity = geometry_msgs.Transform{Rotation: quaternion{W: 1}}

// Compose returns the transform that applies inner and then outer.
func Compose(outer, inner geometry_msgs.Transform) geometry_msgs.Transform {
	return geometry_msgs.Transform{
		Translation: add(rotate(outer.Rotation, inner.Translation), outer.Translation),
		Rotation:    multiply(outer.Rotation, inner.Rotation),
	}
}

// Inverse returns the transform that undoes t.
func Inverse(t geometry_msgs.Transform) geometry_msgs.Transform {
	back := quaternion{X: -t.Rotation.X, Y: -t.Rotation.Y, Z: -t.Rotation.Z, W: t.Rotation.W}
	return geometry_msgs.Transform{Translation: rotate(back, scale(t.Translation, -1)), Rotation: back}
}

// TransformPoint returns a point of t's source frame as its target frame sees it.
func TransformPoint(t geometry_msgs.Transform, p geometry_msgs.Point) geometry_msgs.Point {
	return geometry_msgs.Point(add(rotate(t.Rotation, vector(p)), t.Translation))
}

// TransformPose is [TransformPoint] for a pose.
func TransformPose(t geometry_msgs.Transform, p geometry_msgs.Pose) geometry_msgs.Pose {
	return geometry_msgs.Pose{Position: TransformPoint(t, p.Position), Orientation: multiply(t.Rotation, p.Orientation)}
}

func add(a, b vector) vector { return vector{X: a.X + b.X, Y: a.Y + b.Y, Z: a.Z + b.Z} }

func scale(v vector, by float64) vector { return vector{X: v.X * by, Y: v.Y * by, Z: v.Z * by} }

func cross(a, b vector) vector {
	return vector{X: a.Y*b.Z - a.Z*b.Y, Y: a.Z*b.X - a.X*b.Z, Z: a.X*b.Y - a.Y*b.X}
}

func rotate(q quaternion, v vector) vector {
	axis := vector{X: q.X, Y: q.Y, Z: q.Z}
	twice := scale(cross(axis, v), 2)
	return add(add(v, scale(twice, q.W)), cross(axis, twice))
}

func multiply(a, b quaternion) quaternion {
	return quaternion{
		X: a.W*b.X + a.X*b.W + a.Y*b.Z - a.Z*b.Y,
		Y: a.W*b.Y - a.X*b.Z + a.Y*b.W + a.Z*b.X,
		Z: a.W*b.Z + a.X*b.Y - a.Y*b.X + a.Z*b.W,
		W: a.W*b.W - a.X*b.X - a.Y*b.Y - a.Z*b.Z,
	}
}

func dot(a, b quaternion) float64 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z + a.W*b.W }

// blend returns the rotation in the direction of a*ofA + b*ofB.
func blend(a, b quaternion, ofA, ofB float64) quaternion {
	return normalized(quaternion{X: a.X*ofA + b.X*ofB, Y: a.Y*ofA + b.Y*ofB, Z: a.Z*ofA + b.Z*ofB, W: a.W*ofA + b.W*ofB})
}

func normalized(q quaternion) quaternion {
	by := 1 / math.Sqrt(dot(q, q))
	return quaternion{X: q.X * by, Y: q.Y * by, Z: q.Z * by, W: q.W * by}
}

// interpolate goes part of the way from a to b, in a straight line and turning steadily the short way round.
func interpolate(a, b *geometry_msgs.Transform, part float64) geometry_msgs.Transform {
	// Over so small an angle the chord and the arc differ by less than a nanoradian.
	const nearlyParallel = 1 - 1e-6
	ofA, ofB := 1-part, part
	translation := add(scale(a.Translation, ofA), scale(b.Translation, ofB))
	cosine := dot(a.Rotation, b.Rotation)
	if math.Abs(cosine) < nearlyParallel {
		angle := math.Acos(math.Abs(cosine))
		ofA, ofB = math.Sin(ofA*angle), math.Sin(ofB*angle)
	}
	return geometry_msgs.Transform{Translation: translation, Rotation: blend(a.Rotation, b.Rotation, ofA, math.Copysign(ofB, cosine))}
}
