package record_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rosgraph_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_msgs"
	"github.com/zdds-go/zdds/xtypes"
)

// story is what tell writes, as a reader gets it.
var story = []string{"a1 0s", "b1 100ms", "a disposed", "b no writers", "a2 400ms", "a disposed", "c1 600ms", "c no writers"}

func (l *lab) tell(q qos.Writer) {
	q.NoAutoDispose = true
	w := l.writer(q)
	l.write(w, dds.KindWrite, "a", 1)
	l.write(w, dds.KindWrite, "b", 1)
	l.write(w, dds.KindDispose, "a", 0)
	l.write(w, dds.KindUnregister, "b", 0)
	l.write(w, dds.KindWrite, "a", 2)
	l.write(w, dds.KindDisposeAndUnregister, "a", 0)
	l.write(w, dds.KindWrite, "c", 1)
	kit.Check(l, w.Close())
}

func TestReplayIsWhatWasRecorded(t *testing.T) {
	for name, config := range map[string]record.Config{
		"plain": {}, "zstd": {Compression: record.Zstd}, "lz4": {Compression: record.LZ4},
		"by size": {MaxSize: 100}, "by time": {MaxDuration: 250 * time.Millisecond},
	} {
		for _, typed := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", typed), func(t *testing.T) {
				inLab(t, func(l *lab) {
					requested := qos.Reader{Partitions: []string{"north"}, Ownership: qos.Exclusive, Deadline: time.Hour}
					requested.TypeConsistency.RequireTypeInformation = typed
					live, replayed := l.listen(l.field, "T", requested), l.listen(l.desk, "T", requested)
					stop := l.record(config)
					l.tell(qos.Writer{Partitions: []string{"north"}, Ownership: qos.Exclusive, Deadline: time.Hour, OmitTypeInformation: !typed})
					r := stop()
					equal(l, live(), story)
					equal(l, values(r, "T"), story[:len(story)-1])
					equal(l, l.replay(r, record.ReplayConfig{}), record.Replayed{Samples: 4})
					equal(l, replayed(), story)
					equal(l, []bool{r.Channels[0].HasSchema(), len(l.warnings) == 0, len(r.Channels) == 1}, []bool{typed, typed, true})
					equal(l, len(r.Files) >= 3, strings.HasPrefix(name, "by"))
				})
			})
		}
	}
}

func TestReplayHandsOverOwnershipWhenAWriterWent(t *testing.T) {
	inLab(t, func(l *lab) {
		replayed := l.listen(l.desk, "T", qos.Reader{Ownership: qos.Exclusive})
		stop := l.record(record.Config{})
		strong := l.writer(qos.Writer{Ownership: qos.Exclusive, Strength: 2, NoAutoDispose: true})
		weak := l.writer(qos.Writer{Ownership: qos.Exclusive, Strength: 1})
		l.write(strong, dds.KindWrite, "a", 1)
		l.write(weak, dds.KindWrite, "a", 2)
		kit.Check(l, strong.Close())
		time.Sleep(100 * time.Millisecond)
		l.write(weak, dds.KindWrite, "a", 3)
		l.replay(stop(), record.ReplayConfig{})
		equal(l, replayed(), []string{"a1 0s", "a3 300ms", "a no writers"})
	})
}

func TestAChangeOfPartitionIsReplayed(t *testing.T) {
	inLab(t, func(l *lab) {
		south := l.listen(l.desk, "T", qos.Reader{Partitions: []string{"south"}})
		stop := l.record(record.Config{})
		w := l.writer(qos.Writer{Partitions: []string{"north"}})
		l.write(w, dds.KindWrite, "a", 1)
		kit.Check(l, w.SetQoS(qos.Writer{Partitions: []string{"south"}}))
		time.Sleep(time.Second)
		l.write(w, dds.KindWrite, "a", 2)
		equal(l, l.replay(stop(), record.ReplayConfig{}).Samples, 2)
		equal(l, south(), []string{"a2 0s", "a no writers"})
	})
}

