package dds_test

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

var sensorOne = qos.Where("sensor = %0", 1)

// writeRounds writes each number to sensors 0 to 9.
func (l *lab) writeRounds(w readingWriter, seqs ...uint32) {
	for _, seq := range seqs {
		for sensor := range uint32(10) {
			l.write(w, sensor, seq)
		}
	}
}

func TestWriterSendsOnlyWhatTheFilterPasses(t *testing.T) {
	for _, reliability := range []qos.Reliability{qos.Reliable, qos.BestEffort} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{Reliability: reliability, Filter: sensorOne})
			l.writeRounds(w, 1, 2)
			l.takes(r, "1:1 1:2")

			q := r.QoS()
			equal(l, q.Filter, sensorOne)
			q.Filter = qos.Where("sensor = %0", 7)
			l.ok(r.SetQoS(q))
			l.writeRounds(w, 3)
			l.takes(r, "7:3")

			q.Filter = qos.Filter{}
			l.ok(r.SetQoS(q))
			l.write(w, 2, 4, 5)
			l.takes(r, "2:4 2:5")
			l.ok(w.WaitAcked(l.Context()))
			equal(l, r.Stats().Drops, nil)
			equal(l, w.Stats().Repairs, 0)
		})
	}
}

func TestFilterIsAnnounced(t *testing.T) {
	inLab(t, func(l *lab) {
		subscriptions := kit.Must(dds.NewSubscriptionReader(l.join(dds.Config{})))
		l.reader(qos.Reader{Filter: qos.Where("seq > %0 and sensor = 1 or sensor = %1", 20, 2)})
		equal(l, subscriptions.Current()[0].Value.QoS.Filter, qos.Where("(seq > 20 AND sensor = 1) OR sensor = 2"))
	})
}

func TestBadFilterIsRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{Filter: sensorOne})
		bad := qos.Reader{Filter: qos.Where("seq > 1 AND censor = 1")}
		_, err := kit.NewReadingReader(l.participant(r), "readings", bad)
		l.fails(err, qos.ErrInconsistent, "position 13", `no member "censor"`)
		l.fails(r.SetQoS(bad), qos.ErrInconsistent, "position 13")
		_, err = dds.NewRawReader(l.participant(r), "readings", dds.RawType{Name: "Reading"}, qos.Reader{Filter: sensorOne})
		l.fails(err, qos.ErrUnsupported, "Filter")
		l.writeRounds(w, 1)
		l.takes(r, "1:1")
	})
}

func TestLateReaderGetsFilteredHistory(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal})
		l.writeRounds(w, 1, 2)
		r := l.reader(qos.Reader{Durability: qos.TransientLocal, Filter: sensorOne})
		l.ok(w.Dispose(l.Context(), sensor(2)))
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.takes(r, "1:2 1:disposed")
		equal(l, r.Stats().Drops, map[string]uint64{"unknown_instance": 1})
	})
}

func TestReaderThatNeedsEveryWriteFiltersForItself(t *testing.T) {
	low := qos.Where("seq < 2")
	inLab(t, func(l *lab) {
		strong, weak := l.writer(qos.Writer{Ownership: qos.Exclusive, Strength: 2}), l.writer(qos.Writer{Ownership: qos.Exclusive})
		r := l.reader(qos.Reader{Ownership: qos.Exclusive, Filter: low})
		l.write(strong, 1, 5)
		l.write(weak, 1, 1)
		l.takes(r, "")
	})
	for _, q := range []qos.Writer{{Deadline: time.Second}, {Liveliness: qos.ManualByTopic, Lease: time.Second}} {
		inLab(t, func(l *lab) {
			w, r := l.writer(q), l.reader(qos.Reader{Deadline: q.Deadline, Filter: low})
			for seq := range uint32(6) {
				l.write(w, 1, seq)
				l.wait(time.Second / 2)
			}
			l.takes(r, "1:0 1:1")
			l.events(r, dds.Matched)
		})
	}
}

