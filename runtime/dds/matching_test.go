package dds_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// TestRequestOffer has a row for each offer and a column for each request.
func TestRequestOffer(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		policy   qos.Policy
		offers   []qos.Writer
		requests []qos.Reader
		table    string
	}{
		{qos.PolicyReliability, []qos.Writer{{Reliability: qos.BestEffort}, {}}, []qos.Reader{{Reliability: qos.BestEffort}, {}, {Reliability: qos.Reliable}}, "yy- yyy"},
		{qos.PolicyDurability, []qos.Writer{{}, {Durability: qos.TransientLocal}},
			[]qos.Reader{{}, {Durability: qos.TransientLocal}, {Durability: qos.Transient}, {Durability: qos.Persistent}}, "y--- yy--"},
		{qos.PolicyDeadline, []qos.Writer{{}, {Deadline: s}, {Deadline: s + 1}}, []qos.Reader{{}, {Deadline: s}, {Deadline: s + 1}}, "y-- yyy y-y"},
		{qos.PolicyLatencyBudget, []qos.Writer{{}, {LatencyBudget: s}}, []qos.Reader{{}, {LatencyBudget: s - 1}, {LatencyBudget: s}}, "yyy --y"},
		{qos.PolicyLiveliness, []qos.Writer{{}, {Liveliness: qos.ManualByParticipant}, {Liveliness: qos.ManualByTopic}},
			[]qos.Reader{{}, {Liveliness: qos.ManualByParticipant}, {Liveliness: qos.ManualByTopic}}, "y-- yy- yyy"},
		{qos.PolicyLiveliness, []qos.Writer{{}, {Lease: s}, {Lease: 2 * s}}, []qos.Reader{{}, {Lease: s}, {Lease: 2 * s}}, "y-- yyy y-y"},
		{qos.PolicyOwnership, []qos.Writer{{}, {Ownership: qos.Exclusive}}, []qos.Reader{{}, {Ownership: qos.Exclusive}}, "y- -y"},
		{qos.PolicyDestinationOrder, []qos.Writer{{}, {DestinationOrder: qos.BySource}}, []qos.Reader{{}, {DestinationOrder: qos.BySource}}, "y- yy"},
		{qos.PolicyPresentation, []qos.Writer{{}, {Presentation: qos.Presentation{Scope: qos.TopicScope}}},
			[]qos.Reader{{}, {Presentation: qos.Presentation{Scope: qos.TopicScope}}, {Presentation: qos.Presentation{Scope: qos.GroupScope}}}, "y-- yy-"},
		{qos.PolicyDataRepresentation, []qos.Writer{{}, {Representation: qos.XCDR1}, {Representation: qos.XCDR2}},
			[]qos.Reader{{}, {Representation: qos.XCDR1}, {Representation: qos.XCDR2}}, "yyy yy- y-y"},
	} {
		t.Run(c.policy.String(), func(t *testing.T) {
			inLab(t, func(l *lab) {
				from, to := l.join(dds.Config{}), l.join(dds.Config{})
				for i, row := range strings.Fields(c.table) {
					for j, request := range c.requests {
						l.Logf("offer %d, request %d", i, j)
						w, r := l.writerIn(from, c.offers[i]), l.readerIn(to, request)
						checkStanding(l, w, r, row[j] == 'y', c.policy)
						l.ok(r.Close())
						l.ok(w.Close())
					}
				}
			})
		})
	}
}

func checkStanding(l *lab, w readingWriter, r readingReader, match bool, policy qos.Policy) {
	l.write(w, 1, 1)
	kind, want, samples := dds.Matched, dds.Status{Matches: 1}, "1:1"
	if !match {
		kind, want, samples = dds.IncompatibleQoS, dds.Status{IncompatibleQoS: 1, IncompatiblePolicies: map[qos.Policy]int64{policy: 1}}, ""
	}
	l.takes(r, samples)
	equal(l, w.Status().Status, want)
	equal(l, r.Status().Status, want)
	offered, requested := l.events(w, kind), l.events(r, kind)
	equal(l, offered.Subscription.GUID, r.GUID())
	equal(l, requested.Publication.GUID, w.GUID())
	equal(l, offered.Mismatches, requested.Mismatches)
}

