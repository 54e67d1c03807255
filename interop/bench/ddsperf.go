//go:build interop

package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
)

// ddsperf prints a line a second. The first includes discovery, so these read the second.

func perfPingPong(t *trial, size int) figures {
	pong := t.far.Start(nil, "ddsperf", "pong")
	ping := t.near.Start(nil, "ddsperf", "ping", "size", strconv.Itoa(size))
	line, cpu := secondLine(t, "size mean cnt", ping, pong)
	// It prints half of each round trip, in microseconds.
	trip := func(name string) time.Duration { return time.Duration(2e3 * figureAfter(t, line, name)) }
	count := figureAfter(t, line, "cnt")
	return figures{p50: trip("50%"), p99: trip("99%"), rate: count, cpuPerSample: cpu.Seconds() / count}
}

func perfStream(t *trial, size int) figures {
	sub := t.far.Start(nil, "ddsperf", "sub")
	pub := t.near.Start(nil, "ddsperf", "pub", "size", strconv.Itoa(size))
	line, cpu := secondLine(t, "size total delta", sub, pub)
	count := figureAfter(t, line, "delta")
	return figures{rate: count, cpuPerSample: cpu.Seconds() / count, lost: figureAfter(t, line, "lost") != 0}
}

func secondLine(t *trial, pattern string, reporter, other *harness.Process) (harness.Event, time.Duration) {
	t.await(reporter, pattern)
	before := t.cpu(reporter, other)
	line := t.await(reporter, pattern)
	return line, t.cpu(reporter, other) - before
}

func figureAfter(t *trial, line harness.Event, name string) float64 {
	words := strings.Fields(string(line))
	figure, err := strconv.ParseFloat(strings.TrimSuffix(words[slices.Index(words, name)+1], "us"), 64)
	t.check(err)
	return figure
}
