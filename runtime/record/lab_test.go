package record_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
)

// A lab has two networks in virtual time: one to record, and a desk to replay at.
type lab struct {
	*testing.T
	field, desk *ddstest.Network

	mu       sync.Mutex
	warnings []string
}

func inLab(t *testing.T, test func(*lab)) {
	synctest.Test(t, func(t *testing.T) {
		test(&lab{T: t, field: ddstest.NewNetwork(ddstest.Config{}), desk: ddstest.NewNetwork(ddstest.Config{})})
	})
}

func (l *lab) join(n *ddstest.Network) *dds.Participant {
	return kit.Join(l, dds.Config{Network: n.Host(), Logger: slog.New(slog.DiscardHandler)})
}

func (l *lab) warn(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.warnings = append(l.warnings, err.Error())
}

// record starts a recorder, and returns the function that ends it and opens its recording.
func (l *lab) record(config record.Config) (stop func() *record.Recording) {
	config.Path, config.Warn = filepath.Join(l.TempDir(), "run.mcap"), l.warn
	recorder := kit.Must(record.Create(l.join(l.field), config))
	ctx, cancel := context.WithCancel(l.Context())
	done := make(chan error, 1)
	go func() { done <- recorder.Run(ctx) }()
	return func() *record.Recording {
		synctest.Wait()
		cancel()
		kit.Check(l, <-done)
		return kit.Must(record.Open(config.Path))
	}
}

// writer returns one that a recorder has had time to find.
func (l *lab) writer(q qos.Writer) *dds.Writer[kit.Named] {
	w := kit.Must(dds.NewWriter[kit.Named](l.join(l.field), "T", q))
	time.Sleep(time.Second)
	return w
}

// write makes a change, and lets 100 ms pass.
func (l *lab) write(w *dds.Writer[kit.Named], kind dds.ChangeKind, name string, seq uint32) {
	kit.Must(w.WriteWith(l.Context(), &kit.Named{Name: name, Seq: seq}, dds.WriteOptions{Kind: kind}))
	time.Sleep(100 * time.Millisecond)
}

// listen returns a function that tells what a reader has got, with the times from its first sample.
func (l *lab) listen(n *ddstest.Network, topic string, q qos.Reader) func() []string {
	r := kit.Must(dds.NewReader[kit.Named](l.join(n), topic, q))
	return func() []string {
		synctest.Wait()
		var samples []dds.Sample[kit.Named]
		for {
			var s dds.Sample[kit.Named]
			var ok bool
			s.Info, ok = r.TryTake(&s.Value)
			if !ok {
				return describe(samples)
			}
			samples = append(samples, s)
		}
	}
}

func describe(samples []dds.Sample[kit.Named]) (lines []string) {
	for _, s := range samples {
		line := fmt.Sprint(s.Value.Name, " ", s.Info.State)
		if s.Info.Valid {
			line = fmt.Sprint(s.Value.Name, s.Value.Seq, " ", s.Info.ReceivedTime.Sub(samples[0].Info.ReceivedTime).Round(10*time.Millisecond))
		}
		lines = append(lines, line)
	}
	return lines
}

func values(r *record.Recording, topic string) []string {
	var samples []dds.Sample[kit.Named]
	for s, err := range record.Values[kit.Named](r, topic) {
		samples = append(samples, kit.Must(s, err))
	}
	return describe(samples)
}

func (l *lab) replay(r *record.Recording, config record.ReplayConfig) record.Replayed {
	config.Warn = l.warn
	return kit.Must(r.Replay(l.Context(), l.join(l.desk), config))
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
