package watch_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/watch"
)

type rawWatcher = watch.Watcher[dds.Raw, dds.RawType]

// run starts a watcher, and returns a function that ends it.
func run(t *testing.T, w *rawWatcher) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- w.Run(ctx) }()
	return func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("Run returned %v", err)
		}
	}
}

func pair(t *testing.T, log *slog.Logger) (writing, watching *dds.Participant) {
	n := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: time.Millisecond}})
	return kit.Join(t, dds.Config{Network: n.Host(), Logger: log}), kit.Join(t, dds.Config{Network: n.Host(), Logger: log})
}

func ignore(*dds.Raw, *dds.SampleInfo) error { return nil }

func TestHearsEachKindOfWriterOnceAndQuietly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var warnings strings.Builder
		writing, watching := pair(t, slog.New(slog.NewTextHandler(&warnings, &slog.HandlerOptions{Level: slog.LevelWarn})))
		var mu sync.Mutex
		got, want := map[dds.GUID]int{}, map[dds.GUID]int{}
		early := kit.Must(kit.NewReadingWriter(writing, "t", qos.LatestStateWriter()))
		kit.Check(t, early.Write(t.Context(), &kit.Reading{}))
		want[early.GUID()] = 1
		stop := run(t, watch.Raw(watching, "t", func(_ *dds.Raw, info *dds.SampleInfo) error {
			mu.Lock()
			defer mu.Unlock()
			got[info.Writer]++
			return nil
		}))
		for _, q := range []qos.Writer{
			{}, qos.SensorDataWriter(), {Ownership: qos.Exclusive, Strength: 2}, {Ownership: qos.Exclusive, Strength: 1},
			{LatencyBudget: time.Second}, {Partitions: []string{"a", "b"}}, {Partitions: []string{"b"}}, {Partitions: []string{"leg[1-4]/*"}},
		} {
			w := kit.Must(kit.NewReadingWriter(writing, "t", q))
			time.Sleep(time.Second)
			kit.Check(t, w.Write(t.Context(), &kit.Reading{}))
			want[w.GUID()] = 1
		}
		time.Sleep(time.Second)
		stop()
		if !maps.Equal(got, want) || warnings.Len() != 0 || len(watching.Subscriptions()) != 0 {
			t.Errorf("got %v, want %v; %d readers are left; the log has %s", got, want, len(watching.Subscriptions()), &warnings)
		}
	})
}

func TestCountsWhatASlowHandlerMisses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writing, watching := pair(t, nil)
		var handled uint64
		watcher := watch.Raw(watching, "t", func(*dds.Raw, *dds.SampleInfo) error {
			handled++
			time.Sleep(time.Second)
			return nil
		})
		watcher.Adjust = func(q *qos.Reader, _ *dds.Publication) bool {
			q.Limits.Bytes = 5000
			return true
		}
		stop := run(t, watcher)
		w := kit.Must(kit.NewReadingWriter(writing, "t", qos.Writer{}))
		time.Sleep(time.Second)
		for range 100 {
			kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: make([]byte, 1000)}))
		}
		time.Sleep(time.Minute)
		stop()
		if lost, dropped := watcher.Missed(); lost != 0 || dropped < 90 || handled+dropped != 100 {
			t.Errorf("%d handled, %d dropped and %d lost", handled, dropped, lost)
		}
	})
}

func TestClosesTheReadersOfWritersThatHaveGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writing, watching := pair(t, nil)
		defer run(t, watch.Raw(watching, "t", ignore))()
		lasting := kit.Must(kit.NewReadingWriter(writing, "t", qos.Writer{}))
		for job := range 40 {
			w := kit.Must(kit.NewReadingWriter(writing, "t", qos.Writer{Partitions: []string{fmt.Sprint("job", job)}}))
			time.Sleep(time.Second)
			kit.Check(t, w.Close())
		}
		time.Sleep(2 * time.Minute)
		if open := len(watching.Subscriptions()); open > 8 || len(lasting.Status().Readers) != 1 {
			t.Errorf("%d readers are open, and the writer that stays has %d", open, len(lasting.Status().Readers))
		}
	})
}

func TestRunEndsWithTheHandlerOrTheParticipant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writing, watching := pair(t, nil)
		kit.Check(t, kit.Must(kit.NewReadingWriter(writing, "t", qos.LatestStateWriter())).Write(t.Context(), &kit.Reading{}))
		full := errors.New("the disk is full")
		if err := watch.Raw(watching, "t", func(*dds.Raw, *dds.SampleInfo) error { return full }).Run(t.Context()); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
		time.AfterFunc(time.Second, func() { _ = watching.Close() })
		if err := watch.Raw(watching, "t", ignore).Run(t.Context()); !errors.Is(err, dds.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestInlineHandlerMayWaitAndEndsRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writing, watching := pair(t, nil)
		w := kit.Must(kit.NewReadingWriter(writing, "t", qos.LatestStateWriter()))
		for sensor := range uint32(5) {
			kit.Check(t, w.Write(t.Context(), &kit.Reading{Sensor: sensor}))
		}
		var got []int64
		full := errors.New("the disk is full")
		watcher := watch.Raw(watching, "t", func(_ *dds.Raw, info *dds.SampleInfo) error {
			time.Sleep(time.Second)
			got = append(got, info.Sequence)
			if len(got) == 3 {
				return full
			}
			return nil
		})
		watcher.Inline = true
		if err := watcher.Run(t.Context()); !errors.Is(err, full) || !slices.Equal(got, []int64{1, 2, 3}) {
			t.Errorf("got %v, and then %v", got, err)
		}
	})
}
