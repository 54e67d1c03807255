//go:build interop

package interop

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const rosHeader = `"header":{"stamp":{"sec":7,"nanosec":9},"frame_id":"base"}`

// rosMessages are those of testdata/rosrelay. Each has the QoS of a ROS publisher.
var rosMessages = []struct {
	folder, name string
	qos          harness.Options
	sample       string
}{
	{"ros2-common_interfaces", "std_msgs/msg/String", harness.Options{Depth: 10}, `{"data":"héllo"}`},
	{"ros2-common_interfaces", "sensor_msgs/msg/Imu", harness.Options{Depth: 5, Reliability: qos.BestEffort},
		`{` + rosHeader + `,"orientation":{"x":0.5,"w":-1},"linear_acceleration":{"z":9.81},"linear_acceleration_covariance":[1,2,3,4,5,6,7,8,9]}`},
	{"ros2-common_interfaces", "sensor_msgs/msg/Image", harness.Options{Depth: 10},
		`{` + rosHeader + `,"height":120,"width":160,"encoding":"rgba8","step":640,"data":"` +
			base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1, 2, 3, 255}, 160*120)) + `"}`},
	{"ros2-common_interfaces", "sensor_msgs/msg/BatteryState", harness.Options{Depth: 1, Durability: qos.TransientLocal},
		`{` + rosHeader + `,"voltage":24.5,"temperature":"NaN","present":true,"cell_voltage":[4.25,"NaN"],"serial_number":"x1"}`},
	{"unitree", "unitree_go/msg/LowState", harness.Options{Depth: 10},
		`{"head":[254,239],"imu_state":{"rpy":[1,2,3],"temperature":-5},"bms_state":{"soc":80,"bq_ntc":[-1,2]},"temperature_ntc2":-128,"crc":4294967295}`},
}

// loadROSMessages returns zddsgen's arguments for rosMessages, their types, and their IDL under the names that ROS gives them in DDS.
func loadROSMessages(t *testing.T, corpus string) (args []string, types []*dynamic.Type, peerIDL string) {
	includes := []string{filepath.Join(corpus, "ros2-rcl_interfaces")}
	var files []string
	for _, m := range rosMessages {
		files = append(files, filepath.Join(corpus, m.folder, m.name+".msg"))
	}
	program, err := idl.Load(files, idl.Options{IncludeDirs: includes})
	if err != nil {
		t.Fatal(err)
	}
	all := &xtypes.Struct{Decl: xtypes.Decl{Name: "All"}}
	for i, m := range rosMessages {
		model := program.Lookup(strings.ReplaceAll(m.name, "/", "::")).Type
		typ, err := dynamic.NewType(model)
		if err != nil {
			t.Fatal(err)
		}
		types, all.Members = append(types, typ), append(all.Members, &xtypes.Member{Name: fmt.Sprint("m", i), ID: uint32(i), Type: model})
	}
	for part := range xtypes.Reachable(all) {
		if s, ok := part.(*xtypes.Struct); ok && s != all {
			s.Name = rosWireType(s.Name)
		}
	}
	peerIDL = filepath.Join(t.TempDir(), "ros.idl")
	text := strings.ReplaceAll(xtypes.FormatIDL(all), " ::", " ") // fastddsgen 2 has no absolute names
	if err := os.WriteFile(peerIDL, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return slices.Concat([]string{"-I", includes[0]}, files), types, peerIDL
}

func rosWireType(name string) string {
	return strings.NewReplacer("/msg/", "::msg::dds_::", "::msg::", "::msg::dds_::").Replace(name) + "_"
}

// Each message goes from a peer to generated code and to zdds echo, and from the first to another peer.
func TestROSMessagesCrossBothWays(t *testing.T) {
	t.Parallel()
	corpus := typetest.CorpusDir(t)
	args, types, peerIDL := loadROSMessages(t, corpus)
	zdds, relayProgram := zddsTool(t), buildAsUser(t, "rosrelay", args...)
	for _, vendor := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
		t.Run(vendor.String(), func(t *testing.T) {
			t.Parallel()
			host, peer := harness.Loopback(t, harness.Link{}), vendor.WithIDL(peerIDL)
			env := []string{"ROS_DOMAIN_ID=9"}
			relay := host.Start(env, relayProgram)
			for i, m := range rosMessages {
				name, value := path.Base(m.name), types[i].New()
				if err := value.UnmarshalJSON([]byte(m.sample)); err != nil {
					t.Fatal(err)
				}
				in, out := m.qos, m.qos
				in.Domain, in.Topic, in.Type, in.NoAutoDispose = 9, "rt/in/"+name, rosWireType(m.name), true
				out.Domain, out.Topic, out.Type = 9, "rt/out/"+name, in.Type
				pub, sub := host.Pub(peer, in), host.Sub(peer, out)
				echo := host.Start(env, zdds, "echo", "/in/"+name, "-n", "1", "--idl", filepath.Join(corpus, m.folder), args[0], args[1])
				pub.Await("matched count=2")
				sub.Await("matched count=1")

				returned, printed := writeUntilHeard(t, pub, value, sub, echo)
				back := types[i].New()
				if err := cdr.Unmarshal(returned.Payload(), back); err != nil {
					t.Fatal(err)
				}
				generated := strings.TrimPrefix(string(relay.Await(name)), name+" ")
				for who, got := range map[string]string{"generated code": generated, "echo": string(printed), "the peer": back.String()} {
					if got != value.String() {
						t.Errorf("%s has %.600s\nwant %.600s", who, got, value)
					}
				}
				pub.Close()
				sub.Close()
			}
		})
	}
}

// writeUntilHeard repeats a sample, since a best-effort reader may not know the writer yet.
func writeUntilHeard(t *testing.T, pub *harness.Peer, value *dynamic.Value, sub *harness.Peer, echo *harness.Process) (returned, printed harness.Event) {
	payload, err := cdr.Marshal(value, cdr.XCDR1)
	if err != nil {
		t.Fatal(err)
	}
	for start := time.Now(); returned == "" || printed == ""; {
		if time.Since(start) > harness.Patience {
			t.Fatalf("the peer took %.40q, and echo printed %.40q", returned, printed)
		}
		pub.WritePayload(payload)
		if returned == "" {
			returned, _ = sub.Within(100*time.Millisecond, "sample")
		}
		if printed == "" {
			printed, _ = echo.Within(100*time.Millisecond, "")
		}
	}
	return returned, printed
}