func TestMatchedStatusDescribesTheOtherEnd(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{UserData: []byte("user"), TopicData: []byte("topic"), GroupData: []byte("group")})
		r := l.reader(qos.Reader{UserData: []byte("reader")})
		l.ok(r.WaitMatched(l.Context(), 1))
		l.write(w, 1, 1, 2)
		l.settle()
		writer, reader := r.Status().Writers[0], w.Status().Readers[0]
		equal(l, fmt.Sprintf("%s %s %s %s", writer.QoS.UserData, writer.QoS.TopicData, writer.QoS.GroupData, reader.QoS.UserData), "user topic group reader")
		equal(l, writer.Route.Address.Addr() == l.host(w).Addr() && writer.Alive && writer.Keyed && reader.Confirmed, true)
		equal(l, reader.Acknowledged, 2)

		l.ok(r.Close())
		equal(l, l.events(w, dds.Matched, dds.Unmatched).Subscription.QoS.UserData, []byte("reader"))
		equal(l, w.Status(), dds.WriterStatus{Status: dds.Status{Matches: 1}})
	})
}

func TestPartitions(t *testing.T) {
	inLab(t, func(l *lab) {
		r := l.reader(qos.Reader{Partitions: []string{"lab/*", "yard"}})
		for i, partitions := range [][]string{nil, {"lab/arm"}, {"office", "yard"}, {"y?rd"}, {"lab/*"}, {"office"}} {
			l.write(l.writer(qos.Writer{Partitions: partitions}), uint32(i), 1)
		}
		l.takes(r, "1:1 2:1 3:1")
		equal(l, r.Status().Status, dds.Status{Matches: 3})
	})
}

func TestLiveChangesMatchAnew(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Partitions: []string{"a"}}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.ok(r.SetQoS(qos.Reader{Partitions: []string{"a"}}))
		l.settle()
		l.write(w, 1, 2)
		l.ok(r.SetQoS(qos.Reader{Partitions: []string{"a"}, Deadline: time.Hour}))
		l.settle()
		l.write(w, 1, 3)
		l.ok(w.SetQoS(qos.Writer{Partitions: []string{"a"}, Deadline: time.Hour, UserData: []byte("new")}))
		l.settle()
		l.write(w, 1, 4)
		l.takes(r, "1:2 1:no writers 1:4")
		equal(l, r.Status().Writers[0].QoS.UserData, []byte("new"))
		for _, end := range []eventSource{w, r} {
			l.events(end, dds.Matched, dds.Unmatched, dds.IncompatibleQoS, dds.Matched)
		}

		l.fails(w.SetQoS(qos.Writer{Reliability: qos.BestEffort}), qos.ErrImmutable, "Reliability")
		l.fails(r.SetQoS(qos.Reader{UserData: make([]byte, 1<<16)}), nil, "UserData")
		equal(l, r.QoS().Deadline, time.Hour)
	})
}

func TestChangeThatKeepsTheMatchLosesNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.ok(w.SetQoS(qos.Writer{Partitions: []string{"", "b"}}))
		l.write(w, 1, 2)
		l.takes(r, "1:1 1:2")
		l.events(r, dds.Matched)
	})
}

func TestBadQoSIsRefusedAndLeavesNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{})
		_, err := kit.NewReadingWriter(p, "t", qos.Writer{Durability: qos.Transient})
		l.fails(err, qos.ErrUnsupported, "Durability Transient")
		_, err = kit.NewReadingReader(p, "t", qos.Reader{Deadline: 1, MinSeparation: 2})
		l.fails(err, qos.ErrInconsistent, "MinSeparation")
		_, err = kit.NewReadingWriter(p, "t", qos.Writer{GroupData: make([]byte, 1<<16)})
		l.fails(err, nil, "GroupData")
		equal(l, p.Topics(), nil)
	})
}

func TestInconsistentTopic(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{})
		r := kit.Must(kit.NewTickReader(l.join(dds.Config{}), "readings", qos.Reader{}))
		l.settle()
		l.events(w, dds.InconsistentTopic)
		equal(l, l.events(r, dds.InconsistentTopic).Publication.TypeName, "Reading")
		equal(l, r.Status().Status, dds.Status{InconsistentTopic: 1})
	})
}

