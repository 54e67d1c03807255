package stress

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

var soak = flag.Duration("soak", 0, "how long to soak, beyond a few rounds")

type usage struct {
	heap              int64
	goroutines, files int
}

// restingUsage returns the first reading that is within atMost, or else the last. Closing ends some
// things a moment late, and the pool of large samples keeps its descriptors for some seconds.
func restingUsage(t *testing.T, atMost usage, patience time.Duration) usage {
	const pause = 5 * time.Millisecond
	var u usage
	for range patience / pause {
		files, err := os.ReadDir("/proc/self/fd")
		if runtime.GOOS == "linux" {
			kit.Check(t, err)
		}
		u = usage{liveHeap(), runtime.NumGoroutine(), len(files)}
		if u.goroutines <= atMost.goroutines && u.files <= atMost.files {
			break
		}
		time.Sleep(pause)
	}
	return u
}

// TestSoak has visitors come and go, on real sockets, while one participant stays.
func TestSoak(t *testing.T) {
	config := dds.Config{Domain: 59, DomainTag: fmt.Sprint(os.Getpid()), Discovery: dds.DiscoverLocalhost, Logger: quiet}
	host := kit.Join(t, config)
	echo := kit.Must(kit.NewReadingWriter(host, "echo", qos.Writer{Durability: qos.TransientLocal}))
	kit.Must(kit.NewReadingReader(host, "call", qos.Reader{})).OnSample(func(v *kit.Reading, info dds.SampleInfo) {
		// A failure shows as a visitor's time-out.
		if info.Valid {
			_ = echo.Write(t.Context(), v)
		} else {
			_ = echo.Unregister(t.Context(), v)
		}
	})
	rounds := 0
	round := func() {
		rounds++
		config.SharedMemory = []dds.Switch{dds.On, dds.Off}[rounds%2]
		visit(t, config, uint32(rounds), echo)
		kit.Check(t, kit.Must(kit.NewTickWriter(host, fmt.Sprint("passing ", rounds), qos.Writer{})).Close())
	}
	for range 10 {
		round()
	}
	warm := restingUsage(t, usage{}, time.Second/2)
	for began := time.Now(); rounds < 20 || time.Since(began) < *soak; {
		round()
		if *soak != 0 {
			time.Sleep(100 * time.Millisecond)
		}
	}
	end := restingUsage(t, warm, 10*time.Second)
	t.Logf("%d visitors; at first %+v, at last %+v", rounds, warm, end)
	if end.heap > warm.heap+4<<20 || end.goroutines > warm.goroutines || end.files > warm.files {
		t.Fail()
	}
}

func visit(t *testing.T, config dds.Config, id uint32, echo *dds.Writer[kit.Reading]) {
	const calls = 200
	p := kit.Must(dds.NewParticipant(config))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	w, r := kit.Must(kit.NewReadingWriter(p, "call", qos.Writer{})), kit.Must(kit.NewReadingReader(p, "echo", qos.Reader{}))
	kit.Check(t, errors.Join(w.WaitMatched(ctx, 1), r.WaitMatched(ctx, 1), echo.WaitMatched(ctx, 1)))
	for i := range uint32(calls) {
		kit.Check(t, w.Write(ctx, &kit.Reading{Sensor: id*calls + i, Data: pattern[:i*i]}))
	}
	var v kit.Reading
	for want := id * calls; want < (id+1)*calls; {
		if info, err := r.Take(ctx, &v); err != nil || info.Valid && v.Sensor != want {
			t.Fatalf("got echo %d and error %v, want %d", v.Sensor, err, want)
		} else if info.Valid {
			want++
		}
	}
	kit.Check(t, p.Close())
}