func TestFilterSeesTheDefaultOfAMemberThatTheWriterLacks(t *testing.T) {
	inLab(t, func(l *lab) {
		version := func(more string) *dynamic.Type {
			return kit.Must(dynamic.NewType(typetest.Compile(t, "@appendable struct T { long a; "+more+" };")["T"]))
		}
		older, newer := version(""), version("@default(5) long b;")
		w := kit.Must(dds.NewDynamicWriter(l.join(dds.Config{}), "t", older, qos.Writer{}))
		for expression, want := range map[string]int{"b = 5": 1, "b = 0": 0, "a = 0": 1, "a = 1": 0} {
			r := kit.Must(dds.NewDynamicReader(l.join(dds.Config{}), "t", newer, qos.Reader{Filter: qos.Where(expression)}))
			l.settle()
			l.ok(w.Write(l.Context(), older.New()))
			equal(l, len(takeAll(r)), want)
		}
	})
}

func TestOutageCostsAFilteredReaderOnlyWhatItWanted(t *testing.T) {
	for name, cut := range map[string]func(l *lab, w, r entity){
		"both ways":       (*lab).part,
		"to the reader":   func(l *lab, w, r entity) { l.net.Block(l.host(w), l.host(r)) },
		"from the reader": func(l *lab, w, r entity) { l.net.Block(l.host(r), l.host(w)) },
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{Filter: sensorOne})
				idle := l.reader(qos.Reader{Filter: qos.Where("sensor = 99")})
				l.writeRounds(w, 1)
				l.ok(w.WaitAcked(l.Context()))
				cut(l, w, r)
				cut(l, w, idle)
				l.writeRounds(w, 2, 3)
				l.undelivered(w.WaitAcked(l.Context()), r, 2)
				l.wait(pastTheLease)
				l.writeRounds(w, 4, 5, 6)
				l.heal()
				l.writeRounds(w, 7)
				l.undelivered(w.WaitAcked(l.Context()), r, 3)
				equal(l, w.Stats().Drops["reader_left_unacknowledged"], 5)
				equal(l, r.Status().SamplesLost, 7-int64(r.Stats().Samples))
				equal(l, idle.Status().SamplesLost, 0)
				equal(l, brief(r.Current()), "1:7")
			})
		})
	}
}

func TestFilteredInstanceIsRestoredAfterAnOutage(t *testing.T) {
	for _, durability := range []qos.Durability{qos.Volatile, qos.TransientLocal} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{Durability: durability}), l.reader(qos.Reader{Durability: durability, Filter: qos.Where("seq < 2")})
			l.write(w, 1, 1, 2)
			l.part(w, r)
			l.wait(pastTheLease)
			l.write(w, 1, 3)
			l.heal()
			l.takes(r, "1:1 1:no writers 1:alive")
			l.ok(w.WaitAcked(l.Context()))
			equal(l, r.Status().SamplesLost, 0)
		})
	}
}

// The writer's history and the link both lose samples here, so only the sum can be known.
func TestOnlyWantedSamplesCountAsLost(t *testing.T) {
	for name, q := range map[string]qos.Writer{
		"best effort": {Reliability: qos.BestEffort},
		"lifespan":    {Lifespan: 20 * time.Millisecond},
		"keep last":   {History: qos.KeepLast(1)},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w, r := l.writer(q), l.reader(qos.Reader{Filter: sensorOne})
				l.writeRounds(w, 0)
				l.net.SetLink(ddstest.Link{Loss: 0.3, Delay: time.Millisecond})
				for seq := range uint32(200) {
					l.writeRounds(w, 1+seq)
					l.wait(time.Millisecond)
					takeAll(r)
				}
				l.net.SetLink(ddstest.Link{})
				l.wait(time.Second)
				l.writeRounds(w, 201)
				l.wait(time.Second)
				lost, missing := r.Status().SamplesLost, 202-int64(r.Stats().Samples)
				if lost != missing || lost == 0 && q.Lifespan == 0 {
					t.Errorf("%d were reported lost, and %d are missing", lost, missing)
				}
			})
		})
	}
}

