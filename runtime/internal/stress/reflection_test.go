package stress

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// sparingBystander repeats a provocation for five seconds, and holds what it draws to the documented bound.
func sparingBystander(t *testing.T, prepare func(t *testing.T, s *scene, bystander netip.Addr) (provoke func(round int))) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t, ddstest.NewNetwork(ddstest.Config{}), dds.Limits{})
		bystander, began := s.network.Host().Addr(), time.Now()
		var reflected atomic.Int64
		s.network.Tap(func(d *ddstest.Datagram) bool {
			if d.To.Addr() == bystander && d.From.Addr() == s.victimHost.Addr() {
				reflected.Add(int64(len(d.Data)))
			}
			return true
		})
		provoke := prepare(t, s, bystander)
		for round := range 500 {
			provoke(round)
			time.Sleep(10 * time.Millisecond)
		}
		if bound := int64(25 << 10 * (20 + time.Since(began).Seconds())); reflected.Load() > bound {
			t.Errorf("the bystander was sent %d bytes, and the bound is %d", reflected.Load(), bound)
		}
		s.expectDrops(t, "stranger_rate_limit")
		s.expectFlow(t, 100_000)
	})
}

func TestForgedAcknowledgementsLiftNoLimit(t *testing.T) {
	sparingBystander(t, func(t *testing.T, s *scene, bystander netip.Addr) func(int) {
		kit.Must(kit.NewReadingWriter(s.victim, "bulky", qos.Writer{UserData: make([]byte, 60_000)}))
		s.inject(invented(0, bystander))
		return func(round int) {
			datagram := header(wire.GUIDPrefix{11: 1})
			for _, e := range []wire.Endpoints{
				{Reader: wire.EntityLivelinessReader, Writer: wire.EntityLivelinessWriter},
				{Reader: wire.EntityPublicationsReader, Writer: wire.EntityPublicationsWriter},
			} {
				a := wire.AckNack{Endpoints: e, Count: wire.Count(round + 1), Final: true}
				a.Missing.Base = wire.SequenceNumber(1 + round%3*64)
				for i := range wire.SequenceNumber(round % 65) {
					a.Missing.Add(a.Missing.Base + i)
				}
				datagram = a.Append(datagram)
			}
			s.inject(datagram)
		}
	})
}

func TestRealParticipantCannotAimDataElsewhere(t *testing.T) {
	for name, redirect := range map[string]func(*testing.T, *scene, []wire.Locator){
		"by a reader's address": func(_ *testing.T, s *scene, at []wire.Locator) {
			r := builtin.Subscription{QoS: qos.Reader{Reliability: qos.BestEffort}}
			r.GUID, r.Topic, r.TypeName, r.Unicast = wire.GUID{Prefix: forgedPrefix, Entity: 0x107}, "stream", "Reading", at
			d := wire.Data{Attributes: wire.Attributes{Seq: 1}, Payload: kit.Must(r.Append(nil))}
			d.Writer = wire.EntitySubscriptionsWriter
			s.inject(d.Append(header(forgedPrefix)))
		},
		"by its own address": func(t *testing.T, s *scene, at []wire.Locator) {
			r := kit.Must(kit.NewReadingReader(s.forged, "stream", qos.Reader{Reliability: qos.BestEffort}))
			kit.Check(t, r.WaitMatched(t.Context(), 1))
			synctest.Wait()
			s.forgedHost.Kill()
			p := builtin.Participant{Prefix: forgedPrefix, Version: wire.Version, Vendor: 0x7a64, ZDDS: true, Lease: time.Minute, Endpoints: 0xfc3f}
			p.DiscoveryUnicast, p.DataUnicast = at, at
			d := wire.Data{Attributes: wire.Attributes{Seq: wire.SequenceNumber(time.Now().UnixMilli())<<20 + 1000}, Payload: kit.Must(p.Append(nil))}
			d.Writer = wire.EntitySPDPWriter
			s.inject(d.Append(header(forgedPrefix)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			sparingBystander(t, func(t *testing.T, s *scene, bystander netip.Addr) func(int) {
				w := kit.Must(kit.NewReadingWriter(s.victim, "stream", qos.Writer{}))
				synctest.Wait()
				redirect(t, s, []wire.Locator{wire.UDPLocator(netip.AddrPortFrom(bystander, 53))})
				return func(int) { kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: pattern[:10_000]})) }
			})
		})
	}
}

