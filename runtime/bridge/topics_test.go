package bridge_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var none bridge.Config

var classes = map[string]qos.Writer{
	"best-effort": {Reliability: qos.BestEffort},
	"reliable":    {},
	"durable":     {Durability: qos.TransientLocal},
}

func TestKeysTimesAndEndsCross(t *testing.T) {
	for name, offer := range classes {
		for _, untyped := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				inVirtualTime(t, func(f *fleet) {
					offer.NoAutoDispose, offer.OmitTypeInformation = true, untyped
					robot, cloud, w, r := f.pair(none, none, offer, qos.Reader{})
					at := time.Now().Add(-time.Hour)
					testkit.Check(f, w.WriteAt(robot.ctx(), &testkit.Reading{Sensor: 1}, at))
					if got := cloud.want(r, 1, 0, 0).SourceTime; !got.Equal(at) && got.Sub(at).Abs() > time.Nanosecond {
						f.Errorf("the source time is %v, want %v", got, at)
					}
					for key := 2; key <= 3; key++ {
						robot.write(w, key, key, 100)
						cloud.want(r, key, key, 100)
					}
					testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 1}))
					cloud.wantEnd(r, 1, dds.Disposed)
					testkit.Check(f, w.Unregister(robot.ctx(), &testkit.Reading{Sensor: 2}))
					cloud.wantEnd(r, 2, dds.NoWriters)
					testkit.Check(f, w.Close())
					cloud.wantEnd(r, 3, dds.NoWriters)
					f.await("the writer to go", func() bool { return len(r.Status().Writers) == 0 })
				})
			})
		}
	}
}

func TestTypeAndQoSCross(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		offer := qos.Writer{
			Durability: qos.TransientLocal, Deadline: time.Minute, Lifespan: time.Hour, Lease: 20 * time.Second,
			Ownership: qos.Exclusive, Strength: 7, Partitions: []string{"north"}, UserData: []byte("u"), DestinationOrder: qos.BySource,
		}
		_, cloud, w, r := f.pair(none, none, offer, qos.Reader{Ownership: qos.Exclusive, Partitions: offer.Partitions})
		got := r.Status().Writers[0].QoS
		want := offer
		want.Reliability, want.Representation, want.NoAutoDispose = qos.Reliable, qos.XCDR1, got.NoAutoDispose
		if diff := cmp.Diff(want, got); diff != "" {
			f.Error(diff)
		}
		typ, err := cloud.FetchEndpointType(cloud.ctx(), r.Status().Writers[0].GUID)
		if err != nil || typ.Model.Declaration().Name != "Reading" {
			f.Errorf("the type is %v, %v", typ, err)
		}
		offer.Strength = 9
		testkit.Check(f, w.SetQoS(offer))
		f.await("the new strength", func() bool { return r.Status().Writers[0].QoS.Strength == 9 })

		offer.Partitions = []string{"south"}
		south := cloud.reader("T", qos.Reader{Ownership: qos.Exclusive, Partitions: offer.Partitions})
		testkit.Check(f, w.SetQoS(offer))
		testkit.Check(f, south.WaitMatched(cloud.ctx(), 1))
		cloud.write(w, 1, 1, 10)
		cloud.want(south, 1, 1, 10)
		if got := rest(r, 10*time.Second); len(got) != 0 || len(r.Status().Writers) != 0 {
			f.Errorf("the old partition has %v from %d writers", got, len(r.Status().Writers))
		}
	})
}

// The importer passes a payload on as it is only if that is in the encoding that the type prefers.
func TestEitherEncodingCrossesWithItsKeys(t *testing.T) {
	for _, representation := range []qos.Representation{qos.XCDR1, qos.XCDR2} {
		inVirtualTime(t, func(f *fleet) {
			robot, cloud := f.site("robot", exporting("T")), f.site("cloud", importing("T"))
			w := testkit.Must(testkit.NewNamedWriter(robot.Participant, "T", qos.Writer{Representation: representation}))
			r := testkit.Must(testkit.NewNamedReader(cloud.Participant, "T", qos.Reader{}))
			testkit.Check(f, r.WaitMatched(cloud.ctx(), 1))
			for _, name := range []string{"a", "a", "b", "a"} {
				sent := testkit.Named{Name: name}
				testkit.Check(f, w.Write(robot.ctx(), &sent))
				var got testkit.Named
				info := testkit.Must(r.Take(cloud.ctx(), &got))
				key := testkit.Must(cdr.AppendKey(nil, &sent))
				if got.Name != name || info.Instance != sent.CDRType().HashKey(key) {
					f.Errorf("in %v, %q has come as %q of the instance %v", representation, name, got.Name, info.Instance)
				}
			}
		})
	}
}

