package dds_test

import (
	"fmt"
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

var everyKind = []dds.ChangeKind{dds.KindWrite, dds.KindDispose, dds.KindUnregister, dds.KindWrite, dds.KindDisposeAndUnregister}

// This writer sends no hashes, like one of Cyclone DDS.
func TestChangeReaderTellsEveryEndWithoutHashes(t *testing.T) {
	inLab(t, func(l *lab) {
		typed := l.reader(qos.Reader{})
		typ := dds.RawType{Name: sensor(0).CDRType().Name, Keyed: true}
		r := kit.Must(dds.NewChangeReader(l.join(dds.Config{}), typed.Topic(), typ, qos.Reader{History: qos.KeepLast(1)}))
		w := kit.Must(dds.NewRawWriter(l.join(dds.Config{}), typed.Topic(), typ, qos.Writer{NoAutoDispose: true}))
		l.ok(w.WaitMatched(l.Context(), 2))
		var want, got []string
		for _, kind := range everyKind {
			for key := range uint32(2) {
				payload := kit.Must(cdr.Marshal(sensor(key), cdr.XCDR1))
				if kind != dds.KindWrite {
					payload = payload[:8]
				}
				kit.Must(w.WriteWith(l.Context(), &dds.Raw{Payload: payload}, dds.WriteOptions{Kind: kind}))
				want = append(want, fmt.Sprintf("%d %t %x", kind, kind == dds.KindWrite, payload))
			}
		}
		l.ok(w.Close())
		l.settle()
		for _, s := range takeAll(r) {
			got = append(got, fmt.Sprintf("%d %t %x", s.Value.Kind, s.Info.Valid, s.Value.Payload))
		}
		equal(l, got, want)
		equal(l, len(takeAll(typed)), 8) // unregistering what is disposed is no news
	})
}

func TestRawWriterWithAType(t *testing.T) {
	inLab(t, func(l *lab) {
		r := l.reader(qos.Reader{TypeConsistency: qos.TypeConsistency{RequireTypeInformation: true}})
		typ := kit.Must(dynamic.NewType(kit.Must(typeobject.Load(sensor(0).CDRType())).Model))
		w := kit.Must(dds.NewRawWriter(l.join(dds.Config{}), r.Topic(), dds.RawType{Type: typ}, qos.Writer{}))
		l.ok(w.WaitMatched(l.Context(), 1))
		sample := dds.Raw{Payload: kit.Must(cdr.Marshal(&kit.Reading{Sensor: 7, Seq: 3}, cdr.XCDR1))}
		if err := w.Write(l.Context(), &sample); err == nil {
			l.Error("a sample with no Key was written")
		}
		sample.Key = typ.New()
		l.ok(sample.Key.SetJSON("sensor", []byte("7")))
		l.ok(w.Write(l.Context(), &sample))
		l.ok(w.Dispose(l.Context(), &sample))
		l.ok(w.Write(l.Context(), &sample))
		l.ok(w.Close())
		var got []string
		for _, s := range takeAll(r) {
			got = append(got, fmt.Sprint(s.Value.Sensor, s.Value.Seq, s.Info.Valid))
		}
		equal(l, got, []string{"7 3 true", "7 0 false", "7 3 true", "7 0 false"})
	})
}

func TestPayloadIsSentOnlyInTheWritersEncoding(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.ok(w.WaitMatched(l.Context(), 1))
		for format, taken := range map[cdr.Format]bool{
			{Encoding: cdr.XCDR1}: true, {Encoding: cdr.XCDR2}: false, {Encoding: cdr.XCDR1, BigEndian: true}: false,
		} {
			payload := kit.Must(format.Append(nil, &kit.Reading{Sensor: 7, Seq: 2}))
			_, err := w.WriteWith(l.Context(), &kit.Reading{Sensor: 7}, dds.WriteOptions{Payload: payload})
			equal(l, err == nil, taken)
		}
		var got kit.Reading
		kit.Must(r.Take(l.Context(), &got))
		equal(l, got.Seq, 2)
	})
}
