package engine

import (
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestTheLatestLostWritersAreRemembered(t *testing.T) {
	const lost = 2*maxResumptions + 1
	var f formerWriters
	forgotten := 0
	for n := range lost {
		forgotten += len(f.remember(wire.GUID{Entity: wire.EntityID(n)}, resumption{next: 7}))
	}
	for n := range lost {
		var w RemoteWriter
		w.GUID.Entity = wire.EntityID(n)
		if remembered := f.resume(&w) == 7; remembered != (n >= forgotten) || !remembered && n >= lost-maxResumptions {
			t.Fatalf("writer %d of %d: remembered %v, with %d reported forgotten", n, lost, remembered, forgotten)
		}
	}
}
