package bridge_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// stream writes ten samples a second in the background, and fails the test if a write waits.
func (s *site) stream(w *dds.Writer[testkit.Reading], n int) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		for seq := range n {
			began := time.Now()
			if err := w.Write(s.ctx(), &testkit.Reading{Seq: uint32(seq)}); err != nil || time.Since(began) > 0 {
				s.Errorf("write %d took %v: %v", seq, time.Since(began), err)
			}
			time.Sleep(100 * time.Millisecond)
		}
	}()
	return func() { <-done }
}

func increasing(seqs []int) bool {
	return slices.IsSorted(seqs) && len(slices.Compact(slices.Clone(seqs))) == len(seqs)
}

func outage(s *site) {
	s.cable.cut()
	time.Sleep(30 * time.Second)
	s.cable.mend()
}

func TestReliableSamplesArriveOnceOrAreReportedLost(t *testing.T) {
	patient := bridge.Config{MaxAge: -1}
	for _, c := range []struct {
		name     string
		config   bridge.Config
		fault    func(robot, cloud *site)
		lossless bool
		repeats  bool
	}{
		{"the robot's link is cut", patient, func(robot, _ *site) { outage(robot) }, true, false},
		{"the cloud's link is cut", patient, func(_, cloud *site) { outage(cloud) }, true, false},
		{"the buffer fills", bridge.Config{MaxAge: -1, Buffer: 10_000}, func(robot, _ *site) { outage(robot) }, false, false},
		{"samples go stale", none, func(robot, _ *site) { outage(robot) }, false, false},
		{"the server restarts", none, func(s, _ *site) { s.stopServer(); time.Sleep(3 * time.Second); s.startServer() }, true, false},
		{"the server loses its streams", none, func(s, _ *site) {
			s.stopServer()
			testkit.Check(s, os.RemoveAll(s.options.StoreDir))
			s.startServer()
		}, false, false},
		{"the exporter is killed", none, func(robot, _ *site) { robot.kill(); robot.start() }, false, false},
		{"the importer restarts", none, func(_, cloud *site) {
			testkit.Check(cloud, cloud.bridge.Close())
			time.Sleep(3 * time.Second)
			cloud.start()
		}, true, false},
		{"the importer is killed", patient, func(_, cloud *site) { cloud.kill(); cloud.start() }, true, true},
	} {
		for _, class := range []string{"reliable", "durable"} {
			t.Run(c.name+"/"+class, func(t *testing.T) {
				inVirtualTime(t, func(f *fleet) {
					const n = 450
					robot, cloud, w, r := f.pair(c.config, c.config, classes[class], qos.Reader{})
					wait := robot.stream(w, n)
					time.Sleep(3050 * time.Millisecond)
					before := cloud.bridge
					c.fault(robot, cloud)
					wait()
					got := rest(r, 5*time.Second)
					// A durable topic starts again with its last values.
					restarted := class == "durable" && cloud.bridge != before
					if c.repeats || restarted {
						slices.Sort(got)
						got = slices.Compact(got)
					}
					reported := cloud.dropped(bridge.Lost, bridge.Stale)
					if !increasing(got) || len(got)+reported < n || len(got)+reported > n && !c.repeats || c.lossless && !restarted && reported != 0 {
						f.Fatalf("%d of %d samples came, and %d were reported: %v", len(got), n, reported, got)
					}
					if got[len(got)-1] != n-1 {
						f.Errorf("the last sample is %d", got[len(got)-1])
					}
					if reported > 0 {
						cloud.awaitLog("samples were dropped")
					}
				})
			})
		}
	}
}

func TestKilledImporterRepeatsNoMoreThanItsLimit(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		const n = 3 * bridge.MaxRepeats
		patient := bridge.Config{MaxAge: -1}
		robot, cloud, w, r := f.pair(patient, patient, qos.Writer{}, qos.Reader{})
		for seq := range n {
			robot.write(w, 1, seq, 0)
			if seq%1000 == 0 {
				time.Sleep(time.Millisecond)
			}
		}
		got := rest(r, 100*time.Millisecond)
		cloud.kill()
		cloud.start()
		got = append(got, rest(r, 10*time.Second)...)
		total := len(got)
		slices.Sort(got)
		if distinct := len(slices.Compact(got)); distinct != n || total-distinct > bridge.MaxRepeats {
			f.Errorf("%d of %d samples came, with %d repeats", distinct, n, total-distinct)
		}
	})
}

