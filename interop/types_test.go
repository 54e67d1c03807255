//go:build interop

package interop

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

const peerTypes = "testdata/types.idl"

// Other names than the peer's, so that only types can bring about a match.
const evolvedTypes = `module next {
  @final @nested struct Place { double x; double y; };
  @appendable struct Track { @key long unit; string name; sequence<Place> points; float speed; };
  @mutable struct Status { @id(4) short added; @id(2) string text; @id(1) @key long unit; };
  @appendable struct Broken { @key long unit; double name; };
};`

// A typeTest is a zdds participant on a host with peers.
type typeTest struct {
	*testing.T
	ctx   context.Context
	host  *harness.Host
	p     *dds.Participant
	types typetest.Types
}

func withTypes(t *testing.T, body func(typeTest)) {
	t.Parallel()
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
		defer cancel()
		tt := typeTest{T: t, ctx: ctx, host: host}
		source, err := os.ReadFile(peerTypes)
		tt.check(err)
		tt.types = typetest.Compile(t, string(source)+evolvedTypes)
		tt.p, err = dds.NewParticipant(dds.Config{})
		tt.check(err)
		defer tt.p.Close()
		body(tt)
	})
}

func (t typeTest) check(err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func (t typeTest) value(typeName, text string) *dynamic.Value {
	typ, err := dynamic.NewType(t.types[typeName])
	t.check(err)
	v := typ.New()
	t.check(v.UnmarshalJSON([]byte(text)))
	return v
}

func (t typeTest) want(got, want *dynamic.Value) {
	t.Helper()
	if got.String() != want.String() {
		t.Errorf("%v: got %v, want %v", want.Type().Model(), got, want)
	}
}

// toPeer writes sent, and wants a peer with the type of want to take that.
func (t typeTest) toPeer(impl harness.Implementation, topic string, sent, want *dynamic.Value) {
	sub := t.host.Sub(impl, harness.Options{Topic: topic, Type: want.CDRType().Name})
	w, err := dds.NewDynamicWriter(t.p, topic, sent.Type(), qos.Writer{})
	t.check(err)
	t.check(w.WaitMatched(t.ctx, 1))
	t.check(w.Write(t.ctx, sent))
	got := want.Type().New()
	t.check(cdr.Unmarshal(sub.Await("sample").Payload(), got))
	t.want(got, want)
	sub.Close()
	t.check(w.Close())
}

// fromPeer is the reverse of toPeer.
func (t typeTest) fromPeer(impl harness.Implementation, topic string, sent, want *dynamic.Value) {
	pub := t.host.Pub(impl, harness.Options{Topic: topic, Type: sent.CDRType().Name})
	r, err := dds.NewDynamicReader(t.p, topic, want.Type(), qos.Reader{})
	t.check(err)
	t.check(r.WaitMatched(t.ctx, 1))
	pub.Await("matched count=1")
	payload, err := cdr.Marshal(sent, sent.CDRType().Encoding)
	t.check(err)
	pub.WritePayload(payload)
	var got dynamic.Value
	_, err = r.Take(t.ctx, &got)
	t.check(err)
	t.want(&got, want)
	t.check(r.Close())
	pub.Close()
}

var typedCyclone = harness.Cyclone.WithIDL(peerTypes)

func TestEvolvedTypesMatchCyclone(t *testing.T) {
	withTypes(t, func(t typeTest) {
		const track, status = `{"unit": 1, "name": "a", "points": [{"x": 1, "y": 2}]`, `{"unit": 2, "text": "b"`
		t.toPeer(typedCyclone, "a", t.value("next::Track", track+`, "speed": 3}`), t.value("old::Track", track+"}"))
		t.fromPeer(typedCyclone, "b", t.value("old::Track", track+"}"), t.value("next::Track", track+"}"))
		t.toPeer(typedCyclone, "c", t.value("next::Status", status+`, "added": 3}`), t.value("old::Status", status+"}"))
		t.fromPeer(typedCyclone, "d", t.value("old::Status", status+`, "dropped": 3}`), t.value("next::Status", status+"}"))
	})
}

func TestSameIDLCrossesToCyclone(t *testing.T) {
	withTypes(t, func(t typeTest) {
		for name, text := range map[string]string{
			"Bytes":   `{"small": -5, "flags": 200, "data": [1, 2]}`,
			"Order":   `{"mode": "FAULT", "command": {"speed": 1.5}}`,
			"Report":  `{"mode": "DRIVE", "readings": [{"count": 4}, {"_d": 9, "text": "x"}]}`,
			"Derived": `{"unit": 1, "name": "n", "level": 2}`,
			"Visit":   `{"station": {"unit": 3}, "minutes": 4}`,
		} {
			v := t.value("old::"+name, text)
			t.toPeer(typedCyclone, "to"+name, v, v)
			t.fromPeer(typedCyclone, "from"+name, v, v)
		}
	})
}

func TestIncompatibleCycloneTypeIsRefused(t *testing.T) {
	withTypes(t, func(t typeTest) {
		pub := t.host.Pub(typedCyclone, harness.Options{Topic: "t", Type: "old::Track"})
		fetched, err := t.p.FetchType(t.ctx, "t")
		t.check(err)
		if err := xtypes.Assignable(t.types["old::Track"], fetched.Model, xtypes.Consistency{DisallowCoercion: true}); err != nil || fetched.Model.String() != "old::Track" {
			t.Errorf("%v in\n%s", err, xtypes.FormatIDL(fetched.Model))
		}
		r, err := dds.NewDynamicReader(t.p, "t", t.value("next::Broken", "{}").Type(), qos.Reader{})
		t.check(err)
		pub.Never(300*time.Millisecond, "matched")
		ctx, cancel := context.WithTimeout(t.ctx, time.Millisecond)
		defer cancel()
		const reason = "member name is double in the reader and string in the writer"
		if err := r.WaitMatched(ctx, 1); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v", err)
		}
		pub.Close()
	})
}

func TestFastDDSMatchesByName(t *testing.T) {
	withTypes(t, func(t typeTest) {
		source, err := os.ReadFile("peers/probe.idl")
		t.check(err)
		t.types = typetest.Compile(t, string(source))
		v := t.value("KeyedSeq", `{"seq": 7, "keyval": 1}`)
		if d, err := typeobject.Load(v.CDRType()); err != nil || typeobject.OldCycloneProblem(d.Model) != "" {
			t.Fatalf("the type would not be announced: %v", err)
		}
		pub, sub := t.host.Pub(harness.FastDDS, harness.Options{Topic: "in"}), t.host.Sub(harness.FastDDS, harness.Options{Topic: "out"})
		r, err := dds.NewDynamicReader(t.p, "in", v.Type(), qos.Reader{})
		t.check(err)
		w, err := dds.NewDynamicWriter(t.p, "out", v.Type(), qos.Writer{})
		t.check(err)
		pub.Await("matched count=1")
		pub.Write(1, 7, 12)
		var got dynamic.Value
		_, err = r.Take(t.ctx, &got)
		t.check(err)
		t.want(&got, v)
		t.check(w.WaitMatched(t.ctx, 1))
		t.check(w.Write(t.ctx, &got))
		sub.AwaitSample(1, 7, 12)
	})
}
