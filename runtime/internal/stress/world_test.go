package stress

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// world is one seed's network, processes and endpoints. Its methods are the simulation's steps.
type world struct {
	*rand.Rand
	t       *testing.T
	total   *tally
	network *ddstest.Network
	hosts   []*ddstest.Host
	cutAt   map[[2]*ddstest.Host]time.Time // the paths that are blocked
	nodes   []*node
	writers []*writer // that are open
	readers []*reader
	pairs   []*pair
	// A restarted process may repeat GUIDs. These hold all that have had each.
	writersOf map[dds.GUID][]*writer
	readersOf map[dds.GUID]int
	serials   uint32 // writers made so far
	// longFaults says that an outage may now outlast the lease.
	longFaults bool

	capture     capture
	stopCapture func()
}

// node is a process with one participant.
type node struct {
	*dds.Participant
	process *ddstest.Process
	paused  bool
}

func newWorld(t *testing.T, seed, variant uint64, total *tally) *world {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 0)), t: t, total: total,
		cutAt: map[[2]*ddstest.Host]time.Time{}, writersOf: map[dds.GUID][]*writer{}, readersOf: map[dds.GUID]int{},
	}
	linux := pick(w, true, true, true, false)
	w.network = ddstest.NewNetwork(ddstest.Config{
		Seed: seed + variant<<32, MTU: pick(w, 1280, 1500, 9000), SocketBuffer: pick(w, 0, 0, 208<<10), SharedMemory: linux, BusyPolling: linux,
	})
	w.stopCapture = w.network.Tap(w.capture.see)
	for range pick(w, 1, 2, 2, 3, 3) {
		w.hosts = append(w.hosts, w.network.Host())
	}
	for i := range 3 {
		w.nodes = append(w.nodes, w.boot(w.hosts[i%len(w.hosts)], dds.GUIDPrefix{}))
		w.addWriter()
		w.addReader()
	}
	time.Sleep(pick(w, 0, time.Second))
	return w
}

func pick[T any](w *world, from ...T) T { return from[w.IntN(len(from))] }

const noteTime = "04:05.000"

// note records a step, which is shown if the seed fails.
func (w *world) note(step ...any) {
	w.t.Helper()
	w.t.Log(append([]any{time.Now().Format(noteTime)}, step...)...)
}

func (w *world) boot(host *ddstest.Host, prefix dds.GUIDPrefix) *node {
	process := host.NewProcess()
	n := &node{process: process, Participant: kit.Join(w.t, dds.Config{Network: process, GUIDPrefix: prefix, Logger: quiet, Lease: lease})}
	w.t.Cleanup(process.Resume)
	w.note("boot", n.GUID(), "on", host.Addr())
	if w.IntN(4) == 0 {
		w.addKeylessTopic(n)
	}
	return n
}

// addKeylessTopic checks that no writer's end, of whatever kind, looks like a value.
func (w *world) addKeylessTopic(n *node) {
	ticks := kit.Must(kit.NewTickWriter(n.Participant, "ticks", qos.Writer{Durability: qos.TransientLocal}))
	kit.Check(w.t, ticks.Write(w.t.Context(), &kit.Tick{Seq: 1}))
	kit.Must(kit.NewTickReader(n.Participant, "ticks", qos.Reader{Durability: qos.TransientLocal})).OnSample(func(v *kit.Tick, info dds.SampleInfo) {
		if !info.Valid || v.Seq != 1 {
			w.t.Errorf("a topic with no key gave %+v with %+v", v, info)
		}
	})
}

// restart ends a process, by a crash or in good order, and starts another, which may have its GUID.
func (w *world) restart() {
	i := w.IntN(len(w.nodes))
	old, prefix := w.nodes[i], dds.GUIDPrefix{}
	crash := old.paused || w.IntN(2) == 0
	w.note("end", old.GUID(), "by a crash:", crash)
	if crash {
		old.process.Kill()
	}
	for _, r := range slices.Clone(w.readers) {
		if r.node == old {
			w.endReader(r, crash)
		}
	}
	for _, e := range slices.Clone(w.writers) {
		if e.node == old {
			w.endWriter(e, crash)
		}
	}
	_ = old.Close() // only the topic with no key is left
	if w.IntN(3) == 0 {
		prefix = old.GUID().Prefix
	}
	time.Sleep(time.Duration(1+w.IntN(500)) * time.Millisecond)
	w.nodes[i] = w.boot(pick(w, w.hosts...), prefix)
}

