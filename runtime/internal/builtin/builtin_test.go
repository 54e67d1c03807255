package builtin

import (
	"encoding/hex"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

var (
	prefix = wire.GUIDPrefix{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	ours   = wire.Header{Version: wire.Version, Vendor: vendors.ZDDS}
)

func loopback(ports ...uint16) (locators []wire.Locator) {
	for _, port := range ports {
		locators = append(locators, wire.UDPLocator(netip.AddrPortFrom(netip.IPv6Loopback(), port)))
	}
	return locators
}

func everything(order wire.ByteOrder) (*Participant, *Publication, *Subscription) {
	security := []wire.Parameter{{ID: 0x1001, Value: []byte{1, 2, 3, 4}}, {ID: 0x1007, Value: []byte{5, 6, 7, 8}}}
	endpoint := Endpoint{
		GUID: wire.GUID{Prefix: prefix, Entity: 0x102}, Topic: "topic", TypeName: "a::Type", Unicast: loopback(1, 2), Multicast: loopback(3),
		Order: order, TypeInformation: []byte{1, 1, 1, 1}, PrivateTypeInformation: []byte{2, 2, 2, 2}, Security: security,
	}
	participant := &Participant{
		Prefix: prefix, Version: wire.Version, Vendor: vendors.ZDDS, ZDDS: true, Domain: 5, DomainTag: "tag",
		Lease: wire.Infinite, Endpoints: ParticipantWriter | TopicsReader, Name: "name", UserData: []byte{9},
		Addresses: transport.Addresses{
			DiscoveryUnicast: loopback(1, 2), DiscoveryMulticast: loopback(3), DataUnicast: loopback(4), DataMulticast: loopback(5),
			SharedMemory: []byte("shm"),
		},
		Properties: []Property{{"a", ""}, {"bc", "def"}}, Order: order, Security: security,
	}
	publication := &Publication{endpoint, qos.Writer{
		Reliability: qos.BestEffort, Durability: qos.TransientLocal, History: qos.KeepAll, Deadline: 1, Lifespan: 2, LatencyBudget: 3,
		Liveliness: qos.ManualByTopic, Ownership: qos.Exclusive, Strength: -5, DestinationOrder: qos.BySource,
		Presentation: qos.Presentation{Scope: qos.GroupScope, Coherent: true}, Partitions: []string{"", "é*"},
		UserData: []byte{1}, TopicData: []byte{2, 2}, GroupData: []byte{3, 3, 3}, Representation: qos.XCDR2, Layout: qos.FastDDS3Layout,
	}, qos.XCDR1 | qos.XCDR2, durable.Lineage{Seal: durable.Seal{1, 15: 2}, Predecessors: []durable.Predecessor{
		{SampleIdentity: wire.SampleIdentity{Writer: endpoint.GUID, Seq: 1<<40 + 5}, Proof: durable.Proof{3, 15: 4}},
	}}}
	subscription := &Subscription{endpoint, qos.Reader{
		Durability: qos.Persistent, History: qos.KeepLast(7), Deadline: time.Hour, MinSeparation: 999_999_999, Lease: 4,
		Filter:   qos.Where("a = %0 OR b = %1", 1, "é"),
		UserData: []byte{1}, TopicData: []byte{2, 2}, GroupData: []byte{3, 3, 3}, Representation: qos.XCDR1 | qos.XCDR2,
		TypeConsistency: qos.TypeConsistency{DisallowCoercion: true, CheckStringBounds: true, PreventWidening: true},
	}, true, false, false}
	return participant, publication, subscription
}

func TestRoundTripKeepsNoInput(t *testing.T) {
	for _, order := range []wire.ByteOrder{wire.LittleEndian, wire.BigEndian} {
		p, w, r := everything(order)
		payloads := [][]byte{must(p.Append(nil)), must(p.AppendList(nil)), must(w.Append(nil)), must(r.Append(nil))}
		gotP, gotList := must(ParseParticipant(payloads[0], ours, local)), must(ParseParticipantList(payloads[1], order, ours, local))
		gotW, gotR := must(ParsePublication(payloads[2], p)), must(ParseSubscription(payloads[3], p))
		same(t, must(ParseKey(payloads[0])), p.GUID())
		for _, payload := range payloads {
			clear(payload)
		}
		same(t, gotP, p)
		same(t, gotList, p)
		same(t, gotW, w)
		same(t, gotR, r)
	}
}

func unhex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }

const (
	endpointHex = "00020000 005a0010 0102030405060708090a0b0c 00000102 00500010 0102030405060708090a0b0c 000001c1" +
		"00050008 00000002 74000000 00070008 00000003 54790000"
	sentinelHex = "00010000"
)

func TestBytes(t *testing.T) {
	w := Publication{
		Endpoint: Endpoint{GUID: wire.GUID{Prefix: prefix, Entity: 0x102}, Topic: "t", TypeName: "Ty", Order: wire.BigEndian},
		QoS:      qos.Writer{Deadline: 1500 * time.Millisecond, Partitions: []string{"a", "bc"}, Representation: qos.XCDR2},
	}
	same(t, must(w.Append(nil)), unhex(endpointHex+"001a000c 00000002 7fffffff ffffffff 001d0004 00000000 00230008 00000001 80000000"+
		"00290014 00000002 00000002 61000000 00000003 62630000 00730008 00000001 00020000"+sentinelHex))
	same(t, AppendKey(nil, w.GUID), unhex("00030000 5a001000 0102030405060708090a0b0c 00000102 01000000"))
	same(t, Assertion{prefix, AssertManualByParticipant}.Append(nil), unhex("00010000 0102030405060708090a0b0c 00000002 00000000"))
}

func subscriptionWith(parameters string) (*Subscription, error) {
	return ParseSubscription(unhex(endpointHex+parameters+sentinelHex), local)
}

func TestOtherVendorsForms(t *testing.T) {
	same(t, must(subscriptionWith("00230008 00000000 00000000")).QoS.Deadline, 1)
	same(t, must(subscriptionWith("00730004 00000000")).QoS.Representation, qos.XCDR1)
	same(t, must(subscriptionWith("00730008 00000002 00020063")).QoS.Representation, qos.XCDR2|qos.UnknownRepresentation)
	same(t, must(subscriptionWith("00740004 00010000")).QoS.TypeConsistency, qos.TypeConsistency{})
	same(t, must(subscriptionWith("00000004 ffffffff 00990000 c0010004 ffffffff")).Topic, "t")
	same(t, must(ParsePublication(unhex(endpointHex+"00730008 00000002 00020000"+sentinelHex), local)).QoS.Representation, qos.XCDR2)
}

func TestMalformed(t *testing.T) {
	for name, parameter := range map[string]string{
		"Reliability": "001a000c 00000000 00000000 00000000",
		"Durability":  "001d0004 00000100",
		"Deadline":    "00230008 ffffffff 00000000",
		"Liveliness":  "001b0004 00000000",
		"Partitions":  "00290004 7fffffff",
		"UserData":    "002c0008 ffffffff 00000000",
		"type name":   "00070008 00000004 61626364",
		"locator":     "002f0004 00000001",
		"topic name":  "00050004 00000000",
		"truncated":   "00990100",
	} {
		if _, err := subscriptionWith(parameter); !errors.Is(err, wire.ErrMalformed) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := subscriptionWith("40990000"); !errors.Is(err, ErrUnintelligible) {
		t.Errorf("a must-understand parameter gave %v", err)
	}
	for _, payload := range []string{"", "00010000 01000000", "00020000" + sentinelHex} {
		_, participantErr := ParseParticipant(unhex(payload), ours, local)
		_, keyErr := ParseKey(unhex(payload))
		_, assertionErr := ParseAssertion(unhex(payload))
		if slices.Contains([]error{participantErr, keyErr, assertionErr}, nil) {
			t.Errorf("%q gave %v, %v and %v", payload, participantErr, keyErr, assertionErr)
		}
	}
}

func TestOurParametersNeedOurVendorID(t *testing.T) {
	p, w, _ := everything(wire.LittleEndian)
	foreign := must(ParseParticipant(must(p.Append(nil)), ours, &Participant{Vendor: 0x7001}))
	got := must(ParsePublication(must(w.Append(nil)), foreign))
	if foreign.ZDDS || foreign.SharedMemory != nil || got.PrivateTypeInformation != nil || got.QoS.Layout != qos.StandardLayout {
		t.Errorf("read vendor parameters of another vendor: %+v %+v", foreign, got)
	}
}

func TestProductVersionChoosesQuirks(t *testing.T) {
	payload := unhex("00020000 00500010 0102030405060708090a0b0c 000001c1 80000004 03060200" + sentinelHex)
	same(t, must(ParseParticipant(payload, wire.Header{Vendor: vendors.FastDDS}, local)).Quirks().Layout, qos.FastDDS3Layout)
	same(t, must(ParseParticipant(payload, wire.Header{Vendor: vendors.Cyclone}, local)).Product, vendors.ProductVersion{})
}

func TestFastDDSOnCDR2IsToldByItsNetworkConfiguration(t *testing.T) {
	const network, version = "80070004 00000001", "80000004 03060200"
	for parameters, want := range map[string]vendors.ProductVersion{
		"": {}, network: vendors.FastDDSOnCDR2, network + version: {3, 6, 2}, version + network: {3, 6, 2},
	} {
		payload := unhex("00020000 00500010 0102030405060708090a0b0c 000001c1" + parameters + sentinelHex)
		p := must(ParseParticipant(payload, wire.Header{Vendor: vendors.FastDDS}, local))
		same(t, p.Product, want)
		same(t, p.Quirks().Lacks == 0 && p.Quirks().Layout == qos.FastDDS3Layout, parameters != "")
	}
}

func TestTooLarge(t *testing.T) {
	_, w, _ := everything(wire.LittleEndian)
	w.QoS.UserData = make([]byte, wire.MaxParameterSize-4)
	same(t, must(ParsePublication(must(w.Append(nil)), local)), w)
	w.QoS.UserData = append(w.QoS.UserData, 0)
	if _, err := w.Append(nil); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "UserData") {
		t.Errorf("got %v", err)
	}
}

func TestEndpointSetNames(t *testing.T) {
	same(t, EndpointSet(1|1<<7|1<<11|1<<22|1<<25|1<<29).String(),
		"participant-writer,bit-7,liveliness-reader,stateless-writer,volatile-secure-reader,topics-reader")
	same(t, LivelinessReader|StatelessWriter|VolatileSecureReader|TopicsReader, 1<<11|1<<22|1<<25|1<<29)
}

// settles checks that what parse accepts is written in a form that reads back and writes the same.
func settles[T interface{ Append([]byte) ([]byte, error) }](t *testing.T, payload []byte, parse func([]byte) (T, error)) {
	v, err := parse(payload)
	if err != nil {
		return
	}
	if written, err := v.Append(nil); !errors.Is(err, ErrTooLarge) {
		same(t, must(must(parse(written)).Append(nil)), written)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/*.bin")) {
		f.Add(must(os.ReadFile(name)))
	}
	p, w, r := everything(wire.BigEndian)
	f.Add(must(p.Append(nil)))
	f.Add(must(w.Append(nil)))
	f.Add(must(r.Append(nil)))
	f.Fuzz(func(t *testing.T, payload []byte) {
		_, _ = ParseKey(payload)
		_, _ = ParseAssertion(payload)
		settles(t, payload, func(b []byte) (*Participant, error) { return ParseParticipant(b, ours, local) })
		settles(t, payload, func(b []byte) (*Publication, error) { return ParsePublication(b, local) })
		settles(t, payload, func(b []byte) (*Subscription, error) { return ParseSubscription(b, local) })
	})
}
