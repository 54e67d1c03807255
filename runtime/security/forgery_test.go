package security_test

import (
	"crypto"
	"io"
	"net/netip"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func (n *node) address() netip.AddrPort {
	return netip.AddrPortFrom(n.host.Addr(), uint16(wire.DiscoveryUnicastPort(0, 0)))
}

// forge delivers submessages to a node in another participant's name.
func (w *world) forge(from wire.GUIDPrefix, source netip.AddrPort, to *node, submessages []byte) {
	header := wire.Header{Version: wire.Version, Vendor: vendors.ZDDS, Prefix: from}
	w.Inject(source, to.address(), append(header.Append(nil), submessages...))
}

// rejects checks that a forgery moves a counter.
func (w *world) rejects(counter string, from, to *node, submessages []byte) {
	w.Helper()
	before := to.count(counter)
	w.forge(kit.WireGUID(from).Prefix, from.address(), to, submessages)
	time.Sleep(time.Millisecond)
	if to.count(counter) == before {
		w.Errorf("%s has not moved: %v", counter, to.Stats().Drops)
	}
}

// reachedLimit checks that a limit's refusals were counted, and that only the first was logged.
func (w *world) reachedLimit(n *node, counter string) {
	w.Helper()
	if logged := strings.Count(n.log.String(), "counter="+counter); logged != 1 || n.count(counter) < 2 {
		w.Errorf("%s is %d, and was logged %d times", counter, n.count(counter), logged)
	}
}

func TestPlainSubmessagesDoNotReachProtectedEndpoints(t *testing.T) {
	for name, changes := range map[string]string{"default": "", "submessage": "rtps=NONE data=NONE", "message": "metadata=NONE data=NONE"} {
		run(t, name, changes, func(w *world) {
			a, b := w.member("a"), w.member("b")
			s := w.connect(a, b)
			s.flows(64)
			for _, reader := range []wire.EntityID{kit.WireGUID(s.reader).Entity, wire.EntityUnknown} {
				e := wire.Endpoints{Writer: kit.WireGUID(s.writer).Entity, Reader: reader}
				for _, forged := range []interface{ Append([]byte) []byte }{
					&wire.Data{Endpoints: e, Attributes: wire.Attributes{Seq: 2}, Payload: kit.Must(cdr.Marshal(&kit.Reading{Seq: 666}, cdr.XCDR1))},
					&wire.Gap{Endpoints: e, Start: 2, List: wire.SequenceNumberSet{Base: 100}},
					&wire.Heartbeat{Endpoints: e, First: 100, Last: 99, Count: 1 << 20},
				} {
					w.rejects("security_unprotected", a, b, forged.Append(nil))
				}
			}
			s.flows(64)

			w.Block(a.host, b.host)
			kit.Check(w, s.writer.Write(w.Context(), &kit.Reading{}))
			ack := wire.AckNack{Endpoints: wire.Endpoints{Writer: kit.WireGUID(s.writer).Entity, Reader: kit.WireGUID(s.reader).Entity}, Count: 1 << 20}
			ack.Missing.Base = 4
			w.rejects("security_unprotected", b, a, ack.Append(nil))
			if s.writer.Acked() {
				w.Error("a forged ACKNACK counts")
			}
			w.Heal()
			kit.Must(s.reader.Take(kit.Within(w, time.Minute), new(kit.Reading)))
		})
	}
	run(t, "payload", everywhere("NONE", "ENCRYPT"), func(w *world) {
		a, b := w.member("a"), w.member("b")
		s := w.connect(a, b)
		forged := wire.Data{Attributes: wire.Attributes{Seq: 1}, Payload: kit.Must(cdr.Marshal(&kit.Reading{Data: make([]byte, 64)}, cdr.XCDR1))}
		forged.Writer = kit.WireGUID(s.writer).Entity
		w.rejects("security_forged", a, b, forged.Append(nil))
		s.flows(64)
	})
}

func disposal(writer wire.EntityID, seq wire.SequenceNumber, of wire.GUID) []byte {
	return (&wire.Data{
		Endpoints: wire.Endpoints{Writer: writer}, Attributes: wire.Attributes{Seq: seq, Status: wire.Disposed | wire.Unregistered}, KeyOnly: true, Payload: builtin.AppendKey(nil, of),
		InlineQoS: wire.InlineQoS{KeyHash: of.Bytes(), HasKeyHash: true},
	}).Append(nil)
}

func announcement(p *builtin.Participant, at netip.AddrPort, seq wire.SequenceNumber) []byte {
	p.Version, p.Vendor, p.ZDDS, p.Lease = wire.Version, vendors.ZDDS, true, wire.Infinite
	p.Addresses = transport.Addresses{DiscoveryUnicast: []wire.Locator{wire.UDPLocator(at)}, DataUnicast: []wire.Locator{wire.UDPLocator(at)}}
	return (&wire.Data{Endpoints: wire.Endpoints{Writer: wire.EntitySPDPWriter}, Attributes: wire.Attributes{Seq: seq}, Payload: kit.Must(p.Append(nil))}).Append(nil)
}

func TestPlainDiscoveryCannotChangeAnAuthenticatedParticipant(t *testing.T) {
	run(t, "", "rtps=NONE", func(w *world) {
		a, b := w.member("a"), w.member("b")
		s := w.connect(a, b)
		w.rejects("security_plain_announcement", a, b, disposal(wire.EntitySPDPWriter, 1<<61, kit.WireGUID(a)))
		w.rejects("security_unprotected", a, b, disposal(wire.EntitySecureSPDPWriter, 2, kit.WireGUID(a)))
		w.rejects("security_plain_announcement", a, b, disposal(wire.EntityPublicationsWriter, 1, kit.WireGUID(s.writer)))
		elsewhere := netip.AddrPortFrom(w.Host().Addr(), 7410)
		w.forge(kit.WireGUID(b).Prefix, elsewhere, a, announcement(&builtin.Participant{Prefix: kit.WireGUID(b).Prefix}, elsewhere, 1<<61))
		time.Sleep(10 * time.Millisecond)
		s.flows(64)
	})
}

func TestAFlippedBitIsNoticedAtEachLevel(t *testing.T) {
	for _, level := range []string{"rtps", "metadata", "data"} {
		for _, kind := range []string{"SIGN", "ENCRYPT"} {
			run(t, level+"/"+kind, everywhere("NONE", "NONE")+" "+level+"="+kind, func(w *world) {
				a, b := w.member("a"), w.member("b")
				s := w.connect(a, b)
				mend := w.Tap(func(d *ddstest.Datagram) bool {
					if len(d.Data) > 1000 {
						d.Data[500] ^= 1
					}
					return true
				})
				kit.Check(w, s.writer.Write(w.Context(), &kit.Reading{Data: make([]byte, 1000)}))
				time.Sleep(100 * time.Millisecond)
				if _, ok := s.reader.TryTake(new(kit.Reading)); ok || b.count("security_forged") == 0 {
					w.Fatalf("delivered is %v, and counted %v", ok, b.Stats().Drops)
				}
				mend()
				var got kit.Reading
				kit.Must(s.reader.Take(kit.Within(w, time.Minute), &got))
				if !got.Equal(&kit.Reading{Data: make([]byte, 1000)}) {
					w.Error("the repair is wrong")
				}
			})
		}
	}
}

func TestARecordedRunCannotBeReplayed(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		recording := w.record()
		a, b := w.member(first), w.member(second)
		s := w.connect(a, b)
		s.flows(64)
		recorded := recording()
		replay := func() {
			before := b.count("security_stale_handshake")
			for _, d := range recorded {
				if d.Sender == a.host && d.Receiver == b.host {
					w.Inject(d.From, netip.AddrPortFrom(b.host.Addr(), b.address().Port()), d.Data)
					time.Sleep(time.Millisecond)
				}
			}
			if info, ok := s.reader.TryTake(new(kit.Reading)); ok && info.Valid || b.count("security_stale_handshake") == before {
				w.Errorf("took %+v, and counted %v", info, b.Stats().Drops)
			}
		}
		replay()
		s.flows(64)

		a.host.Kill()
		time.Sleep(time.Minute)
		s.reader.TryTake(new(kit.Reading)) // the news that the writer has gone
		replay()
		if b.knows(a) {
			w.Error("a recording has joined the domain")
		}
	})
}

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestUnfinishedHandshakesAreBounded(t *testing.T) {
	const invented, mostWaiting = 1000, 256
	run(t, "", "", func(w *world) {
		a, b := w.member("a"), w.member("b")
		s, nowhere := w.connect(a, b), netip.AddrPortFrom(w.Host().Addr(), 7410)
		var late *node
		before := heapInUse()
		for i := range invented {
			p := builtin.Participant{Prefix: wire.GUIDPrefix{0x80, byte(i >> 8), byte(i)}, Security: []wire.Parameter{{ID: 0x1001, Value: make([]byte, 16)}}}
			w.forge(p.Prefix, nowhere, a, announcement(&p, nowhere, 1))
			time.Sleep(50 * time.Microsecond)
			huge := wire.DataFrag{Data: wire.Data{Attributes: wire.Attributes{Seq: 1}, Payload: make([]byte, 1024)}, First: 1, FragmentSize: 1024, SampleSize: 100 << 10}
			huge.Writer = 0x000201c3
			w.forge(p.Prefix, nowhere, a, huge.Append(nil))
			if i == invented/2 {
				late = w.member("c")
			}
		}
		if grown := heapInUse() - before; grown > 16<<20 || a.count("security_handshake_limit") < invented-mostWaiting || !a.knows(late) {
			w.Errorf("grew by %d bytes, counted %v; the real peer is in: %v", grown, a.Stats().Drops, a.knows(late))
		}
		s.flows(64)
		time.Sleep(time.Minute)
		if a.count("security_handshake_limit")+a.count("security_unfinished_handshake") != invented || heapInUse()-before > 4<<20 {
			w.Errorf("a minute later, %d bytes more and %v", heapInUse()-before, a.Stats().Drops)
		}
		w.reachedLimit(a, "security_handshake_limit")
		w.reachedLimit(a, "security_handshake_size_limit")
	})
}

