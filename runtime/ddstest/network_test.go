package ddstest_test

import (
	"encoding/binary"
	"math"
	"net/netip"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const port = 7000

// end is a host with one socket.
type end struct {
	*ddstest.Host
	socket transport.Socket
}

func newEnd(t *testing.T, n *ddstest.Network, addresses ...string) end {
	h := n.Host(addresses...)
	s, err := h.Listen(transport.Binding{Address: netip.AddrPortFrom(netip.IPv4Unspecified(), port), Buffer: 1 << 30, Overflowed: func(int) {}})
	if err != nil {
		t.Fatal(err)
	}
	return end{h, s}
}

// send sends datagrams numbered from zero.
func (e end) send(to end, count, size int) {
	for n := range count {
		packet := transport.Packet{Head: binary.BigEndian.AppendUint16(nil, uint16(n)), Body: make([]byte, size-2)}
		_, _ = e.socket.Send(transport.Destination{Address: netip.AddrPortFrom(to.Addr(), port)}, []transport.Packet{packet})
	}
}

func (e end) received() (numbers []int) {
	for e.socket.Poll(func(b []byte, _ wire.Locator) { numbers = append(numbers, int(binary.BigEndian.Uint16(b))) }) {
	}
	return numbers
}

func (e end) reaches(other end) bool {
	e.send(other, 1, 2)
	return len(other.received()) == 1
}

// carry returns what arrives of 2000 datagrams.
func carry(t *testing.T, config ddstest.Config, size int) (numbers []int) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(config)
		a, b := newEnd(t, n), newEnd(t, n)
		a.send(b, 2000, size)
		time.Sleep(time.Hour)
		numbers = b.received()
	})
	return numbers
}

func TestFaultsComeAtTheirRates(t *testing.T) {
	for _, c := range []struct {
		config      ddstest.Config
		size, count int
		ordered     bool
	}{
		{ddstest.Config{Link: ddstest.Link{Delay: time.Second, Jitter: time.Second}}, 100, 2000, true},
		{ddstest.Config{Link: ddstest.Link{Loss: 0.2}}, 1472, 1600, true},
		{ddstest.Config{Link: ddstest.Link{Loss: 0.2}}, 1473, 1280, true},
		{ddstest.Config{Link: ddstest.Link{Loss: 1}}, 100, 0, true},
		{ddstest.Config{Link: ddstest.Link{Duplicate: 0.5}}, 100, 3000, true},
		{ddstest.Config{Link: ddstest.Link{Reorder: 0.1}}, 100, 2000, false},
		{ddstest.Config{Link: ddstest.Link{Bandwidth: 1e6, Queue: 1e5}}, 972, 100, true},
		{ddstest.Config{SocketBuffer: 1e5}, 992, 100, true},
	} {
		got := carry(t, c.config, c.size)
		if math.Abs(float64(len(got)-c.count)) > float64(c.count)/20 || slices.IsSorted(got) != c.ordered {
			t.Errorf("%+v: %d arrived, in order: %v", c, len(got), slices.IsSorted(got))
		}
	}
}

func TestSeedDecidesTheFaults(t *testing.T) {
	run := func(seed uint64) []int {
		return carry(t, ddstest.Config{Seed: seed, Link: ddstest.Link{Loss: 0.1, Duplicate: 0.1, Reorder: 0.1}}, 2)
	}
	if first := run(1); !slices.Equal(first, run(1)) || slices.Equal(first, run(2)) {
		t.Error("the faults do not follow the seed")
	}
}

func TestDelayAndBandwidthTakeTheirTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		a, b := newEnd(t, n), newEnd(t, n)
		n.SetLinkFrom(a.Host, b.Host, ddstest.Link{Delay: 20 * time.Millisecond, Bandwidth: 1e6})
		start := time.Now()
		a.send(b, 2, 972)
		for _, want := range []time.Duration{21 * time.Millisecond, 22 * time.Millisecond} {
			b.socket.Wait()
			if len(b.received()) != 1 || time.Since(start) != want {
				t.Errorf("arrived after %v, want %v", time.Since(start), want)
			}
		}
		if !b.reaches(a) {
			t.Error("the other direction is not instant")
		}
	})
}

