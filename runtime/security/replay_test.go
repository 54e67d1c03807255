package security_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
)

// recordFrom keeps what one node sends another during f, and returns a function that delivers it again.
func (w *world) recordFrom(from, to *node, f func()) (replay func()) {
	recording := w.record()
	f()
	recorded := slices.DeleteFunc(recording(), func(d ddstest.Datagram) bool { return d.Sender != from.host || d.Receiver != to.host })
	return func() {
		for _, d := range recorded {
			w.Inject(d.From, to.address(), bytes.Clone(d.Data))
		}
	}
}

// vendorOf makes a member that zdds takes for its own kind, or for another vendor's, whose nonces tell nothing.
func (w *world) vendorOf(name string, foreign bool) *node {
	n := &node{host: w.Host(), log: new(kit.Log)}
	config := dds.Config{Network: n.host, Security: kit.Must(security.New(w.issue(anything(name)))), Logger: n.logger()}
	if foreign {
		config.Vendor = 0x7a65
	}
	n.Participant = kit.Join(w, config)
	return n
}

func TestATakenSampleIsNotDeliveredAgainAfterARematch(t *testing.T) {
	for name, changes := range map[string]string{"default": "", "foreign": "", "submessage": "rtps=NONE data=NONE", "message": "metadata=NONE data=NONE"} {
		for _, reliability := range []qos.Reliability{qos.Reliable, qos.BestEffort} {
			run(t, fmt.Sprint(name, "/", reliability), changes, func(w *world) {
				roaming := anything("b")
				roaming.Partitions = []string{"*"}
				a, b := w.vendorOf("a", name == "foreign"), w.joinWith(w.issue(roaming))
				s := &stream{world: w, writer: a.writer(qos.Writer{}), reader: b.reader(qos.Reader{Reliability: reliability})}
				time.Sleep(time.Second)
				replay := w.recordFrom(a, b, func() { s.flows(64) })
				s.flows(64)
				for _, partitions := range [][]string{{"away"}, nil} {
					kit.Check(w, s.reader.SetQoS(qos.Reader{Reliability: reliability, Partitions: partitions}))
					replay() // ahead of the writer's first heartbeat, which an old one could pass for
					replay()
					time.Sleep(time.Second)
				}
				replay()
				time.Sleep(time.Second)
				s.flows(64)
				if name != "foreign" && b.count("security_replayed") == 0 {
					w.Errorf("counted %v", b.Stats().Drops)
				}
			})
		}
	}
}

func alive(r *dds.Reader[kit.Reading]) bool {
	writers := r.Status().Writers
	return len(writers) == 1 && writers[0].Alive
}

func TestOnlyNewProtectedMessagesAssertLiveliness(t *testing.T) {
	const lease = 500 * time.Millisecond
	for _, kind := range []qos.Liveliness{qos.Automatic, qos.ManualByParticipant, qos.ManualByTopic} {
		for _, foreign := range []bool{false, true} {
			run(t, fmt.Sprint(kind, "/foreign=", foreign), "", func(w *world) {
				a, b := w.vendorOf("a", foreign), w.member("b")
				writer, reader := a.writer(qos.Writer{Liveliness: kind, Lease: lease}), b.reader(qos.Reader{Liveliness: kind, Lease: lease})
				kit.Check(w, writer.WaitMatched(kit.Within(w, time.Second), 1))
				replay := w.recordFrom(a, b, func() {
					kit.Check(w, writer.Write(w.Context(), &kit.Reading{}))
					kit.Check(w, writer.Write(w.Context(), &kit.Reading{Data: make([]byte, 5000)}))
					for range 60 { // long enough for an announcement
						if kind != qos.Automatic {
							kit.Check(w, writer.AssertLiveliness())
						}
						time.Sleep(lease / 4)
					}
				})
				if lost := reader.Status().LivelinessLost; lost != 0 || !alive(reader) {
					w.Fatalf("a living writer lapsed %d times", lost)
				}
				w.Block(a.host, b.host)
				for range 12 {
					replay()
					time.Sleep(lease / 10)
				}
				if alive(reader) {
					w.Error("it outlives its lease")
				}
				w.Heal()
				kit.Check(w, writer.Write(w.Context(), &kit.Reading{}))
				time.Sleep(lease / 2)
				if !alive(reader) {
					w.Error("a new sample does not revive it")
				}
			})
		}
	}
}

