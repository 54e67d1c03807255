package engine

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestWhatIsRememberedOfLostWritersIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &Engine{Config: Config{Log: slog.New(slog.DiscardHandler)}, Scheduler: clock.NewScheduler(clock.RuntimeAlarm())}
		defer e.Scheduler.Close()
		r := e.NewReader(ReaderConfig{ID: wire.UserEntity(1, wire.KindKeyedReader)})
		const extra = 10
		guid := func(n int) wire.GUID { return wire.GUID{Entity: wire.EntityID(n)} }
		r.change(func(now clock.Time) {
			for n := range maxFormerWriters + extra {
				source := &history.Source{Origin: new(history.Origin)}
				r.history.Add(r.history.Lookup(guid(n).Bytes()), &history.Arrival{Source: source, Hash: guid(n).Bytes()})
				r.history.SuspendSource(source, 0, now)
				r.remember(&formerWriter{guid: guid(n), source: source, since: now})
			}
			if r.former.byGUID[guid(extra-1)] != nil || r.former.byGUID[guid(extra)] == nil || r.former.suspended != maxFormerWriters {
				t.Errorf("it remembers %d writers and %d instances", len(r.former.byGUID), r.former.suspended)
			}
		})
		time.Sleep(rtps.RecoveryTime + time.Second)
		r.change(func(clock.Time) {
			if f := r.former.byGUID[guid(extra)]; f == nil || f.source.Suspended() != 0 || r.former.suspended != 0 {
				t.Errorf("later it remembers %d instances, and of one writer %+v", r.former.suspended, f)
			}
		})
	})
}
