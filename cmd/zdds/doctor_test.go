package main

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestDoctorFindsNothingWrongWithAHealthyDomain(t *testing.T) {
	inLab(t, ddstest.Config{SocketBuffer: 208 << 10}, func(l lab) {
		l.writer("T", qos.Writer{})
		l.writer("T", qos.Writer{Partitions: []string{"apart"}})
		l.reader("T", qos.Reader{})
		l.writer("Lonely", qos.Writer{})
		l.start("doctor").ends(0, "4 participants, 1 compatible pair, 0 problems", "other hosts are found without being listed",
			"used, and hears its own multicast", "208 KiB of 4 MiB wanted", "sysctl -w net.core.rmem_max=4194304", "Note: topic T")
		l.start("doctor", "Lonely").ends(exit.Problems, "it has 1 writer but no reader")
		l.start("doctor", "Missing", "--json").ends(exit.Problems, `"problem":true,"subject":"topic Missing"`)
	})
}

func TestDoctorExplainsEachUnmatchedPair(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.writer("QoS", qos.SensorDataWriter())
		l.reader("QoS", qos.Reader{Reliability: qos.Reliable})
		l.reader("QoS", qos.Reader{Reliability: qos.Reliable})
		l.writer("Apart", qos.Writer{Partitions: []string{"a"}})
		l.reader("Apart", qos.Reader{})
		l.writer("Names", qos.Writer{TypeName: "Other", OmitTypeInformation: true})
		l.reader("Names", qos.Reader{})
		l.writer("Strict", qos.Writer{OmitTypeInformation: true})
		l.reader("Strict", qos.Reader{TypeConsistency: qos.TypeConsistency{RequireTypeInformation: true}})
		l.writer("Keys", qos.Writer{})
		must(dds.NewRawReader(l.join(dds.Config{}), "Keys", dds.RawType{Name: "KeyedSeq"}, qos.Reader{}))
		l.writer("Members", qos.Writer{})
		changed := l.compile("struct KeyedSeq { double seq; @key uint32 keyval; sequence<octet> baggage; };", "KeyedSeq")
		must(dds.NewDynamicReader(l.join(dds.Config{}), "Members", changed, qos.Reader{}))
		l.start("doctor").ends(exit.Problems, "0 compatible pairs, 6 problems", "the reader requires type information",
			"and likewise 1 more pair cause: Reliability: the writer offers BestEffort and the reader requests Reliable mend: set the writer's Reliability to Reliable",
			`the writer is in ["a"] and the reader in the default one`, `the writer's type is "Other" and the reader's is "KeyedSeq"`,
			"one type has a key and the other has none", `cannot be read from the writer's "KeyedSeq": member`)
	})
}

func TestDoctorKnowsWhatEachPeerIsSent(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		ours, theirs := l.join(dds.Config{}), l.join(dds.Config{Vendor: vendors.FastDDS})
		for _, extensibility := range []string{"appendable", "mutable"} {
			typ := l.compile("@"+extensibility+" struct T { long a; };", "T")
			must(dds.NewDynamicWriter(ours, extensibility, typ, qos.Writer{}))
			must(dds.NewDynamicReader(theirs, extensibility, typ, qos.Reader{Representation: qos.XCDR1}))
		}
		l.writer("Sensor", qos.SensorDataWriter())
		l.reader("Sensor", qos.Reader{})
		l.start("doctor").ends(exit.Problems, "2 compatible pairs, 1 problem", "topic mutable", "cannot read mutable types")
	})
}

func TestDoctorAgreesWithTheRuntimeOnTypes(t *testing.T) {
	const same, changed = "struct KeyedSeq { uint32 seq; @key uint32 keyval; sequence<octet> baggage; };", "struct KeyedSeq { @key double keyval; };"
	strict := qos.TypeConsistency{RequireTypeInformation: true}
	for name, c := range map[string]struct {
		idl     string
		reader  qos.Reader
		matches bool
	}{
		"another name":                {idl: same, reader: qos.Reader{TypeName: "Other"}, matches: true},
		"another type":                {idl: changed},
		"another type, by name":       {idl: changed, reader: qos.Reader{OmitTypeInformation: true}, matches: true},
		"a strict reader with a name": {idl: same, reader: qos.Reader{OmitTypeInformation: true, TypeConsistency: strict}},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, ddstest.Config{}, func(l lab) {
				l.writer("T", qos.Writer{})
				r := must(dds.NewDynamicReader(l.join(dds.Config{}), "T", l.compile(c.idl, "KeyedSeq"), c.reader))
				ctx, cancel := context.WithTimeout(l.Context(), time.Minute)
				defer cancel()
				if err := r.WaitMatched(ctx, 1); (err == nil) != c.matches {
					l.Fatalf("waiting for a match gave %v", err)
				}
				if doctor := l.start("doctor", "T"); c.matches {
					doctor.ends(0, "1 compatible pair")
				} else {
					doctor.ends(exit.Problems, "0 compatible pairs")
				}
			})
		})
	}
}