// withoutLiveliness strikes the liveliness endpoints from every announcement.
func withoutLiveliness(d *ddstest.Datagram) bool {
	if _, set, ok := bytes.Cut(d.Data, []byte{0x58, 0, 4, 0}); ok && bytes.Contains(d.Data, []byte{0, 1, 0, 0xc7, 0, 1, 0, 0xc2}) {
		binary.LittleEndian.PutUint32(set, binary.LittleEndian.Uint32(set)&^uint32(builtin.LivelinessWriter|builtin.LivelinessReader))
	}
	return true
}

func TestRealParticipantsAreNotRationed(t *testing.T) {
	type events func(n *ddstest.Network, writing, reading *ddstest.Host)
	for name, happen := range map[string]events{
		"at once": func(*ddstest.Network, *ddstest.Host, *ddstest.Host) {},
		"after a move": func(_ *ddstest.Network, _, reading *ddstest.Host) {
			reading.SetAddresses("10.0.7.7/16")
			time.Sleep(time.Second)
		},
		"after a lease that one side lost": func(n *ddstest.Network, writing, reading *ddstest.Host) {
			n.Block(reading, writing)
			time.Sleep(15 * time.Second)
			n.Heal()
			time.Sleep(3 * time.Second)
		},
	} {
		for variant, tap := range map[string]func(*ddstest.Datagram) bool{"": func(*ddstest.Datagram) bool { return true }, ", with no liveliness topic": withoutLiveliness} {
			t.Run(name+variant, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					n := ddstest.NewNetwork(ddstest.Config{Routed: true, Link: ddstest.Link{Delay: time.Millisecond}})
					n.Tap(tap)
					writing, reading := n.Host("10.1.0.1/24"), n.Host() // not neighbours, so the challenge decides
					p := kit.Join(t, dds.Config{Network: writing, Peers: []string{reading.Addr().String()}, Logger: quiet})
					w := kit.Must(kit.NewReadingWriter(p, "stream", qos.Writer{}))
					r := kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: reading, Logger: quiet}), "stream", qos.Reader{}))
					kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 1))
					happen(n, writing, reading)
					kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: make([]byte, 4<<20)}))
					_, err := r.Take(kit.Within(t, time.Second), new(kit.Reading))
					kit.Check(t, err)
					if drops := p.Stats().Drops; drops["stranger_rate_limit"]+drops["lost"] != 0 {
						t.Errorf("dropped %v", drops)
					}
				})
			})
		}
	}
}

func TestNeighbourNeedNotPassTheChallenge(t *testing.T) {
	for address, rationed := range map[string]bool{"10.1.0.2/24": false, "10.2.0.2/24": true} {
		synctest.Test(t, func(t *testing.T) {
			n := ddstest.NewNetwork(ddstest.Config{Routed: true})
			livelinessPair := []byte{0, 2, 0, 0xc7, 0, 2, 0, 0xc2}
			n.Tap(func(d *ddstest.Datagram) bool {
				copy(d.Data, bytes.ReplaceAll(d.Data, livelinessPair, []byte{0, 9, 0, 0xc7, 0, 9, 0, 0xc2}))
				return true
			})
			reading := n.Host(address)
			p := kit.Join(t, dds.Config{Network: n.Host("10.1.0.1/24"), Peers: []string{reading.Addr().String()}, Logger: quiet, Linger: -1})
			w := kit.Must(kit.NewReadingWriter(p, "stream", qos.Writer{}))
			r := kit.Must(kit.NewReadingReader(kit.Join(t, dds.Config{Network: reading, Logger: quiet}), "stream", qos.Reader{}))
			kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 1))
			kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: make([]byte, 4<<20)}))
			_, err := r.Take(kit.Within(t, time.Second), new(kit.Reading))
			if withheld := p.Stats().Drops["stranger_rate_limit"]; (err != nil) != rationed || (withheld != 0) != rationed {
				t.Errorf("at %s: %d withheld, and %v", address, withheld, err)
			}
		})
	}
}
