package record_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

// The file was written by the first release that records, and must never be made again.
func TestTheFirstFormatOpens(t *testing.T) {
	inLab(t, func(l *lab) {
		r := kit.Must(record.Open("testdata/version1.mcap"))
		equal(l, values(r, "T"), story[:len(story)-1])
		equal(l, r.Missed, map[string]record.Missed{"rt/point": {Lost: 1}})
		replayed := l.listen(l.desk, "T", qos.Reader{Partitions: []string{"north"}, Durability: qos.TransientLocal})
		points := kit.Must(ros2.NewReader[geometry_msgs.PointStamped](l.join(l.desk), "/point", ros2.QoS{}))
		l.replay(r, record.ReplayConfig{})
		equal(l, replayed(), story)
		var got geometry_msgs.PointStamped
		kit.Must(points.Take(kit.Within(l, time.Second), &got))
		equal(l, got.Point.Y, 2.5)
	})
}

// recorded returns a file of 12 samples in several chunks.
func recorded(t *testing.T, compression record.Compression) (file []byte) {
	inLab(t, func(l *lab) {
		stop := l.record(record.Config{Compression: compression})
		w := l.writer(qos.Writer{})
		for i := range uint32(12) {
			l.write(w, dds.KindWrite, "a", i)
		}
		file = kit.Must(os.ReadFile(stop().Files[0].Path))
	})
	return file
}

// read returns the payloads of a file, up to the first error.
func read(t *testing.T, path string, file []byte) (payloads []string, err error) {
	kit.Check(t, os.WriteFile(path, file, 0o600))
	r, err := record.Open(path)
	if err != nil {
		return nil, err
	}
	for s, err := range r.Samples(record.Selection{}) {
		if err != nil {
			return payloads, err
		}
		payloads = append(payloads, string(s.Payload))
	}
	return payloads, nil
}

func TestAFileReadsUpToAnyCut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cut.mcap")
	for _, compression := range []record.Compression{"", record.Zstd, record.LZ4} {
		file := recorded(t, compression)
		whole, before := kit.Must(read(t, path, file)), 0
		for size := len(mcap.Magic); size < len(file); size += 3 + 26*min(len(compression), 1) {
			got, err := read(t, path, file[:size])
			if err != nil || len(got) < before || !slices.Equal(got, whole[:len(got)]) {
				t.Fatalf("%q, cut at %d: %d samples after %d, %v", compression, size, len(got), before, err)
			}
			if next := whole[min(len(got), 11)]; len(got) < 12 && compression == "" && bytes.Contains(file[:size], []byte(next)) {
				t.Fatalf("cut at %d: sample %d is in the file, and not read", size, len(got))
			}
			before = len(got)
		}
		equal(t, before, 12)
	}
}

func TestZerosAfterAPowerCutAreACut(t *testing.T) {
	path, file := filepath.Join(t.TempDir(), "cut.mcap"), recorded(t, "")
	last := bytes.LastIndex(file, []byte(kit.Must(read(t, path, file))[11]))
	got, err := read(t, path, append(file[:last:last], make([]byte, 4096)...))
	if err != nil || len(got) < 5 || len(got) == 12 {
		t.Errorf("%d samples, %v", len(got), err)
	}
}

func TestDamageIsAnErrorAndNoAllocation(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "damaged.mcap"), rand.New(rand.NewPCG(1, 2))
	for _, compression := range []record.Compression{"", record.Zstd, record.LZ4} {
		file := recorded(t, compression)
		whole, refused := kit.Must(read(t, path, file)), 0
		for i := range 100 {
			damaged := slices.Clone(file[:len(file)-i%2*30]) // half of them have no footer
			claim := []uint32{1 << 29, 1<<32 - 1, 1 << 31, random.Uint32()}[random.IntN(4)]
			at := random.IntN(len(damaged) - 4)
			binary.LittleEndian.PutUint32(damaged[at:], claim)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got, err := read(t, path, damaged)
			runtime.ReadMemStats(&after)
			if grown := after.TotalAlloc - before.TotalAlloc; grown > 64<<20 {
				t.Fatalf("%q with %#x at %d allocates %d bytes", compression, claim, at, grown)
			}
			if err != nil {
				refused++
			} else if i%2 == 0 && !slices.Equal(got, whole) {
				t.Fatalf("%q with %#x at %d gives other samples and no error", compression, claim, at)
			}
		}
		if refused < 10 {
			t.Errorf("%q: only %d were refused", compression, refused)
		}
	}
}

