// Package samples has the types and values that the codec benchmark times.
package samples

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

//go:generate go tool zddsgen -codecs-only samples.idl

// IDL is the source of the types.
//
//go:embed samples.idl
var IDL []byte

// A Case is a value to encode, and a destination to decode it into.
type Case struct {
	Name               string
	Value, Destination cdr.Message
	Format             cdr.Format
	// Other, if it is set, is decoded in turn with Value, so that every string changes.
	Other cdr.Message
}

// Operations returns Value's payload, and functions that encode and decode once more.
func (c Case) Operations() (payload []byte, encode, decode func() error, err error) {
	payloads := [2][]byte{}
	for i, m := range []cdr.Message{c.Value, cmp.Or(c.Other, c.Value)} {
		payloads[i], err = c.Format.Append(nil, m)
		if err != nil {
			return nil, nil, nil, err
		}
	}
	if c.Other == nil {
		payloads[1] = payloads[0]
	}
	buf, turn := make([]byte, 0, len(payloads[0])), 0
	encode = func() error {
		_, err := c.Format.Append(buf, c.Value)
		return err
	}
	decode = func() error {
		turn ^= 1
		return cdr.Unmarshal(payloads[turn&1], c.Destination)
	}
	return payloads[0], encode, decode, errors.Join(encode(), decode())
}

// Cases returns everything that is timed.
func Cases() []Case {
	little, big := cdr.Format{Encoding: cdr.XCDR1}, cdr.Format{Encoding: cdr.XCDR1, BigEndian: true}
	head := Header{Stamp: Time{Sec: 1700000000, Nanosec: 5}, FrameId: "base_link"}
	point, turn := Vector3{X: 1.5, Y: -2.25, Z: 9.81}, Quaternion{X: 0.1, Y: 0.2, Z: 0.3, W: 0.9}
	covariance := [9]float64{0: 0.01, 4: 0.02, 8: 0.03}
	imu := &Imu{head, turn, covariance, point, covariance, point, covariance}
	cloud := &Cloud{Head: head, Height: 1, Width: 65536, Data: make([]byte, 1<<20), IsDense: true}
	for i := range cloud.Data {
		cloud.Data[i] = byte(i)
	}
	status := &Status{
		7, "left-wheel-drive", 123456789, 47.9, 0.4, true, 3, 1, "all readings are within their limits",
		point, []float32{1, 2, 3, 4, 5, 6, 7, 8}, []byte{1, 2, 3, 4, 5, 6, 7, 8},
	}
	path, values, names, table := &Path{Head: head}, &Values{}, &Names{}, &Table{Items: map[string]int32{}}
	otherNames := &Names{}
	for i := range 100 {
		name := fmt.Sprint("joint_", i*37)
		path.Poses = append(path.Poses, PoseStamped{head, Pose{point, turn}})
		values.Items = append(values.Items, []Value{NewValueWhole(9), NewValueReal(0.5), NewValueText(name), NewValuePoint(point)}[i%4])
		names.Items = append(names.Items, name)
		otherNames.Items = append(otherNames.Items, fmt.Sprint("frame_", i*37))
		table.Items[name] = int32(i)
	}
	return []Case{
		{"imu", imu, new(Imu), little, nil},
		{"path", path, new(Path), little, nil},
		{"mutable", status, new(Status), cdr.Format{Encoding: cdr.XCDR2}, nil},
		{"cloud", cloud, new(Cloud), little, nil},
		{"unions", values, new(Values), little, nil},
		{"strings", names, new(Names), little, nil},
		{"strings-changing", names, new(Names), little, otherNames},
		{"map", table, new(Table), little, nil},
		{"imu-big-endian", imu, new(Imu), big, nil},
		{"path-big-endian", path, new(Path), big, nil},
	}
}
