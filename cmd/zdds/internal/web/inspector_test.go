package web

import (
	"errors"
	"runtime"
	"testing"

	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// feed returns an inspector, and a function that hands it samples in one value, as a reader does.
func feed(t *testing.T) (*inspector, func(key byte, size int)) {
	loaded, err := typeobject.Load(new(perf.KeyedSeq).CDRType())
	if err != nil {
		t.Fatal(err)
	}
	typ, err := dynamic.NewType(loaded.Model)
	if err != nil {
		t.Fatal(err)
	}
	n, value := &inspector{instances: map[dds.Instance]*instance{}}, new(dynamic.Value)
	return n, func(key byte, size int) {
		payload, err := cdr.Marshal(&perf.KeyedSeq{Keyval: uint32(key), Baggage: make([]byte, size)}, cdr.XCDR2)
		value.Bind(typ)
		err = errors.Join(err, cdr.Unmarshal(payload, value))
		err = errors.Join(err, n.keep(value, &dds.SampleInfo{Valid: true, State: dds.Alive, Instance: dds.Instance{key}}))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestValuesThatGrowCountAgainstTheLimit(t *testing.T) {
	n, send := feed(t)
	for key := range byte(3) {
		send(key, 0)
	}
	n.bytes += maxKeptBytes - 1500 // as if other keys held that much
	for key := range byte(3) {
		send(key, 1000)
	}
	if got := n.values("", "", ""); got.Total != 2 || !got.Overflowed {
		t.Errorf("%d keys are kept, and overflowed is %v", got.Total, got.Overflowed)
	}
}

func TestSmallValuesDoNotInheritTheMemoryOfLargeOnes(t *testing.T) {
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	n, send := feed(t)
	before := heap()
	for key := range byte(40) {
		send(255, 1<<20)
		send(key, 8)
	}
	if grown := heap() - before; grown > 8<<20 || len(n.instances) != 41 {
		t.Errorf("%d keys hold %d bytes", len(n.instances), grown)
	}
}
