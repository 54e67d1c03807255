package transport_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
)

func mappedSegments(t *testing.T) int {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Count(string(maps), "/memfd:zdds")
}

func (n node) dropped(cause string) uint64 {
	totals := map[string]uint64{}
	n.drops.AddTo(totals)
	return totals[cause]
}

func TestLightTrafficMakesNoSegment(t *testing.T) {
	a, b := open(t, transport.System(), sharedConfig), open(t, transport.System(), sharedConfig)
	packets := []transport.Packet{numbered(1, 100), numbered(2, 100)}
	a.Send(a.Routes(b.peer(here)).SharedMemory, packets)
	expect(t, b.arrivals(t), packets)
	if n := mappedSegments(t); n != 0 {
		t.Errorf("%d segments", n)
	}
}

func TestMoveToSharedMemoryKeepsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, self := range []bool{false, true, false, false} {
		a := open(t, transport.System(), sharedConfig)
		b := a
		if !self {
			b = open(t, transport.System(), sharedConfig)
		}
		got, route := b.arrivals(t), a.Routes(b.peer(here)).SharedMemory
		var packets []transport.Packet
		for n := range 500 {
			packets = append(packets, numbered(n, random.IntN(50+n*n/20)))
		}
		for n := range packets {
			a.Send(route, packets[n:n+1])
		}
		if last := expect(t, got, packets); last.from.Kind != shm.LocatorKind {
			t.Errorf("the last packet came from %v", last.from)
		}
	}
}

func TestForgetAndCloseReleaseSegments(t *testing.T) {
	a, b := open(t, transport.System(), sharedConfig), open(t, transport.System(), sharedConfig)
	got := b.arrivals(t)
	a.Send(a.Routes(b.peer(here)).SharedMemory, burst)
	a.Forget(b.prefix)
	expect(t, got, burst)
	eventually(t, "the segment is unmapped", func() bool { return mappedSegments(t) == 0 })

	a.Send(a.Routes(b.peer(here)).SharedMemory, burst)
	expect(t, got, burst)
	_, _ = a.Close(), b.Close()
	eventually(t, "the second segment is unmapped", func() bool { return mappedSegments(t) == 0 })
}

func TestUnreachableInboxFallsBackWithoutLoss(t *testing.T) {
	a, b := open(t, transport.System(), sharedConfig), open(t, transport.System(), sharedConfig)
	peer := b.peer(here)
	peer.SharedMemory[5]++ // as if in another network namespace
	a.Send(a.Routes(peer).SharedMemory, burst)
	expect(t, b.arrivals(t), burst)
	next(t, a.Changed())
	if r := a.Routes(peer); r.SharedMemory.Exists() || !r.Data.Exists() {
		t.Errorf("routes %+v", r)
	}
}

// starve leaves a process only a few descriptors to open.
func starve(t *testing.T, p *os.Process, spare int) {
	var limit uint64
	for ; ; limit++ {
		if _, err := os.Lstat(fmt.Sprintf("/proc/%d/fd/%d", p.Pid, limit)); err != nil {
			spare--
			if spare < 0 {
				break
			}
		}
	}
	if err := unix.Prlimit(p.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: limit}, nil); err != nil {
		t.Fatal(err)
	}
}

// With no descriptor the peer cannot answer an offer, and with one it refuses the segment.
func TestSegmentThatIsNotTakenLosesNothing(t *testing.T) {
	for spare := range 2 {
		a := open(t, transport.System(), sharedConfig)
		child, peer := a.startChild(t, "echo")
		starve(t, child, spare)
		got, route := a.arrivals(t), a.Routes(peer).SharedMemory
		for n := range 100 { // the move comes at the 60th, and the peer's own fails at once
			packets := []transport.Packet{numbered(n, 80)}
			a.Send(route, packets)
			if n < 50 {
				expect(t, got, packets)
			}
		}
		for n := 50; n < 100; n++ {
			expect(t, got, []transport.Packet{numbered(n, 80)})
		}
	}
}

func TestKilledPeerIsLetGo(t *testing.T) {
	a := open(t, transport.System(), sharedConfig)
	child, peer := a.startChild(t, "echo")
	got, route := a.arrivals(t), a.Routes(peer).SharedMemory
	for range 2 {
		a.Send(route, burst)
		expect(t, got, burst)
	}
	a.Send(route, burst)
	if err := child.Kill(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "both segments are unmapped", func() bool {
		a.say(route, "anyone?")
		return mappedSegments(t) == 0 && !a.Routes(peer).SharedMemory.Exists()
	})
}

func TestStoppedPeerHoldsNobodyUpAndComesBack(t *testing.T) {
	a := open(t, transport.System(), sharedConfig)
	child, peer := a.startChild(t, "sink")
	got, route := a.arrivals(t), a.Routes(peer).SharedMemory
	if err := child.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	for range 5000 {
		a.Send(route, burst)
	}
	if a.dropped("shared_memory_full") == 0 {
		t.Error("no drop was counted")
	}
	eventually(t, "the link is down", func() bool { return !a.Routes(peer).SharedMemory.Exists() })
	if err := child.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the link is offered again", func() bool { return a.Routes(peer).SharedMemory.Exists() })
	a.Send(route, burst)
	a.say(route, "back")
	if back := next(t, got); string(back.data) != "back" || mappedSegments(t) == 0 {
		t.Errorf("got %q with %d segments", back.data, mappedSegments(t))
	}
}

func TestSharedMemoryLeavesMostDescriptors(t *testing.T) {
	const limit, participants = 600, 12 // all of their links would take 432
	var old syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit, Max: old.Max}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old) })
	var nodes []node
	for range participants {
		nodes = append(nodes, open(t, transport.System(), sharedConfig))
	}
	for _, to := range nodes {
		got := to.arrivals(t)
		for n, from := range nodes {
			last := numbered(n, 8)
			from.Send(from.Routes(to.peer(here)).SharedMemory, append(burst[:2:2], last))
			for !bytes.Equal(next(t, got).data, last.Head) {
			}
		}
	}
	files, err := os.ReadDir("/proc/self/fd")
	if err != nil || len(files) > limit/2 || mappedSegments(t) == 0 {
		t.Errorf("%d files are open, with %d segments: %v", len(files), mappedSegments(t), err)
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	for _, role := range []string{"udp", "shared"} {
		send, await := echoed(t, role)
		for _, packet := range []transport.Packet{numbered(0, 64), numbered(0, 9000)} {
			packets := []transport.Packet{packet}
			if allocations := testing.AllocsPerRun(100, func() { send(packets); await() }); allocations != 0 {
				t.Errorf("%s: %v allocations for a round trip", role, allocations)
			}
		}
	}
}