// The sample may wait at either bridge, in a socket or in the stream.
func TestOldSamplesAreNotDelivered(t *testing.T) {
	for name, c := range map[string]struct {
		offer qos.Writer
		cause bridge.Cause
		wait  time.Duration
	}{
		"volatile":    {qos.Writer{}, bridge.Stale, bridge.DefaultMaxAge + time.Second},
		"best effort": {classes["best-effort"], bridge.Stale, bridge.DefaultMaxAge + time.Second},
		"lifespan":    {qos.Writer{Durability: qos.TransientLocal, Lifespan: time.Second}, bridge.Expired, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(f *fleet) {
				robot, cloud, w, r := f.pair(none, none, c.offer, qos.Reader{})
				for i, s := range []*site{robot, cloud} {
					s.cable.cut()
					robot.write(w, 1, 0, 10)
					time.Sleep(c.wait)
					s.cable.mend()
					time.Sleep(3 * time.Second)
					robot.write(w, 1, 1, 10)
					if got := rest(r, time.Second); !slices.Equal(got, []int{1}) || cloud.dropped(c.cause, bridge.Lost) != i+1 {
						f.Fatalf("after an outage at the %s, %v came", s.config.Site, got)
					}
				}
			})
		})
	}
}

func TestFullBufferSparesLastValuesAndQuietTopics(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		config := exporting("Quiet")
		config.Buffer = 200_000
		robot, cloud, w, r := f.pair(config, importing("Quiet"), classes["durable"], qos.Reader{})
		quiet, heard := robot.writer("Quiet", classes["durable"]), cloud.reader("Quiet", qos.Reader{Durability: qos.TransientLocal})
		robot.cable.cut()
		robot.awaitLog("the link is down")
		robot.write(w, 7, 1000, 10)
		for seq := range 100 {
			robot.write(w, 1, seq, 10_000)
			robot.write(quiet, 1, seq, 10)
			time.Sleep(200 * time.Millisecond)
		}
		if held := robot.bridge.Stats().Buffered; held > config.Buffer+30_000 {
			f.Errorf("%d bytes are buffered", held)
		}
		robot.cable.mend()
		got, others := rest(r, 3*time.Second), rest(heard, time.Second)
		if len(got) < 2 || got[0] != 1000 || got[len(got)-1] != 99 || len(got)+robot.dropped(bridge.BufferFull) != 101 || len(others) != 100 {
			f.Errorf("the busy topic has %v, and the quiet one %d samples", got, len(others))
		}
	})
}

func TestLargeTopicDoesNotDelayASmallOne(t *testing.T) {
	for _, class := range []string{"reliable", "best-effort"} {
		for _, slow := range []string{"robot", "cloud"} {
			t.Run(class+"/"+slow, func(t *testing.T) {
				inVirtualTime(t, func(f *fleet) {
					robot, cloud, small, r := f.pair(exporting("Large"), importing("Large"), qos.Writer{}, qos.Reader{})
					large, frames := robot.writer("Large", classes[class]), cloud.reader("Large", qos.Reader{})
					testkit.Check(f, frames.WaitMatched(cloud.ctx(), 1))
					time.Sleep(time.Second)
					map[string]*site{"robot": robot, "cloud": cloud}[slow].cable.limit(200_000)
					var worst time.Duration
					for seq := range 60 { // at three times the link's rate
						robot.write(large, 1, seq, 150_000)
						robot.write(small, 1, seq, 10)
						info := cloud.want(r, 1, seq, 10)
						worst = max(worst, info.ReceivedTime.Sub(info.SourceTime))
						time.Sleep(250 * time.Millisecond)
					}
					got := frames.Read()
					if worst > 100*time.Millisecond || len(got) < 10 {
						f.Fatalf("a small sample took %v, while %d large ones crossed", worst, len(got))
					}
					last := got[len(got)-1].Info
					if age := last.ReceivedTime.Sub(last.SourceTime); class == "best-effort" && age > 4*time.Second {
						f.Errorf("the last best-effort sample was %v old", age)
					}
				})
			})
		}
	}
}

func TestWritersOfAnEarlierRunAreWithdrawn(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot, cloud, w, r := f.pair(none, none, qos.Writer{Durability: qos.TransientLocal, NoAutoDispose: true}, qos.Reader{})
		robot.write(w, 1, 1, 10)
		cloud.want(r, 1, 1, 10)
		robot.kill()
		_ = w.Close()
		robot.start()
		cloud.wantEnd(r, 1, dds.NoWriters)
	})
}

func TestDurableValuesReturnWithTheirWriter(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot, cloud := f.site("robot", exporting("T")), f.site("cloud", importing("T"))
		host := robot.network.Host()
		p := testkit.Join(f, dds.Config{Network: host, Logger: robot.config.Logger})
		robot.write(testkit.Must(testkit.NewReadingWriter(p, "T", qos.LatestStateWriter())), 1, 1, 10)
		r := cloud.reader("T", qos.Reader{Durability: qos.TransientLocal})
		cloud.want(r, 1, 1, 10)
		host.Pause()
		cloud.wantEnd(r, 1, dds.NoWriters)
		host.Resume()
		cloud.want(r, 1, 1, 10)
	})
}
