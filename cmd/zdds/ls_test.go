package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
)

func TestLsListsParticipantsAndTopics(t *testing.T) {
	inLab(t, ddstest.Config{Link: ddstest.Link{Delay: 40 * time.Millisecond}}, func(l lab) {
		l.writer("Speed", qos.Writer{Durability: qos.TransientLocal, Deadline: time.Second, Partitions: []string{"car"}})
		l.reader("Speed", qos.SensorDataReader())
		must(ros2.NewWriter[msgs.StdMsgsString](l.join(dds.Config{Name: "talker"}), "/chatter", ros2.SensorData()))
		must(perf.NewKeyedSeqWriter(l.join(dds.Config{Domain: 7}), "Elsewhere", qos.Writer{}))

		out := l.start("ls").ends(0, "zdds talker, pid", "/chatter std_msgs/msg/String 1 0 BestEffort",
			`Speed KeyedSeq 1 1 writers: Reliable, TransientLocal, Deadline 1s, in ["car"]; readers: BestEffort`)
		if strings.Contains(out, "Elsewhere") || strings.Contains(out, "zdds ls") {
			l.Errorf("it lists another domain, or itself:\n%s", out)
		}
		l.start("ls", "--long").ends(0, "BestEffort, KeepLast(5), XCDR1")
		l.start("ls", "--json").ends(0, `"name":"rt/chatter","type":"std_msgs::msg::dds_::String_","ros_name":"/chatter"`, `"deadline_s":1`)
		l.start("--domain", "7", "ls").ends(0, "Elsewhere")
		l.start("ls", "--json", "-d", "8").ends(0, `{"domain":8,"participants":[],"topics":[]}`, "no participant is heard in domain 8")
	})
}

func TestLsReturnsWhileTheDomainKeepsChanging(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		p, ls := l.join(dds.Config{}), l.start("ls")
		for range 2 * settle.MaxTime / (100 * time.Millisecond) {
			must(perf.NewKeyedSeqWriter(p, "Busy", qos.Writer{}))
			time.Sleep(100 * time.Millisecond)
		}
		ls.interrupt()
		ls.ends(0, "Busy")
	})
}

func TestRemoteTextIsEscaped(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\x7f\n\tb"
	inLab(t, ddstest.Config{}, func(l lab) {
		p := l.join(dds.Config{Name: hostile + "\x9b", UserData: []byte(hostile)})
		must(dds.NewRawWriter(p, hostile, dds.RawType{Name: hostile}, qos.Writer{Partitions: []string{hostile}}))
		must(dds.NewRawReader(p, hostile, dds.RawType{Name: hostile}, qos.Reader{}))
		for status, calls := range map[int][][]string{
			0:             {{"ls"}, {"ls", "-l"}, {"ls", "--json"}},
			exit.Problems: {{"doctor"}, {"doctor", "--json"}},
			exit.Failure:  {{"echo", hostile}, {"type", hostile}},
			exit.Timeout:  {{"type", "other"}},
		} {
			for _, args := range calls {
				c := l.start(args...)
				out := c.ends(status, "[2J") + c.stderr.String()
				if strings.ContainsAny(out, "\x1b\u009b\u202e\x7f\t") || strings.ToValidUTF8(out, "") != out {
					l.Errorf("%q printed %q", args, out)
				}
			}
		}
		var listed struct{ Topics []struct{ Name string } }
		l.check(json.Unmarshal([]byte(l.start("ls", "--json").ends(0)), &listed))
		if listed.Topics[0].Name != hostile {
			l.Errorf("JSON gives the name as %q", listed.Topics[0].Name)
		}
	})
}

func TestTypePrintsIDLOfTheSameType(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		typ := l.compile(`module car { enum Gear { LOW, HIGH }; @mutable struct State { @key string<8> id; @optional Gear gear; int8 trim[2]; }; };`, "car::State")
		must(dds.NewDynamicReader(l.join(dds.Config{}), "State", typ, qos.Reader{}))
		if printed := l.start("type", "State").ends(0); !l.compile(printed, "car::State").Equal(typ) {
			l.Errorf("another type:\n%s", printed)
		}
		l.start("type", "state").ends(exit.Timeout, `gave up after 5s: there is no "state" among 1 participant in domain 0; the topics are ["State"]`)
	})
}
