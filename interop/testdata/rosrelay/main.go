// Rosrelay prints each message of the topics /in/TYPE, and publishes it on /out/TYPE, until its input ends.
// Its types are generated from the corpus.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

func main() {
	p, err := ros2.NewParticipant(dds.Config{})
	check(err)
	defer p.Close()
	go relay[StdMsgsString](p, "String", ros2.QoS{})
	go relay[SensorMsgsImu](p, "Imu", ros2.SensorData())
	go relay[SensorMsgsImage](p, "Image", ros2.QoS{Reliability: ros2.Reliable})
	go relay[SensorMsgsBatteryState](p, "BatteryState", ros2.Latched())
	go relay[UnitreeGoLowState](p, "LowState", ros2.QoS{})
	_, err = io.Copy(io.Discard, os.Stdin)
	check(err)
}

func relay[T any, M dds.Message[T]](p *dds.Participant, name string, q ros2.QoS) {
	w, err := ros2.NewWriter[T, M](p, "/out/"+name, q)
	check(err)
	r, err := ros2.NewReader[T, M](p, "/in/"+name, q)
	check(err)
	r.OnSample(func(v *T, info dds.SampleInfo) {
		if info.Valid {
			text, err := json.Marshal(v)
			check(err)
			fmt.Printf("%s %s\n", name, text)
			check(w.Write(context.Background(), v))
		}
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
