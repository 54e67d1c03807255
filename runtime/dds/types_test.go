package dds_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/golden/vectors"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/typelookup"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

func typedPair(t *testing.T) (n *ddstest.Network, a, b *dds.Participant) {
	n = ddstest.NewNetwork(ddstest.Config{})
	return n, kit.Join(t, dds.Config{Network: n.Host()}), kit.Join(t, dds.Config{Network: n.Host()})
}

func typeFromIDL(t *testing.T, source string) *dynamic.Type {
	return kit.Must(dynamic.NewType(typetest.Compile(t, source)["T"]))
}

// tapLookups counts the datagrams that ask for types, and drops them while drop is set.
func tapLookups(n *ddstest.Network) (count *atomic.Int32, drop *atomic.Bool) {
	n.SetLink(ddstest.Link{Delay: 20 * time.Millisecond}) // repairs follow the round trip, and these never succeed
	count, drop = new(atomic.Int32), new(atomic.Bool)
	n.Tap(func(d *ddstest.Datagram) bool {
		if !bytes.Contains(d.Data, []byte("dds.builtin.TOS.")) {
			return true
		}
		count.Add(1)
		return !drop.Load()
	})
	return count, drop
}

func TestWhatDecidesATypeMatch(t *testing.T) {
	const narrow, wide, other = "@appendable struct T { long a; };", "@appendable struct T { long a; long b; };", "@appendable struct T { float a; };"
	for name, c := range map[string]struct {
		writer, reader string
		w              qos.Writer
		r              qos.Reader
		lookups        bool
		refusal        string
	}{
		"equal hashes":       {writer: narrow, reader: narrow},
		"equal but renamed":  {writer: narrow, reader: narrow, w: qos.Writer{TypeName: "U"}},
		"assignable":         {writer: narrow, reader: wide, lookups: true},
		"kept from Cyclone":  {writer: "@appendable struct T { int8 a; };", reader: "@appendable struct T { int8 a; long b; };", r: qos.Reader{TypeName: "U"}, lookups: true},
		"final in XCDR1":     {writer: "struct T { long a; };", reader: narrow, lookups: true},
		"final in XCDR2":     {writer: narrow, reader: "struct T { long a; };", lookups: true, refusal: "final in the reader and appendable in the writer"},
		"one name, no match": {writer: narrow, reader: other, lookups: true, refusal: "member a is float in the reader and int32 in the writer"},
		"enums of 4 bytes": {
			writer: "enum E { A }; struct T { E e; };", reader: "@bit_bound(8) enum E { A }; struct T { E e; };", w: qos.Writer{Layout: qos.FastDDS3Layout}, lookups: true,
		},
		"the reader's policy": {
			writer: narrow, reader: wide, r: qos.Reader{TypeConsistency: qos.TypeConsistency{PreventWidening: true}}, lookups: true, refusal: "prevents type widening",
		},
		"omitted":             {writer: narrow, reader: other, w: qos.Writer{OmitTypeInformation: true}},
		"omitted and renamed": {writer: narrow, reader: narrow, w: qos.Writer{OmitTypeInformation: true, TypeName: "U"}, refusal: `the writer's type is "U"`},
		"omitted but required": {
			writer: narrow, reader: narrow, w: qos.Writer{OmitTypeInformation: true},
			r: qos.Reader{TypeConsistency: qos.TypeConsistency{RequireTypeInformation: true}}, refusal: "requires type information",
		},
	} {
		for _, apart := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " apart=", apart), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					n, a, b := typedPair(t)
					if !apart {
						b = a
					}
					lookups, _ := tapLookups(n)
					w := kit.Must(dds.NewDynamicWriter(a, "t", typeFromIDL(t, c.writer), c.w))
					r := kit.Must(dds.NewDynamicReader(b, "t", typeFromIDL(t, c.reader), c.r))
					ctx := kit.Within(t, time.Second)
					for _, err := range []error{w.WaitMatched(ctx, 1), r.WaitMatched(ctx, 1)} {
						if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
							t.Errorf("got %v, want %q", err, c.refusal)
						}
					}
					if got := lookups.Load(); (got > 0) != (c.lookups && apart) {
						t.Errorf("%d lookups", got)
					}
				})
			})
		}
	}
}

func TestNamesDecideUntilALookupIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, a, b := typedPair(t)
		_, drop := tapLookups(n)
		drop.Store(true)
		kit.Must(dds.NewDynamicWriter(a, "t", typeFromIDL(t, "struct T { long a; };"), qos.Writer{}))
		r := kit.Must(dds.NewDynamicReader(b, "t", typeFromIDL(t, "struct T { float a; };"), qos.Reader{}))
		if err := r.WaitMatched(kit.Within(t, typelookup.Timeout/2), 1); !strings.Contains(fmt.Sprint(err), "being fetched") {
			t.Fatalf("got %v", err)
		}
		kit.Check(t, r.WaitMatched(kit.Within(t, typelookup.Timeout), 1))
		drop.Store(false)
		time.Sleep(2 * typelookup.Timeout)
		if err := r.WaitMatched(kit.Within(t, time.Second), 1); !strings.Contains(fmt.Sprint(err), "member a is float") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTopicIsReadWithItsFetchedType(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, a, b := typedPair(t)
		n.SetLink(ddstest.Link{Loss: 0.2, Delay: 5 * time.Millisecond})
		ctx := kit.Within(t, time.Minute)
		written := make(chan *dds.Writer[vectors.MixLogRecord], 1)
		time.AfterFunc(time.Second, func() { written <- kit.Must(dds.NewWriter[vectors.MixLogRecord](a, "log", qos.Writer{})) })
		fetched := kit.Must(b.FetchType(ctx, "log"))
		w := <-written
		if fetched.Name != "mix::LogRecord" || fetched.Endpoint != w.GUID() {
			t.Errorf("got %+v", fetched)
		}
		r := kit.Must(dds.NewDynamicReader(b, "log", kit.Must(dynamic.NewType(fetched.Model)), qos.Reader{}))
		sent := vectors.MixLogRecord{Source: "arm", Props: []vectors.MixProperty{{Name: "n", Val: vectors.NewMixScalarR(1.5)}}}
		kit.Check(t, w.WaitMatched(ctx, 1))
		kit.Check(t, w.Write(ctx, &sent))
		kit.Check(t, w.Dispose(ctx, &sent))
		var got dynamic.Value
		for _, want := range []vectors.MixLogRecord{sent, {Source: "arm"}} {
			kit.Must(r.Take(ctx, &got))
			if got.String() != string(kit.Must(want.MarshalJSON())) {
				t.Errorf("got %v, want %+v", got, want)
			}
		}
	})
}

func TestFetchFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, a, b := typedPair(t)
		ctx := kit.Within(t, time.Minute)
		if _, err := b.FetchType(kit.Within(t, time.Second), "absent"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with no endpoint: %v", err)
		}
		kit.Must(kit.NewTickWriter(a, "bare", qos.Writer{OmitTypeInformation: true}))
		if got, err := b.FetchType(ctx, "bare"); !errors.Is(err, dds.ErrNoTypeInformation) || got.Name != "Tick" {
			t.Errorf("with a name alone: %+v, %v", got, err)
		}
		_, drop := tapLookups(n)
		drop.Store(true)
		w := kit.Must(kit.NewNamedWriter(a, "mute", qos.Writer{}))
		if _, err := b.FetchEndpointType(kit.Within(t, time.Second), w.GUID()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with a short context: %v", err)
		}
		if _, err := b.FetchEndpointType(ctx, w.GUID()); !errors.Is(err, typelookup.ErrTimeout) {
			t.Errorf("with no answer: %v", err)
		}
		time.AfterFunc(time.Second, func() { _ = a.Close() })
		if _, err := b.FetchType(ctx, "mute"); !strings.Contains(fmt.Sprint(err), "not in the domain") {
			t.Errorf("when the peer leaves: %v", err)
		}
		time.AfterFunc(time.Second, func() { _ = b.Close() })
		if _, err := b.FetchType(ctx, "absent"); !errors.Is(err, dds.ErrClosed) {
			t.Errorf("on closing: %v", err)
		}
	})
}

func TestTypeIsServedWhileRegisteredOrInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, a, b := typedPair(t)
		ctx := kit.Within(t, time.Minute)
		registered := kit.Must(a.RegisterType(new(vectors.OptCall)))
		used := kit.Must(typeobject.Load(new(kit.Named).CDRType())).IDs
		first, second := kit.Must(kit.NewNamedWriter(a, "t", qos.Writer{})), kit.Must(kit.NewNamedReader(a, "u", qos.Reader{}))
		kit.Check(t, kit.Must(dds.NewWriter[vectors.OptCall](a, "v", qos.Writer{})).Close())
		kit.Check(t, first.Close())
		time.Sleep(time.Second)
		if text := xtypes.FormatIDL(kit.Must(b.FetchTypeByID(ctx, a.GUID(), registered.Complete))); !strings.Contains(text, "union Expr") {
			t.Errorf("got\n%s", text)
		}
		kit.Must(b.FetchTypeByID(ctx, a.GUID(), used.Complete))
		kit.Check(t, second.Close())
		if _, err := b.FetchTypeByID(ctx, a.GUID(), used.Minimal); !errors.Is(err, typelookup.ErrRefused) {
			t.Errorf("after its last endpoint: %v", err)
		}
	})
}

func TestDynamicWriterRefusesOtherTypes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, a, _ := typedPair(t)
		const source = "struct T { @key long a; };"
		w := kit.Must(dds.NewDynamicWriter(a, "t", typeFromIDL(t, source), qos.Writer{}))
		kit.Check(t, w.Write(t.Context(), typeFromIDL(t, source).New()))
		for _, v := range []*dynamic.Value{new(dynamic.Value), typeFromIDL(t, "struct T { @key float a; };").New()} {
			if err, again := w.Write(t.Context(), v), w.Dispose(t.Context(), v); !errors.Is(err, cdr.ErrValue) || !errors.Is(again, cdr.ErrValue) {
				t.Errorf("got %v and %v", err, again)
			}
		}
	})
}

// BenchmarkDescribeType measures what its type adds to the making of an endpoint.
func BenchmarkDescribeType(b *testing.B) {
	for _, m := range []cdr.Message{new(kit.Reading), new(vectors.MixLogRecord)} {
		b.Run(m.CDRType().Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				typeobject.OldCycloneProblem(kit.Must(typeobject.Load(m.CDRType())).Model)
			}
		})
	}
}
