package dds_test

import (
	"bytes"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// stream writes samples of the given sizes, in turn, and checks that every reader takes
// each once, whole and in order. It returns the time that this took.
func stream(t *testing.T, w *dds.Writer[kit.Reading], readers []*dds.Reader[kit.Reading], count int, sizes ...int) time.Duration {
	t.Helper()
	ctx := kit.Within(t, 10*time.Minute)
	kit.Check(t, w.WaitMatched(ctx, len(readers)))
	pattern := kit.Pattern(1, count+sizes[len(sizes)-1])
	data := func(i int) []byte { return pattern[i:][:sizes[i%len(sizes)]] }
	began, errs := time.Now(), make(chan error, len(readers))
	for _, r := range readers {
		go func() {
			var v kit.Reading
			for i := range count {
				if _, err := r.Take(ctx, &v); err != nil || v.Seq != uint32(i) || !bytes.Equal(v.Data, data(i)) {
					errs <- fmt.Errorf("sample %d: got number %d with %d bytes, error %w", i, v.Seq, len(v.Data), err)
					return
				}
			}
			errs <- nil
		}()
	}
	for i := range count {
		kit.Check(t, w.Write(ctx, &kit.Reading{Sensor: uint32(i % 3), Seq: uint32(i), Data: data(i)}))
	}
	for range readers {
		kit.Check(t, <-errs)
	}
	took := time.Since(began)
	kit.Check(t, w.WaitAcked(ctx))
	for _, r := range readers {
		if _, ok := r.TryTake(new(kit.Reading)); ok {
			t.Error("a sample came twice")
		}
	}
	return took
}

func fanOut(t *testing.T, n *ddstest.Network, readers int) (*dds.Writer[kit.Reading], []*dds.Reader[kit.Reading]) {
	w := kit.Must(kit.NewReadingWriter(kit.Join(t, dds.Config{Network: n.Host()}), "t", qos.Writer{}))
	var all []*dds.Reader[kit.Reading]
	for range readers {
		all = append(all, kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: n.Host()}), "t", qos.Reader{})))
	}
	return w, all
}

func TestReliableDeliveryOnBadLinks(t *testing.T) {
	links := map[string]ddstest.Link{
		"perfect":    {},
		"lossy":      {Loss: 0.1, Delay: time.Millisecond},
		"very lossy": {Loss: 0.3, Delay: 100 * time.Microsecond},
		"everything": {Loss: 0.1, Duplicate: 0.1, Reorder: 0.1, Delay: 10 * time.Millisecond, Jitter: time.Millisecond},
	}
	for name, link := range links {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					w, readers := fanOut(t, ddstest.NewNetwork(ddstest.Config{Seed: seed, Link: link}), 1+int(seed%3))
					t.Log(stream(t, w, readers, 400, 0, 1, 64, 1300, 1400, 5000, 40_001))
				})
			})
		}
	}
}

func TestMatchingInsideOneParticipant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := kit.Join(t, dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host()})
		w := kit.Must(kit.NewReadingWriter(p, "t", qos.Writer{}))
		readers := []*dds.Reader[kit.Reading]{kit.Must(kit.NewReadingReader(p, "t", qos.Reader{})), kit.Must(kit.NewReadingReader(p, "t", qos.Reader{}))}
		stream(t, w, readers, 100, 8, 200_000)
	})
}
