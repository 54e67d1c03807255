package stress

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

var (
	seeds     = flag.Uint64("seeds", 200, "how many seeds to simulate")
	firstSeed = flag.Uint64("first-seed", 0, "the seed to start from")
)

// TestSimulation takes a few hosts through rounds of two phases. In the first anything may
// happen, and then the matches must converge. In the second the network is bad, but cuts
// nobody off for a whole lease, and what is acknowledged must have arrived. Throughout, no
// reader may see a sample twice, out of order or damaged.
func TestSimulation(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, seed)
				for range 2 {
					w.upheaval()
					w.expectMatches()
					w.roughWeather()
				}
				w.expectNothingLeft()
			})
		})
	}
}

const (
	lease = 10 * time.Second
	// settling covers the lease of a killed host, and the longest pause between retries.
	settling = lease + 5*time.Second
)

type world struct {
	*rand.Rand
	t       *testing.T
	network *ddstest.Network
	nodes   []*node
	writers []*writer
	readers []*reader
}

type node struct {
	host *ddstest.Host
	*dds.Participant
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
	w.network = ddstest.NewNetwork(ddstest.Config{Seed: seed, MTU: pick(w, 1280, 1500, 9000)})
	for range 3 {
		w.nodes = append(w.nodes, w.boot(dds.GUIDPrefix{}))
		w.addWriter()
		w.addReader()
	}
	return w
}

// note records a step, which is shown if the seed fails.
func (w *world) note(step ...any) { w.t.Log(append([]any{time.Now().Format("04:05.000")}, step...)...) }

func (w *world) heal() {
	w.network.Heal()
	w.note("heal")
}

func pick[T any](w *world, from ...T) T { return from[w.IntN(len(from))] }

func (w *world) boot(prefix dds.GUIDPrefix) *node {
	host := w.network.Host()
	return &node{host, kit.Join(w.t, dds.Config{Network: host, GUIDPrefix: prefix, Logger: quiet, Lease: lease})}
}

func (w *world) restart() {
	i := w.IntN(len(w.nodes))
	old, prefix := w.nodes[i], dds.GUIDPrefix{}
	if w.IntN(2) == 0 {
		old.host.Kill()
	}
	_ = old.Close() // what it could not deliver was never acknowledged
	w.writers = slices.DeleteFunc(w.writers, func(e *writer) bool { return e.node == old })
	w.readers = slices.DeleteFunc(w.readers, func(e *reader) bool { return e.node == old })
	if w.IntN(3) == 0 {
		prefix = old.GUID().Prefix
	}
	time.Sleep(time.Duration(1+w.IntN(500)) * time.Millisecond)
	w.nodes[i] = w.boot(prefix)
	w.note("restart", old.host.Addr(), old.GUID(), "as", w.nodes[i].host.Addr(), w.nodes[i].GUID())
}

func (w *world) changeLink() {
	w.network.SetLink(ddstest.Link{
		Loss: pick(w, 0, 0.02, 0.2), Duplicate: pick(w, 0, 0.1), Reorder: pick(w, 0, 0.2),
		Delay: pick(w, 0, time.Millisecond, 30*time.Millisecond), Jitter: pick(w, 0, 2*time.Millisecond),
	})
}

func (w *world) cut() {
	from, to := pick(w, w.nodes...).host, pick(w, w.nodes...).host
	if from != to {
		both := w.IntN(2) == 1
		if w.network.Block(from, to); both {
			w.network.Block(to, from)
		}
		w.note("cut", from.Addr(), to.Addr(), "both ways:", both)
	}
}

func (w *world) upheaval() {
	pause := func() { time.Sleep(pick(w, time.Millisecond, 100*time.Millisecond, time.Second, lease+time.Second)) }
	for range 20 {
		pick(w, w.addWriter, w.addReader, w.addWriter, w.addReader, w.closeWriter, w.closeReader, w.changeQoS,
			w.restart, w.changeLink, w.cut, w.heal, pause, pause, w.burst, w.burst, w.burst, w.burst)()
	}
	w.heal()
	w.network.SetLink(ddstest.Link{Loss: 0.02, Delay: time.Millisecond})
	time.Sleep(settling)
}

func (w *world) expectMatches() {
	for _, n := range w.nodes {
		if known := len(n.Participants()); known != len(w.nodes) {
			w.t.Fatalf("%v knows %d participants of %d", n.GUID(), known, len(w.nodes))
		}
	}
	for _, e := range w.writers {
		matched, want := e.Status().Readers, 0
		for _, r := range w.readers {
			if e.suits(r) {
				want++
			}
		}
		if len(matched) != want || slices.ContainsFunc(matched, func(r dds.MatchedReader) bool { return !r.Confirmed }) {
			w.t.Fatalf("writer %v should have %d readers, and has %+v", e.GUID(), want, matched)
		}
	}
	for _, r := range w.readers {
		matched, want := r.Status().Writers, 0
		for _, e := range w.writers {
			if e.suits(r) {
				want++
			}
		}
		if len(matched) != want {
			w.t.Fatalf("reader %v should have %d writers, and has %+v", r.GUID(), want, matched)
		}
	}
}

func (w *world) roughWeather() {
	writers, readers := slices.Clone(w.writers), slices.Clone(w.readers)
	starts := make([]uint32, len(writers))
	for i, e := range writers {
		starts[i] = e.written
	}
	outage := func() {
		w.cut()
		w.burst()
		time.Sleep(time.Second)
		w.heal()
		time.Sleep(2 * time.Second)
	}
	for range 12 {
		pick(w, w.changeLink, outage, w.addReader, w.addWriter, w.burst, w.burst, w.burst, w.burst)()
	}
	for i, e := range writers {
		kit.Check(w.t, e.WaitAcked(kit.Within(w.t, time.Minute)))
		for _, r := range readers {
			if e.suits(r) && r.qos.Reliability == qos.Reliable && e.written > starts[i] {
				r.expect(e, starts[i])
			}
		}
	}
}

// expectNothingLeft closes the writers, and checks that they leave no trace.
func (w *world) expectNothingLeft() {
	for _, e := range w.writers {
		kit.Check(w.t, e.WaitAcked(kit.Within(w.t, time.Minute)))
		if s := e.Stats(); s.Waiting != 0 || s.Queued > sensors*max(e.qos.History.Depth(), 1) {
			w.t.Errorf("writer %v holds %+v", e.GUID(), s)
		}
		kit.Check(w.t, e.Close())
	}
	time.Sleep(settling)
	for _, n := range w.nodes {
		if s := n.Stats().Readers; s.Queued+s.Waiting+s.Instances != 0 || len(n.Publications()) != 0 {
			w.t.Errorf("the readers of %v hold %+v, and it knows %d writers", n.GUID(), s, len(n.Publications()))
		}
	}
}

func (w *world) burst() {
	if len(w.writers) == 0 {
		return
	}
	e := pick(w, w.writers...)
	ctx, cancel := context.WithTimeout(w.t.Context(), 500*time.Millisecond)
	defer cancel()
	for range pick(w, 1, 5, 40) {
		if !e.write(ctx, pick(w, 0, 0, 0, 100, 100, 1300, 1300, 3001, 20_000)) {
			return
		}
	}
}
