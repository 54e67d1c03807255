package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// received requires r's samples, each as its seq and its time after the first. None may be a disposal.
func (l lab) received(r *dds.Reader[perf.KeyedSeq], want string) {
	l.Helper()
	synctest.Wait()
	var got []string
	samples := r.Read()
	for _, s := range samples {
		if s.Info.State == dds.Disposed {
			l.Error("an instance is disposed")
		} else if s.Info.Valid {
			got = append(got, fmt.Sprint(s.Value.Seq, "@", s.Info.ReceivedTime.Sub(samples[0].Info.ReceivedTime)))
		}
	}
	if fmt.Sprint(got) != "["+want+"]" {
		l.Errorf("received %v, want %s", got, want)
	}
}

func TestPubPacesItsSamples(t *testing.T) {
	const lines = `{"seq":1}` + "\n" + `{"seq":2}` + "\n" + `{"seq":3}`
	for _, test := range []struct {
		input string
		args  []string
		want  string
	}{
		{"", []string{`{"seq":1}`}, "1@0s"},
		{"", []string{`{"seq":1}`, "-n", "3", "-r", "2Hz"}, "1@0s 1@500ms 1@1s"},
		{"", []string{`{"seq":1}`, "-n", "2"}, "1@0s 1@100ms"},
		{lines, nil, "1@0s 2@100ms 3@200ms"},
		{lines, []string{"-", "--rate", "1kHz"}, "1@0s 2@1ms 3@2ms"},
		{lines, []string{"--rate", "inf", "--count", "2"}, "1@0s 2@0s"},
		{"\ufeff{\r\n \"seq\": 1\r\n}\r\n\r\n", nil, "1@0s"},
		{"\xff\xfe{\x00}\x00", nil, "0@0s"},
	} {
		inLab(t, ddstest.Config{}, func(l lab) {
			r := l.reader("T", qos.Reader{})
			l.feed(test.input, append([]string{"pub", "T"}, test.args...)...).ends(0)
			l.received(r, test.want)
		})
	}
}

func TestPubReplaysWhatEchoRecorded(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		w, echo := l.writer("T", qos.Writer{}), l.start("echo", "T", "--info", "-n", "3")
		for seq, pause := range []time.Duration{time.Second, 7 * time.Millisecond, 3 * time.Second} {
			time.Sleep(pause)
			l.write(w, 0, uint32(seq))
			if seq == 1 {
				l.check(w.Dispose(l.Context(), &perf.KeyedSeq{}))
			}
		}
		recording, r := echo.ends(0, "disposed"), l.reader("Replay", qos.Reader{})
		l.feed(recording, "pub", "Replay").ends(0)
		l.received(r, "0@0s 1@7ms 2@3.007s")
	})
}

func TestPubOffersWhatReadersRequest(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		demanding := l.reader("T", qos.Reader{
			Durability: qos.TransientLocal, Deadline: time.Second, Liveliness: qos.ManualByTopic, Lease: time.Minute, Ownership: qos.Exclusive,
			DestinationOrder: qos.BySource, Representation: qos.XCDR2, Partitions: []string{"a", "b"},
		})
		easy := l.reader("T", qos.Reader{Reliability: qos.BestEffort, Ownership: qos.Exclusive, Partitions: []string{"b*"}})
		l.start("pub", "T", `{"seq":5}`).ends(0)
		l.received(demanding, "5@0s")
		l.received(easy, "5@0s")
	})
}

func TestPubTakesTheReadersTypeAndEchoTheWriters(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		must(dds.NewRawWriter(l.join(dds.Config{}), "T", dds.RawType{Name: "Other"}, qos.Writer{}))
		r := l.reader("T", qos.Reader{})
		l.start("echo", "T").ends(exit.Failure, `has the type "Other"`, "zdds echo T --idl FILE.idl")
		l.start("pub", "T", `{"seq":5}`).ends(0)
		l.received(r, "5@0s")
	})
}

