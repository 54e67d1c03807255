package dds_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// twoHosts runs a test in virtual time, with a participant on each of two hosts.
func twoHosts(t *testing.T, link ddstest.Link, test func(t *testing.T, a, b *dds.Participant)) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Link: link})
		test(t, kit.Join(t, dds.Config{Network: n.Host()}), kit.Join(t, dds.Config{Network: n.Host()}))
	})
}

func tickPair(t testing.TB, from, to *dds.Participant, topic string, wq qos.Writer, rq qos.Reader) (*dds.Writer[kit.Tick], *dds.Reader[kit.Tick]) {
	w, r := kit.Must(kit.NewTickWriter(from, topic, wq)), kit.Must(kit.NewTickReader(to, topic, rq))
	kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 1))
	return w, r
}

func writeTicks(t *testing.T, w *dds.Writer[kit.Tick], from, until uint32) {
	t.Helper()
	for i := from; i < until; i++ {
		kit.Check(t, w.Write(t.Context(), &kit.Tick{Seq: i}))
	}
}

func expectTicks(t *testing.T, r *dds.Reader[kit.Tick], within time.Duration, from, until uint32) {
	t.Helper()
	ctx := kit.Within(t, within)
	for i := from; i < until; i++ {
		var v kit.Tick
		if _, err := r.Take(ctx, &v); err != nil || v.Seq != i {
			t.Fatalf("got tick %d and error %v, want tick %d", v.Seq, err, i)
		}
	}
}

// collectTicks passes what a handler gets to a channel, after calling pause.
func collectTicks(r *dds.Reader[kit.Tick], pause func(seq uint32)) func() []uint32 {
	got := make(chan uint32, 10_000)
	r.OnSample(func(v *kit.Tick, info dds.SampleInfo) {
		if info.Valid {
			pause(v.Seq)
			got <- v.Seq
		}
	})
	return func() (all []uint32) {
		for synctest.Wait(); len(got) != 0; {
			all = append(all, <-got)
		}
		return all
	}
}

func upTo(n uint32) (all []uint32) {
	for i := range n {
		all = append(all, i)
	}
	return all
}

func TestBlockedHandlerStallsNothingElse(t *testing.T) {
	twoHosts(t, ddstest.Link{}, func(t *testing.T, a, b *dds.Participant) {
		slowW, slowR := tickPair(t, a, b, "slow", qos.Writer{}, qos.Reader{})
		otherW, otherR := tickPair(t, a, b, "other", qos.Writer{}, qos.Reader{})
		slow := collectTicks(slowR, func(seq uint32) {
			if seq == 0 {
				time.Sleep(time.Minute) // longer than any lease
			}
		})
		other := collectTicks(otherR, func(uint32) {})
		writeTicks(t, slowW, 0, 100)
		synctest.Wait()
		writeTicks(t, otherW, 0, 10)
		time.Sleep(50 * time.Millisecond)
		if got := other(); !slices.Equal(got, upTo(10)) {
			t.Errorf("the other reader got %v", got)
		}
		kit.Check(t, slowW.WaitAcked(kit.Within(t, time.Second)))
		time.Sleep(time.Minute)
		if got := slow(); !slices.Equal(got, upTo(100)) {
			t.Errorf("the slow reader got %v", got)
		}
	})
}

func TestHandlerWritesToFullWriter(t *testing.T) {
	twoHosts(t, ddstest.Link{Delay: time.Millisecond}, func(t *testing.T, a, b *dds.Participant) {
		out, in := tickPair(t, a, b, "out", qos.Writer{}, qos.Reader{})
		relay, back := tickPair(t, b, a, "back", qos.Writer{Limits: qos.Limits{Samples: 1}}, qos.Reader{})
		in.OnSample(func(v *kit.Tick, info dds.SampleInfo) {
			if err := relay.Write(t.Context(), v); info.Valid && err != nil {
				t.Error(err)
			}
		})
		writeTicks(t, out, 0, 50)
		expectTicks(t, back, 120*time.Millisecond, 0, 50) // a round trip each, and no time-out
	})
}