func TestTypeNameOverride(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{TypeName: "alias", OmitTypeInformation: true})
		same, other := l.reader(qos.Reader{TypeName: "alias"}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.takes(same, "1:1")
		l.mentions(l.events(other, dds.InconsistentTopic).Reason, "alias", "Reading")
	})
}

func TestMismatchIsLoggedOnceAndExplainsWaits(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{})
		w, r := l.writerIn(p, qos.SensorDataWriter()), l.readerIn(p, qos.Reader{Reliability: qos.Reliable})
		l.ok(r.SetQoS(qos.Reader{Reliability: qos.Reliable, UserData: []byte("unrelated")}))
		const reason = "Reliability: the writer offers BestEffort and the reader requests Reliable; set the writer's Reliability to Reliable"
		l.fails(w.WaitMatched(kit.Within(l, time.Minute), 1), context.DeadlineExceeded, reason, r.GUID().String())
		l.fails(r.WaitMatched(kit.Within(l, time.Second), 1), context.DeadlineExceeded, reason)
		_, err := r.Take(kit.Within(l, time.Second), new(kit.Reading))
		l.fails(err, context.DeadlineExceeded, reason)
		equal(l, strings.Count(l.log.String(), reason), 1)

		l.writer(qos.Writer{})
		_, err = r.Take(kit.Within(l, time.Second), new(kit.Reading))
		equal(l, err.Error(), `dds: taking from "readings": context deadline exceeded`)
	})
}

func TestWaitWithNoOtherDescribesTheSurroundings(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{Domain: 7})
		for _, name := range []string{"rt/readings", "Readings", "raedings", "odometry"} {
			kit.Must(kit.NewReadingReader(p, name, qos.Reader{}))
		}
		w := l.writerIn(l.join(dds.Config{Domain: 7}), qos.Writer{})
		err := w.WaitMatched(kit.Within(l, time.Second), 1)
		l.fails(err, context.DeadlineExceeded, "0 readers", "1 peer in domain 7", "eth0 "+l.host(w).Addr().String())
		equal(l, strings.HasSuffix(err.Error(), `similar topics: "Readings", "raedings", "rt/readings"`), true)
	})
}

func TestDiagnosis(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.readerIn(l.join(dds.Config{Name: "arm"}), qos.Reader{})
		p := l.participant(w)
		kit.Must(dds.NewTopicReader(p))
		equal(l, p.Diagnose().Problems, nil)

		l.ok(r.SetQoS(qos.Reader{Deadline: time.Second}))
		kit.Must(kit.NewTickReader(p, "ticks", qos.Reader{}))
		deaf := l.net.Host()
		l.net.Block(l.host(w), deaf)
		unreached := kit.Join(l, dds.Config{Network: deaf})
		l.settle()
		d := p.Diagnose()
		var others []dds.GUID
		for _, problem := range d.Problems {
			others = append(others, problem.Other)
		}
		equal(l, others, []dds.GUID{unreached.GUID(), r.GUID(), {}})
		l.mentions(d.String(), `zdds "arm"`, "firewall", "Deadline: the writer offers none", `of "ticks": found 0 writers`)
	})
}

func TestEventsAreBoundedAndKeepTheirCounts(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Deadline: time.Second})
		r := l.reader(qos.Reader{})
		for n := range uint32(500) {
			l.ok(w.Write(l.Context(), sensor(n)))
		}
		l.wait(4 * time.Second)
		l.ok(r.Close())
		events, missed := l.drain(w), int64(0)
		for _, e := range events[1 : len(events)-1] {
			missed += e.Count
		}
		equal(l, missed, 2000)
		equal(l, len(events) < 100 && events[0].Kind == dds.Matched && events[len(events)-1].Kind == dds.Unmatched, true)

		for range 600 {
			l.ok(kit.Must(kit.NewReadingReader(l.participant(w), "readings", qos.Reader{})).Close())
		}
		equal(l, len(l.drain(w)), 1024)
		equal(l, l.participant(w).Stats().Drops["event_queue_full"], 1200-1024)
	})
}

func TestEventsEndWithTheEndpoint(t *testing.T) {
	inLab(t, func(l *lab) {
		r := l.reader(qos.Reader{})
		time.AfterFunc(time.Second, func() { _ = r.Close() })
		for _, err := range r.Events(l.Context()) {
			l.fails(err, dds.ErrClosed)
		}
	})
}