func TestDelayInRealTime(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	n.SetLink(ddstest.Link{Delay: time.Millisecond})
	a, b := newEnd(t, n), newEnd(t, n)
	a.send(b, 1, 2)
	if !b.socket.Wait() || len(b.received()) != 1 {
		t.Error("nothing arrived")
	}
}

func TestPartitionsAndDeath(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a, b := newEnd(t, n), newEnd(t, n)
	for i, step := range []struct {
		do          func()
		there, back bool
	}{
		{func() { n.Block(a.Host, b.Host) }, false, true},
		{func() { n.Partition(a.Host, b.Host) }, false, false},
		{n.Heal, true, true},
		{b.Kill, false, false},
		{func() { b = newEnd(t, n, "10.0.0.2/16") }, true, true},
	} {
		step.do()
		if a.reaches(b) != step.there || b.reaches(a) != step.back {
			t.Errorf("step %d", i)
		}
	}
}

func TestSubnetsMeetOnlyIfRouted(t *testing.T) {
	for _, routed := range []bool{false, true} {
		n := ddstest.NewNetwork(ddstest.Config{Routed: routed})
		if newEnd(t, n, "10.1.0.1/24").reaches(newEnd(t, n, "10.2.0.1/24")) != routed {
			t.Errorf("routed %v", routed)
		}
	}
}

func TestTapAndInject(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a, b := newEnd(t, n), newEnd(t, n)
	remove := n.Tap(func(d *ddstest.Datagram) bool {
		d.Data[1] += 10
		return d.Data[1] != 11 && d.Sender == a.Host && d.Receiver == b.Host
	})
	a.send(b, 3, 2)
	n.Inject(netip.MustParseAddrPort("192.0.2.1:1"), netip.AddrPortFrom(b.Addr(), port), []byte{0, 7})
	remove()
	a.send(b, 1, 2)
	if got := b.received(); !slices.Equal(got, []int{10, 12, 7, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestRemovedTapIsNotRunning(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a, b := newEnd(t, n), newEnd(t, n)
	entered, sent := make(chan struct{}), make(chan struct{})
	var finished atomic.Bool
	remove := n.Tap(func(*ddstest.Datagram) bool {
		close(entered)
		for range 10_000 {
			runtime.Gosched()
		}
		finished.Store(true)
		return true
	})
	go func() {
		defer close(sent)
		a.send(b, 1, 2)
	}()
	<-entered
	remove()
	if !finished.Load() {
		t.Error("remove returned while the tap ran")
	}
	<-sent
}

func TestStepClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		a, b := n.Host(), n.Host()
		a.StepClock(-time.Hour)
		if b.WallTime().Sub(a.WallTime()) != time.Hour {
			t.Errorf("clocks read %v and %v", a.WallTime(), b.WallTime())
		}
	})
}

func TestPausedHostQueuesOverflowsAndSendsLate(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{SocketBuffer: 1000})
	a, b := newEnd(t, n), newEnd(t, n)
	b.Pause()
	a.send(b, 5, 400)
	b.send(a, 2, 2)
	if got := append(a.received(), b.received()...); len(got) != 0 {
		t.Errorf("%v crossed during the pause", got)
	}
	b.Resume()
	if in, out := b.received(), a.received(); !slices.Equal(in, []int{0, 1, 2}) || !slices.Equal(out, []int{0, 1}) {
		t.Errorf("%v came in, and %v went out", in, out)
	}
}

func TestOnlyThePausedProcessesAlarmRingsLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := ddstest.NewNetwork(ddstest.Config{}).Host()
		paused, start := host.NewProcess(), time.Now()
		paused.Pause()
		time.AfterFunc(time.Minute, paused.Resume)
		for _, c := range []struct {
			on   transport.Host
			want time.Duration
		}{{host, time.Second}, {paused, time.Minute}} {
			alarm, _ := c.on.NewAlarm()
			alarm.Set(time.Second)
			alarm.Wait()
			alarm.Close()
			if got := time.Since(start); got != c.want {
				t.Errorf("it rang at %v, not %v", got, c.want)
			}
		}
	})
}

func TestKilledProcessSendsNothingThatItHeld(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a, b := newEnd(t, n), newEnd(t, n)
	a.Pause()
	a.send(b, 1, 2)
	a.Kill()
	a.Resume()
	if got := b.received(); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}
