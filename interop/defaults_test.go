//go:build interop

package interop

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security/keystore"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const kindsIDL, wideIDL = "testdata/kinds.idl", "testdata/wide.idl"

// What Fast DDS 2.9.1 makes of the types whose annotations it passes over.
const plainKinds = `module plain {
  @final struct MutableKind { long n; double x; string text; };
  @final struct OptionalKind { long n; long some; double x; };
};`

var (
	cycloneOfKinds = harness.Cyclone.WithIDL(kindsIDL)
	fastDDSOfKinds = harness.FastDDS.WithIDL(kindsIDL, wideIDL)
)

// A kind is a type, with a value in which each member shows.
type kind struct {
	name, value string
	// lacked is what Fast DDS 2.9.1 has no encoding for.
	lacked string
}

var kinds = []kind{
	{name: "kinds::FinalKind", value: `{"n": 1, "x": 2.5, "text": "a"}`},
	{name: "kinds::AppendableKind", value: `{"n": 1, "x": 2.5, "text": "a"}`},
	{name: "kinds::NestedKind", value: `{"o": 1, "inner": {"n": 2, "x": 3, "text": "b"}, "more": [{"n": 4, "x": 5, "text": "c"}], "x": 6}`},
	{name: "kinds::MutableKind", value: `{"n": 1, "x": 2.5, "text": "a"}`, lacked: "mutable types"},
	{name: "kinds::OptionalKind", value: `{"n": 1, "some": 2, "x": 3}`, lacked: "optional members"},
	{name: "kinds::UnionKind", value: `{"o": 1, "chosen": {"x": 2.5}}`},
	{name: "wide::TextKind", value: `{"text": "größe", "n": 7}`},
	{name: "kinds::SmallEnumKind", value: `{"o": 1, "engaged": "HIGH", "after": 3}`},
	{name: "kinds::KeyedKind", value: `{"text": "a", "unit": 4, "x": 2.5}`},
}

func (k kind) topic() string { return strings.ReplaceAll(k.name, "::", "_") }

// vendors returns those whose compilers take the type.
func (k kind) vendors() []harness.Implementation {
	if strings.HasPrefix(k.name, "wide::") {
		return []harness.Implementation{fastDDSOfKinds}
	}
	return []harness.Implementation{cycloneOfKinds, fastDDSOfKinds}
}

func (k kind) isLackedBy(impl harness.Implementation) bool {
	return k.lacked != "" && impl.Vendor == harness.VendorFastDDS
}

// withKinds runs a test of each kind in turn, in one participant.
func withKinds(t *testing.T, body func(typeTest, kind)) {
	// Compiling the peers is no part of the test's time.
	cycloneOfKinds.Build(t, harness.PeerProgram)
	fastDDSOfKinds.Build(t, harness.PeerProgram)
	withTypes(t, func(t typeTest) {
		source := plainKinds
		for _, file := range []string{kindsIDL, wideIDL} {
			text, err := os.ReadFile(file)
			t.check(err)
			source += string(text)
		}
		t.types = typetest.Compile(t, source)
		for _, k := range kinds {
			t.Log(k.name)
			body(t, k)
		}
	})
}

// nativeFormat is how a peer's own code encodes a type.
func nativeFormat(impl harness.Implementation, t *cdr.Type) cdr.Format {
	if impl.Vendor == harness.VendorFastDDS {
		return cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.FastDDS2}
	}
	return cdr.Format{Encoding: t.Encoding}
}

