package record_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
)

// Changes that arrive in one datagram have one time, and a new file may start between them.
func TestChangesOfOneInstantKeepTheirOrderAcrossFiles(t *testing.T) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{MaxSize: 1})
		w := l.writer(qos.Writer{})
		for i := range uint32(6) { // more than ten files
			kit.Check(l, errors.Join(w.Write(l.Context(), &kit.Named{Name: "a", Seq: i}), w.Dispose(l.Context(), &kit.Named{Name: "a"})))
		}
		time.Sleep(time.Second)
		var want []string
		for i := range 6 {
			want = append(want, fmt.Sprintf("a%d 0s", i), "a disposed")
		}
		equal(l, values(stop(), "T"), want)
	})
}

func TestAFileThatCannotBeStartedEndsTheRecordingWithItsCause(t *testing.T) {
	inLab(t, func(l *lab) {
		folder := filepath.Join(l.TempDir(), "run")
		recorder, taken := kit.Must(record.Create(l.join(l.field), record.Config{Path: folder, MaxSize: 1})), filepath.Join(folder, "run_1.mcap")
		kit.Check(l, os.WriteFile(taken, []byte("kept"), 0o600))
		done := make(chan error, 1)
		go func() { done <- recorder.Run(l.Context()) }()
		w := l.writer(qos.Writer{})
		l.write(w, dds.KindWrite, "a", 1)
		l.write(w, dds.KindWrite, "a", 2)
		if err := <-done; !errors.Is(err, fs.ErrExist) {
			l.Error(err)
		}
		first := kit.Must(record.Open(filepath.Join(folder, "run_0.mcap")))
		equal(l, values(first, "T"), []string{"a1 0s"})
		equal(l, recorder.Progress().Bytes, first.Files[0].Size)
		equal(l, string(kit.Must(os.ReadFile(taken))), "kept")
	})
}

func TestAFolderThatIsPartlyPackedIsRefused(t *testing.T) {
	dir, file := t.TempDir(), recorded(t, "")
	add := func(name string) { kit.Check(t, os.WriteFile(filepath.Join(dir, name), file, 0o600)) }
	add("bag_0.mcap.zstd")
	add("bag_1.mcap")
	if _, err := record.Open(dir); !strings.Contains(fmt.Sprint(err), "bag_0.mcap.zstd: it is compressed as a whole") {
		t.Error(err)
	}
	add("bag_0.mcap")
	equal(t, len(kit.Must(record.Open(dir)).Files), 2)
}

func TestAFolderHasTheMetadataOfRosbag2(t *testing.T) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{MaxDuration: 1500 * time.Millisecond})
		writers := []*dds.Writer[dds.Raw]{l.rosWriter("rt/text", ""), l.rosWriter("rt/text", "")}
		l.write(l.writer(qos.Writer{}), dds.KindWrite, "not of ROS", 1)
		for i := range 3 {
			kit.Check(l, writers[i%2].Write(l.Context(), &dds.Raw{Payload: []byte("\x00\x01\x00\x00\x04\x00\x00\x00hey\x00")}))
			time.Sleep(time.Second)
		}
		r := stop()
		const profile = `- {history: 1, depth: 5, reliability: 1, durability: 2, deadline: %[1]s, lifespan: %[1]s, liveliness: 1,
  liveliness_lease_duration: %[1]s, avoid_ros_namespace_conventions: false}`
		want := fmt.Sprintf(`rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  compression_format: ""
  compression_mode: ""
  starting_time: {nanoseconds_since_epoch: %[1]d}
  duration: {nanoseconds: 2100000000}
  message_count: 4
  relative_file_paths: [run_0.mcap, run_1.mcap]
  files:
  - {path: run_0.mcap, starting_time: {nanoseconds_since_epoch: %[1]d}, duration: {nanoseconds: 1100000000}, message_count: 3}
  - {path: run_1.mcap, starting_time: {nanoseconds_since_epoch: %[2]d}, duration: {nanoseconds: 0}, message_count: 1}
  topics_with_message_count:
  - message_count: 3
    topic_metadata: {name: /text, type: std_msgs/msg/String, serialization_format: cdr, offered_qos_profiles: %[3]q}
`, r.Start.UnixNano(), r.End.UnixNano(), kit.Must(yaml.Marshal(parseYAML(fmt.Sprintf(profile, "{sec: 9223372036, nsec: 854775807}")))))
		got := kit.Must(os.ReadFile(filepath.Join(filepath.Dir(r.Files[0].Path), "metadata.yaml")))
		equal(l, parseYAML(string(got)), parseYAML(want))
	})
}

// parseYAML also parses the QoS profiles, which are YAML within a string.
func parseYAML(text string) (document any) {
	var root yaml.Node
	kit.Must(0, yaml.Unmarshal([]byte(text), &root))
	var expand func(*yaml.Node)
	expand = func(n *yaml.Node) {
		if strings.HasPrefix(n.Value, "- ") {
			var inner yaml.Node
			kit.Must(0, yaml.Unmarshal([]byte(n.Value), &inner))
			*n = *inner.Content[0]
		}
		for _, child := range n.Content {
			expand(child)
		}
	}
	expand(&root)
	kit.Must(0, root.Decode(&document))
	return document
}
