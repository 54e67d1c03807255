package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

func TestEchoPrintsConsecutiveSamplesDespiteLoss(t *testing.T) {
	inLab(t, ddstest.Config{Link: ddstest.Link{Loss: 0.2}}, func(l lab) {
		echo := l.start("echo", "T", "--count", "50")
		time.Sleep(5 * time.Second)
		w := l.writer("T", qos.Writer{})
		l.check(w.WaitMatched(l.Context(), 1))
		var want string
		for seq := range uint32(60) {
			l.write(w, 7, seq)
			if seq < 50 {
				want += fmt.Sprintf(`{"seq":%d,"keyval":7,"baggage":""}`+"\n", seq)
			}
		}
		if got := echo.ends(0, `still waiting: there is no "T"`); got != want {
			l.Errorf("got:\n%s", got)
		}
	})
}

func TestEchoWhere(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		w := l.writer("T", qos.Writer{})
		echo := l.start("echo", "T", "--count", "1", "--where", "keyval = 7 AND seq > 1")
		l.check(w.WaitMatched(l.Context(), 1))
		l.write(w, 7, 1)
		l.write(w, 6, 2)
		l.write(w, 7, 3)
		if got := echo.ends(0, ""); got != `{"seq":3,"keyval":7,"baggage":""}`+"\n" {
			l.Errorf("got:\n%s", got)
		}
		l.start("echo", "T", "--where", "seq > 1 AND key = 7").ends(1, "position 13")
	})
}

func TestEchoStatsWhere(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		w := l.writer("T", qos.Writer{})
		echo := l.start("echo", "T", "--stats", "--json", "--count", "1", "--where", "keyval = 7")
		l.check(w.WaitMatched(l.Context(), 1))
		l.write(w, 7, 1)
		l.write(w, 6, 2)
		l.write(w, 7, 3)
		echo.ends(0, `"samples":2,`, `"mean_size":16,`, `"lost":0`)
		l.start("echo", "T", "--stats", "--where", "seq > 1 AND key = 7").ends(1, "position 13")
	})
}

func TestEchoHearsEachKindOfWriterOnce(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.write(l.writer("T", qos.LatestStateWriter()), 0, 0)
		echo := l.start("echo", "T")
		kinds := []qos.Writer{
			{}, qos.SensorDataWriter(), qos.LatestStateWriter(), {Ownership: qos.Exclusive}, {LatencyBudget: time.Second},
			{Partitions: []string{"a", "b"}}, {Partitions: []string{"b"}}, {Partitions: []string{"arm?/*"}}, {Representation: qos.XCDR2},
			{Partitions: []string{"leg[1-4]/*"}},
		}
		want := []string{`{"seq":0,"keyval":0,"baggage":""}`}
		for i, q := range kinds {
			w := l.writer("T", q)
			time.Sleep(time.Second)
			l.write(w, uint32(i+1), 0)
			want = append(want, fmt.Sprintf(`{"seq":0,"keyval":%d,"baggage":""}`, i+1))
		}
		time.Sleep(time.Second)
		echo.interrupt()
		if got := strings.Fields(echo.ends(0)); !slices.Equal(got, want) || echo.stderr.Len() != 0 {
			l.Errorf("got %q, and on standard error:\n%s", got, &echo.stderr)
		}
	})
}

func TestEchoKeepsToAPartition(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		for key, partition := range []string{"a", "b"} {
			l.write(l.writer("T", qos.Writer{Durability: qos.TransientLocal, Partitions: []string{partition}}), uint32(key), 0)
		}
		if got := l.start("echo", "T", "-p", "b", "--timeout", "1").ends(exit.Timeout, "no sample came for 1s"); got != `{"seq":0,"keyval":1,"baggage":""}`+"\n" {
			l.Errorf("got %s", got)
		}
	})
}