func TestReplayOptions(t *testing.T) {
	middle := record.Selection{Start: 250 * time.Millisecond, End: 450 * time.Millisecond}
	for name, c := range map[string]struct {
		durability qos.Durability
		config     record.ReplayConfig
		want       string
	}{
		"speed":   {0, record.ReplayConfig{Speed: 2}, "a0 0s, b1 50ms, a2 100ms, b3 150ms, a4 200ms, b5 250ms"},
		"flat":    {0, record.ReplayConfig{Speed: math.Inf(1)}, "a0 0s, b1 0s, a2 0s, b3 0s, a4 0s, b5 0s"},
		"part":    {0, record.ReplayConfig{Selection: middle}, "b3 0s, a4 100ms"},
		"latched": {qos.TransientLocal, record.ReplayConfig{Selection: middle}, "b1 0s, a2 0s, b3 50ms, a4 150ms"},
		"loops":   {0, record.ReplayConfig{Selection: middle, Loops: 2}, "b3 0s, a4 100ms, b3 150ms, a4 250ms"},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				replayed := l.listen(l.desk, "U", qos.Reader{Durability: c.durability})
				stop := l.record(record.Config{})
				w := l.writer(qos.Writer{Durability: c.durability})
				for i := range uint32(6) {
					l.write(w, dds.KindWrite, string(rune('a'+i%2)), i)
				}
				c.config.Rename = map[string]string{"T": "U"}
				l.replay(stop(), c.config)
				got := replayed()
				equal(l, strings.Join(got[:len(got)-2], ", "), c.want) // the last two say that the writer has gone
			})
		})
	}
}

func TestALateReaderOfAReplayGetsEachDurableInstance(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.writer(qos.Writer{Durability: qos.TransientLocal})
		l.write(w, dds.KindWrite, "a", 1) // before the recorder
		stop := l.record(record.Config{})
		time.Sleep(time.Second)
		l.write(w, dds.KindWrite, "b", 1)
		l.write(w, dds.KindWrite, "b", 2)
		time.Sleep(time.Minute)
		l.write(w, dds.KindWrite, "c", 1)
		r, done := stop(), make(chan record.Replayed)
		go func() { done <- l.replay(r, record.ReplayConfig{}) }()
		time.Sleep(20 * time.Second)
		late := l.listen(l.desk, "T", qos.Reader{Durability: qos.TransientLocal})
		time.Sleep(time.Second)
		equal(l, late(), []string{"a1 0s", "b2 0s"})
		<-done
	})
}

func TestWhichTopicsAreRecorded(t *testing.T) {
	all := []string{"Plan_Request", "T", "ros_discovery_info", "rq/addRequest", "rr/addReply", "rt/camera/left", "rt/imu"}
	for want, config := range map[string]record.Config{
		"/camera/left /imu T": {},
		"/camera/left":        {Topics: []string{"/camera/*", "rq*"}},
		"/imu T":              {Topics: []string{"*"}, Exclude: []string{"/camera/*"}},
		"/imu Plan_Request":   {Topics: []string{"rt/imu", "Plan_Request"}},
	} {
		inLab(t, func(l *lab) {
			stop, p := l.record(config), l.join(l.field)
			for _, topic := range all {
				kit.Must(dds.NewWriter[kit.Named](p, topic, qos.Writer{}))
			}
			time.Sleep(time.Second)
			readers := len(p.Subscriptions())
			var got []string
			for _, c := range stop().Channels {
				got = append(got, c.Name())
			}
			equal(l, strings.Join(got, " "), want)
			equal(l, readers, len(got))
		})
	}
}

func TestANameThatMatchedNothingIsToldOf(t *testing.T) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{Topics: []string{"/text", "rt/t*", "/txet"}})
		l.rosWriter("rt/text", "")
		stop()
		equal(l, l.warnings, []string{`no topic that matches "/txet" was recorded`})
	})
}

func TestManyTopics(t *testing.T) {
	inLab(t, func(l *lab) {
		const topics = 300
		stop, p := l.record(record.Config{}), l.join(l.field)
		for i := range topics {
			w := kit.Must(dds.NewWriter[kit.Named](p, fmt.Sprint("T", i), qos.LatestStateWriter()))
			kit.Check(l, w.Write(l.Context(), &kit.Named{Name: "a", Seq: uint32(i)}))
		}
		time.Sleep(5 * time.Second)
		r := stop()
		equal(l, values(r, "T299"), []string{"a299 0s"})
		equal(l, l.replay(r, record.ReplayConfig{}).Samples, topics)
	})
}

func TestCreateRefuses(t *testing.T) {
	inLab(t, func(l *lab) {
		p, path := l.join(l.field), filepath.Join(l.TempDir(), "kept")
		kit.Check(l, os.WriteFile(path, []byte("kept"), 0o600))
		for _, config := range []record.Config{{Path: path}, {Path: path, MaxSize: 1}, {Path: filepath.Dir(path), MaxSize: 1}} {
			if _, err := record.Create(p, config); !errors.Is(err, fs.ErrExist) {
				l.Errorf("%+v gives %v", config, err)
			}
		}
		for _, config := range []record.Config{{Topics: []string{"rq/addRequest"}}, {Compression: "zip"}} {
			config.Path = path + "2"
			if _, err := record.Create(p, config); err == nil {
				l.Errorf("%+v is accepted", config)
			}
		}
		equal(l, string(kit.Must(os.ReadFile(path))), "kept")
		equal(l, len(kit.Must(os.ReadDir(filepath.Dir(path)))), 1)
	})
}

