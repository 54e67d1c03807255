//go:build interop

package interop

import (
	"context"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestIgnoredWriterIsNotHeldBack(t *testing.T) {
	t.Parallel()
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		for _, impl := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
			ignoreWriter(t, host, impl, (*dds.Participant).Ignore)
			ignoreWriter(t, host, impl, func(p *dds.Participant, w dds.GUID) error { return p.Ignore(w.Participant()) })
			ignoreWriter(t, host, impl, func(p *dds.Participant, _ dds.GUID) error { return p.IgnoreTopic("Probe") })
		}
	})
}

func ignoreWriter(t *testing.T, host *harness.Host, impl harness.Implementation, ignore func(*dds.Participant, dds.GUID) error) {
	check := func(err error) {
		if err != nil {
			t.Fatalf("%v: %v", impl, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	p, err := dds.NewParticipant(dds.Config{})
	check(err)
	defer p.Close()
	r, err := dds.NewRawReader(p, "Probe", dds.RawType{Name: "KeyedSeq", Keyed: true}, qos.Reader{})
	check(err)
	pub := host.Pub(impl, harness.Options{})
	defer pub.Close()
	pub.Await("matched count=1")
	check(r.WaitMatched(ctx, 1))
	pub.Write(1, 0, 64)
	info, err := r.Take(ctx, new(dds.Raw))
	check(err)

	check(ignore(p, info.Writer))
	for seq, size := range []int{64, 100_000, 64} {
		pub.Write(1, seq, size)
		pub.Do("wait-acked")
	}
	for _, s := range r.Read() {
		if s.Info.Valid {
			t.Errorf("%v: sample %d was delivered", impl, s.Info.Sequence)
		}
	}
	if seen := p.Publications(); len(seen) != 0 {
		t.Errorf("%v: the writer is still listed: %+v", impl, seen)
	}
}