func TestEchoNeverSlowsAWriterWhileItsOutputIsBlocked(t *testing.T) {
	inLab(t, ddstest.Config{MTU: 65000}, func(l lab) {
		output, blocked := io.Pipe()
		w := l.writer("T", qos.Writer{MaxBlockingTime: time.Second})
		echo := l.startWith(&session{stdout: blocked}, "echo", "T")
		l.check(w.WaitMatched(l.Context(), 1))
		sample := perf.KeyedSeq{Baggage: make([]byte, 4<<20)}
		for sample.Seq = range 12 {
			l.check(w.Write(l.Context(), &sample))
			l.check(w.WaitAcked(l.Context()))
			time.Sleep(time.Millisecond)
		}
		go func() { _, _ = io.Copy(io.Discard, output) }()
		time.Sleep(time.Second)
		echo.interrupt()
		echo.ends(0, "5 samples dropped because the output was too slow")
		blocked.Close()
	})
}

func TestEchoEndsQuietlyWhenItsPipeCloses(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		output, pipe := io.Pipe()
		output.CloseWithError(syscall.EPIPE)
		l.write(l.writer("T", qos.LatestStateWriter()), 0, 0)
		l.startWith(&session{stdout: pipe}, "echo", "T").ends(0)
	})
}

func TestEchoInfoGivesTimesSourceAndEnds(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		w, echo := l.writer("T", qos.Writer{}), l.start("echo", "T", "--info", "-n", "2")
		time.Sleep(time.Second)
		l.write(w, 3, 1)
		time.Sleep(time.Second)
		l.check(w.Dispose(l.Context(), &perf.KeyedSeq{Keyval: 3}))
		time.Sleep(time.Second)
		l.write(w, 4, 2)
		echo.ends(0, `"sequence":2,"ended":"disposed"}}`, `{"seq":2,`,
			`{"seq":1,"keyval":3,"baggage":"","_info":{"source_time":"2000-01-01T00:00:01Z","received_time":"2000-01-01T00:00:01Z","writer":"`+w.GUID().String()+`","address":"10.0.`)
	})
}

// rosWriter announces no type, as a ROS node does.
func (l lab) rosWriter(topic string) *dds.Writer[msgs.StdMsgsString] {
	q := must(ros2.AdaptWriter(qos.LatestStateWriter(), new(msgs.StdMsgsString).CDRType()))
	q.OmitTypeInformation = true
	return must(msgs.NewStdMsgsStringWriter(l.join(dds.Config{}), must(ros2.DDSTopic(topic)), q))
}

func TestEchoTakesAROSTypeFromFiles(t *testing.T) {
	t.Setenv("ROS_DISTRO", "jazzy")
	t.Setenv("AMENT_PREFIX_PATH", "")
	inLab(t, ddstest.Config{}, func(l lab) {
		l.check(l.rosWriter("/chatter").Write(l.Context(), &msgs.StdMsgsString{Data: "hi\x1b\u009b\u202eé"}))
		l.start("echo", "/chatter", "-n", "1").ends(0, `{"data":"hi`)
		must(dds.NewRawWriter(l.join(dds.Config{}), "rt/tracks", dds.RawType{Name: "radar_msgs::msg::dds_::Tracks_"}, qos.Writer{}))
		l.start("echo", "/tracks").ends(exit.Failure, `"radar_msgs/msg/Tracks"`, "zdds echo /tracks --idl /opt/ros/jazzy/share")

		share, message := l.file("std_msgs/msg/String.msg", "string data")
		_, onWire := l.file("string.idl", "module std_msgs { module msg { module dds_ { struct String_ { string data; }; }; }; };")
		for _, path := range []string{share, share + "/std_msgs/", message, onWire} {
			l.start("echo", "/chatter", "-n", "1", "--idl", path).ends(0, `{"data":"hi\u001b\u009b\u202eé"}`)
		}
		l.start("echo", "rt/chatter", "-n", "1", "--idl", share, "--type", "std_msgs/msg/String").ends(0, `{"data":`)

		stale, _ := l.file("std_msgs/msg/String.msg", "string text")
		l.start("echo", "/chatter", "-n", "1", "--idl", stale).ends(0, "has another definition of std_msgs/msg/String")
		_, other := l.file("other.idl", "struct Other { long x; };")
		l.start("echo", "/chatter", "--idl", other).ends(exit.Failure, `do not declare "std_msgs/msg/String"; choose with --type among ["Other"]`)
		_, broken := l.file("broken.idl", "struct Other { lung x; };")
		l.start("echo", "/chatter", "--idl", broken).ends(exit.Failure, "broken.idl:1:16: ")
	})
}

