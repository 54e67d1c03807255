package dds_test

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestDiagnoseBlamesTheSchedulerOnlyWhileItIsBusy(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p := kit.Join(t, dds.Config{Domain: 57, DomainTag: t.Name(), Discovery: dds.DiscoverLocalhost})
	w := kit.Must(kit.NewReadingWriter(p, "t", qos.Writer{Deadline: time.Millisecond})) // which keeps an alarm ringing
	kit.Check(t, w.Write(t.Context(), sensor(1)))
	becomes := func(want bool) bool {
		for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
			if strings.Contains(p.Diagnose().String(), "GOMAXPROCS is 1") == want {
				return true
			}
		}
		return false
	}
	var stop atomic.Bool
	var busy sync.WaitGroup
	busy.Go(func() {
		for !stop.Load() {
		}
	})
	if !becomes(true) {
		t.Error("a busy program was not told")
	}
	stop.Store(true)
	busy.Wait()
	if !becomes(false) {
		t.Error("an idle program is still told")
	}
}

func TestEveryWayToWaitDeliversAndCloses(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for name, config := range map[string]dds.Config{
		"reserved": {ReserveProcessor: dds.On}, "reserved-udp": {ReserveProcessor: dds.On, SharedMemory: dds.Off},
		"always": {Polling: dds.On}, "never": {Polling: dds.Off},
	} {
		t.Run(name, func(t *testing.T) {
			config.Domain, config.DomainTag, config.Discovery = 57, t.Name(), dds.DiscoverLocalhost
			w, r := readingPair(t, kit.Join(t, config), kit.Join(t, config), "t")
			stream(t, w, []*dds.Reader[kit.Reading]{r}, 100, 64, 70_000)
			runtime.GC() // which has to stop a goroutine that keeps its processor
		})
	}
}
