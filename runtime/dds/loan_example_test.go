package dds_test

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
)

// A camera's frame is read straight into the memory from which readers on this host will see it.
func ExampleWriteLoaned() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	camera, done := bytes.NewReader(bytes.Repeat([]byte{7}, 640*480)), make(chan struct{})

	r, err := dds.NewReader[sensor_msgs.Image](p, "camera", qos.Reader{})
	check(err)
	r.OnLoan(func(frame *sensor_msgs.Image, _ dds.SampleInfo) {
		fmt.Println(len(frame.Data), "pixels, the first of which is", frame.Data[0])
		close(done)
	})

	w, err := dds.NewWriter[sensor_msgs.Image](p, "camera", qos.Writer{})
	check(err)
	check(w.WaitMatched(ctx, 1))
	frame := sensor_msgs.Image{Width: 640, Height: 480, Step: 640, Encoding: "mono8"}
	check(dds.WriteLoaned(ctx, w, &frame, &frame.Data, 640*480, func() error {
		_, err := io.ReadFull(camera, frame.Data)
		return err
	}))
	<-done
	// Output: 307200 pixels, the first of which is 7
}

func ExampleWaitSet() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	w, err := hello.NewGreetingWriter(p, "deck", qos.Writer{})
	check(err)

	set := dds.NewWaitSet(p)
	var readers []*dds.Reader[hello.Greeting]
	for i, topic := range []string{"bridge", "deck", "hold"} {
		r, err := hello.NewGreetingReader(p, topic, qos.Reader{})
		check(err)
		check(set.Add(r, i))
		readers = append(readers, r)
	}
	check(w.WaitMatched(ctx, 1))
	check(w.Write(ctx, &hello.Greeting{Text: "ahoy"}))

	i, err := set.Wait(ctx)
	check(err)
	var v hello.Greeting
	if _, ok := readers[i].TryTake(&v); ok {
		fmt.Println(readers[i].Topic(), v.Text)
	}
	// Output: deck ahoy
}