func TestFilteringAtTheWriterAndAtTheReaderAgree(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inLab(t, func(l *lab) { l.compareFilterSites(rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func (l *lab) compareFilterSites(random *rand.Rand) {
	w := l.writer(qos.Writer{Limits: qos.Limits{Samples: 20 + random.IntN(500)}})
	l.reader(qos.Reader{})
	var pairs [][2]readingReader
	for range 3 {
		expression, keep := randomCondition(random, 3)
		p := l.join(dds.Config{})
		pairs = append(pairs, [2]readingReader{
			kit.Must(dds.NewFilteredReader(p, "readings", qos.Reader{}, keep)), l.readerIn(p, qos.Reader{Filter: qos.Where(expression)}),
		})
	}
	l.net.SetLink(ddstest.Link{Loss: 0.1 * float64(random.IntN(4)), Duplicate: 0.05, Reorder: 0.05, Delay: time.Millisecond})
	for seq := range uint32(300) {
		v := &kit.Reading{Sensor: random.Uint32N(8), Seq: seq, Data: kit.Pattern(seq, 1+random.IntN(10)*random.IntN(2)*400)}
		if random.IntN(20) == 0 {
			kit.Check(l, w.Dispose(l.Context(), v))
		} else {
			kit.Check(l, w.Write(l.Context(), v))
		}
		l.wait(time.Duration(random.IntN(3)) * time.Millisecond)
	}
	l.ok(w.WaitAcked(l.Context()))
	for _, pair := range pairs {
		l.takes(pair[1], brief(takeAll(pair[0])))
		equal(l, pair[1].Status().SamplesLost, 0)
	}
}

// randomCondition returns the same condition in SQL and in Go.
func randomCondition(random *rand.Rand, depth int) (string, func(*kit.Reading) bool) {
	n := random.Uint32N(256)
	switch choice := random.IntN(3 + 3*min(depth, 1)); choice {
	case 0:
		return fmt.Sprint("sensor = ", n%8), func(v *kit.Reading) bool { return v.Sensor == n%8 }
	case 1:
		return fmt.Sprint("seq BETWEEN ", n, " AND ", n+80), func(v *kit.Reading) bool { return v.Seq >= n && v.Seq <= n+80 }
	case 2:
		return fmt.Sprint("data[0] < ", n), func(v *kit.Reading) bool { return uint32(v.Data[0]) < n }
	case 3:
		a, f := randomCondition(random, depth-1)
		return "NOT " + a, func(v *kit.Reading) bool { return !f(v) }
	default:
		a, f := randomCondition(random, depth-1)
		b, g := randomCondition(random, depth-1)
		if choice == 4 {
			return "(" + a + " AND " + b + ")", func(v *kit.Reading) bool { return f(v) && g(v) }
		}
		return "(" + a + " OR " + b + ")", func(v *kit.Reading) bool { return f(v) || g(v) }
	}
}

func TestFiltersCutTheBytesSent(t *testing.T) {
	if kit.Race {
		t.Skip("200 participants are slow under the race detector")
	}
	const readers, rounds = 100, 5
	sent := func(filter string) (bytes int64) {
		inLab(t, func(l *lab) {
			l.net = ddstest.NewNetwork(ddstest.Config{NoMulticast: true})
			w := l.writer(qos.Writer{})
			for i := range readers {
				p := l.join(dds.Config{Peers: []string{l.host(w).Addr().String()}})
				kit.Must(kit.NewReadingReader(p, "readings", qos.Reader{Filter: qos.Where(filter, i)}))
			}
			l.ok(w.WaitMatched(l.Context(), readers))
			l.settle()
			var total atomic.Int64
			l.net.Tap(func(d *ddstest.Datagram) bool {
				if d.Sender == l.host(w) {
					total.Add(int64(len(d.Data)))
				}
				return true
			})
			for n := range uint32(readers * rounds) {
				kit.Check(l, w.Write(l.Context(), &kit.Reading{Sensor: n % readers, Seq: n, Data: make([]byte, 64)}))
			}
			l.ok(w.WaitAcked(l.Context()))
			bytes = total.Load()
		})
		return bytes
	}
	all, filtered := sent(""), sent("sensor = %0")
	t.Logf("%d bytes with no filter, and %d with filters", all, filtered)
	if all < 20*filtered {
		t.Error("that is less than 20 times fewer")
	}
}
