package dds_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestUserDataThatNoDatagramHoldsIsRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		p, other := l.join(dds.Config{UserData: make([]byte, 60_000)}), l.join(dds.Config{})
		l.settle()
		seen, _ := other.LookupParticipant(p.GUID())
		equal(l, len(seen.UserData), 60_000)
		l.fails(p.SetUserData(make([]byte, 65_400)), nil, "too large", "UserData")
		_, err := dds.NewParticipant(dds.Config{Network: l.net.Host(), UserData: make([]byte, 65_400)})
		l.fails(err, nil, "too large", "UserData")
	})
}

func TestFarSequenceNumbersTakeBoundedMemory(t *testing.T) {
	const writers, far = 200, 60_000
	for name, submessage := range map[string]func(wire.Endpoints) []byte{
		"gap": func(e wire.Endpoints) []byte {
			return (&wire.Gap{Endpoints: e, Start: far, List: wire.SequenceNumberSet{Base: far + 1}}).Append(nil)
		},
		"data": func(e wire.Endpoints) []byte {
			return (&wire.Data{Endpoints: e, Attributes: wire.Attributes{Seq: far}, Payload: []byte{0, 1, 0, 0}}).Append(nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				p, r := l.join(dds.Config{}), l.reader(qos.Reader{})
				var all []readingWriter
				for range writers {
					all = append(all, kit.Must(kit.NewReadingWriter(p, "readings", qos.Writer{})))
				}
				l.settle()
				before := liveHeap()
				for _, w := range all {
					l.forge(w, r, submessage(wire.Endpoints{Writer: kit.WireGUID(w).Entity}))
				}
				if grown := liveHeap() - before; grown > 10<<20 {
					l.Errorf("%d short packets took %d bytes", writers, grown)
				}
				l.write(all[writers-1], 1, 1)
				l.takes(r, "1:1")
			})
		})
	}
}

// fragmentOf is the second fragment of a sample, without the rest.
func fragmentOf(w entity, seq wire.SequenceNumber, size uint32) []byte {
	f := wire.DataFrag{First: 2, FragmentSize: 1024, SampleSize: size}
	f.Writer, f.Seq, f.Payload = kit.WireGUID(w).Entity, seq, make([]byte, 1024)
	return f.Append(nil)
}

func TestEachLimitIsCountedAndLoggedOnceAtOnce(t *testing.T) {
	announce := func(l *lab, w, r entity, addresses int) {
		p := builtin.Participant{Prefix: wire.GUIDPrefix{1}, Version: wire.Version, Lease: time.Minute, Endpoints: 0x3f}
		for i := range addresses {
			p.DiscoveryUnicast = append(p.DiscoveryUnicast, wire.UDPLocator(netip.AddrPortFrom(netip.MustParseAddr("10.0.9.9"), uint16(1000+i))))
		}
		l.forge(w, r, (&wire.Data{Endpoints: wire.Endpoints{Writer: wire.EntitySPDPWriter}, Attributes: wire.Attributes{Seq: 1}, Payload: kit.Must(p.Append(nil))}).Append(nil))
	}
	early := func(l *lab, w readingWriter, r readingReader) {
		for seq := range wire.SequenceNumber(4) {
			l.forge(w, r, fragmentOf(w, 2+seq, 4000))
		}
	}
	for name, c := range map[string]struct {
		limits          dds.Limits
		counter, logged string
		exceed          func(*lab, readingWriter, readingReader)
	}{
		"a sample taken": {dds.Limits{SampleSize: 3000}, "sample_too_large", "Limits.SampleSize", early},
		"a sample written": {dds.Limits{SampleSize: 3000}, "sample_too_large", "Limits.SampleSize", func(l *lab, _ readingWriter, r readingReader) {
			w := kit.Must(kit.NewReadingWriter(l.participant(r), "other", qos.Writer{}))
			for _, size := range []int{4000, 40_000} {
				l.fails(w.Write(l.Context(), &kit.Reading{Data: make([]byte, size)}), dds.ErrTooLarge)
			}
		}},
		"reassembly":           {dds.Limits{ReassemblyBytes: 9000}, "reassembly_limit", "Limits.ReassemblyBytes", early},
		"samples out of order": {dds.Limits{OutOfOrderSamples: 2}, "out_of_order_limit", "OutOfOrderSamples", early},
		"bytes out of order":   {dds.Limits{OutOfOrderBytes: 9000}, "out_of_order_limit", "OutOfOrderBytes", early},
		"participants": {dds.Limits{Participants: 1}, "participant_limit", "Limits.Participants", func(l *lab, w readingWriter, r readingReader) {
			announce(l, w, r, 1)
		}},
		"endpoints": {dds.Limits{Endpoints: 1}, "endpoint_limit", "Limits.Endpoints", func(l *lab, w readingWriter, _ readingReader) {
			kit.Must(kit.NewReadingWriter(l.participant(w), "other", qos.Writer{}))
		}},
		"addresses": {dds.Limits{}, "locator_limit", "too many addresses", func(l *lab, w readingWriter, r readingReader) {
			announce(l, w, r, 33)
		}},
		"strangers": {dds.Limits{StrangerRate: 4096}, "stranger_rate_limit", "Limits.StrangerRate", func(l *lab, w readingWriter, r readingReader) {
			announce(l, w, r, 1)
			for count := range wire.Count(200) {
				h := wire.Heartbeat{Endpoints: wire.Endpoints{Writer: wire.EntityPublicationsWriter}, First: 1, Count: count + 1}
				peer, _ := l.participant(w).LookupParticipant(r.GUID())
				l.net.Inject(peer.Route.Address, peer.Route.Address, h.Append((&wire.Header{Version: wire.Version, Prefix: wire.GUIDPrefix{1}}).Append(nil)))
				l.wait(0)
			}
		}},
		"events": {dds.Limits{}, "event_queue_full", "events come faster", func(l *lab, w readingWriter, r readingReader) {
			l.drain(r)
			for i := range 1100 {
				l.ok(w.SetQoS(qos.Writer{Partitions: []string{"", "other"}[i%2:][:1]}))
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w, r := l.writer(qos.Writer{}), l.readerIn(l.join(dds.Config{Limits: c.limits}), qos.Reader{})
				equal(l, l.participant(r).Stats().Drops[c.counter], 0)
				c.exceed(l, w, r)
				l.wait(0)
				if l.participant(r).Stats().Drops[c.counter] == 0 || strings.Count(l.log.String(), c.logged) != 1 {
					l.Errorf("counted %v, and logged:\n%s", l.participant(r).Stats().Drops, l.log.String())
				}
			})
		})
	}
}
