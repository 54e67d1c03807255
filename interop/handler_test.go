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

// victim is a participant with a handler that misbehaves, and a second reader that must not suffer.
type victim struct {
	t           *testing.T
	ctx         context.Context
	host        *harness.Host
	other       harness.Implementation
	participant *dds.Participant
	reader      *dds.Reader[probe.KeyedSeq]
}

func (v victim) check(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

// provoke has the handler called, and then requires that discovery and delivery go on.
func (v victim) provoke(handler func()) {
	entered := make(chan struct{}, 1)
	v.reader.OnSample(func(_ *probe.KeyedSeq, info dds.SampleInfo) {
		if info.Valid {
			entered <- struct{}{}
			handler()
		}
	})
	pub := v.host.Pub(v.other, harness.Options{Durability: qos.TransientLocal})
	pub.Write(0, 0, 64)
	v.await(entered)

	bystander, err := probe.NewKeyedSeqReader(v.participant, "Bystander", qos.Reader{Durability: qos.TransientLocal})
	v.check(err)
	pub = v.host.Pub(v.other, harness.Options{Topic: "Bystander", Durability: qos.TransientLocal})
	for seq := range 20 {
		pub.Write(0, seq, 64)
		var got probe.KeyedSeq
		_, err := bystander.Take(v.ctx, &got)
		v.check(err)
		if got.Seq != uint32(seq) {
			v.t.Fatalf("took sample %d, want %d", got.Seq, seq)
		}
	}
}

func (v victim) await(event <-chan struct{}) {
	v.t.Helper()
	select {
	case <-event:
	case <-v.ctx.Done():
		v.t.Fatal("the handler is stuck")
	}
}

func (v victim) blocks() {
	v.provoke(func() { <-v.ctx.Done() })
}

func (v victim) closesItsReader() {
	closed := make(chan struct{})
	v.provoke(func() {
		v.reader.Close()
		close(closed)
	})
	v.await(closed)
}

// The acknowledgements that free the writer come through the receiver that runs the handler.
func (v victim) writesToAFullWriter() {
	const count = 50
	w, err := probe.NewKeyedSeqWriter(v.participant, "Out", qos.Writer{Limits: qos.Limits{Samples: 1}})
	v.check(err)
	sub := v.host.Sub(v.other, harness.Options{Topic: "Out"})
	v.check(w.WaitMatched(v.ctx, 1))
	v.provoke(func() {
		for seq := range count {
			_ = w.Write(v.ctx, &probe.KeyedSeq{Seq: uint32(seq)}) // a failure shows as a missing sample
		}
	})
	for seq := range count {
		sub.AwaitSample(0, seq, probe.FixedSize)
	}
}

func TestHandlerStallsNothingElse(t *testing.T) {
	t.Parallel()
	for name, misbehave := range map[string]func(victim){
		"blocks": victim.blocks, "closes": victim.closesItsReader, "writes": victim.writesToAFullWriter,
	} {
		for transport, other := range map[string]harness.Implementation{"shm": harness.ZDDS, "udp": harness.ZDDS.Tuned("udp")} {
			t.Run(name+"-"+transport, func(t *testing.T) {
				t.Parallel()
				harness.Inside(t, harness.Link{}, func(host *harness.Host) {
					ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
					defer cancel()
					v := victim{t: t, ctx: ctx, host: host, other: other}
					var err error
					v.participant, err = dds.NewParticipant(dds.Config{})
					v.check(err)
					defer v.participant.Close()
					v.reader, err = probe.NewKeyedSeqReader(v.participant, "Probe", qos.Reader{Durability: qos.TransientLocal})
					v.check(err)
					misbehave(v)
				})
			})
		}
	}
}
