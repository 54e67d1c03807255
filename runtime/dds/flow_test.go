package dds_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func countBytes(n *ddstest.Network, counts func(*ddstest.Datagram) bool) *atomic.Int64 {
	var total atomic.Int64
	n.Tap(func(d *ddstest.Datagram) bool {
		if counts(d) {
			total.Add(int64(len(d.Data)))
		}
		return true
	})
	return &total
}

func TestWindowFillsALinkWithoutFloodingIt(t *testing.T) {
	for name, c := range map[string]struct {
		link        ddstest.Link
		count, size int
	}{
		"1 Mbit/s":           {ddstest.Link{Bandwidth: 125_000, Delay: 10 * time.Millisecond, Queue: 32 << 10}, 2000, 1024},
		"10 Mbit/s, large":   {ddstest.Link{Bandwidth: 1_250_000, Delay: 2 * time.Millisecond, Queue: 64 << 10}, 6, 1 << 20},
		"20 ms round trip":   {ddstest.Link{Bandwidth: 12_500_000, Delay: 10 * time.Millisecond}, 12000, 1024},
		"the same with loss": {ddstest.Link{Bandwidth: 12_500_000, Delay: 10 * time.Millisecond, Loss: 0.05}, 12000, 1024},
		"large with loss":    {ddstest.Link{Bandwidth: 12_500_000, Delay: 10 * time.Millisecond, Loss: 0.05}, 12, 1 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := ddstest.NewNetwork(ddstest.Config{Link: c.link})
				w, readers := fanOut(t, n, 1)
				sent := countBytes(n, func(d *ddstest.Datagram) bool { return d.Sender != d.Receiver })
				took, payload := stream(t, w, readers, c.count, c.size), float64(c.count*c.size)
				used, spent := payload/took.Seconds()/float64(c.link.Bandwidth), float64(sent.Load())/payload
				t.Logf("payload took %.0f%% of the link; %.2f bytes were sent for each", 100*used, spent)
				if used < 0.65 || spent > 1.25 {
					t.Fail()
				}
			})
		})
	}
}

func TestReadersOnOneSubnetShareDatagrams(t *testing.T) {
	for _, multicast := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			n := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: time.Millisecond}})
			w, readers := fanOut(t, n, 4)
			kit.Check(t, w.WaitMatched(t.Context(), 4))
			n.Tap(func(d *ddstest.Datagram) bool { return multicast || !d.To.Addr().IsMulticast() })
			unicast := countBytes(n, func(d *ddstest.Datagram) bool { return !d.To.Addr().IsMulticast() })
			took := stream(t, w, readers, 2000, 1024)
			if copies := float64(unicast.Load()) / (2000 * 1024); multicast && copies > 0.1 || took > time.Second {
				t.Errorf("with multicast %v, %.2f copies went by unicast, in %v", multicast, copies, took)
			}
		})
	}
}

// A busy reader gets to its multicast socket later than to its own.
func TestLateMulticastIsNotTakenForLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: 100 * time.Microsecond}})
		w, readers := fanOut(t, n, 4)
		kit.Check(t, w.WaitMatched(t.Context(), 4))
		var mu sync.Mutex
		var waiting []ddstest.Datagram
		n.Tap(func(d *ddstest.Datagram) bool {
			mu.Lock()
			defer mu.Unlock()
			if d.To.Addr().IsMulticast() && d.Receiver == d.Sender {
				waiting = append(waiting, *d)
			}
			return !d.To.Addr().IsMulticast()
		})
		go func() {
			for tick := time.Tick(40 * time.Millisecond); ; {
				select {
				case <-t.Context().Done():
					return
				case <-tick:
				}
				mu.Lock()
				for _, d := range waiting {
					n.Inject(d.From, d.To, d.Data)
				}
				waiting = nil
				mu.Unlock()
			}
		}()
		// A tail of up to 8 KiB is asked after by unicast.
		stream(t, w, readers, 2000, 1024)
		if w.Stats().Repairs > uint64(8*len(readers)) {
			t.Errorf("%d repairs", w.Stats().Repairs)
		}
	})
}

