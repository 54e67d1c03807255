package dds_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// watched is a writer with a consumer and a watcher, each on a host of its own.
type watched struct {
	network           *ddstest.Network
	writing, watching *ddstest.Host
	w                 *dds.Writer[kit.Reading]
	consumer, watcher *dds.Reader[kit.Reading]
	warnings          strings.Builder
}

func newWatched(t *testing.T, offer qos.Writer, request qos.Reader) *watched {
	s := &watched{network: ddstest.NewNetwork(ddstest.Config{Link: lan})}
	s.writing, s.watching = s.network.Host(), s.network.Host()
	log := slog.New(slog.NewTextHandler(&s.warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s.w = kit.Must(kit.NewReadingWriter(kit.Join(t, dds.Config{Network: s.writing, Logger: log}), "t", offer))
	s.consumer = kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: s.network.Host()}), "t", qos.Reader{}))
	s.watcher = kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: s.watching}), "t", request))
	time.Sleep(time.Second)
	return s
}

// write requires that samples of one instance reach the consumer, at the pace of the link.
func (s *watched) write(t *testing.T, count int) {
	t.Helper()
	ctx, before := kit.Within(t, 300*time.Millisecond), s.consumer.Stats().Samples
	for range count {
		kit.Check(t, s.w.Write(ctx, &kit.Reading{Data: make([]byte, 1000)}))
	}
	kit.Check(t, s.w.WaitAcked(ctx))
	if got := s.consumer.Stats().Samples - before; got != uint64(count) {
		t.Fatalf("the consumer got %d of %d samples", got, count)
	}
}

func TestWriterOvertakesAWatcherWhichCountsItsLoss(t *testing.T) {
	for _, durability := range []qos.Durability{qos.Volatile, qos.TransientLocal} {
		for _, outage := range []time.Duration{time.Second, time.Minute} {
			t.Run(fmt.Sprint(durability, outage), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s := newWatched(t, qos.Writer{Durability: durability, Limits: qos.Limits{Samples: 50}}, qos.Reader{Role: qos.Watcher})
					kit.Check(t, s.w.Write(t.Context(), &kit.Reading{Sensor: 1})) // a durable log then has a hole
					time.Sleep(time.Second)
					s.network.Partition(s.writing, s.watching)
					s.write(t, 2000)
					time.Sleep(outage)
					s.network.Heal()
					time.Sleep(time.Minute)
					s.write(t, 10)
					time.Sleep(time.Second)
					got, lost := s.watcher.Stats().Samples, s.watcher.Status().SamplesLost
					kept := map[qos.Durability]uint64{qos.Volatile: 50, qos.TransientLocal: 51}[durability]
					if got+uint64(lost) != 2011 || outage == time.Second && got != 1+kept+10 {
						t.Errorf("the watcher got %d samples and lost %d", got, lost)
					}
					kit.Check(t, s.w.Close())
					if s.warnings.Len() != 0 {
						t.Errorf("the writer logged %s", &s.warnings)
					}
				})
			})
		}
	}
}

func TestWatcherDropsWhatItHasNoRoomFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newWatched(t, qos.Writer{}, qos.Reader{Role: qos.Watcher, Limits: qos.Limits{Samples: 10}})
		s.write(t, 100)
		time.Sleep(time.Second)
		if got := s.watcher.Stats(); got.Queued != 10 || got.Drops["history_full"] != 90 || s.w.Stats().Queued != 0 {
			t.Errorf("the watcher has %+v, and the writer %+v", got, s.w.Stats())
		}
	})
}

func TestCloseServesALiveWatcherAndLeavesADeadOne(t *testing.T) {
	for _, alive := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s := newWatched(t, qos.Writer{}, qos.Reader{Role: qos.Watcher})
			s.network.Partition(s.writing, s.watching)
			s.write(t, 100)
			if alive {
				s.network.Heal()
			}
			start := time.Now()
			kit.Check(t, s.w.Close())
			if got := s.watcher.Stats().Samples; alive && got != 100 || time.Since(start) > time.Second {
				t.Errorf("the watcher got %d samples, and closing took %v", got, time.Since(start))
			}
		})
	}
}

func TestWhichWatchersCountAsMatched(t *testing.T) {
	for role, counts := range map[qos.Role]bool{qos.Watcher: false, qos.CountedWatcher: true} {
		synctest.Test(t, func(t *testing.T) {
			s := newWatched(t, qos.Writer{}, qos.Reader{Role: role})
			if err := s.w.WaitMatched(kit.Within(t, time.Second), 2); (err == nil) != counts || err != nil && !strings.Contains(err.Error(), "found 1 reader") {
				t.Errorf("%v: %v", role, err)
			}
		})
	}
}

func TestWatcherOfAnotherKindIsNoMismatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newWatched(t, qos.Writer{}, qos.Reader{Role: qos.Watcher, Ownership: qos.Exclusive})
		s.write(t, 1)
		if s.warnings.Len() != 0 || s.watcher.Stats().Samples != 0 {
			t.Errorf("the watcher has %+v, and the writer logged %s", s.watcher.Stats(), &s.warnings)
		}
	})
}