func TestPubDoesNotGuessAmongPartitions(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		left, right := l.reader("T", qos.Reader{Partitions: []string{"left"}}), l.reader("T", qos.Reader{Partitions: []string{"right"}})
		l.start("pub", "T", `{"seq":1}`).ends(exit.BadCall, `--partition among ["left" "right"]`)
		l.start("pub", "T", `{"seq":2}`, "-p", "right").ends(0)
		l.received(left, "")
		l.received(right, "2@0s")
	})
}

func TestPubStopsAtBadInput(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		r := l.reader("T", qos.Reader{Reliability: qos.Reliable})
		for input, text := range map[string]string{
			"": "holds no sample", "null": "a sample is an object", "{seq:1}": "a space after the colon", `{"sek":1}`: "sek",
			`{"seq":-1}`: "seq", `{"_info":{}}`: "no received_time", `{"seq":1} {"seq":"x"} {"seq":3}`: "sample 2, line 1",
		} {
			l.feed(input, "pub", "T").ends(exit.Failure, text)
		}
		l.received(r, "1@0s")
		l.start("pub", "T", "{}", "--best-effort").ends(exit.Timeout, "Reliability: the writer offers BestEffort")
		l.start("pub", "Nobody", "{}").ends(exit.Timeout, `there is no "Nobody"`)
	})
}

func TestPubStartsANewTopicForEcho(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, one := l.file("one.idl", "@nested struct Place { long x; }; struct Shape { Place at; };")
		_, two := l.file("two.idl", "struct A { long x; }; struct B { long y; };")
		share, _ := l.file("std_msgs/msg/String.msg", "string data")
		l.start("pub", "T", "{}", "--idl", two).ends(exit.BadCall, `--type among ["A" "B"]`)
		for _, args := range [][]string{
			{"One", `{"at":{"x":1}}`, "--idl", one},
			{"Two", `{"y":2}`, "--idl", two, "--type", "B"},
			{"/three", `{"data":"3"}`, "--idl", share, "--type", "std_msgs/msg/String"},
		} {
			echo := l.start("echo", args[0], "-n", "1")
			l.start(append([]string{"pub"}, args...)...).ends(0)
			echo.ends(0, args[1])
		}
	})
}

func TestPubWritesToAROSSubscription(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		r := must(ros2.NewReader[msgs.StdMsgsString](l.join(dds.Config{}), "/chatter", ros2.QoS{}))
		share, _ := l.file("std_msgs/msg/String.msg", "string data")
		stale, _ := l.file("std_msgs/msg/String.msg", "int32 data")
		l.start("pub", "/chatter", `{"data":1}`, "--idl", stale).ends(exit.Failure, "has another definition")
		l.start("pub", "/chatter", `{"data":"files"}`, "--idl", share).ends(0)
		l.start("pub", "/chatter", `{"data":"network"}`).ends(0)
		synctest.Wait()
		var got []string
		for _, s := range r.Read() {
			if s.Info.Valid {
				got = append(got, s.Value.Data)
			}
		}
		if fmt.Sprint(got) != "[files network]" {
			l.Errorf("received %q", got)
		}
	})
}

func TestPubDoesNotPileUpARepeatedCommand(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		robot, console := l.network.Host(), l.network.Host()
		r := must(perf.NewKeyedSeqReader(l.join(dds.Config{Network: robot}), "T", qos.Reader{}))
		pub := l.startWith(&session{network: console}, "pub", "T", "{}", "--rate", "20")
		time.Sleep(time.Second)
		l.network.Block(console, robot)
		time.Sleep(2 * time.Second)
		before := len(r.Read())
		l.network.Heal()
		time.Sleep(time.Second)
		if n := len(r.Read()) - before; n == 0 || n > 21 {
			l.Errorf("%d commands came in the second after the link did", n)
		}
		pub.interrupt()
		pub.ends(0)
	})
}

