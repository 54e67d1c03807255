//go:build interop

package main

import (
	"time"

	"github.com/zdds-go/zdds/interop/harness"
)

// wideRows are loads that the first table leaves out, at sizes that it does not use.
func wideRows() []row {
	local := []contender{zdds, cycloneBatch, cycloneBigBatch}
	wired := []contender{zddsUDP, cycloneWindow, cycloneBigBatch}
	throughput := func(name, title string, s stream, link harness.Link, contenders []contender) row {
		return row{name: name, title: title, link: link, measure: s.measure, metrics: []metric{rate}, contenders: contenders}
	}
	mixed := func(sender, receiver harness.Implementation) []contender {
		return append([]contender{{ours, "", sender, receiver}}, local[1:]...)
	}
	var loopback harness.Link
	return append([]row{
		throughput("take", "Through `Take`, 200 B", stream{size: 200, receive: "take"}, loopback, local),
		throughput("samples", "Through `Samples`, 200 B", stream{size: 200, receive: "samples"}, loopback, local),
		throughput("best-effort", "Best effort, 300 B, as delivered", stream{size: 300, bestEffort: true}, loopback, local),
		throughput("best-effort-udp", "The same over UDP at MTU 1500", stream{size: 300, bestEffort: true}, ethernet, wired),
		throughput("keys", "10,000 keys, 120 B", stream{size: 120, keys: 10000}, loopback, local),
		throughput("nested", "Strings and nested types, about 1 KiB", stream{size: 12, routes: true}, loopback, local),
		throughput("40k", "40 kB", stream{size: 40000}, loopback, local),
		throughput("40k-udp", "40 kB, UDP at MTU 1500", stream{size: 40000}, ethernet, wired),
		throughput("wire", "3 kB, UDP at MTU 1500, no offload", stream{size: 3000}, harness.Link{MTU: 1500, Split: true}, wired),
		throughput("goroutines", "Eight writing goroutines, 200 B", stream{size: 200, keys: 8, threads: 8}, loopback, local),
		throughput("readers", "Eight readers, 500 B, at the slowest", stream{size: 500, readers: 8}, loopback, local),
		throughput("readers-udp", "The same over UDP at MTU 1500", stream{size: 500, readers: 8}, ethernet, wired),
		throughput("topics", "200 topics, 200 B", stream{size: 200, keys: 200, topics: 200}, loopback, append(local, cyclone)),
		throughput("far", "A 20 ms round trip, 700 B", stream{size: 700, slow: true}, harness.Link{Delay: 10 * time.Millisecond}, wired),
		throughput("narrow", "A 50 Mbit/s link, 700 B", stream{size: 700, slow: true}, harness.Link{MTU: 1500, Mbits: 50},
			[]contender{zddsUDP, cycloneBatch, cycloneRepair}),
		throughput("to-cyclone", "Our writer to Cyclone's reader, 200 B", stream{size: 200}, loopback, mixed(harness.ZDDS, cycloneBigBatch.receiver)),
		throughput("from-cyclone", "Cyclone's writer to our reader, 200 B", stream{size: 200}, loopback, mixed(cycloneBigBatch.sender, harness.ZDDS)),
		{
			name: "rtt-secure", title: "Round trip, 200 B, UDP, secured", measure: pingPong{size: 200}.measure, secure: true,
			metrics: []metric{median}, contenders: []contender{zddsUDP, cyclone},
		},
		{
			name: "late", title: "A late joiner with 100,000 samples", measure: lateJoiner, noCPU: true,
			metrics: []metric{elapsed}, contenders: []contender{zdds, cyclone, both(cycloneTuned, "repair", harness.Cyclone.WithXML(harness.CycloneFastRepair))},
		},
	}, cameraRows()...)
}