func TestUnaskedHandshakesCostLittle(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		recording := w.record()
		a, b := w.member(first), w.member(second)
		s := w.connect(a, b)
		recorded := recording()
		ask := recorded[slices.IndexFunc(recorded, func(d ddstest.Datagram) bool { return bytes.Contains(d.Data, []byte("future_challenge")) })]
		cost := func(asks int) (sent int) {
			recording := w.record()
			for range asks {
				ask.Data[len(ask.Data)-5]++
				w.Inject(ask.From, ask.To, bytes.Clone(ask.Data))
				time.Sleep(10 * time.Millisecond)
			}
			time.Sleep(time.Minute)
			for _, d := range recording() {
				if isHandshake(d.Data) && d.Sender != nil {
					sent += len(d.Data)
				}
			}
			return sent
		}
		one, flood := cost(1), cost(1000)
		w.Logf("one request costs %d bytes, and 1000 in 10 s cost %d", one, flood)
		if one == 0 || one > 24<<10 || flood > 2<<20 || a.count("security_handshake_rate_limit")+b.count("security_handshake_rate_limit") == 0 {
			w.Errorf("one request costs %d bytes, and a flood %d", one, flood)
		}
		s.flows(64)
	})
}

// The threat model in docs/security.md admits what the next two tests do under weak governance.

// alterFirst changes the first submessage of a kind in each datagram that has one in clear.
func (w *world) alterFirst(from *node, kind wire.SubmessageKind, alter func(*wire.Submessage)) (stop func()) {
	return w.Tap(func(d *ddstest.Datagram) bool {
		var s wire.Submessage
		for rest, err := s.Parse(d.Data[wire.HeaderSize:]); err == nil && d.Sender == from.host; rest, err = s.Parse(rest) {
			if s.Kind == kind {
				alter(&s)
				break
			}
		}
		return true
	})
}

func TestOnlyMessageProtectionCoversTimestamps(t *testing.T) {
	for changes, covered := range map[string]bool{"": true, "rtps=NONE": false} {
		run(t, changes, changes, func(w *world) {
			a := w.member("a")
			s := w.connect(a, w.member("b"))
			stop := w.alterFirst(a, wire.KindInfoTS, func(s *wire.Submessage) { s.Body[2] ^= 1 })
			written := time.Now()
			kit.Check(w, s.writer.Write(w.Context(), &kit.Reading{}))
			time.Sleep(10 * time.Millisecond)
			stop()
			info := kit.Must(s.reader.Take(kit.Within(w, time.Minute), new(kit.Reading)))
			if (info.SourceTime.Sub(written).Abs() < time.Second) != covered {
				w.Errorf("written at %v, and stamped %v", written, info.SourceTime)
			}
		})
	}
}

func TestPayloadProtectionAloneLetsAnOldSampleReplaceANewOne(t *testing.T) {
	for changes, covered := range map[string]bool{"metadata=SIGN rtps=NONE": true, "metadata=NONE rtps=NONE": false} {
		run(t, changes, changes, func(w *world) {
			a := w.member("a")
			s := w.connect(a, w.member("b"))
			var old []byte
			stop := w.alterFirst(a, wire.KindData, func(sub *wire.Submessage) {
				var d wire.Data
				if d.Parse(sub) == nil && d.Writer == kit.WireGUID(s.writer).Entity {
					if old == nil {
						old = bytes.Clone(d.Payload)
					}
					copy(d.Payload, old)
				}
			})
			s.flows(64)
			kit.Check(w, s.writer.Write(w.Context(), &kit.Reading{Sensor: 1, Seq: 2, Data: make([]byte, 64)}))
			time.Sleep(10 * time.Millisecond)
			stop()
			var got kit.Reading
			kit.Must(s.reader.Take(kit.Within(w, time.Minute), &got))
			if (got.Seq == 2) != covered {
				w.Errorf("sample %d came second", got.Seq)
			}
		})
	}
}