func TestDoctorTellsListedPortsApart(t *testing.T) {
	inLab(t, ddstest.Config{NoMulticast: true}, func(l lab) {
		own, other := l.network.Host("10.0.0.1/16"), l.network.Host("10.0.0.2/16")
		l.join(dds.Config{Network: other, Port: 9000})
		doctor := func(peers string) *call { return l.startWith(&session{network: own}, "doctor", "--peers", peers) }

		doctor("10.0.0.2:9000").ends(0, "1 participant")
		doctor("10.0.0.2:9000,10.0.0.2:9002").ends(exit.Problems, "peer 10.0.0.2:9002 cause: it is silent", "UDP port 9002", "1 problem")
	})
}

func TestDoctorExplainsListedPeers(t *testing.T) {
	inLab(t, ddstest.Config{NoMulticast: true}, func(l lab) {
		own, good, deaf := l.network.Host("10.0.0.1/16"), l.network.Host("10.0.0.2/16"), l.network.Host("10.0.0.3/16")
		l.network.SetName("good", netip.MustParseAddr("10.0.0.2"))
		l.network.Block(own, deaf)
		l.join(dds.Config{Network: good})
		l.join(dds.Config{Network: deaf, Peers: []string{"10.0.0.1"}, Lease: time.Minute})
		time.Sleep(time.Minute)
		doctor := func(args ...string) *call {
			return l.startWith(&session{network: own}, append([]string{"doctor"}, args...)...)
		}

		doctor("--peers", "good", "--discovery", "peers", "-d", "0", "--domain-tag", "x").ends(exit.Problems, "peer good cause: it is silent")
		doctor("--peers", "nowhere").ends(exit.Problems, "peer nowhere cause: the name does not resolve")
		doctor("--peers", "10.0.0.9").ends(exit.Problems, "it is silent", "UDP ports 7400 to 7649", "<ParticipantIndex>auto</ParticipantIndex>")
		doctor("--peers", "10.0.0.3", "--wait", "1m").ends(exit.Problems, "reachable only one way", "10.0.0.3:7410", "1 problem")
		doctor("-d", "1").ends(exit.Problems, "no participant is heard", "UDP ports 7650 to 7899")
		l.network.Heal()
		doctor("--peers", "good,10.0.0.3").ends(0, "2 participants")
	})
}

func TestDoctorDoesNotListEveryPairOfAFleet(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		p := l.join(dds.Config{})
		for robot := range 20 {
			own := []string{fmt.Sprint("robot", robot)}
			must(dds.NewRawWriter(p, "T", dds.RawType{Name: "T"}, qos.Writer{Partitions: own}))
			must(dds.NewRawReader(p, "T", dds.RawType{Name: "T"}, qos.Reader{Partitions: own}))
		}
		if report := l.start("doctor").ends(0, "20 compatible pairs"); strings.Contains(report, "Partition") {
			l.Errorf("pairs that are meant to be apart are listed: %s", report)
		}
	})
}

func TestDoctorFindsAStalledReader(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		w, r := l.writer("T", qos.Writer{}), l.reader("T", qos.Reader{Limits: qos.Limits{Samples: 1}})
		l.check(w.WaitMatched(l.Context(), 1))
		l.write(w, 1, 1)
		l.write(w, 1, 2)
		time.Sleep(time.Minute)
		l.start("doctor").ends(exit.Problems, "reader "+r.GUID().String(), "is stalled", "1 compatible pair, 1 problem")

		r.OnSample(func(*perf.KeyedSeq, dds.SampleInfo) {})
		l.start("doctor").ends(0, "0 problems")
	})
}
