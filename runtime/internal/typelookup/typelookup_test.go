package typelookup

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/typelookup/rpc"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// A pair is a client and a server that offers one type, with a clock.
type pair struct {
	testing.TB
	now            clock.Time
	asker, answers Peer
	client         *Client
	server         *Server
	offer          *Offer
	offered        *typeobject.Description
	requests       [][]byte
	results        []error
	fetched        xtypes.Named
}

func newPair(t testing.TB, model xtypes.Named) *pair {
	p := &pair{TB: t, now: 1, asker: Peer{Prefix: wire.GUIDPrefix{1}}, answers: Peer{Prefix: wire.GUIDPrefix{2}}}
	p.client, p.server = NewClient(p.asker.Prefix, p), NewServer(p.answers.Prefix)
	objects, err := new(typeobject.Builder).EmbedAll(model)
	if err == nil {
		p.offered, err = typeobject.Load(&cdr.Type{TypeObjects: string(objects)})
	}
	if err != nil {
		t.Fatal(err)
	}
	p.offer = &Offer{Objects: p.offered.Objects}
	p.server.Add(p.offer)
	return p
}

func mission(t *testing.T) *pair {
	return newPair(t, typetest.Vectors(t, idl.Options{})["mix::Mission"])
}

func (p *pair) SendRequest(_ wire.GUIDPrefix, payload []byte) {
	p.requests = append(p.requests, payload)
}

func (p *pair) Resolved(_ wire.GUIDPrefix, _ typeobject.ID, t xtypes.Named, err error) {
	p.fetched, p.results = t, append(p.results, err)
}

func (p *pair) fetch() xtypes.Named { return p.client.Fetch(p.now, p.answers, p.offered.Complete) }

func (p *pair) answer(request []byte) []byte {
	reply, err := p.server.Answer(p.asker, request)
	if err != nil {
		p.Fatal(err)
	}
	return reply
}

// exchange delivers requests until there are none, passing each reply through alter.
func (p *pair) exchange(alter func(reply []byte) []byte) {
	for ; len(p.requests) > 0; p.requests = p.requests[1:] {
		if err := p.client.HandleReply(p.now, p.answers.Prefix, alter(p.answer(p.requests[0]))); err != nil {
			p.Fatal(err)
		}
	}
}

func (p *pair) wantFetched() {
	p.Helper()
	if len(p.results) != 1 || p.results[0] != nil {
		p.Fatalf("%v: got %v", p.offered.Model, p.results)
	}
	if got, want := xtypes.FormatIDL(p.fetched), xtypes.FormatIDL(p.offered.Model); got != want || p.client.pending != 0 {
		p.Errorf("with %d bytes pending, got\n%s\nwant\n%s", p.client.pending, got, want)
	}
}

func TestFetchEveryVector(t *testing.T) {
	for _, model := range typetest.Vectors(t, idl.Options{}) {
		for _, vendor := range []vendors.ID{vendors.ZDDS, vendors.Cyclone} {
			p := newPair(t, model)
			p.answers.Quirks = vendors.Implementation{Vendor: vendor}.Quirks()
			p.fetch()
			p.fetch() // joins the first
			p.exchange(bytes.Clone)
			p.wantFetched()
			if p.fetch() != p.fetched || len(p.requests) != 0 {
				t.Errorf("%v was not cached", model)
			}
		}
	}
}

func TestLostRequestsAreRetriedUntilTheTimeout(t *testing.T) {
	p := mission(t)
	p.fetch()
	for p.client.Wake() != clock.Never {
		p.now = p.client.Wake()
		p.client.Advance(p.now)
	}
	if len(p.requests) != 9 || p.now.Sub(1) != Timeout || len(p.results) != 1 || !errors.Is(p.results[0], ErrTimeout) {
		t.Fatalf("%d requests gave %v after %v", len(p.requests), p.results, p.now.Sub(1))
	}
	p.requests, p.results = nil, nil
	p.fetch()
	p.now = p.now.Add(time.Second)
	p.client.Advance(p.now)
	p.exchange(bytes.Clone) // the answer to the first request is late, and that to the second adds nothing
	p.wantFetched()
}

func TestWithheldTypeIsRefusedAtOnce(t *testing.T) {
	for _, withhold := range []func(*pair){
		func(p *pair) { p.offer.Allow = func(from Peer) bool { return from != p.asker } },
		func(p *pair) { p.server.Remove(p.offer) },
	} {
		p := mission(t)
		withhold(p)
		p.fetch()
		p.exchange(bytes.Clone)
		if len(p.results) != 1 || !errors.Is(p.results[0], ErrRefused) {
			t.Errorf("got %v", p.results)
		}
	}
}

func TestForgedObjectIsRefused(t *testing.T) {
	p := mission(t)
	p.fetch()
	p.exchange(func(reply []byte) []byte { return bytes.Replace(reply, []byte("speed"), []byte("spend"), 1) })
	if got := fmt.Sprint(p.results); !strings.Contains(got, "another hash") || p.fetch() != nil {
		t.Errorf("got %v", got)
	}
}