// awaitProblem waits until the participant's diagnosis of a topic has the text.
func (t typeTest) awaitProblem(topic, text string) {
	t.Helper()
	for !slices.ContainsFunc(t.p.Diagnose().Problems, func(p dds.Problem) bool { return p.Topic == topic && strings.Contains(p.Reason, text) }) {
		if t.ctx.Err() != nil {
			t.Fatalf("no %q in:\n%v", text, t.p.Diagnose())
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// awaitValue wants a peer's next sample to be v.
func (t typeTest) awaitValue(sub *harness.Peer, v *dynamic.Value) {
	t.Helper()
	got := v.Type().New()
	t.check(nativeFormat(sub.Implementation, v.CDRType()).Dialect.Unmarshal(sub.Await("sample").Payload(), got))
	t.want(got, v)
}

func TestDefaultWriterServesBothVendorsAtOnce(t *testing.T) {
	withKinds(t, func(t typeTest, k kind) {
		v := t.value(k.name, k.value)
		w, err := dds.NewDynamicWriter(t.p, k.topic(), v.Type(), qos.Writer{})
		t.check(err)
		var served []*harness.Peer
		for _, impl := range k.vendors() {
			sub := t.host.Sub(impl, harness.Options{Topic: k.topic(), Type: k.name})
			defer sub.Close()
			if !k.isLackedBy(impl) {
				served = append(served, sub)
				continue
			}
			t.awaitProblem(k.topic(), "cannot read "+k.lacked)
			defer sub.Never(100*time.Millisecond, "matched")
		}
		t.check(w.WaitMatched(t.ctx, len(served)))
		t.check(w.Write(t.ctx, v))
		for _, sub := range served {
			t.awaitValue(sub, v)
		}
		if v.CDRType().Keyed {
			t.check(w.Dispose(t.ctx, v))
			for _, sub := range served {
				sub.Await("instance state=disposed")
			}
		}
		t.check(w.Close())
	})
}

func TestLateReadersOfBothVendorsGetHistory(t *testing.T) {
	withKinds(t, func(t typeTest, k kind) {
		if k.name != "kinds::NestedKind" && k.name != "wide::TextKind" {
			return
		}
		v := t.value(k.name, k.value)
		w, err := dds.NewDynamicWriter(t.p, k.topic(), v.Type(), qos.LatestStateWriter())
		t.check(err)
		t.check(w.Write(t.ctx, v))
		for _, impl := range k.vendors() {
			sub := t.host.Sub(impl, harness.Options{Topic: k.topic(), Type: k.name, Durability: qos.TransientLocal})
			t.awaitValue(sub, v)
			sub.Close()
		}
	})
}

func TestDefaultReaderHearsBothVendorsAtOnce(t *testing.T) {
	withKinds(t, func(t typeTest, k kind) {
		v := t.value(k.name, k.value)
		r, err := dds.NewDynamicReader(t.p, k.topic(), v.Type(), qos.Reader{})
		t.check(err)
		var pubs []*harness.Peer
		for _, impl := range k.vendors() {
			for _, reliability := range []qos.Reliability{qos.Reliable, qos.BestEffort} {
				pub := t.host.Pub(impl, harness.Options{Topic: k.topic(), Type: k.name, Reliability: reliability, NoAutoDispose: true})
				defer pub.Close()
				pubs = append(pubs, pub)
			}
		}
		heard := 0
		for _, pub := range pubs {
			// A mutable type's reader matches, since each payload shows whether it is mutable.
			refused := k.isLackedBy(pub.Implementation) && k.name != "kinds::MutableKind"
			if !refused {
				heard++
			}
			// A reliable writer that is refused matches by the type's name all the same.
			if !refused || pub.Options.Reliability == qos.Reliable {
				pub.Await("matched count=1")
			}
		}
		t.check(r.WaitMatched(t.ctx, heard))
		for _, pub := range pubs {
			sent := v
			if k.isLackedBy(pub.Implementation) {
				sent = t.value(strings.Replace(k.name, "kinds", "plain", 1), k.value)
			}
			payload, err := nativeFormat(pub.Implementation, v.CDRType()).Append(nil, sent)
			t.check(err)
			pub.WritePayload(payload)
			if sent == v {
				var got dynamic.Value
				_, err = r.Take(t.ctx, &got)
				t.check(err)
				t.want(&got, v)
				continue
			}
			pub.Do("wait-acked") // a writer that is refused is not left waiting
		}
		if _, more := r.TryTake(new(dynamic.Value)); more {
			t.Errorf("%s: a sample came twice, or was misread", k.name)
		}
		switch k.name {
		case "kinds::OptionalKind":
			t.awaitProblem(k.topic(), "cannot write "+k.lacked)
		case "kinds::MutableKind":
			t.awaitProblem(k.topic(), "drops all that it gets")
		}
		t.check(r.Close())
	})
}

func TestDefaultReaderHearsProtectedBestEffortWriters(t *testing.T) {
	t.Parallel()
	ours, theirs := secureFolders(t, keystore.Options{Governance: mainProtections[2].governance(t)})
	pairs := []harness.Pair{{Pub: harness.Cyclone, Sub: harness.ZDDS}, {Pub: harness.FastDDS, Sub: harness.ZDDS}}
	harness.Each(t, pairs, func(t *testing.T, pair harness.Pair) {
		host := harness.Loopback(t, harness.Link{})
		sub := host.Sub(pair.Sub, harness.Options{Security: ours, BestAvailable: true})
		pub := host.Pub(pair.Pub, harness.Options{Security: theirs, Reliability: qos.BestEffort})
		harness.AwaitMatch(pub, sub)
		pub.Write(1, 0, 64)
		sub.AwaitSample(1, 0, 64)
		sub.Close()
		pub.Await("matched count=0")
	})
}