// stalling is a key whose signatures hang, once it is told to stall.
type stalling struct {
	crypto.Signer
	stall, stalled atomic.Bool
	resume         chan struct{}
}

func (s *stalling) Sign(r io.Reader, digest []byte, o crypto.SignerOpts) ([]byte, error) {
	if s.stall.Load() {
		s.stalled.Store(true)
		<-s.resume
	}
	return s.Signer.Sign(r, digest, o)
}

func TestAHandshakeDoesNotHoldUpEstablishedTraffic(t *testing.T) {
	run(t, "", "", func(w *world) {
		key := &stalling{resume: make(chan struct{})}
		defer close(key.resume)
		busy := w.join(rogue(w.issue(anything("a")), func(c *manager.Config) { key.Signer, c.Identity.Key = c.Identity.Key, key }))
		other := w.member("b")
		time.Sleep(time.Second)
		key.stall.Store(true)
		w.member("c")
		time.Sleep(time.Second)
		began := time.Now()
		w.connect(other, busy).flows(64, 5000)
		if took := time.Since(began); !key.stalled.Load() || took > 30*time.Millisecond {
			w.Errorf("took %v; a signature was under way: %v", took, key.stalled.Load())
		}
	})
}

func TestReplaysDoNotKeepADeadParticipantAlive(t *testing.T) {
	for name, changes := range map[string]string{"default": "", "authentication only": plainTopics + everywhere("NONE", "NONE")} {
		run(t, name, changes, func(w *world) {
			a, b := w.member("a"), w.member("b")
			s := w.connect(a, b)
			time.Sleep(5 * time.Minute)
			recording := w.record()
			s.flows(64)
			time.Sleep(5 * time.Second)
			recorded := recording()
			if matches := s.reader.Status().Matches; matches != 1 {
				w.Fatalf("a living peer was matched %d times", matches)
			}
			a.host.Kill()
			for range 2*b.Diagnose().Peers[0].Lease/time.Second + 1 {
				for _, d := range recorded {
					if d.Sender == a.host && d.Receiver == b.host {
						w.Inject(d.From, b.address(), d.Data)
					}
				}
				time.Sleep(time.Second)
			}
			if b.knows(a) {
				w.Error("it is still there after two leases")
			}
		})
	}
}

func TestHandshakesCannotFloodAThirdParty(t *testing.T) {
	run(t, "", "", func(w *world) {
		a, victim, sent := w.member("a"), netip.AddrPortFrom(w.Host().Addr(), 7410), 0
		w.Tap(func(d *ddstest.Datagram) bool {
			if d.To == victim {
				sent += len(d.Data)
			}
			return true
		})
		for i := range 40 { // with such prefixes, they are sent requests
			p := builtin.Participant{Prefix: wire.GUIDPrefix{0xff, 0xff, 0xff, byte(i)}, Security: []wire.Parameter{{ID: 0x1001, Value: make([]byte, 16)}}}
			w.forge(p.Prefix, victim, a, announcement(&p, victim, 1))
			time.Sleep(time.Millisecond)
		}
		time.Sleep(10 * time.Second)
		w.connect(a, w.member("b")).flows(64)
		time.Sleep(30 * time.Second)
		if sent == 0 || sent > 3<<20 {
			w.Errorf("%d bytes were sent", sent)
		}
		w.reachedLimit(a, "security_handshake_rate_limit")
	})
}
