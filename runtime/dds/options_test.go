package dds_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestIdentitiesTravelWithASample(t *testing.T) {
	for _, size := range []int{0, 1350, 50_000} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
			options := dds.WriteOptions{
				Time: time.Unix(7, 9), To: r.GUID(),
				Related: dds.SampleIdentity{Writer: r.GUID(), Sequence: -1 << 32}, Original: dds.SampleIdentity{Writer: w.GUID(), Sequence: 5},
			}
			defer l.net.Tap(func(d *ddstest.Datagram) bool { return len(d.Data) <= 1472 })()
			id, err := w.WriteWith(l.Context(), &kit.Reading{Data: make([]byte, size)}, options)
			l.ok(err)
			l.write(w, 0, 2)
			l.settle()
			all := takeAll(r)
			got, plain := all[0].Info, all[1].Info
			equal(l, []dds.SampleIdentity{got.Identity(), got.Related, got.Original}, []dds.SampleIdentity{id, options.Related, options.Original})
			equal(l, got.SourceTime, options.Time)
			equal(l, []dds.SampleIdentity{plain.Related, plain.Original}, make([]dds.SampleIdentity, 2))
		})
	}
}

func TestDirectedSampleReachesOnlyItsReader(t *testing.T) {
	for _, link := range []ddstest.Link{{}, {Loss: 0.3, Delay: time.Millisecond}} {
		inLab(t, func(l *lab) {
			w, first := l.writer(qos.Writer{}), l.reader(qos.Reader{})
			second, third := l.readerIn(l.participant(first), qos.Reader{}), l.reader(qos.Reader{})
			l.net.SetLink(link)
			for seq, to := range []dds.GUID{{}, second.GUID(), third.GUID(), {}, first.GUID(), second.GUID()} {
				kit.Must(w.WriteWith(l.Context(), &kit.Reading{Seq: uint32(seq)}, dds.WriteOptions{To: to}))
				l.ok(w.AssertLiveliness())
			}
			l.ok(w.WaitAcked(l.Context()))
			for r, want := range map[readingReader]string{first: "0:0 0:3 0:4", second: "0:0 0:1 0:3 0:5", third: "0:0 0:2 0:3"} {
				l.takes(r, want)
				equal(l, r.Status().SamplesLost, 0)
			}
			_, err := w.WriteWith(l.Context(), sensor(1), dds.WriteOptions{To: w.GUID()})
			l.fails(err, dds.ErrUnknownReader)
		})
	}
}

func TestBestEffortReaderTakesNoDirectedSampleForLost(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r, other := l.writer(qos.Writer{}), l.reader(qos.Reader{Reliability: qos.BestEffort}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		kit.Must(w.WriteWith(l.Context(), sensor(1), dds.WriteOptions{To: other.GUID()}))
		l.write(w, 1, 3)
		l.settle()
		l.takes(r, "1:1 1:3")
		equal(l, r.Status().SamplesLost, 0)
	})
}

func TestSampleThatNamesAnotherReaderIsAbsorbed(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writerIn(l.join(dds.Config{Vendor: 0x7001}), qos.Writer{}), l.reader(qos.Reader{})
		var datagram []byte
		for seq, extras := range []*wire.Extras{{For: []wire.GUID{{Entity: 0x107}}}, nil} {
			d := wire.Data{Payload: kit.Must(cdr.Marshal(&kit.Reading{Seq: uint32(seq)}, cdr.XCDR1))}
			d.Writer, d.Seq, d.Extras = wire.EntityID(w.GUID().Entity), wire.SequenceNumber(seq+1), extras
			datagram = d.Append(datagram)
		}
		l.forge(w, r, datagram)
		l.takes(r, "0:1")
		equal(l, r.Stats().Drops, map[string]uint64{"for_another_reader": 1})
	})
}

func TestSourceTimes(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{DestinationOrder: qos.BySource}), l.reader(qos.Reader{DestinationOrder: qos.BySource})
		zero, ahead := time.Unix(0, 0), time.Now().Add(18*time.Second)
		l.ok(w.WriteAt(l.Context(), sensor(1), zero))
		kit.Must(w.WriteWith(l.Context(), sensor(1), dds.WriteOptions{Kind: dds.KindDispose, Time: zero.Add(time.Second)}))
		l.ok(w.WriteAt(l.Context(), sensor(2), ahead))
		l.ok(w.Dispose(l.Context(), sensor(2)))
		l.settle()
		all := takeAll(r)
		equal(l, brief(all), "1:0 1:disposed 2:0 2:disposed")
		for i, want := range []time.Time{zero, zero.Add(time.Second), ahead, ahead} {
			equal(l, all[i].Info.SourceTime, want)
		}
		l.fails(w.WriteAt(l.Context(), sensor(1), zero.Add(-1)), nil, "outside 1970 to 2106")
	})
}
