//go:build interop

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// stall is how long a run may wait for any one thing.
const stall = 5 * time.Second

// trial is one run of one contender, on hosts of its own.
type trial struct {
	scope
	settings
	contender
	row       row
	near, far *harness.Host // of the sender and the receivers; the same, unless the row sets them apart
	keystore  string
	daemons   []*harness.Process // whose CPU counts too
}

func runTrial(s settings, r row, c contender) (f figures) {
	t := &trial{settings: s, contender: c, row: r}
	err := t.guard(func() {
		if r.apart || r.link.Delay > 0 {
			t.near, t.far = harness.NewHost(t), harness.NewHost(t)
			harness.Connect(t.near, "10.0.0.1/24", t.far, "10.0.0.2/24", r.link)
		} else {
			t.near = harness.Loopback(t, r.link)
			t.far = t.near
		}
		f = r.measure(t)
	})
	if err != nil {
		// That a peer stalls is a result, which needs no transcript.
		report, _, _ := strings.Cut(err.Error(), "\n")
		if c.column == ours {
			report = err.Error()
		}
		fmt.Fprintf(os.Stderr, "%s, %s: %s\n", r.name, c, report)
		return figures{failed: true}
	}
	return f
}

// launch starts a worker and waits until it is ready.
func (t *trial) launch(host *harness.Host, impl harness.Implementation, role string, o harness.Options, args ...string) *harness.Process {
	if o.Type == "" {
		o.Type = "KeylessSeq"
	}
	if t.row.secure {
		o.Security = t.identity(role)
	}
	profiled := t.Profile != "" && impl.Vendor == harness.VendorZDDS
	if profiled {
		args = append(args, "profile="+filepath.Join(t.Profile, t.row.name+"-"+role+".prof"))
	}
	p := host.Launch(impl, harness.BenchProgram, role, o, args...)
	if profiled {
		t.Cleanup(p.Close)
	}
	t.await(p, "ready")
	return p
}

// identity returns the security folder of a new participant, which may do anything.
func (t *trial) identity(name string) string {
	if t.keystore == "" {
		var err error
		t.keystore, err = os.MkdirTemp("", "keystore")
		t.check(err)
		t.Cleanup(func() { t.check(os.RemoveAll(t.keystore)) })
		t.check(keystore.Create(t.keystore, keystore.Options{}))
	}
	all := []string{"*"}
	folder, err := keystore.Add(t.keystore, keystore.Participant{Name: name, Publish: all, Subscribe: all, Partitions: all})
	t.check(err)
	return folder
}

func (t *trial) await(p *harness.Process, pattern string) harness.Event {
	event, ok := p.Within(stall, pattern)
	if !ok {
		t.Fatalf("stalled: no %q within %v", pattern, stall)
	}
	return event
}

func when(e harness.Event) time.Time { return time.Unix(0, e.Int("at")) }

// cpu returns the time that the processes have run, in all their threads, by the scheduler's exact count.
func (t *trial) cpu(processes ...*harness.Process) (total time.Duration) {
	const schedulerClock = 2 // as in clock_getcpuclockid(3)
	for _, p := range processes {
		var used unix.Timespec
		t.check(unix.ClockGettime(int32(^p.Pid()<<3|schedulerClock), &used))
		total += time.Duration(used.Nano())
	}
	return total
}

// observe lets the load settle, then measures it at the counting processes. The rate is the slowest one's,
// and the times are the median one's.
func (t *trial) observe(window time.Duration, counting []*harness.Process, others ...*harness.Process) figures {
	all := slices.Concat(counting, others, t.daemons)
	mark := func() (marks []harness.Event) {
		for _, p := range counting {
			p.Send("mark")
		}
		for _, p := range counting {
			marks = append(marks, t.await(p, "mark"))
		}
		return marks
	}
	time.Sleep(window / 3)
	before := mark()
	began, cpuBefore := time.Now(), t.cpu(all...)
	time.Sleep(window)
	cores := (t.cpu(all...) - cpuBefore).Seconds() / time.Since(began).Seconds()

	var f figures
	var rates []float64
	var p50s, p99s, largeP99s []time.Duration
	for i, after := range mark() {
		rates = append(rates, float64(after.Int("samples")-before[i].Int("samples"))/when(after).Sub(when(before[i])).Seconds())
		f.lost = f.lost || after.Int("gaps") != 0
		p50s, p99s = append(p50s, time.Duration(after.Int("p50"))), append(p99s, time.Duration(after.Int("p99")))
		largeP99s = append(largeP99s, time.Duration(after.Int("large-p99")))
	}
	f.p50, f.p99, f.largeP99 = middle(p50s), middle(p99s), middle(largeP99s)
	f.rate = slices.Min(rates)
	if f.rate == 0 {
		t.Fatalf("stalled: no sample in %v", window)
	}
	f.coreShare, f.cpuPerSample = cores, cores/f.rate
	return f
}

// middle returns the median of the times that are not zero.
func middle(times []time.Duration) time.Duration {
	times = slices.DeleteFunc(times, func(d time.Duration) bool { return d == 0 })
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[len(times)/2]
}
