//go:build interop

package main

import "github.com/zdds-go/zdds/interop/harness"

const (
	kib = 1 << 10
	mib = 1 << 20

	noisyFactor = 3
	// extraTurns bounds the runs that make up for those under another placement.
	extraTurns = 4
)

// row is one load, and who runs it.
type row struct {
	name, title string
	link        harness.Link
	measure     func(*trial) figures
	// metrics are the row's lines in the table. The first decides among the contenders of a column.
	metrics    []metric
	contenders []contender
	// apart puts the sender and the receivers on two hosts, as a link with a delay does.
	apart bool
	// secure encrypts data and metadata, and signs each message.
	secure bool
	// noisy gives it noisyFactor times the runs, since they differ by more than the contenders do.
	noisy bool
	// together runs all trials at once, for a load that is no load.
	together bool
	// noCPU leaves the row out of the table of CPU time for each sample.
	noCPU bool
}

func (r row) allMetrics() []metric {
	if r.noCPU {
		return r.metrics
	}
	return append(r.metrics[:len(r.metrics):len(r.metrics)], cpuPerSample)
}

var ethernet = harness.Link{MTU: 1500}

// againstDebian leaves out the peers that are built by hand. The second table has the goals against those.
func (m metric) againstDebian() metric {
	return m.against("Debian's builds", cycloneStock, cycloneTuned, fastStock, fastTuned)
}

func mainRows() []row {
	return append(append(latencyRows(), throughputRows()...), upkeepRows()...)
}

func latencyRows() []row {
	// A peer is fastest in its listener, so that is what Take has to beat.
	return []row{
		{
			name: "rtt", title: "Round trip, 64 B", measure: pingPong{size: 64}.measure,
			metrics:    []metric{median, median.againstDebian().aim(10), tail.aim(2)},
			contenders: []contender{zdds, cyclone, cycloneBig, fast, fastBuffers, fastShared, iceoryx},
		},
		{
			name: "rtt-take", title: "Round trip, 64 B, through `Take`", measure: pingPong{size: 64, receive: "take"}.measure,
			metrics:    []metric{median, median.againstDebian().aim(4)},
			contenders: []contender{zdds, cyclone, fastBuffers, iceoryx},
		},
		{
			name: "rtt-udp", title: "Round trip, 64 B, UDP", measure: pingPong{size: 64}.measure, noisy: true,
			metrics:    []metric{median.aim(2), tail.aim(1)},
			contenders: []contender{zddsUDP, cyclone, cycloneBig, fastUDP, fastBuffers, cyclonePerf},
		},
		{
			name: "rtt-1m", title: "Round trip, 1 MiB", measure: pingPong{size: mib}.measure,
			metrics:    []metric{median, median.againstDebian().aim(1.5)},
			contenders: []contender{zdds, cyclone, cycloneBig, fast, fastShared, iceoryx},
		},
		{
			name: "rtt-1core", title: "Round trip, 64 B, both on one core", measure: pingPong{size: 64, oneCore: true}.measure,
			metrics:    []metric{median},
			contenders: []contender{zdds, cyclone, fastBuffers},
		},
		{
			name: "rtt-1proc", title: "Round trip, 64 B, `GOMAXPROCS=1`", measure: pingPong{size: 64, env: []string{"GOMAXPROCS=1"}}.measure,
			metrics:    []metric{median},
			contenders: []contender{zdds, cyclone, fastBuffers},
		},
	}
}

func throughputRows() []row {
	throughput := func(name, title string, size int, link harness.Link, target float64, contenders ...contender) row {
		return row{
			name: "tput-" + name, title: "Throughput, " + title, link: link, measure: stream{size: size}.measure,
			metrics: []metric{rate.aim(target)}, contenders: contenders,
		}
	}
	local := []contender{zdds, cyclone, cycloneWindow, cycloneBigBatch, fast, fastShared, iceoryx}
	wired := []contender{zddsUDP, cyclone, cycloneWindow, cycloneBigBatch, fastUDP, fastTimers}
	lossy := []contender{zddsUDP, cyclone, cycloneRepair, fastUDP, fastRepair}
	return []row{
		throughput("64", "64 B", 64, harness.Link{}, 3, local...),
		throughput("1k", "1 KiB", kib, harness.Link{}, 3, local...),
		{
			name: "tput-1m", title: "Throughput, 1 MiB", measure: stream{size: mib}.measure,
			metrics: []metric{rate, rate.againstDebian().aim(1.5)}, contenders: local,
		},
		throughput("udp-64", "64 B, UDP", 64, harness.Link{}, 1, zddsUDP, cyclonePerf),
		throughput("udp-1k", "1 KiB, UDP", kib, harness.Link{}, 1, zddsUDP, cyclonePerf),
		throughput("udp-1m", "1 MiB, UDP", mib, harness.Link{}, 1, zddsUDP, cyclonePerf),
		throughput("mtu-64", "64 B, UDP at MTU 1500", 64, ethernet, 2, wired...),
		throughput("mtu-1k", "1 KiB, UDP at MTU 1500", kib, ethernet, 2, wired...),
		throughput("mtu-1m", "1 MiB, UDP at MTU 1500", mib, ethernet, 2, wired...),
		throughput("loss-1", "1 KiB, 1% loss", kib, harness.Link{MTU: 1500, LossPercent: 1}, 2, lossy...),
		throughput("loss-10", "1 KiB, 10% loss", kib, harness.Link{MTU: 1500, LossPercent: 10}, 2, lossy...),
		{
			name: "tput-secure", title: "Throughput, 1 KiB, UDP, secured", measure: stream{size: kib}.measure, secure: true,
			metrics: []metric{rate.aim(2)}, contenders: []contender{zddsUDP, cyclone, cycloneWindow, cycloneBigBatch, fastTimers},
		},
	}
}

func upkeepRows() []row {
	paced := func(name, title string, hertz int, us contender) row {
		return row{
			name: name, title: title, measure: pingPong{size: 64, hertz: hertz}.measure,
			metrics: []metric{median.aim(1), cpuPerSample.aim(1)}, contenders: []contender{us, cyclone}, noCPU: true, noisy: true,
		}
	}
	return []row{
		{
			name: "first", title: "New participant to first sample", measure: firstSample, noCPU: true, noisy: true,
			metrics: []metric{elapsed.aim(2)}, contenders: []contender{zdds, cyclone, fast, fastTimers},
		},
		{
			name: "mesh", title: "20 processes on 20 topics, all matched", measure: mesh, noCPU: true,
			metrics: []metric{elapsed.aim(2)}, contenders: []contender{zdds, cyclone, cycloneBig, fast, fastTimers},
		},
		paced("100hz", "Round trip at 100 Hz", 100, zdds),
		paced("1khz", "Round trip at 1 kHz", 1000, zdds),
		paced("1khz-udp", "Round trip at 1 kHz, UDP", 1000, zddsUDP),
		{
			name: "idle", title: "Idle participant", measure: idle, together: true, noCPU: true,
			metrics: []metric{coreShare.under(0.05), memory.under(12)}, contenders: []contender{zdds, cyclone, fast},
		},
	}
}
