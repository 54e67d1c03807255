package bridge

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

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
				for s.add(p); s.due(); {
					_ = s.pass(func(r *record, _ uint64, _ int64) error { got = append(got, r.sequence); return nil })
				}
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
