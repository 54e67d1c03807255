package stress

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

const claimed = 1 << 20

var fourClaims = dds.Limits{SampleSize: claimed, ReassemblyBytes: 4 * claimed}

// claim sends one fragment of a large sample, and never the rest.
func (s *scene) claim(writer wire.GUID, seq wire.SequenceNumber) {
	f := wire.DataFrag{First: 2, FragmentSize: 1024, SampleSize: claimed}
	f.Writer, f.Seq, f.Payload = writer.Entity, seq, pattern[:1024]
	s.inject(f.Append(header(writer.Prefix)))
	synctest.Wait()
}

func TestReassemblyBytesIsAHardCap(t *testing.T) {
	underCap(t, fourClaims, 6*claimed, func(t *testing.T, s *scene) {
		sendFirstSample := func() wire.GUID {
			w := kit.Must(kit.NewReadingWriter(s.forged, "friends", qos.Writer{}))
			kit.Check(t, w.WaitMatched(t.Context(), 1))
			kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: make([]byte, claimed*2/3)}))
			_, err := s.atVictim.Take(kit.Within(t, 3*time.Second), new(kit.Reading))
			kit.Check(t, err)
			kit.Check(t, w.WaitAcked(t.Context()))
			return kit.WireGUID(w)
		}
		var writers [20]wire.GUID
		for i := range writers {
			writers[i] = sendFirstSample()
		}
		for _, w := range writers {
			s.claim(w, 2)
		}
		if waiting := s.atVictim.Stats().Waiting; waiting != 4 {
			t.Fatalf("%d samples are unfinished, and there is room for 4", waiting)
		}
		s.expectDrops(t, "reassembly_limit")
		sendFirstSample() // once the claims have stalled
	})
}

func TestInventedWritersStarveNoFirstSample(t *testing.T) {
	for _, reliability := range []qos.Reliability{qos.Reliable, qos.BestEffort} {
		synctest.Test(t, func(t *testing.T) {
			s := newScene(t, ddstest.NewNetwork(ddstest.Config{}), fourClaims)
			r := kit.Must(kit.NewReadingReader(s.victim, "new", qos.Reader{Reliability: reliability}))
			w := kit.Must(kit.NewReadingWriter(s.forged, "new", qos.Writer{}))
			kit.Check(t, w.WaitMatched(t.Context(), 1))
			for n := range 8 {
				var p builtin.Publication
				p.GUID, p.Topic, p.TypeName = wire.GUID{Prefix: wire.GUIDPrefix{11: byte(n + 1)}, Entity: 0x102}, "friends", "Reading"
				d := wire.Data{Attributes: wire.Attributes{Seq: 1}, Payload: kit.Must(p.Append(nil))}
				d.Writer = wire.EntityPublicationsWriter
				for _, datagram := range [][]byte{invented(n, s.network.Host().Addr()), d.Append(header(p.GUID.Prefix))} {
					s.inject(datagram)
					synctest.Wait()
				}
				s.claim(p.GUID, 1)
			}
			if waiting := s.atVictim.Stats().Waiting; waiting != 4 {
				t.Fatalf("%d claims stand, want 4", waiting)
			}
			kit.Check(t, w.Write(t.Context(), &kit.Reading{Data: make([]byte, claimed-100)}))
			_, err := r.Take(kit.Within(t, time.Millisecond), new(kit.Reading))
			kit.Check(t, err)
		})
	}
}
