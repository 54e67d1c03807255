package dds_test

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// batchOf returns a DATA_BATCH of a writer's first samples.
func batchOf(w entity, readings ...kit.Reading) []byte {
	le := binary.LittleEndian
	var infos, samples []byte
	for _, r := range readings {
		payload := kit.Must(cdr.Marshal(&r, cdr.XCDR1))[4:]
		infos, samples = le.AppendUint32(append(infos, 0, 8, 8, 0), uint32(len(payload))), append(samples, payload...)
	}
	b := binary.BigEndian.AppendUint32([]byte{0, 0, 32, 0, 7: 0}, uint32(kit.WireGUID(w).Entity))
	for _, word := range []int{0, 1, 0, 1, len(readings) - 1, len(readings), len(infos)} {
		b = le.AppendUint32(b, uint32(word))
	}
	b = append(append(append(b, infos...), 0, 1, 0, 0), samples...)
	return append(wire.AppendSubmessageHeader(nil, wire.KindDataBatch, 0, len(b)), b...)
}

func TestBatchesAreReadOrReported(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writerIn(l.join(dds.Config{Vendor: vendors.Connext}), qos.Writer{})
		bestEffort, reliable := l.reader(qos.Reader{Reliability: qos.BestEffort}), l.reader(qos.Reader{Reliability: qos.Reliable})
		batch := batchOf(w, kit.Reading{Sensor: 1, Seq: 7}, kit.Reading{Sensor: 2, Seq: 8})
		l.forge(w, bestEffort, batch)
		l.forge(w, reliable, batch)
		all := takeAll(bestEffort)
		equal(l, len(all), 2)
		equal(l, [2]uint32{all[0].Value.Seq, all[1].Value.Seq}, [2]uint32{7, 8})
		equal(l, reliable.Stats().Drops["reliable_batch"], 2)
		l.mentions(l.log.String(), "turn batching off")
		l.mentions(l.participant(reliable).Diagnose().String(), "turn batching off")
	})
}

func TestUnknownSubmessagesAreCounted(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writerIn(l.join(dds.Config{Vendor: vendors.FastDDS}), qos.Writer{}), l.reader(qos.Reader{})
		const statistics = 0x80
		for _, kind := range []wire.SubmessageKind{statistics, wire.KindPad, wire.KindDataBatch, wire.KindReceipt, 0x99} {
			l.forge(w, r, append(wire.AppendSubmessageHeader(nil, kind, 0, 4), 1, 2, 3, 4))
		}
		equal(l, l.participant(r).Stats().Drops["unknown_submessage"], 3)
		l.mentions(l.log.String(), "cannot read", "kind=0x18")
	})
}

func TestPingIsNotMalformed(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		peer, _ := l.participant(w).LookupParticipant(r.GUID())
		l.net.Inject(netip.AddrPortFrom(l.host(w).Addr(), 7411), peer.Route.Address, []byte("RTPS\x02\x03\x01\x01NDDSPING"))
		l.settle()
		equal(l, l.participant(r).Stats().Drops["malformed_packet"], 0)
	})
}

func isFrom(writer wire.EntityID) func(*wire.Submessage) bool {
	return func(s *wire.Submessage) bool {
		var d wire.Data
		return s.Kind == wire.KindData && d.Parse(s) == nil && d.Writer == writer
	}
}

func TestAnnouncementsGoToTheSPDPPortOfOpenDDS(t *testing.T) {
	inLab(t, func(l *lab) {
		const port = 40001
		var announcements atomic.Int32
		ours := l.host(l.join(dds.Config{}))
		remove := l.net.Tap(func(d *ddstest.Datagram) bool {
			if !has(d, isFrom(wire.EntitySPDPWriter)) {
				return true
			}
			if d.Sender != ours && d.Receiver == ours {
				go l.net.Inject(netip.AddrPortFrom(d.From.Addr(), port), netip.AddrPortFrom(ours.Addr(), 7410), d.Data)
				return false
			}
			if d.To.Port() == port {
				announcements.Add(1)
			}
			return true
		})
		defer remove()
		l.join(dds.Config{Vendor: vendors.OpenDDS})
		l.wait(10 * time.Second)
		equal(l, announcements.Load() > 3, true)
	})
}

