package dds_test

import (
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/golden/vectors"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

func (l *lab) valueOf(t *dynamic.Type, text string) *dynamic.Value {
	v := t.New()
	l.ok(v.UnmarshalJSON([]byte(text)))
	return v
}

func TestEachReaderGetsItsForm(t *testing.T) {
	inLab(t, func(l *lab) {
		l.net.SetLink(ddstest.Link{Delay: time.Millisecond, Loss: 0.05})
		typ := typeFromIDL(l.T, "@appendable struct T { @key long unit; wstring text; };")
		w := kit.Must(dds.NewDynamicWriter(l.join(dds.Config{}), "t", typ, qos.Writer{Durability: qos.TransientLocal}))
		history := l.valueOf(typ, `{"unit": 1, "text": "before the match"}`)
		fragmented := l.valueOf(typ, `{"unit": 2, "text": "`+strings.Repeat("ä", 50_000)+`"}`)
		l.ok(w.Write(l.Context(), history))

		formats, mixed := map[*dds.Reader[dds.Raw]]cdr.Format{}, l.join(dds.Config{})
		add := func(p *dds.Participant, accepted qos.Representation, want cdr.Format) {
			q := qos.Reader{Durability: qos.TransientLocal, Representation: accepted}
			formats[kit.Must(dds.NewRawReader(p, "t", dds.RawType{Name: "T", Keyed: true}, q))] = want
		}
		for range 2 { // readers that agree share datagrams, which the others must not overhear
			add(l.join(dds.Config{}), 0, cdr.Format{Encoding: cdr.XCDR2})
			add(l.join(dds.Config{}), qos.XCDR1, cdr.Format{Encoding: cdr.XCDR1})
			add(mixed, 0, cdr.Format{Encoding: cdr.XCDR2})
			add(mixed, qos.XCDR1, cdr.Format{Encoding: cdr.XCDR1})
		}
		add(l.join(dds.Config{Vendor: vendors.Cyclone}), qos.XCDR2, cdr.Format{Encoding: cdr.XCDR2})
		add(l.join(dds.Config{Vendor: vendors.Connext}), qos.XCDR1, cdr.Format{Encoding: cdr.XCDR1})
		add(l.join(dds.Config{Vendor: vendors.FastDDS}), qos.XCDR1, cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.FastDDS2})
		l.ok(w.WaitMatched(kit.Within(l, time.Minute), len(formats)))
		l.ok(w.Write(l.Context(), fragmented))
		l.ok(w.WaitAcked(kit.Within(l, time.Minute)))
		for r, format := range formats {
			samples := takeAll(r)
			equal(l, len(samples), 2)
			for i, v := range []*dynamic.Value{history, fragmented} {
				equal(l, string(samples[i].Value.Payload) == string(kit.Must(format.Append(nil, v))), true)
			}
		}
	})
}

func TestSampleTooLargeInOneFormIsReported(t *testing.T) {
	inLab(t, func(l *lab) {
		w := kit.Must(vectors.NewTextWideWriter(l.join(dds.Config{Limits: dds.Limits{SampleSize: 3000}}), "t", qos.Writer{}))
		r := kit.Must(vectors.NewTextWideReader(l.join(dds.Config{Vendor: vendors.FastDDS}), "t", qos.Reader{Layout: qos.FastDDS2Layout}))
		l.settle()
		l.ok(w.Write(l.Context(), &vectors.TextWide{Body: strings.Repeat("a", 1000)}))
		l.ok(w.Write(l.Context(), &vectors.TextWide{Body: "next"}))
		l.ok(w.WaitAcked(kit.Within(l, time.Second)))
		samples := takeAll(r)
		equal(l, len(samples) == 1 && samples[0].Value.Body == "next", true)
		l.mentions(l.log.String(), "unconvertible", "the limit is 3000")
	})
}