func TestOpenNamesTheCause(t *testing.T) {
	dir, file := t.TempDir(), recorded(t, "")
	payload := bytes.Index(file, []byte(kit.Must(read(t, filepath.Join(dir, "a"), file))[3]))
	for name, c := range map[string]struct {
		file []byte
		text string
	}{
		"empty.mcap":  {nil, "empty.mcap: not an MCAP file"},
		"bag.db3":     {[]byte("SQLite format 3"), "ros2 bag convert"},
		"later.mcap":  {bytes.Replace(file, []byte("version\x01\x00\x00\x001"), []byte("version\x01\x00\x00\x002"), 1), `version "2"`},
		"broken.mcap": {slices.Concat(file[:payload], []byte{9}, file[payload+1:]), "checksum is wrong"},
	} {
		if _, err := read(t, filepath.Join(dir, name), c.file); !strings.Contains(fmt.Sprint(err), c.text) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := record.Open(filepath.Join(dir, "none")); !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
}

func TestTheLibraryReadsOurFilesByTheirIndex(t *testing.T) {
	for _, compression := range []record.Compression{"", record.Zstd, record.LZ4} {
		reader := kit.Must(mcap.NewReader(bytes.NewReader(recorded(t, compression))))
		count := 0
		kit.Check(t, mcap.Range(kit.Must(reader.Messages(mcap.UsingIndex(true))), func(s *mcap.Schema, c *mcap.Channel, _ *mcap.Message) error {
			equal(t, []string{s.Name, s.Encoding, c.Topic, c.MessageEncoding}, []string{"Named", "omgidl", "T", "cdr"})
			count++
			return nil
		}))
		equal(t, []any{count, reader.Header().Profile}, []any{12, ""})
	}
}

// These files are written by the library, with the records that rosbag2 has, and times out of order.
func TestFoldersLikeThoseOfRosbag2(t *testing.T) {
	const jazzy = "- history: keep_last\n  depth: 1\n  reliability: reliable\n  durability: transient_local\n  deadline: {sec: 9223372036, nsec: 854775807}\n"
	const foxy = "- history: 3\n  depth: 0\n  reliability: 2\n  durability: 2\n  lifespan: {sec: 2147483647, nsec: 4294967295}\n"
	for _, options := range []mcap.WriterOptions{{}, {Chunked: true, ChunkSize: 60, Compression: mcap.CompressionZSTD, IncludeCRC: true}, {Chunked: true, SkipChunkIndex: true}} {
		dir := t.TempDir()
		for part, times := range [][]uint64{{2, 1, 5, 3, 8}, {4, 7, 6, 9}} {
			var file bytes.Buffer
			w := kit.Must(mcap.NewWriter(&file, &options))
			text := "Inner inner\n" + strings.Repeat("=", 80) + "\nMSG: mine/Inner\nuint8 LIMIT=3 # a comment\nuint32 n"
			kit.Check(t, errors.Join(w.WriteHeader(&mcap.Header{Profile: "ros2"}),
				w.WriteSchema(&mcap.Schema{ID: 1, Name: "mine/msg/Outer", Encoding: "ros2msg", Data: []byte(text)}),
				w.WriteChannel(&mcap.Channel{ID: 1, SchemaID: 1, Topic: "/n", MessageEncoding: "cdr", Metadata: map[string]string{"offered_qos_profiles": foxy + jazzy}})))
			for _, at := range times {
				kit.Check(t, w.WriteMessage(&mcap.Message{ChannelID: 1, LogTime: at, Data: []byte{0, 1, 0, 0, byte(at), 0, 0, 0}}))
			}
			kit.Check(t, errors.Join(w.Close(), os.WriteFile(filepath.Join(dir, fmt.Sprintf("bag_%d.mcap", part)), file.Bytes(), 0o600)))
		}
		r := kit.Must(record.Open(dir))
		c := r.Channels[0]
		equal(t, []any{len(r.Channels), c.Topic, c.TypeName, c.Samples}, []any{1, "rt/n", "mine::msg::dds_::Outer_", uint64(9)})
		equal(t, c.QoS, qos.Writer{Reliability: qos.Reliable, Durability: qos.TransientLocal, History: qos.KeepLast(11), Representation: qos.XCDR1, Layout: qos.FastDDS2Layout})
		var decoder record.Decoder
		value, n := kit.Must(c.Type()).New(), 0
		for s, err := range r.Samples(record.Selection{}) {
			kit.Check(t, decoder.Decode(kit.Must(s, err), value))
			n++
			equal(t, value.String(), fmt.Sprintf(`{"inner":{"n":%d}}`, n))
		}
		equal(t, n, 9)
	}
}