func TestPubReplaysALogOfTheFirstRelease(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		log := string(must(os.ReadFile("testdata/log1.jsonl")))
		var want []string
		for line := range strings.Lines(log) {
			if sample, info, _ := strings.Cut(line, `,"_info":`); !strings.Contains(info, `"ended"`) {
				want = append(want, sample+"}\n")
			}
		}
		r := must(dds.NewDynamicReader(l.join(dds.Config{}), "Log", l.compile(string(must(os.ReadFile("testdata/log.idl"))), "Entry"), qos.Reader{}))
		l.feed(log, "pub", "Log").ends(0)
		var got []string
		var times []time.Duration
		samples := r.Read()
		for _, s := range samples {
			if s.Info.Valid {
				got = append(got, string(shown.EscapeJSON([]byte(s.Value.String())))+"\n")
				times = append(times, s.Info.SourceTime.Sub(samples[0].Info.SourceTime).Round(time.Millisecond))
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || fmt.Sprint(times) != "[0s 201ms 401ms 1.717s]" {
			l.Errorf("at %v came\n%s\nwant\n%s", times, got, want)
		}
	})
}

// rosInstall returns a prefix that has geometry_msgs/PointStamped.
func (l lab) rosInstall() string {
	prefix := l.TempDir()
	for name, text := range map[string]string{
		"builtin_interfaces/msg/Time.msg":    "int32 sec\nuint32 nanosec",
		"std_msgs/msg/Header.msg":            "builtin_interfaces/Time stamp\nstring frame_id",
		"geometry_msgs/msg/PointStamped.msg": "std_msgs/Header header\nfloat64 x",
		"geometry_msgs/msg/Broken.msg":       "missing_msgs/Thing thing",
	} {
		path := filepath.Join(prefix, "share", name)
		l.check(os.MkdirAll(filepath.Dir(path), 0o755))
		l.check(os.WriteFile(path, []byte(text), 0o644))
	}
	return prefix
}

func TestPubStampsEachRepetitionOfAROSCommand(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		share := filepath.Join(l.rosInstall(), "share")
		echo := l.start("echo", "/point", "-n", "2", "--info")
		l.start("pub", "/point", "{header: auto, x: .nan}", "--idl", share, "--type", "geometry_msgs/PointStamped", "-n", "2").ends(0)
		for line := range strings.Lines(echo.ends(0, `"x":"NaN"`)) {
			var sec, nanosec int64
			must(fmt.Sscanf(line, `{"header":{"stamp":{"sec":%d,"nanosec":%d}`, &sec, &nanosec))
			if !strings.Contains(line, `"source_time":"`+time.Unix(sec, nanosec).UTC().Format(time.RFC3339Nano)) {
				l.Errorf("the stamp is not the time of writing: %s", line)
			}
		}
	})
}

func TestROSTypesAreFoundWhereROSIsInstalled(t *testing.T) {
	prefix := lab{T: t}.rosInstall()
	t.Setenv("AMENT_PREFIX_PATH", prefix)
	inLab(t, ddstest.Config{}, func(l lab) {
		echo := l.start("echo", "/point", "-n", "1")
		l.start("pub", "/point", "x: 2", "--type", "geometry_msgs/PointStamped").ends(0)
		echo.ends(0, `"x":2}`)
		l.start("pub", "/point", "{}", "--type", "geometry_msgs/Nothing").ends(exit.BadCall, `"geometry_msgs/msg/Nothing" is not a common ROS type, and no package under AMENT_PREFIX_PATH has it`)
		l.start("pub", "/point", "{}", "--type", "geometry_msgs/Broken").ends(exit.Failure, "Broken.msg:1:1: ")

		l.check(os.WriteFile(filepath.Join(prefix, "share/std_msgs/msg/String.msg"), []byte("string data"), 0o644))
		l.check(l.rosWriter("/chatter").Write(l.Context(), &msgs.StdMsgsString{Data: "hi"}))
		l.start("echo", "/chatter", "-n", "1").ends(0, `{"data":"hi"}`)
	})
}