func TestHandlerCloses(t *testing.T) {
	for _, what := range []string{"reader", "participant"} {
		t.Run(what, func(t *testing.T) {
			twoHosts(t, ddstest.Link{}, func(t *testing.T, a, b *dds.Participant) {
				w, r := tickPair(t, a, b, "t", qos.Writer{}, qos.Reader{})
				closeIt := map[string]func() error{"reader": r.Close, "participant": b.Close}[what]
				got := collectTicks(r, func(uint32) {
					if err := closeIt(); err != nil {
						t.Error(err)
					}
				})
				writeTicks(t, w, 0, 10)
				if got := got(); !slices.Equal(got, upTo(1)) {
					t.Errorf("the handler got %v, want the first tick alone", got)
				}
				if _, err := r.Take(t.Context(), new(kit.Tick)); !errors.Is(err, dds.ErrClosed) {
					t.Errorf("Take after Close gave %v", err)
				}
			})
		})
	}
}

func TestCloseDoesNotWaitForHandler(t *testing.T) {
	twoHosts(t, ddstest.Link{}, func(t *testing.T, a, b *dds.Participant) {
		w, r := tickPair(t, a, b, "t", qos.Writer{}, qos.Reader{})
		release, calls := make(chan struct{}), atomic.Int32{}
		r.OnSample(func(*kit.Tick, dds.SampleInfo) { calls.Add(1); <-release })
		writeTicks(t, w, 0, 3)
		synctest.Wait()
		began := time.Now()
		kit.Check(t, errors.Join(b.Close(), b.Close()))
		close(release)
		synctest.Wait()
		if time.Since(began) != 0 || calls.Load() != 1 {
			t.Errorf("Close took %v, and the handler was called %d times", time.Since(began), calls.Load())
		}
	})
}

func TestHandlerGetsQueuedSamplesFirstAndCanBeRemoved(t *testing.T) {
	twoHosts(t, ddstest.Link{}, func(t *testing.T, a, b *dds.Participant) {
		w, r := tickPair(t, a, b, "t", qos.Writer{}, qos.Reader{})
		writeTicks(t, w, 0, 5)
		synctest.Wait()
		got := collectTicks(r, func(uint32) {})
		writeTicks(t, w, 5, 10)
		if got := got(); !slices.Equal(got, upTo(10)) {
			t.Errorf("the handler got %v", got)
		}
		r.OnSample(nil)
		writeTicks(t, w, 10, 12)
		expectTicks(t, r, time.Second, 10, 12)
	})
}

func TestBurstIsWholeAtDepthOne(t *testing.T) {
	twoHosts(t, ddstest.Link{Delay: time.Millisecond}, func(t *testing.T, a, b *dds.Participant) {
		last := qos.KeepLast(1)
		w, r := tickPair(t, a, b, "t", qos.Writer{Reliability: qos.BestEffort, History: last}, qos.Reader{Reliability: qos.BestEffort, History: last})
		got := collectTicks(r, func(uint32) {})
		synctest.Wait()
		writeTicks(t, w, 0, 200)
		time.Sleep(2 * time.Millisecond)
		if got := got(); !slices.Equal(got, upTo(200)) {
			t.Errorf("batching cost samples: the handler got %v", got)
		}
	})
}

func TestSamplesAreTheCallersToKeep(t *testing.T) {
	twoHosts(t, ddstest.Link{}, func(t *testing.T, a, b *dds.Participant) {
		w, r := kit.Must(kit.NewReadingWriter(a, "t", qos.Writer{})), kit.Must(kit.NewReadingReader(b, "t", qos.Reader{}))
		kit.Check(t, w.WaitMatched(t.Context(), 1))
		for i := range byte(3) {
			kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: []byte{i}}))
		}
		var kept [][]byte
		for s, err := range r.Samples(kit.Within(t, time.Second)) {
			if err == nil {
				kept = append(kept, s.Value.Data)
			} else if !errors.Is(err, context.DeadlineExceeded) {
				t.Error(err)
			}
		}
		if got := slices.Concat(kept...); !slices.Equal(got, []byte{0, 1, 2}) {
			t.Errorf("kept %v", got)
		}
	})
}