func TestSlowReaderDoesNotSlowTheOthersOfAKeepLastWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: 100 * time.Microsecond}})
		from, far := n.Host(), n.Host()
		w := kit.Must(kit.NewReadingWriter(kit.Join(t, dds.Config{Network: from}), "t", qos.Writer{History: qos.KeepLast(1)}))
		quick := kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: n.Host()}), "t", qos.Reader{}))
		slow := kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: far}), "t", qos.Reader{}))
		kit.Check(t, w.WaitMatched(t.Context(), 2))
		// Each sample is replaced long before this link can carry it.
		n.SetLinkFrom(from, far, ddstest.Link{Bandwidth: 500_000, Queue: 64 << 10})
		v, got := kit.Reading{Data: kit.Pattern(1, 200_000)}, kit.Reading{}
		for v.Seq = range 100 {
			kit.Check(t, w.Write(t.Context(), &v))
			time.Sleep(33 * time.Millisecond)
			if _, ok := quick.TryTake(&got); !ok || got.Seq != v.Seq {
				t.Fatalf("the quick reader lacks sample %d", v.Seq)
			}
		}
		if whole := len(slow.Read()); whole < 4 {
			t.Errorf("the slow reader got %d samples, and its link could carry 8", whole)
		}
	})
}

func TestCloseReportsWhatWasNotDelivered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		from, to := n.Host(), n.Host()
		a := kit.Join(t, dds.Config{Network: from})
		w, _ := tickPair(t, a, kit.Join(t, dds.Config{Network: to}), "t", qos.Writer{}, qos.Reader{})
		n.Block(from, to)
		writeTicks(t, w, 0, 3)
		began := time.Now()
		if err := a.Close(); !errors.Is(err, dds.ErrUndelivered) || time.Since(began) != 2*time.Second {
			t.Errorf("Close gave %v after %v", err, time.Since(began))
		}
	})
}

func TestSamplesWrittenJustBeforeCloseArrive(t *testing.T) {
	twoHosts(t, ddstest.Link{Loss: 0.2, Delay: time.Millisecond}, func(t *testing.T, a, b *dds.Participant) {
		w, r := tickPair(t, a, b, "t", qos.Writer{}, qos.Reader{})
		writeTicks(t, w, 0, 1000)
		kit.Check(t, a.Close())
		expectTicks(t, r, time.Second, 0, 1000)
	})
}

func TestReaderThatStopsAnsweringIsNotWaitedForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		writing := n.Host()
		a, b := kit.Join(t, dds.Config{Network: writing}), kit.Join(t, dds.Config{Network: n.Host()})
		w, _ := tickPair(t, a, b, "t", qos.Writer{Limits: qos.Limits{Samples: 10}}, qos.Reader{})
		good := kit.Must(kit.NewTickReader(a, "t", qos.Reader{}))
		kit.Check(t, w.WaitMatched(t.Context(), 2))
		// The reader's participant is still heard, by the port of discovery.
		dataPort := a.Info().DataUnicast[0].AddrPort().Port()
		n.Tap(func(d *ddstest.Datagram) bool { return d.Sender == writing || d.To.Port() != dataPort })
		began := time.Now()
		writeTicks(t, w, 0, 100)
		expectTicks(t, good, time.Second, 0, 100)
		if took, lacked := time.Since(began), w.Stats().Drops["reader_left_unacknowledged"]; took.Truncate(2*time.Second) != 10*time.Second || lacked != 10 {
			t.Errorf("the writer waited %v, and counted %d samples", took, lacked)
		}
	})
}

func TestFullReaderIsWaitedForHoweverLong(t *testing.T) {
	twoHosts(t, ddstest.Link{}, func(t *testing.T, a, b *dds.Participant) {
		w, r := tickPair(t, a, b, "t", qos.Writer{}, qos.Reader{Limits: qos.Limits{Samples: 1}})
		writeTicks(t, w, 0, 10)
		if err := w.WaitAcked(kit.Within(t, 5*time.Minute)); err == nil {
			t.Error("samples that have no room were taken for acknowledged")
		}
		expectTicks(t, r, time.Second, 0, 10)
		kit.Check(t, w.WaitAcked(kit.Within(t, time.Millisecond)))
	})
}

func TestRepairsThatNeverArriveSlowDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		w, readers := fanOut(t, n, 1)
		kit.Check(t, w.WaitMatched(t.Context(), 1))
		heal := n.Tap(func(d *ddstest.Datagram) bool { return len(d.Data) < 1000 })
		kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: make([]byte, 1200)}))
		time.Sleep(3 * time.Second)
		if repairs := w.Stats().Repairs; repairs > 40 {
			t.Errorf("the sample was sent again %d times", repairs)
		}
		heal()
		kit.Must(readers[0].Take(kit.Within(t, 300*time.Millisecond), new(kit.Reading)))
	})
}
