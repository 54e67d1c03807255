//go:build interop

package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// hostRows are what a robot's processes send each other, against the peers' shared memory.
func hostRows() []row {
	return slices.Concat(largeRows(), []row{
		{
			name: "inside-64", title: "Inside one participant, 64 B", measure: inside(64).measure,
			metrics: []metric{rate.aim(1)}, contenders: []contender{zdds, cyclone, cyclone11},
		},
		{
			name: "inside-1m", title: "Inside one participant, 1 MiB", measure: inside(mib).measure,
			metrics: []metric{rate.aim(1)}, contenders: []contender{zdds, cyclone, cyclone11},
		},
		{
			name: "rtt-ready", title: "Round trip, 64 B, through `Ready`", measure: pingPong{size: 64, receive: "ready"}.measure,
			metrics: []metric{median.aim(1)}, contenders: []contender{zdds, cyclone, iceoryx},
		},
		{
			name: "batch", title: "200 B with 5 µs of work between writes, UDP, batching", measure: stream{size: 200, work: 5 * time.Microsecond}.measure,
			metrics: []metric{cpuPerSample.aim(1), rate}, contenders: []contender{zddsBatch, cycloneBatch, cycloneBigBatch}, noCPU: true,
		},
	}, pacedRows(), busyRows())
}

func largeRows() (rows []row) {
	for _, s := range []struct {
		name, title string
		size        int
	}{{"64k", "64 KiB", 64 * kib}, {"1m", "1 MiB", mib}, {"6m", "6 MB", frameSize}} {
		for _, readers := range []int{1, 4} {
			add := func(kind, title string, measure func(*trial) figures, contenders []contender, metrics ...metric) {
				rows = append(rows, row{
					name: fmt.Sprintf("%s-%s-%d", kind, s.name, readers), title: fmt.Sprintf("%s, %s to %d", title, s.title, readers),
					measure: measure, metrics: metrics, contenders: contenders, noCPU: true,
				})
			}
			trip, flow := pingPong{size: s.size, reply: 64, readers: readers}.measure, stream{size: s.size, readers: readers}.measure
			copying, lending := []contender{zdds, iceoryx}, []contender{zddsLoans, iceoryxLoans, fastLoans}
			add("copy-rtt", "Round trip", trip, copying, median.aim(1), cpuPerSample.aim(1))
			add("copy-tput", "Throughput", flow, copying, rate.aim(1), cpuPerSample.aim(1))
			goal, rates := 1.0, []metric{rate.against("loans", iceoryxLoan, fastLoan).aim(1)}
			if readers == 1 && s.size <= mib {
				goal = 2
			}
			add("loan-rtt", "Loans, round trip", trip, lending, median.aim(goal))
			if s.size >= mib {
				lending, rates = append(lending, iceoryx), append(rates, rate.against("the same type", iceoryxCopy).aim(3))
			}
			add("loan-tput", "Loans, throughput", flow, lending, rates...)
		}
	}
	return rows
}

func pacedRows() (rows []row) {
	for _, kilohertz := range []int{1, 5, 20, 50} {
		rows = append(rows, row{
			name: fmt.Sprintf("paced-%dk", kilohertz), title: fmt.Sprintf("256 B one way at %d kHz", kilohertz), measure: pacedStream(1000 * kilohertz).measure,
			metrics: []metric{coreShare.aim(1), median.aim(1)}, contenders: []contender{zdds, iceoryx}, noCPU: true,
		})
	}
	return append(rows, row{
		name: "robot", title: "A robot", measure: robot().measure, noCPU: true,
		metrics: []metric{coreShare.aim(1), tail.aim(1), largeTail.aim(1)}, contenders: []contender{zdds, iceoryx},
	}, row{
		name: "robot-loans", title: "A robot, with our loans", measure: robot().measure, noCPU: true,
		metrics: []metric{largeTail.aim(2), coreShare.aim(1), tail.aim(1)}, contenders: []contender{zddsLoans, iceoryx},
	})
}

func busyRows() []row {
	cores := runtime.NumCPU()
	spare := []string{arg("GOMAXPROCS", cores+1)}
	busy := func(name, title string, change func(*system), p99 metric, contenders ...contender) row {
		s := pacedStream(1000)
		s.windows = 4
		change(&s)
		return row{name: name, title: "1 kHz one way, " + title, measure: s.measure, metrics: []metric{p99, median}, contenders: contenders, noCPU: true}
	}
	return []row{
		busy("busy", "every processor busy", func(s *system) { s.busy = cores }, tail, zdds, cyclone),
		busy("busy-spare", "every core busy and one processor more", func(s *system) { s.busy, s.env = cores, spare }, tail.under(200), zdds, cyclone),
		busy("busy-gc", "heavy garbage collection", func(s *system) { s.garbage = true }, tail, zdds),
		busy("busy-gc-spare", "the same with one processor more", func(s *system) { s.garbage, s.env = true, spare }, tail, zdds),
	}
}
