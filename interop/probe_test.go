//go:build interop

package interop

import (
	"context"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A probeTest is a zdds participant on a host with peers, which trade KeyedSeq on the topic Probe.
type probeTest struct {
	*testing.T
	ctx  context.Context
	host *harness.Host
	p    *dds.Participant
}

func withProbes(t *testing.T, config dds.Config, body func(probeTest)) {
	t.Parallel()
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
		defer cancel()
		p, err := dds.NewParticipant(config)
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		body(probeTest{t, ctx, host, p})
	})
}

func eachVendor(t *testing.T, config dds.Config, body func(probeTest, harness.Implementation)) {
	t.Parallel()
	for _, impl := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
		t.Run(impl.String(), func(t *testing.T) {
			withProbes(t, config, func(t probeTest) { body(t, impl) })
		})
	}
}

func (t probeTest) check(err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func (t probeTest) writer() *dds.Writer[probe.KeyedSeq] {
	w, err := dds.NewWriter[probe.KeyedSeq](t.p, "Probe", qos.Writer{})
	t.check(err)
	return w
}

// readerOf returns a reader once it and the peer's writer have matched.
func (t probeTest) readerOf(pub *harness.Peer, q qos.Reader) *dds.Reader[probe.KeyedSeq] {
	r, err := dds.NewReader[probe.KeyedSeq](t.p, "Probe", q)
	t.check(err)
	pub.Await("matched count=1")
	t.check(r.WaitMatched(t.ctx, 1))
	return r
}

func (t probeTest) write(w *dds.Writer[probe.KeyedSeq], seq, size int, options dds.WriteOptions) {
	t.Helper()
	v := probe.KeyedSeq{Keyval: 1, Seq: uint32(seq), Baggage: make([]byte, size-probe.FixedSize)}
	_, err := w.WriteWith(t.ctx, &v, options)
	t.check(err)
}

func (t probeTest) take(r *dds.Reader[probe.KeyedSeq]) (v probe.KeyedSeq, info dds.SampleInfo) {
	t.Helper()
	info, err := r.Take(t.ctx, &v)
	t.check(err)
	return v, info
}

func (t probeTest) wantSample(r *dds.Reader[probe.KeyedSeq], key, seq int) dds.SampleInfo {
	t.Helper()
	v, info := t.take(r)
	if !info.Valid || int(v.Keyval) != key || int(v.Seq) != seq {
		t.Fatalf("took key %d, seq %d with %+v; want key %d, seq %d", v.Keyval, v.Seq, info, key, seq)
	}
	return info
}

func (t probeTest) wantNotice(r *dds.Reader[probe.KeyedSeq], key int, state dds.InstanceState) {
	t.Helper()
	v, info := t.take(r)
	if info.Valid || int(v.Keyval) != key || info.State != state {
		t.Fatalf("took key %d, seq %d with %+v; want a notice that key %d is %v", v.Keyval, v.Seq, info, key, state)
	}
}