func TestWhatIsMissedIsStatedInTheFile(t *testing.T) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{})
		w := l.writer(qos.Writer{Lifespan: time.Second})
		l.write(w, dds.KindWrite, "a", 1)
		kit.Check(l, w.WriteAt(l.Context(), &kit.Named{}, time.Now().Add(-time.Minute)))
		equal(l, stop().Missed, map[string]record.Missed{"T": {Lost: 1}})
	})
}

func TestABurstOfFramesIsRecordedWhole(t *testing.T) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{})
		w := kit.Must(dds.NewWriter[kit.Reading](l.join(l.field), "T", qos.Writer{}))
		time.Sleep(time.Second)
		frame, start := kit.Reading{Data: kit.Pattern(1, 3e6)}, time.Now()
		for range 4 { // more than the writer's limit
			kit.Check(l, w.Write(l.Context(), &frame))
		}
		equal(l, time.Since(start), 0)
		time.Sleep(5 * time.Second)
		whole := 0
		for s, err := range record.Values[kit.Reading](stop(), "T") {
			kit.Check(l, err)
			if s.Value.Equal(&frame) {
				whole++
			}
		}
		equal(l, whole, 4)
	})
}

func TestSamplesWaitForTheirType(t *testing.T) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{TypeOf: func(*dds.Publication) xtypes.Named {
			time.Sleep(3 * time.Second)
			return nil
		}})
		l.tell(qos.Writer{OmitTypeInformation: true})
		equal(l, values(stop(), "T"), story[:len(story)-1])
	})
}

// A ROS node gives only its type's name and hash.
func (l *lab) rosWriter(topic, hash string) *dds.Writer[dds.Raw] {
	q := qos.Writer{Layout: qos.FastDDS2Layout, UserData: []byte(hash), History: qos.KeepLast(5)}
	w := kit.Must(dds.NewRawWriter(l.join(l.field), topic, dds.RawType{Name: "std_msgs::msg::dds_::String_"}, q))
	time.Sleep(time.Second)
	return w
}

func TestROSTopics(t *testing.T) {
	inLab(t, func(l *lab) {
		desk := l.join(l.desk)
		imus := kit.Must(ros2.NewReader[sensor_msgs.Imu](desk, "/old/imu", ros2.QoS{}))
		clock := kit.Must(ros2.NewReader[rosgraph_msgs.Clock](desk, "/clock", ros2.QoS{Depth: 100}))
		stop := l.record(record.Config{})
		other := l.rosWriter("rt/other", "typehash=RIHS01_"+strings.Repeat("0", 64)+";")
		humble := l.rosWriter("rt/text", "")
		w := kit.Must(ros2.NewWriter[sensor_msgs.Imu](l.join(l.field), "/imu", ros2.QoS{}))
		time.Sleep(time.Second)
		equal(l, string(humble.Status().Readers[0].QoS.UserData), "hashed=no;") // Jazzy warns of none
		hello := dds.Raw{Payload: []byte("\x00\x01\x00\x00\x04\x00\x00\x00hey\x00")}
		imu := sensor_msgs.Imu{Header: std_msgs.Header{FrameId: "base"}, OrientationCovariance: [9]float64{8: 1.5}}
		kit.Check(l, errors.Join(other.Write(l.Context(), &hello), humble.Write(l.Context(), &hello)))
		time.Sleep(time.Second)
		kit.Check(l, w.Write(l.Context(), &imu))
		r := stop()

		equal(l, []bool{r.Channels[0].HasSchema(), r.Channels[1].HasSchema(), r.Channels[2].HasSchema()}, []bool{true, false, true})
		equal(l, len(l.warnings), 1)
		read := 0
		for s, err := range record.Values[sensor_msgs.Imu](r, "/imu") {
			equal(l, kit.Must(s, err).Value, imu)
			read++
		}
		for s, err := range record.Values[std_msgs.String](r, "/text") {
			equal(l, kit.Must(s, err).Value.Data, "hey")
			read++
		}
		for _, err := range record.Values[std_msgs.String](r, "/imu") {
			equal(l, strings.Contains(fmt.Sprint(err), "cannot hold"), true)
			read++
		}
		equal(l, read, 3)

		l.replay(r, record.ReplayConfig{Rename: map[string]string{"/imu": "/old/imu"}, ClockRate: 10})
		var got sensor_msgs.Imu
		kit.Must(imus.Take(kit.Within(l, time.Second), &got))
		equal(l, got, imu)
		var now rosgraph_msgs.Clock
		for i := range 10 {
			kit.Must(clock.Take(kit.Within(l, time.Second), &now))
			equal(l, time.Unix(int64(now.Clock.Sec), int64(now.Clock.Nanosec)), r.Start.Add(time.Duration(i)*100*time.Millisecond))
		}
	})
}