func TestSamplesPastThePayloadLimitCross(t *testing.T) {
	for name, offer := range classes {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(f *fleet) {
				robot, cloud, w, r := f.pair(none, none, offer, qos.Reader{})
				for seq, size := range []int{10, 300_000, 10, 7000, 7200, 10} {
					robot.write(w, 1, seq, size)
					cloud.want(r, 1, seq, size)
				}
			}, func(o *server.Options) { o.MaxPayload = 8192 })
		})
	}
}

func TestLateJoinersGetTheLastValueOfEachKey(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", exporting("T"))
		w := robot.writer("T", qos.Writer{Durability: qos.TransientLocal})
		for seq, size := range []int{200_000, 10, 10, 10, 100_000, 10, 10, 10} {
			robot.write(w, seq%4, seq, size)
			time.Sleep(time.Second)
		}
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 3}))
		dead := robot.writer("T", qos.Writer{Durability: qos.TransientLocal, NoAutoDispose: true})
		robot.write(dead, 9, 9, 10)
		testkit.Check(f, dead.Close())
		time.Sleep(time.Minute)
		testkit.Check(f, robot.bridge.Close())

		time.Sleep(3 * time.Hour)
		cloud := f.site("cloud", importing("T"))
		for range 2 { // a reader that is there before the values, and one that comes after them
			r := cloud.reader("T", qos.Reader{Durability: qos.TransientLocal})
			cloud.want(r, 0, 4, 100_000)
			if got := rest(r, 5*time.Second); !slices.Equal(got, []int{5, 6}) {
				f.Errorf("the other keys have %v, want 5 and 6", got)
			}
		}
		if n := cloud.dropped(bridge.Lost, bridge.Invalid, bridge.Stale); n != 0 {
			f.Errorf("%d drops were reported", n)
		}
	})
}

// ROS's /tf_static has a writer in each node, and no key.
func TestEachDurableWriterKeepsItsValue(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", exporting("/tf_static"))
		for seq := range uint32(3) {
			w := testkit.Must(testkit.NewTickWriter(robot.Participant, "rt/tf_static", qos.LatestStateWriter()))
			testkit.Check(f, w.Write(robot.ctx(), &testkit.Tick{Seq: seq}))
		}
		time.Sleep(time.Second)
		cloud := f.site("cloud", importing("/tf_static"))
		time.Sleep(time.Second)
		r := testkit.Must(testkit.NewTickReader(cloud.Participant, "rt/tf_static", qos.Reader{Durability: qos.TransientLocal}))
		time.Sleep(time.Second)
		if got := r.Read(); len(got) != 3 {
			f.Errorf("a late joiner has %v, want three values", got)
		}
	})
}

// A command often comes from a program that writes as soon as it has a reader, and leaves.
func TestFirstSampleOfAShortLivedWriterArrives(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		cloud, robot := f.site("cloud", exporting("cmd*")), f.site("robot", importing("cmd*"))
		r := robot.reader("cmd_vel", qos.Reader{})
		for seq := range 4 {
			p := cloud.join()
			w := testkit.Must(testkit.NewReadingWriter(p, "cmd_vel", qos.Writer{}))
			testkit.Check(f, w.WaitMatched(cloud.ctx(), 1))
			cloud.write(w, 1, seq, 10)
			testkit.Check(f, p.Close())
			if got := rest(r, time.Duration(1+seq)*time.Second); !slices.Equal(got, []int{seq}) {
				f.Fatalf("command %d came as %v", seq, got)
			}
		}
	})
}

