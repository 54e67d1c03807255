package bridge

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/dds"
)

// Keeping returns a Config whose ended keys stay for the given time, and not for a day.
func Keeping(c Config, keep time.Duration) Config {
	c.keep = keep
	return c
}

type someSecurity struct{ dds.Security }

// The guard is tested alone, so that nothing is dialled.
func TestSecuredDomainNeedsTLSToOtherHosts(t *testing.T) {
	for url, refused := range map[string]bool{
		"nats://host.invalid": true, "host.invalid:4222": true, "ws://host.invalid": true, "localhost,host.invalid": true, "nats://127.0.0.1@host.invalid": true,
		"tls://host.invalid": false, "wss://host.invalid": false, "nats://127.0.0.1:1": false, "localhost": false, "nats://[::1]:1": false,
	} {
		var o nats.Options
		c := Config{URL: url, DDS: dds.Config{Security: someSecurity{}}}
		if err := c.guardPlaintext(&o); errors.Is(err, ErrPlaintext) != refused || err == nil && !o.Secure && !o.IgnoreDiscoveredServers {
			t.Errorf("%s: %v, with TLS %v", url, err, o.Secure)
		}
		for _, allowed := range []Config{{URL: url}, {URL: url, DDS: c.DDS, AllowPlaintext: true}} {
			if err := allowed.guardPlaintext(new(nats.Options)); err != nil {
				t.Errorf("%s: %v", url, err)
			}
		}
	}
}

// A change of leader can store a message ahead of an earlier one, which is then sent again with all after it.
func TestSequencerMendsAnyOrderThatASenderCanCause(t *testing.T) {
	for seed := range uint64(200) {
		random, frame := rand.New(rand.NewPCG(seed, 0)), binaryFramer(address{class: classReliable}, dds.GUID{}, 1)
		var messages []outgoing
		var want, got []int64
		for n := range int64(30) {
			r := record{sequence: n + 1, payload: make([]byte, random.IntN(200))}
			messages, want = append(messages, frame(&batch{body: r.append(nil, new(record)), first: uint64(n), count: 1}, &session{room: 100}, false)...), append(want, n+1)
		}
		s := sequencer{counters: &counters{drops: map[Cause]uint64{}}, held: new(atomic.Int64)}
		for settled := 0; settled < len(messages); {
			acked := settled
			for i := settled; i < min(settled+6, len(messages)); i++ {
				if i > 0 && random.IntN(4) == 0 {
					continue
				}
				p := part{header: *messages[i].prefix, body: messages[i].body}
				p.settled = uint64(settled)
				s.add(p)
				s.passAll(func(r *record, _ uint64, _ int64) { got = append(got, r.sequence) })
				if acked == i && random.IntN(5) != 0 {
					acked++
				}
			}
			settled = acked
		}
		if !slices.Equal(got, want) || len(s.counters.drops) != 0 || s.held.Load() != 0 {
			t.Fatalf("seed %d: got %v, drops %v, %d bytes held", seed, got, s.counters.drops, s.held.Load())
		}
	}
}

// nats-server 2.9.10 stores a rollup, and only then moves each consumer up to it, even one that was made in between.
func TestCursorReadsAgainWhatARollupMayHaveSkipped(t *testing.T) {
	var handled []uint64
	c := cursor{place: place{Sequence: 3}, rolledUp: 6, handle: func(_ *nats.Msg, at place) { handled = append(handled, at.Sequence) }}
	// read has a new consumer deliver rollups.
	read := func(sequences ...uint64) (err error) {
		k := &consumer{session: &session{rollupSkips: true}}
		for i := 0; i < len(sequences) && err == nil; i++ {
			err = c.take(k, &nats.Msg{
				Reply:  fmt.Sprintf("$JS.ACK.stream.consumer.1.%d.%d.1.1", sequences[i], i+1),
				Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}, Sub: new(nats.Subscription),
			}, 0)
		}
		return err
	}
	if err := read(7); !errors.Is(err, errRollup) {
		t.Fatalf("a consumer that began at the stream's last message has %v", err)
	}
	if err := read(5, 7, 8); err != nil || !slices.Equal(handled, []uint64{5, 7, 8}) {
		t.Errorf("the next consumer has handled %v: %v", handled, err)
	}
}

func TestLargeInstancesAreForgottenLongAfterTheirEnd(t *testing.T) {
	r, large := newRollups(), make([]byte, bulkBytes)
	for key, kinds := range [][]dds.ChangeKind{{dds.KindWrite}, {dds.KindWrite, dds.KindDispose}, {dds.KindWrite, dds.KindDispose, dds.KindWrite}} {
		for _, kind := range kinds {
			r.add(newBatch(&record{kind: kind, instance: dds.Instance{byte(key)}, payload: large, taken: time.Second}, false), true)
		}
	}
	for hours, want := range []int{3, 3, 2} {
		r.add(newBatch(&record{taken: time.Duration(hours) * rememberTime}, false), true)
		if len(r.written) != want {
			t.Errorf("after %d hours %d instances are known, want %d", hours, len(r.written), want)
		}
	}
}