func (w *world) changeLink() {
	link := ddstest.Link{
		Loss: pick(w, 0, 0.02, 0.2), Duplicate: pick(w, 0, 0.1), Reorder: pick(w, 0, 0.2),
		Delay: pick(w, 0, time.Millisecond, 30*time.Millisecond), Jitter: pick(w, 0, 2*time.Millisecond),
		Scatter: pick(w, 0, 0, 9*time.Millisecond),
	}
	w.note("link", link)
	w.network.SetLink(link)
}

func (w *world) cut() {
	if len(w.hosts) == 1 {
		return
	}
	order := w.Perm(len(w.hosts))
	from, to := w.hosts[order[0]], w.hosts[order[1]]
	w.block(from, to)
	if w.IntN(3) != 0 {
		w.block(to, from)
	}
}

func (w *world) block(from, to *ddstest.Host) {
	w.note("cut from", from.Addr(), "to", to.Addr())
	w.network.Block(from, to)
	if path := [2]*ddstest.Host{from, to}; w.cutAt[path].IsZero() {
		w.cutAt[path] = time.Now()
	}
}

// cutOff reports whether nothing that one node has sent lately can reach another.
func (w *world) cutOff(from, to *node) bool {
	at, cut := w.cutAt[[2]*ddstest.Host{from.process.Host, to.process.Host}]
	return cut && time.Since(at) > time.Second && !to.paused
}

func (w *world) pause() {
	n := pick(w, w.nodes...)
	w.note("pause", n.GUID())
	n.paused = true
	n.process.Pause()
}

func (w *world) heal() {
	w.note("heal")
	w.network.Heal()
	clear(w.cutAt)
	for _, n := range w.nodes {
		n.paused = false
		n.process.Resume()
	}
}

func (w *world) damageSharedMemory() {
	host := pick(w, w.hosts...)
	w.note("damage the shared memory of", host.Addr())
	host.DamageSharedMemory()
}

func (w *world) changeQoS() {
	partitions := pick(w, nil, nil, []string{"p"}, []string{"", "p"})
	e, r := w.runningWriter(), w.runningReader()
	switch {
	case e != nil && w.IntN(2) == 0:
		w.note("move", e, "to partitions", partitions)
		e.qos.Partitions, e.qos.Deadline = partitions, pick(w, 0, 3*time.Second)
		e.recentQoS = append(e.recentQoS, e.qos)
		kit.Check(w.t, e.SetQoS(e.qos))
	case r != nil:
		w.note("move", r, "to partitions", partitions)
		r.qos.Partitions = partitions
		r.recentQoS = append(r.recentQoS, r.qos)
		kit.Check(w.t, r.SetQoS(r.qos))
	}
	for _, p := range w.pairs {
		if p.mayPart() {
			p.part()
		}
	}
}

func (w *world) expectMatches() {
	for _, n := range w.nodes {
		if known := len(n.Participants()); known != len(w.nodes) {
			w.t.Fatalf("%v knows %d participants of %d", n.GUID(), known, len(w.nodes))
		}
	}
	readers, writers := map[*writer]int{}, map[*reader]int{}
	for _, p := range w.pairs {
		if p.open() && p.compatible() {
			readers[p.writer]++
			writers[p.reader]++
		}
	}
	for _, e := range w.writers {
		matched := e.Status().Readers
		if len(matched) != readers[e] || slices.ContainsFunc(matched, func(r dds.MatchedReader) bool { return !r.Confirmed }) {
			w.t.Fatalf("%v should have %d readers, all confirmed", e, readers[e])
		}
	}
	for _, r := range w.readers {
		matched := r.Status().Writers
		if len(matched) != writers[r] || slices.ContainsFunc(matched, func(e dds.MatchedWriter) bool { return !e.Alive }) {
			w.t.Fatalf("%v should have %d writers, all alive", r, writers[r])
		}
	}
}

// expectNothingLeft closes the writers, and checks that they leave no trace.
func (w *world) expectNothingLeft() {
	for _, e := range w.writers {
		s := e.Stats()
		if s.Waiting != 0 || e.qos.History != qos.KeepAll && s.Queued > sensors*max(e.qos.History.Depth(), 1) {
			w.t.Errorf("%v holds %+v", e, s)
		}
		kit.Check(w.t, e.Close())
	}
	time.Sleep(convergence)
	for _, n := range w.nodes {
		known := slices.DeleteFunc(n.Publications(), func(p dds.Publication) bool { return p.Topic == "ticks" })
		if len(known) != 0 {
			w.t.Errorf("%v still knows %d writers", n.GUID(), len(known))
		}
	}
	for _, r := range w.readers {
		if s := r.Stats(); s.Queued+s.Waiting+s.Instances != 0 {
			w.t.Errorf("%v holds %+v", r, s)
		}
	}
}
