package stress

import (
	"flag"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

var (
	seeds     = flag.Uint64("seeds", 200, "how many seeds to simulate")
	firstSeed = flag.Uint64("first-seed", 0, "the seed to start from")
	variants  = flag.Uint64("variants", 1, "how often to run each seed, with other datagrams lost each time")
)

const (
	lease = 10 * time.Second
	// convergence covers the lease of a killed process, and the longest pause between retries.
	convergence = lease + 5*time.Second
)

// tally counts what the seeds have met, to show that the checks had something to judge.
type tally struct{ taken, lost, undelivered, revived atomic.Int64 }

// TestSimulation takes a few processes through rounds of two phases. In the first anything may
// happen, and each sample must be taken or reported. In the second the network is bad, but nobody
// is cut off or paused for a whole lease, and nothing may be lost. After each, matches and the
// states of instances must converge. No reader may ever see a sample twice, out of order or damaged.
//
// A seed fixes the steps, but not the order in which goroutines run: use -variants to meet a failure again.
func TestSimulation(t *testing.T) {
	var total tally
	var ran atomic.Int64
	t.Cleanup(func() {
		taken, lost, undelivered, revived := total.taken.Load(), total.lost.Load(), total.undelivered.Load(), total.revived.Load()
		t.Logf("%d samples taken, %d reported lost and %d undelivered; %d instances revived", taken, lost, undelivered, revived)
		if ran.Load() >= 100 && *variants == 1 && min(taken, lost, undelivered, revived) == 0 {
			t.Error("a check had nothing to judge")
		}
	})
	count := *seeds
	if testing.Short() {
		count /= 10
	}
	for run := range count * *variants {
		seed, variant := *firstSeed + run / *variants, run%*variants
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			ran.Add(1)
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, seed, variant, &total)
				defer w.postmortem()
				for range 2 {
					w.anyFaults()
					w.converge()
					w.shortFaults()
					w.converge()
					w.expectNoNewLoss()
				}
				w.expectNothingLeft()
			})
		})
	}
}

func (w *world) anyFaults() {
	w.longFaults = true
	wait := func() { time.Sleep(pick(w, time.Millisecond, 100*time.Millisecond, time.Second, lease+time.Second)) }
	longOutage := func() { w.outage(lease + pick(w, time.Second, 4*time.Second, 3*lease)) }
	for range 24 {
		pick(w, w.addWriter, w.addReader, w.addWriter, w.addReader, w.closeWriter, w.closeReader, w.changeQoS,
			w.restart, w.changeLink, w.cut, w.pause, w.heal, w.damageSharedMemory, wait, wait, longOutage,
			w.burst, w.burst, w.burst, w.burst, w.exchange, w.endInstance)()
	}
}

func (w *world) shortFaults() {
	w.longFaults = false
	for _, p := range w.pairs {
		p.mark()
	}
	briefOutage := func() {
		w.outage(time.Second)
		time.Sleep(2 * time.Second)
	}
	// Loss just before or after an outage would lengthen it.
	nearlyALease := func() {
		w.network.SetLink(ddstest.Link{Delay: time.Millisecond})
		time.Sleep(lease/2 + time.Duration(w.Int64N(int64(lease/2))))
		w.outage(lease - lease/10)
		time.Sleep(lease / 2)
	}
	for range 14 {
		pick(w, w.changeLink, briefOutage, briefOutage, nearlyALease, w.damageSharedMemory, w.addReader, w.addWriter,
			w.closeReader, w.changeQoS, w.burst, w.burst, w.burst, w.burst, w.exchange, w.endInstance)()
	}
}

// outage cuts a path or pauses a process for a time, with work at its start and near its end.
func (w *world) outage(length time.Duration) {
	end := time.Now().Add(length)
	w.burst()
	pick(w, w.cut, w.cut, w.pause)()
	for _, at := range []time.Time{time.Now(), end.Add(-time.Second)} {
		time.Sleep(time.Until(at))
		for _, work := range []func(){w.burst, w.burst, w.endInstance} {
			if time.Until(end) > writeTimeout {
				work()
			}
		}
	}
	time.Sleep(time.Until(end))
	w.heal()
}

// converge mends the network, lets things come to rest, and checks all that must then hold.
func (w *world) converge() {
	w.heal()
	w.network.SetLink(ddstest.Link{Loss: 0.02, Delay: time.Millisecond})
	time.Sleep(convergence)
	w.expectMatches()
	for _, e := range w.writers {
		e.recentQoS = []qos.Writer{e.qos}
		e.awaitAcks()
	}
	for _, r := range w.readers {
		r.recentQoS = []qos.Reader{r.qos}
		r.awaitEmpty()
	}
	for _, p := range w.pairs {
		p.check()
	}
	if w.t.Failed() {
		w.t.FailNow()
	}
}