func TestBestEffortLivelinessReaderIsSentAssertions(t *testing.T) {
	inLab(t, func(l *lab) {
		var assertions atomic.Int32
		w := l.writer(qos.Writer{Lease: time.Second})
		ours := l.host(w)
		l.net.Tap(func(d *ddstest.Datagram) bool {
			if d.Sender == ours && has(d, isFrom(wire.EntityLivelinessWriter)) {
				assertions.Add(1)
			}
			if d.Sender != ours { // the endpoints' QoS takes the domain's place, and that reader never answers
				d.Data = bytes.ReplaceAll(d.Data, []byte{0x0f, 0, 4, 0, 0, 0, 0, 0}, []byte{0x77, 0, 4, 0, 1, 0, 0, 0})
				d.Data = bytes.ReplaceAll(d.Data, []byte{0, 2, 0, 0xc7, 0, 2, 0, 0xc2}, []byte{0, 9, 0, 0xc7, 0, 9, 0, 0xc2})
			}
			return true
		})
		l.readerIn(l.join(dds.Config{Vendor: vendors.Connext}), qos.Reader{})
		l.wait(10 * time.Second)
		equal(l, assertions.Load() >= 10, true)
	})
}

func TestAnnouncementsByIPv4ShowOtherVendorsNoIPv6(t *testing.T) {
	inLab(t, func(l *lab) {
		shown := map[bool]*atomic.Int32{false: {}, true: {}} // by whether it came by IPv4
		l.net.Tap(func(d *ddstest.Datagram) bool {
			for _, id := range []byte{0x31, 0x32, 0x33} {
				if bytes.Contains(d.Data, []byte{id, 0, wire.LocatorSize, 0, byte(wire.LocatorUDPv6), 0, 0, 0}) {
					shown[d.To.Addr().Is4()].Add(1)
				}
			}
			return true
		})
		for _, n := range []string{"1", "2"} {
			kit.Join(l, dds.Config{Network: l.net.Host("10.9.0."+n+"/24", "fd09::"+n+"/64")})
		}
		l.wait(5 * time.Second)
		equal(l, shown[true].Load(), 0)
		equal(l, shown[false].Load() > 0, true)
	})
}

// The reader fails the first challenge, as those of OpenDDS and Dust DDS do, while small samples use up the allowance.
func TestBusyWriterDoesNotStarveTheChallenge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{Routed: true, Link: ddstest.Link{Delay: 50 * time.Millisecond}})
		n.Tap(func(d *ddstest.Datagram) bool {
			has(d, func(s *wire.Submessage) bool {
				var a wire.AckNack
				if s.Kind == wire.KindAckNack && a.Parse(s) == nil && a.Writer == wire.EntityLivelinessWriter && a.Missing.Base == 1 && !a.Missing.Empty() {
					s.Body[20] ^= 1
				}
				return false
			})
			return true
		})
		p := kit.Join(t, dds.Config{Network: n.Host("10.1.0.1/24"), Peers: []string{"10.2.0.1"}, Logger: slog.New(slog.DiscardHandler)})
		w := kit.Must(kit.NewReadingWriter(p, "t", qos.Writer{}))
		r := kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: n.Host("10.2.0.1/24")}), "t", qos.Reader{Reliability: qos.BestEffort}))
		var before uint64
		for i := range 20_000 {
			if i == 15_000 {
				before = r.Stats().Samples
			}
			kit.Check(t, w.Write(t.Context(), sensor(1)))
			time.Sleep(200 * time.Microsecond)
		}
		if withheld, got := p.Stats().Drops["stranger_rate_limit"], r.Stats().Samples-before; withheld == 0 || got < 4990 {
			t.Errorf("%d of the last 5000 samples arrived, and %d were withheld in all", got, withheld)
		}
	})
}

func TestNumberThatIsAcknowledgedUnwrittenIsNotUsed(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{})
		openDDS := l.readerIn(l.join(dds.Config{Vendor: vendors.OpenDDS}), qos.Reader{})
		readers := []readingReader{openDDS, l.reader(qos.Reader{}), l.reader(qos.Reader{Reliability: qos.BestEffort})}
		early := wire.AckNack{
			Endpoints: wire.Endpoints{Reader: kit.WireGUID(openDDS).Entity, Writer: kit.WireGUID(w).Entity},
			Missing:   wire.SequenceNumberSet{Base: 2}, Count: 1000, Final: true,
		}
		l.forge(openDDS, w, early.Append(nil))
		id := kit.Must(w.WriteWith(l.Context(), &kit.Reading{Seq: 7}, dds.WriteOptions{}))
		l.ok(w.WaitAcked(kit.Within(l, time.Minute)))
		l.settle()
		equal(l, id.Sequence, 2)
		for _, r := range readers {
			equal(l, len(takeAll(r)), 1)
			equal(l, r == openDDS || r.Status().SamplesLost == 0, true) // that one has not really acknowledged 1
		}
	})
}
