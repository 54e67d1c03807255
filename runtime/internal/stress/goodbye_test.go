package stress

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A best-effort writer waits for nothing when it closes, so its goodbye follows its samples at
// once, by another socket. The larger samples are the first to go through a new segment.
func TestGoodbyeNeverOvertakesTheLastSamples(t *testing.T) {
	for _, sharedMemory := range []dds.Switch{dds.On, dds.Off} {
		config := dds.Config{Domain: 58, DomainTag: fmt.Sprint(os.Getpid()), Discovery: dds.DiscoverLocalhost, SharedMemory: sharedMemory}
		subscriber, ctx := kit.Join(t, config), kit.Within(t, 20*time.Second)
		for round := range 20 {
			publisher, topic := kit.Join(t, config), fmt.Sprint(sharedMemory, round)
			w := kit.Must(kit.NewReadingWriter(publisher, topic, qos.Writer{Reliability: qos.BestEffort}))
			r := kit.Must(kit.NewReadingReader(subscriber, topic, qos.Reader{Reliability: qos.BestEffort}))
			kit.Check(t, w.WaitMatched(ctx, 1))
			kit.Check(t, r.WaitMatched(ctx, 1))
			const count = 3
			for seq := range uint32(count) {
				kit.Check(t, w.Write(ctx, &kit.Reading{Seq: seq, Data: pattern[:round%2*25_000]}))
			}
			kit.Check(t, publisher.Close())
			for seq := range uint32(count) {
				var v kit.Reading
				info, err := r.Take(ctx, &v)
				if err != nil || !info.Valid || v.Seq != seq {
					t.Fatalf("topic %q: in place of sample %d came %d, %+v and error %v", topic, seq, v.Seq, info, err)
				}
			}
			kit.Check(t, r.Close())
		}
	}
}
