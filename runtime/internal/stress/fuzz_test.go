package stress

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// converse gives the victim endpoints of each sort, matched with the forged participant's,
// and returns a function that has the latter say a little of everything.
func (s *scene) converse(t *testing.T) (talk func()) {
	lively := qos.Writer{Durability: qos.TransientLocal, Liveliness: qos.ManualByParticipant, Lease: time.Second}
	named := kit.Must(kit.NewNamedWriter(s.forged, "named", lively))
	readings := kit.Must(kit.NewReadingWriter(s.forged, "readings", qos.Writer{History: qos.KeepLast(2)}))
	kit.Must(kit.NewReadingReader(s.forged, "back", qos.Reader{}))

	kit.Must(kit.NewNamedReader(s.victim, "named", qos.LatestStateReader())).OnSample(func(*kit.Named, dds.SampleInfo) {})
	kit.Must(kit.NewReadingReader(s.victim, "readings", qos.Reader{Limits: qos.Limits{Samples: 2}}))
	kit.Must(dds.NewFilteredReader(s.victim, "readings", qos.SensorDataReader(), func(v *kit.Reading) bool { return v.Seq%2 == 0 }))
	back := kit.Must(kit.NewReadingWriter(s.victim, "back", qos.Writer{Durability: qos.TransientLocal}))
	synctest.Wait()
	kit.Check(t, back.Write(t.Context(), &kit.Reading{Data: make([]byte, 4000)}))
	return func() {
		s.network.SetLink(ddstest.Link{Loss: 0.3})
		for i := range uint32(4) {
			kit.Check(t, named.Write(t.Context(), &kit.Named{Name: fmt.Sprint(i)}))
			kit.Check(t, readings.Write(t.Context(), &kit.Reading{Sensor: i % 2, Seq: i, Data: make([]byte, 600*i)}))
			kit.Check(t, back.Write(t.Context(), &kit.Reading{Data: make([]byte, 2000*i)}))
		}
		kit.Check(t, named.Dispose(t.Context(), &kit.Named{Name: "1"}))
		kit.Check(t, named.Unregister(t.Context(), &kit.Named{Name: "2"}))
		kit.Must(kit.NewTickWriter(s.forged, "named", qos.Writer{})) // its type has to be looked up
		time.Sleep(time.Second)
		s.network.SetLink(ddstest.Link{})
		_ = named.Close()
		_ = s.forged.Close()
	}
}

var reseed = flag.Bool("reseed", false, "record the fuzzer's seeds anew")

const seedFolder = "testdata/fuzz/FuzzReceive"

// TestRecordSeeds keeps the forged participant's part of a conversation, a few datagrams to a file.
func TestRecordSeeds(t *testing.T) {
	var said [][]byte
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t, ddstest.NewNetwork(ddstest.Config{}), dds.Limits{})
		talk := s.converse(t)
		stop := s.network.Tap(func(d *ddstest.Datagram) bool {
			if d.Sender == s.forgedHost && d.Receiver == s.victimHost {
				said = append(said, bytes.Clone(d.Data))
			}
			return true
		})
		talk()
		stop()
	})
	if len(said) < 20 {
		t.Fatalf("the conversation has only %d datagrams", len(said))
	}
	if !*reseed {
		return
	}
	kit.Check(t, os.MkdirAll(seedFolder, 0o777))
	for i := 0; i < len(said); i += 4 {
		var input []byte
		for _, d := range said[i:min(i+4, len(said))] {
			input = append(binary.BigEndian.AppendUint16(input, uint16(len(d))), d...)
		}
		name := filepath.Join(seedFolder, fmt.Sprintf("conversation-%02d", i/4))
		kit.Check(t, os.WriteFile(name, fmt.Appendf(nil, "go test fuzz v1\n[]byte(%q)\n", input), 0o666))
	}
}

// FuzzReceive injects datagrams, each led by its length, into a participant with live matches.
func FuzzReceive(f *testing.F) {
	f.Fuzz(func(t *testing.T, input []byte) {
		synctest.Test(t, func(t *testing.T) {
			s := newScene(t, ddstest.NewNetwork(ddstest.Config{}), dds.Limits{SampleSize: 1 << 20})
			s.converse(t)
			for len(input) > 2 {
				size := min(int(binary.BigEndian.Uint16(input)), len(input)-2)
				s.inject(input[2 : 2+size])
				input = input[2+size:]
				synctest.Wait()
			}
			time.Sleep(300 * time.Millisecond)
			s.expectFlow(t, 3000)
		})
	})
}
