//go:build interop

package main

import (
	"fmt"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

// camera writes a number of frames at a steady rate, and counts those that have arrived
// a second after the last was due.
type camera struct {
	hertz, frames int
	reliability   qos.Reliability
}

const frameSize = 6_000_000

func (l camera) measure(t *trial) figures {
	o := harness.Options{Reliability: l.reliability}
	args := []string{arg("size", frameSize), arg("rate", l.hertz), arg("count", l.frames), arg("limit", 8)}
	sink := t.launch(t.far, t.receiver, "sink", o, args...)
	source := t.launch(t.near, t.sender, "flood", o, args...)
	t.await(sink, "matched")
	t.await(source, "matched")
	time.Sleep(t.Time / 2) // a volatile reader may miss what is written as it matches
	source.Send("start")
	sink.Within(time.Duration(l.frames)*time.Second/time.Duration(l.hertz)+time.Second, "arrived")
	sink.Send("mark")
	return figures{delivered: float64(t.await(sink, "mark").Int("samples"))}
}

// cameraRows set our writer against a vendor's own, each sending to that vendor's reader on another host.
func cameraRows() (rows []row) {
	// Fast DDS keeps the system's default buffer, which is of this size too.
	held := harness.Cyclone.WithXML(`<Internal><SocketReceiveBufferSize max="208KiB"/></Internal>`)
	for _, reader := range []struct {
		name, title string
		own         contender
	}{
		{"cyclone", "Cyclone", cyclone},
		{"cyclone-208k", "Cyclone with a 208 KiB buffer", contender{cycloneStock, "", harness.Cyclone, held}},
		{"fastdds", "Fast DDS", fast},
	} {
		add := func(name, how string, load camera) {
			rows = append(rows, row{
				name:  "frames-" + reader.name + "-" + name,
				title: fmt.Sprintf("%d frames of 6 MB to %s, %s at %d Hz", load.frames, reader.title, how, load.hertz),
				link:  ethernet, apart: true, measure: load.measure, metrics: []metric{delivered.aim(1)}, noCPU: true,
				contenders: []contender{{ours, "", harness.ZDDS, reader.own.receiver}, reader.own},
			})
		}
		add("3hz", "reliable", camera{3, 24, qos.Reliable})
		add("30hz", "reliable", camera{30, 60, qos.Reliable})
		add("best-effort", "best effort", camera{30, 60, qos.BestEffort})
	}
	return rows
}
