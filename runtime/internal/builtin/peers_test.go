package builtin

import (
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// testdata holds payloads captured from Cyclone DDS 0.10.2 and Fast DDS 2.9.1, in domain 3
// on a host named robot1. The expected values are what those programs were told to announce.

var local = &Participant{Vendor: vendors.ZDDS, Domain: 77, ZDDS: true}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func captured(name string) []byte { return must(os.ReadFile("testdata/" + name + ".bin")) }

func capturedParticipant(peer string, vendor wire.VendorID) *Participant {
	return must(ParseParticipant(captured(peer+"-participant"), wire.Header{Vendor: vendor}, local))
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestCycloneParticipant(t *testing.T) {
	p := capturedParticipant("cyclone", vendors.Cyclone)
	same(t, p.Version.String(), "2.1")
	same(t, p.Domain, 3)
	same(t, p.Lease, 10*time.Second)
	same(t, string(p.UserData), "hello")
	same(t, p.Property(vendors.HostProperties...), "robot1")
	same(t, p.DiscoveryMulticast, []wire.Locator{wire.UDPLocator(netip.AddrPortFrom(wire.DiscoveryGroup, 8150))})
	same(t, p.Endpoints.Has(PublicationsWriter|SubscriptionsReader|LivelinessWriter|TypeReplyReader), true)
	same(t, p.Quirks().BareKeys, true)
	same(t, must(ParseKey(captured("cyclone-goodbye"))), p.GUID())
	same(t, AppendKey(nil, p.GUID()), captured("cyclone-goodbye"))
	same(t, must(ParseAssertion(captured("cyclone-assertion"))), Assertion{p.Prefix, AssertAutomatic})
}

func TestCycloneEndpoints(t *testing.T) {
	p := capturedParticipant("cyclone", vendors.Cyclone)
	w := must(ParsePublication(captured("cyclone-default-writer"), p))
	same(t, w.QoS, qos.Writer{Reliability: qos.Reliable, MaxBlockingTime: 100 * time.Millisecond, Representation: qos.XCDR1})
	same(t, w.Topic+" "+w.TypeName, "Probes Probe")
	same(t, w.GUID.Prefix, p.Prefix)
	same(t, int(w.Order.Uint32(w.TypeInformation)), len(w.TypeInformation)-4) // its DHEADER
	same(t, must(ParseKey(captured("cyclone-default-writer"))), w.GUID)
	same(t, must(ParseSubscription(captured("cyclone-default-reader"), p)).QoS,
		qos.Reader{Reliability: qos.BestEffort, Representation: qos.XCDR1 | qos.XCDR2})

	same(t, must(ParsePublication(captured("cyclone-writer"), p)).QoS, qos.Writer{
		Reliability: qos.Reliable, Durability: qos.TransientLocal, History: qos.KeepLast(4), MaxBlockingTime: 250 * time.Millisecond,
		Deadline: 1100 * time.Millisecond, Lifespan: 5 * time.Second, LatencyBudget: 7 * time.Millisecond,
		Liveliness: qos.ManualByTopic, Lease: 2300 * time.Millisecond, Ownership: qos.Exclusive, Strength: -9,
		DestinationOrder: qos.BySource, Presentation: qos.Presentation{Scope: qos.TopicScope, Ordered: true},
		Partitions: []string{"a", "lab*"}, UserData: []byte("u"), Representation: qos.XCDR1,
	})
	same(t, must(ParseSubscription(captured("cyclone-reader"), p)).QoS, qos.Reader{
		Reliability: qos.Reliable, Durability: qos.TransientLocal, History: qos.KeepLast(4),
		Deadline: 1100 * time.Millisecond, MinSeparation: 30 * time.Millisecond, LatencyBudget: 7 * time.Millisecond,
		Liveliness: qos.ManualByTopic, Lease: 2300 * time.Millisecond, Ownership: qos.Exclusive,
		DestinationOrder: qos.BySource, Presentation: qos.Presentation{Scope: qos.TopicScope, Ordered: true},
		Partitions: []string{"a", "lab*"}, UserData: []byte("u"), Representation: qos.XCDR1 | qos.XCDR2,
		TypeConsistency: qos.TypeConsistency{CheckSequenceBounds: true, IgnoreMemberNames: true, RequireTypeInformation: true},
	})
}

func TestFastDDS(t *testing.T) {
	p := capturedParticipant("fastdds", vendors.FastDDS)
	same(t, p.Name, "probe")
	same(t, p.Host(), "robot1")
	same(t, p.Domain, local.Domain) // it announces none
	same(t, p.Lease, 20*time.Second)
	same(t, must(ParseAssertion(captured("fastdds-assertion"))), Assertion{p.Prefix, AssertManualByParticipant})

	w := must(ParsePublication(captured("fastdds-writer"), p))
	same(t, w.Unicast, p.DataUnicast)
	same(t, w.QoS, qos.Writer{
		Reliability: qos.Reliable, Durability: qos.TransientLocal, MaxBlockingTime: 100 * time.Millisecond, Deadline: 1100 * time.Millisecond,
		Liveliness: qos.ManualByParticipant, Lease: 2300 * time.Millisecond, Partitions: []string{"a", "lab*"},
		Representation: qos.XCDR1, Layout: qos.FastDDS2Layout,
	})
	same(t, must(ParseSubscription(captured("fastdds-default-reader"), p)).QoS,
		qos.Reader{Reliability: qos.BestEffort, Representation: qos.XCDR1, Layout: qos.FastDDS2Layout})
}