func TestTypeThatFastDDS2LacksIsReported(t *testing.T) {
	for source, lacked := range map[string]string{
		"@mutable struct T { long a; };":                        "mutable types",
		"@mutable struct M { long a; }; struct T { M inner; };": "mutable types",
		"struct T { @optional long a; };":                       "optional members",
	} {
		inLab(t, func(l *lab) {
			typ, ours, theirs := typeFromIDL(l.T, source), l.join(dds.Config{}), l.join(dds.Config{Vendor: vendors.FastDDS})
			r := kit.Must(dds.NewDynamicReader(theirs, "t", typ, qos.Reader{Representation: qos.XCDR1}))
			refused := kit.Must(dds.NewDynamicWriter(ours, "t", typ, qos.Writer{OmitTypeInformation: true}))
			told := kit.Must(dds.NewDynamicWriter(ours, "t", typ, qos.Writer{Layout: qos.FastDDS3Layout}))
			l.settle()
			l.mentions(l.log.String(), "cannot read "+lacked)
			l.mentions(ours.Diagnose().String(), "cannot read "+lacked, "upgrade that program")
			equal(l, len(refused.Status().Readers), 0)
			l.ok(told.WaitMatched(kit.Within(l, time.Second), 1))
			equal(l, len(r.Status().Writers), 1)
		})
	}
}

func TestConnextCollectionsInXCDR2AreNotGuessedAt(t *testing.T) {
	const structs, numbers = "struct E { long a; }; struct T { sequence<E> list; long after; };", "struct T { sequence<long> list; };"
	for _, c := range []struct {
		source            string
		written, accepted qos.Representation
		writers           int
	}{
		{structs, qos.XCDR2, 0, 0},
		{"struct T { string names[2]; };", qos.XCDR2, 0, 0},
		{structs, qos.XCDR2, qos.XCDR2, 1},
		{structs, qos.XCDR1, 0, 1},
		{numbers, qos.XCDR2, 0, 1},
	} {
		inLab(t, func(l *lab) {
			typ, ours := typeFromIDL(l.T, c.source), l.join(dds.Config{})
			kit.Must(dds.NewDynamicWriter(l.join(dds.Config{Vendor: vendors.Connext}), "t", typ, qos.Writer{Representation: c.written}))
			r := kit.Must(dds.NewDynamicReader(ours, "t", typ, qos.Reader{Representation: c.accepted}))
			l.settle()
			equal(l, len(r.Status().Writers), c.writers)
			if c.writers == 0 {
				l.mentions(ours.Diagnose().String(), "leaves out the length header", "compliance mask")
			}
		})
	}
}

func TestWhoIsShownAType(t *testing.T) {
	const plain, recent, private = "struct T { long a; };", "struct T { int8 a; };", "struct T { map<long, long> a; };"
	const union = "union U switch (long) { case 1: long a; }; struct T { U u; };"
	for vendor, shown := range map[dds.VendorID]map[string]bool{
		vendors.ZDDS:    {plain: true, recent: true, private: true, union: true},
		vendors.Cyclone: {plain: true, recent: true, private: false, union: false}, // it speaks RTPS 2.5, as Cyclone DDS 11 does
		vendors.Connext: {plain: true, recent: false, private: false, union: true},
		vendors.OpenDDS: {plain: false, recent: false, private: false},
	} {
		for source, want := range shown {
			inLab(t, func(l *lab) {
				ours, theirs := l.join(dds.Config{}), l.join(dds.Config{Vendor: vendor})
				kit.Must(dds.NewDynamicWriter(ours, "t", typeFromIDL(l.T, source), qos.Writer{}))
				kit.Must(dds.NewDynamicReader(ours, "t", typeFromIDL(l.T, source), qos.Reader{}))
				l.settle()
				equal(l, theirs.Publications()[0].HasTypeInformation, want)
				equal(l, theirs.Subscriptions()[0].HasTypeInformation, want)
			})
		}
	}
}

func TestWarmVariantAllocatesNothing(t *testing.T) {
	overLoopback(t, func(t *testing.T, a, b *dds.Participant) {
		w := kit.Must(kit.NewReadingWriter(a, "variant", qos.Writer{}))
		r := kit.Must(kit.NewReadingReader(b, "variant", qos.Reader{Representation: qos.XCDR2}))
		ctx, sent, got := kit.Within(t, time.Minute), kit.Reading{Data: make([]byte, 64)}, kit.Reading{}
		kit.Check(t, w.WaitMatched(ctx, 1))
		trip := func() {
			kit.Check(t, w.Write(ctx, &sent))
			kit.Must(r.Take(ctx, &got))
		}
		testing.AllocsPerRun(500, trip)
		if n := testing.AllocsPerRun(500, trip); n != 0 && !kit.Race {
			t.Errorf("a sample took %v allocations", n)
		}
	})
}