func TestEchoStatsNeedNoType(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		w := l.rosWriter("/slow")
		text, asJSON := l.start("echo", "/slow", "--stats", "-n", "6"), l.start("echo", "/slow", "--stats", "--json", "-n", "6")
		time.Sleep(500 * time.Millisecond)
		for range 3 {
			l.check(w.Write(l.Context(), &msgs.StdMsgsString{Data: "abc"}))
			time.Sleep(2 * time.Second)
		}
		text.ends(0, "1 sample of 12 B no samples 0.50 Hz 6 B/s size 12 B gap 2 s to 2 s lost 0")
		asJSON.ends(0, `{"samples":1,"hz":0.5,"bytes_per_s":6,`)
	})
}

const (
	oldTrack = "@appendable enum Kind { CAR }; @appendable struct Track { @key long id; Kind kind; };"
	newTrack = "@appendable enum Kind { CAR, BUS }; @appendable struct Track { @key long id; Kind kind; long height; };"
)

// send writes one sample of a version of Track as soon as any reader has matched.
func (l lab) send(source, sample string) *dds.Writer[dynamic.Value] {
	typ := l.compile(source, "Track")
	w := must(dds.NewDynamicWriter(l.join(dds.Config{}), "T", typ, qos.Writer{}))
	v := typ.New()
	l.check(v.UnmarshalJSON([]byte(sample)))
	ctx, cancel := context.WithTimeout(l.Context(), time.Minute)
	defer cancel()
	l.check(w.WaitMatched(ctx, 1))
	l.check(w.Write(ctx, v))
	l.check(w.WaitAcked(ctx))
	return w
}

func TestEchoDecodesEachWriterWithItsOwnType(t *testing.T) {
	inLab(t, ddstest.Config{Link: ddstest.Link{Delay: 5 * time.Millisecond}}, func(l lab) {
		echo := l.start("echo", "T")
		l.send(oldTrack, `{"id":1}`)
		l.check(l.send(newTrack, `{"id":2,"kind":"BUS","height":99}`).Close())
		l.send("struct Track { string id; };", `{"id":"three"}`)
		l.send(newTrack, `{"id":4,"height":5}`)
		l.send(oldTrack, `{"id":5}`)
		time.Sleep(time.Minute)
		echo.interrupt()
		const want = `[{"id":1,"kind":"CAR"} {"id":2,"kind":"BUS","height":99} {"id":"three"} {"id":4,"kind":"CAR","height":5} {"id":5,"kind":"CAR"}]`
		if got := strings.Fields(echo.ends(0)); fmt.Sprint(got) != want || echo.stderr.Len() != 0 {
			l.Errorf("got %s, and on standard error:\n%s", got, &echo.stderr)
		}
	})
}

func TestEchoSaysWhenTheFilesHideAMember(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, path := l.file("old.idl", oldTrack)
		echo := l.start("echo", "T", "--idl", path, "--timeout", "3s")
		l.send(oldTrack, `{"id":1}`)
		time.Sleep(time.Second)
		l.send(newTrack, `{"id":2,"height":99}`)
		l.send(newTrack, `{"id":3,"kind":"BUS"}`)
		echo.ends(exit.Timeout, `{"id":2,"kind":"CAR"}`, "has another version of the type at height", "kind is 1, which is not a value")
		if n := strings.Count(echo.stderr.String(), "another version"); n != 2 {
			l.Errorf("%d warnings for two writers:\n%s", n, &echo.stderr)
		}
	})
}
