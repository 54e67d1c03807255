//go:build interop

package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
)

func arg[V int | string](name string, value V) string { return fmt.Sprintf("%s=%v", name, value) }

// pingPong sends a sample as soon as the last one is back, or at a steady rate.
type pingPong struct {
	size           int
	reply, readers int // zero means an echo, and one
	hertz          int
	receive        string // how zdds takes: through OnSample, unless "take" or "ready"
	oneCore        bool
	env            []string
}

func (l pingPong) measure(t *trial) figures {
	if t.column == ddsperf {
		return perfPingPong(t, l.size)
	}
	o := harness.Options{Env: l.env}
	if t.column != ours {
		o.Depth = max(l.readers, 1) // the peers' fastest setting, and as lossless as any with so few samples in flight
	}
	args := []string{arg("size", l.size), arg("rate", l.hertz), arg("receive", l.receive), arg("reply", cmp.Or(l.reply, l.size))}
	if t.column == fastLoan {
		args = append(args, arg("limit", 8))
	}
	t.startIceoryx(l.size, fewChunks)
	unpin := func() {}
	if l.oneCore {
		t.sender.Build(t, harness.BenchProgram)
		unpin = t.pin()
	}
	pongs := make([]*harness.Process, max(l.readers, 1))
	for i := range pongs {
		pongs[i] = t.launch(t.far, t.receiver, "pong", o, args...)
	}
	ping := t.launch(t.near, t.sender, "ping", o, append(args, arg("peers", len(pongs)))...)
	unpin()
	for _, p := range append(pongs, ping) {
		t.await(p, "matched")
	}
	ping.Send("start")
	t.await(ping, "running")
	window := t.Time
	if l.hertz > 0 {
		window *= 5 // settling must cover the move to shared memory, which comes after 60 samples
	}
	f := t.observe(window, []*harness.Process{ping}, pongs...)
	for _, p := range pongs {
		p.Send("mark")
		f.lost = f.lost || t.await(p, "mark").Int("gaps") != 0
	}
	return f
}

// pin keeps this goroutine, and so the processes that it starts, on one core.
func (t *trial) pin() (unpin func()) {
	runtime.LockOSThread()
	cores := allowedCores()
	t.check(pinTo(cores[0]))
	return func() {
		t.check(pinTo(cores...))
		runtime.UnlockOSThread()
	}
}

// stream writes as fast as the writer accepts, and counts at the readers. A zero count means one.
type stream struct {
	size                           int
	keys, topics, threads, readers int
	receive                        string        // how zdds takes: through OnSample, unless "take" or "samples"
	work                           time.Duration // between writes
	bestEffort                     bool
	routes                         bool // the samples are of type Route
	slow                           bool // the link needs longer to settle
}

func (l stream) measure(t *trial) figures {
	if t.column == ddsperf {
		return perfStream(t, l.size)
	}
	var o harness.Options
	fastHistory := 256 // the sizes at which Fast DDS was fastest
	if l.size >= mib {
		fastHistory = 8
	}
	args := []string{
		arg("size", l.size), arg("keys", max(l.keys, 1)), arg("topics", max(l.topics, 1)), arg("threads", max(l.threads, 1)),
		arg("receive", l.receive), arg("limit", fastHistory), arg("work", int(l.work)),
	}
	t.startIceoryx(l.size, chunksOfAStream)
	if l.keys > 1 {
		o.Type = "KeyedSeq"
	}
	if l.routes {
		o.Type = "Route"
		args = append(args, arg("payloads", routePayloads(t)))
	}
	if l.bestEffort {
		o.Reliability = qos.BestEffort
	}
	sinks := make([]*harness.Process, max(l.readers, 1))
	for i := range sinks {
		sinks[i] = t.launch(t.far, t.receiver, "sink", o, args...)
	}
	flood := t.launch(t.near, t.sender, "flood", o, append(args, arg("peers", len(sinks)))...)
	for _, p := range append(sinks, flood) {
		t.await(p, "matched")
	}
	flood.Send("start")
	window := t.Time
	if l.slow {
		window *= 4
	}
	f := t.observe(window, sinks, flood)
	f.lost = f.lost && !l.bestEffort
	return f
}

// inside is a stream whose writer and reader are in one participant, and whose samples have this size.
type inside int

func (size inside) measure(t *trial) figures {
	p := t.launch(t.near, t.sender, "inside", harness.Options{}, arg("size", int(size)))
	t.await(p, "matched")
	p.Send("start")
	return t.observe(t.Time, []*harness.Process{p})
}

var durable = harness.Options{Type: "KeyedSeq", Durability: qos.TransientLocal, Depth: 1}

// handOver starts a worker, lets it settle, and times from the start of the other until the fetcher has everything.
func handOver(t *trial, count int, storeFirst bool) figures {
	args := []string{arg("keys", count), arg("count", count)}
	store := t.launch(t.near, t.sender, "store", durable, args...)
	fetch := t.launch(t.far, t.receiver, "fetch", durable, args...)
	first, second := fetch, store
	if storeFirst {
		first, second = store, fetch
	}
	first.Send("start")
	t.await(first, "began")
	time.Sleep(t.Time / 2)
	second.Send("start")
	return figures{elapsed: when(t.await(fetch, "arrived")).Sub(when(t.await(second, "began")))}
}

func firstSample(t *trial) figures { return handOver(t, 1, false) }
func lateJoiner(t *trial) figures  { return handOver(t, 100000, true) }

// mesh times from the instant at which all create their participants until the last has its 800 matches.
func mesh(t *trial) figures {
	const size = 20
	processes := make([]*harness.Process, size)
	for i := range processes {
		processes[i] = t.launch(t.near, t.sender, "mesh", harness.Options{}, arg("topics", size), arg("peers", size))
	}
	start := time.Now().Add(20 * time.Millisecond)
	for _, p := range processes {
		p.Send("start %d", start.UnixNano())
	}
	var times []time.Duration
	for _, p := range processes {
		times = append(times, when(t.await(p, "matched")).Sub(start))
	}
	return figures{elapsed: slices.Max(times)}
}

func idle(t *trial) figures {
	p := t.launch(t.near, t.sender, "idle", harness.Options{})
	time.Sleep(4 * t.Time)
	began, cpuBefore := time.Now(), t.cpu(p)
	time.Sleep(30 * t.Time)
	share := (t.cpu(p) - cpuBefore).Seconds() / time.Since(began).Seconds()

	usage, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.Pid()))
	t.check(err)
	var mappedPages, residentPages float64
	_, err = fmt.Sscan(string(usage), &mappedPages, &residentPages)
	t.check(err)
	return figures{coreShare: share, residentMiB: residentPages * float64(os.Getpagesize()) / mib}
}
