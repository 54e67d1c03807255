package record_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/record"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

func ExampleRecorder() {
	p, err := dds.NewParticipant(dds.Config{})
	if err != nil {
		log.Print(err)
		return
	}
	defer p.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	recorder, err := record.Create(p, record.Config{Path: "run.mcap", Topics: []string{"/point", "/camera/*"}})
	if err == nil {
		err = recorder.Run(ctx) // until ctx ends
	}
	fmt.Println(err)
}

func ExampleValues() {
	recording, err := record.Open("testdata/version1.mcap")
	if err != nil {
		log.Fatal(err)
	}
	for sample, err := range record.Values[geometry_msgs.PointStamped](recording, "/point") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(sample.Value.Point.Y)
	}
	// Output: 2.5
}