// Fast DDS 3 hashes an object in a zeroed buffer, and sends it from one that earlier replies have used.
func TestPaddingOfAnObjectMayHoldAnything(t *testing.T) {
	p := newPair(t, typetest.Compile(t, "@final struct T { long name; long next; };")["T"])
	p.fetch()
	p.exchange(func(reply []byte) []byte {
		const clean, stale = "name\x00\x00\x00\x00", "name\x00\x00\x00\xee" // a terminator, two absent optionals, padding
		if !bytes.Contains(reply, []byte(clean)) {
			t.Fatalf("no padding in %x", reply)
		}
		return bytes.Replace(reply, []byte(clean), []byte(stale), 1)
	})
	p.wantFetched()
}

// Fast DDS 3 refuses with an exception and an outcome that selects no branch.
func TestExceptionIsARefusal(t *testing.T) {
	p := mission(t)
	p.fetch()
	p.exchange(func(reply []byte) []byte {
		const headerAndRequestID = 4 + 24
		return append(reply[:headerAndRequestID], 5, 0, 0, 0, 4, 0, 0, 0, 0xff, 0xff, 0xff, 0x7f)
	})
	if len(p.results) != 1 || !errors.Is(p.results[0], ErrRefused) {
		t.Errorf("got %v", p.results)
	}
}

func TestReplyThatNamesAnotherRequestCounts(t *testing.T) {
	p := mission(t)
	p.fetch()
	p.exchange(func(reply []byte) []byte {
		clear(reply[4:][:16])
		return reply
	})
	p.wantFetched()
}

func TestCancelledLookupEnds(t *testing.T) {
	p := mission(t)
	p.fetch()
	p.client.Cancel(p.answers.Prefix, p.offered.Complete)
	p.exchange(bytes.Clone)
	p.client.Advance(p.now.Add(Timeout))
	if len(p.results) != 0 || p.client.Wake() != clock.Never {
		t.Errorf("got %v", p.results)
	}
}

func TestOnlyCycloneIsAnsweredUnderAnotherName(t *testing.T) {
	p := mission(t)
	p.client.Fetch(p.now, Peer{Prefix: wire.GUIDPrefix{3}}, p.offered.Minimal)
	if p.answer(p.requests[0]) != nil {
		t.Error("a request to another participant was answered")
	}
	p.asker.Quirks = vendors.Implementation{Vendor: vendors.Cyclone}.Quirks()
	if p.answer(p.requests[0]) == nil {
		t.Error("Cyclone DDS was not answered")
	}
}

func TestDependenciesComeInPages(t *testing.T) {
	const count = 2*dependenciesPerReply + 1
	var declared, members strings.Builder
	for i := range count {
		fmt.Fprintf(&declared, "struct S%d { long m%[1]d; };\n", i)
		fmt.Fprintf(&members, "S%d m%[1]d; ", i)
	}
	p := newPair(t, typetest.Compile(t, declared.String()+"struct T { "+members.String()+"};")["T"])
	in, sizes := rpc.DependenciesIn{TypeIds: []rpc.Identifier{toWire(p.offered.Minimal)}}, map[typeobject.ID]uint32{}
	for page := range 3 {
		request := rpc.Request{Id: rpc.RequestID{Low: uint32(page)}, InstanceName: instanceName(p.answers.Prefix), Call: rpc.NewCallDependencies(in)}
		payload, _ := cdr.Marshal(&request, cdr.XCDR2)
		var reply rpc.Reply
		if err := cdr.Unmarshal(p.answer(payload), &reply); err != nil || reply.Request != request.Id {
			t.Fatalf("got %+v, %v", reply.Request, err)
		}
		result, _ := reply.Outcome.Dependencies()
		out, _ := result.Result()
		for _, d := range out.DependentTypeids {
			sizes[fromWire(&d.Type)] = d.Size
		}
		in.ContinuationPoint = out.ContinuationPoint
	}
	if len(sizes) != count || len(in.ContinuationPoint) != 0 {
		t.Errorf("got %d dependencies, and the continuation point %x", len(sizes), in.ContinuationPoint)
	}
	for id, size := range sizes {
		if want := len(p.offered.Objects[id]); int(size) != want {
			t.Errorf("%v: got size %d, want %d", id, size, want)
		}
	}
}

func TestCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	var c cache
	for i := range int32(100) {
		c.put(typeobject.ID{Index: i}, &xtypes.Struct{}, generationSize/4)
		if c.get(typeobject.ID{}) == nil || len(c.young)+len(c.old) > 8 {
			t.Fatalf("after %d types it holds %d and %d", i, len(c.young), len(c.old))
		}
	}
}

func FuzzMessages(f *testing.F) {
	model := typetest.Vectors(f, idl.Options{})["opt::Call"]
	seed := newPair(f, model)
	seed.fetch()
	f.Add(seed.requests[0])
	f.Add(seed.answer(seed.requests[0]))
	f.Fuzz(func(t *testing.T, payload []byte) {
		p := newPair(t, model)
		p.fetch()
		_, _ = p.server.Answer(p.asker, payload)
		if p.client.HandleReply(p.now, p.answers.Prefix, payload) == nil && p.fetched != nil {
			p.wantFetched()
		}
	})
}