func TestNamingKeepsSitesApart(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		cloud := f.site("cloud", bridge.Config{Exports: []bridge.Export{{Pattern: "/*/cmd"}}, Imports: []bridge.Import{
			{Pattern: "/odom", Naming: bridge.SitePrefix}, {Pattern: "Track", Naming: bridge.SitePartition},
			{Pattern: "One", From: []string{"a.b"}}, {Pattern: "All"},
		}})
		all, one, unasked := cloud.reader("All", qos.Reader{}), cloud.reader("One", qos.Reader{}), cloud.reader("Unasked", qos.Reader{})
		var commands []*dds.Reader[testkit.Reading]
		for seq, name := range []string{"a.b", "a", "> %"} {
			config := exporting("/odom", "Track", "One", "All", "Unasked")
			config.Imports = []bridge.Import{{Pattern: "/cmd", Naming: bridge.OwnPrefix}}
			robot := f.site(name, config)
			commands = append(commands, robot.reader("rt/cmd", qos.Reader{}))
			odom, track := cloud.reader("rt/"+name+"/odom", qos.Reader{}), cloud.reader("Track", qos.Reader{Partitions: []string{name}})
			for _, topic := range []string{"rt/odom", "Track", "One", "All", "Unasked"} {
				robot.write(robot.writer(topic, qos.Writer{}), 1, seq, 10)
			}
			cloud.write(cloud.writer("rt/"+name+"/cmd", qos.Writer{}), 1, seq, 10)
			cloud.want(odom, 1, seq, 10)
			cloud.want(track, 1, seq, 10)
			cloud.want(all, 1, seq, 10)
		}
		for seq, r := range commands {
			if got := rest(r, time.Second); !slices.Equal(got, []int{seq}) {
				f.Errorf("robot %d has the commands %v", seq, got)
			}
		}
		if got, other := rest(one, time.Second), rest(unasked, time.Second); !slices.Equal(got, []int{0}) || other != nil {
			f.Errorf("a topic from one site has %v, and one that was not imported %v", got, other)
		}
	})
}

func TestNamesStayText(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot, cloud := f.site("robot", exporting("*")), f.site("cloud", importing("*"))
		seen := f.subscribe("zdds.*.reliable.>")
		for seq, topic := range []string{"*", ">", "a.b", "a/b", "a//b/", "a b\r\nPUB x 0", "%2A", "~", "grüße", "\xff"} {
			r := cloud.reader(topic, qos.Reader{})
			robot.write(robot.writer(topic, qos.Writer{}), 1, seq, 10)
			if got := rest(r, time.Second); !slices.Equal(got, []int{seq}) {
				f.Errorf("%q has %v, want only %d", topic, got, seq)
			}
			if m := testkit.Must(seen.NextMsg(time.Second)); !server.IsValidLiteralSubject(m.Subject) {
				f.Errorf("%q has the subject %q", topic, m.Subject)
			}
		}
	})
}

func TestNothingLoops(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		a, b := f.site("a", both("*")), f.site("b", both("*"))
		// A second bridge in each domain, and the two of them on another server.
		other := newFleet(f.TB)
		for _, s := range []*site{a, b} {
			twin := *s
			twin.fleet, twin.cable = other, &cable{to: other}
			twin.start()
		}
		near, far, w := a.reader("T", qos.Reader{}), b.reader("T", qos.Reader{}), a.writer("T", qos.Writer{})
		testkit.Check(f, w.WaitMatched(a.ctx(), 3))
		testkit.Check(f, far.WaitMatched(a.ctx(), 2))
		a.write(w, 1, 1, 10)
		if near, far := rest(near, 5*time.Second), rest(far, 5*time.Second); len(near) != 1 || len(far) != 2 {
			f.Errorf("the sample came %d times at its own site, and %d times by two ways", len(near), len(far))
		}
	})
}

func TestRateCapIsForEachInstance(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		capped := bridge.Config{Exports: []bridge.Export{{Pattern: "T", MaxRate: 5}}}
		robot, cloud, w, r := f.pair(capped, none, classes["best-effort"], qos.Reader{})
		for seq := range 200 {
			robot.write(w, seq%2, seq, 10)
			time.Sleep(10 * time.Millisecond)
		}
		if got := rest(r, time.Second); len(got) != 20 || robot.dropped(bridge.RateCap) != 180 || cloud.dropped(bridge.Lost) != 0 {
			f.Errorf("two seconds of two instances at 5 Hz gave %v", got)
		}
	})
}

// A snapshot takes several pulls, and a server from 2.10 on says so after each.
func TestLateJoinerGetsManyKeysAndWriters(t *testing.T) {
	const keys, writers = 600, 20
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", exporting("T"))
		for first := range writers {
			w := robot.writer("T", qos.Writer{Durability: qos.TransientLocal})
			for key := first; key < keys; key += writers {
				robot.write(w, key, key, 10)
			}
		}
		time.Sleep(time.Second)
		cloud := f.site("cloud", importing("T"))
		got := rest(cloud.reader("T", qos.Reader{Durability: qos.TransientLocal}), 5*time.Second)
		if len(got) != keys {
			f.Errorf("a late joiner has %d of %d keys", len(got), keys)
		}
	})
}
