package typelookup

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/typelookup/rpc"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

const (
	// Timeout is how long a lookup waits for its next object.
	Timeout = 3 * time.Second
	// maxPending limits the bytes that all unfinished lookups hold.
	maxPending = 8 * typeobject.MaxSize
)

// A request is lost if the peer has not yet matched our writer, which it soon will, so the first
// retry is early. The longest wait still leaves several tries within the Timeout.
var retries = backoff.Exponential{First: 20 * time.Millisecond, Max: 640 * time.Millisecond}

// The reasons for a failed lookup, besides those of a [typeobject.Collector].
var (
	ErrTimeout = fmt.Errorf("the peer did not send the type within %v", Timeout)
	ErrRefused = errors.New("the peer does not give out the type")
	errBusy    = fmt.Errorf("%w: the types that are being fetched take more than %d MiB", typeobject.ErrLimit, maxPending>>20)
)

// Output receives what a [Client] has to say. It must not call the Client.
type Output interface {
	// SendRequest sends a payload to a participant's request reader.
	SendRequest(to wire.GUIDPrefix, payload []byte)
	// Resolved ends a lookup with the type, or with the reason why there is none.
	Resolved(from wire.GUIDPrefix, id typeobject.ID, t xtypes.Named, err error)
}

// A Client fetches other participants' types. It uses only getTypes, which every
// peer answers, and finds what a type depends on in the objects that arrive.
type Client struct {
	writer   [16]byte
	out      Output
	requests uint64
	lookups  map[wire.GUIDPrefix]map[typeobject.ID]*lookup
	// A reply is shown only to the lookups that it bears on.
	byRequest map[rpc.RequestID]*lookup
	byWanted  map[wanted]map[*lookup]bool
	pending   int // bytes held by lookups
	wake      clock.Time
	cache     cache
}

// wanted is a group of objects that has been asked of a peer.
type wanted struct {
	from  wire.GUIDPrefix
	group typeobject.ID
}

type lookup struct {
	peer     Peer
	id       typeobject.ID
	objects  typeobject.Collector
	request  rpc.RequestID // the latest
	asked    []wanted      // in that request
	attempts uint          // since the last progress
	retry    clock.Time
	deadline clock.Time
}

// NewClient returns the client of the participant self.
func NewClient(self wire.GUIDPrefix, out Output) *Client {
	return &Client{
		writer:    wire.GUID{Prefix: self, Entity: wire.EntityTypeRequestWriter}.Bytes(),
		out:       out,
		wake:      clock.Never,
		lookups:   map[wire.GUIDPrefix]map[typeobject.ID]*lookup{},
		byRequest: map[rpc.RequestID]*lookup{},
		byWanted:  map[wanted]map[*lookup]bool{},
	}
}

// Fetch returns a type that was fetched before. Otherwise it returns nil and asks
// the peer, unless it is doing so already; [Output.Resolved] follows later.
func (c *Client) Fetch(now clock.Time, from Peer, id typeobject.ID) xtypes.Named {
	if t := c.cache.get(id); t != nil || c.lookups[from.Prefix][id] != nil {
		return t
	}
	if c.lookups[from.Prefix] == nil {
		c.lookups[from.Prefix] = map[typeobject.ID]*lookup{}
	}
	l := &lookup{peer: from, id: id, objects: typeobject.NewCollector(id)}
	c.lookups[from.Prefix][id] = l
	c.askAfresh(now, l)
	return nil
}

// askAfresh asks for what l still lacks, with the full time to answer.
func (c *Client) askAfresh(now clock.Time, l *lookup) {
	l.attempts, l.deadline = 0, now.Add(Timeout)
	c.ask(now, l)
}

func (c *Client) ask(now clock.Time, l *lookup) {
	c.unlist(l)
	var in rpc.TypesIn
	for _, group := range l.objects.Missing() {
		l.asked = append(l.asked, wanted{l.peer.Prefix, group.Group()})
		if !l.peer.Quirks.NoRecursiveGroups {
			in.TypeIds = append(in.TypeIds, toWire(group))
			continue
		}
		for id := range group.Members() {
			in.TypeIds = append(in.TypeIds, toWire(id))
		}
	}
	c.requests++
	l.request = rpc.RequestID{Writer: c.writer, High: int32(c.requests >> 32), Low: uint32(c.requests)}
	c.list(l)
	l.retry = now.Add(retries.Delay(l.attempts))
	l.attempts++
	c.wake = min(c.wake, l.retry)
	request := rpc.Request{Id: l.request, InstanceName: instanceName(l.peer.Prefix), Call: rpc.NewCallTypes(in)}
	payload, _ := cdr.Marshal(&request, cdr.XCDR2) // only the name has a bound, and it fits
	c.out.SendRequest(l.peer.Prefix, payload)
}

// list lets replies find a lookup by its latest request.
func (c *Client) list(l *lookup) {
	c.byRequest[l.request] = l
	for _, w := range l.asked {
		if c.byWanted[w] == nil {
			c.byWanted[w] = map[*lookup]bool{}
		}
		c.byWanted[w][l] = true
	}
}

func (c *Client) unlist(l *lookup) {
	delete(c.byRequest, l.request)
	for _, w := range l.asked {
		delete(c.byWanted[w], l)
		if len(c.byWanted[w]) == 0 {
			delete(c.byWanted, w)
		}
	}
	l.asked = nil
}

// concernedBy returns the lookups that a reply answers, or has an object for.
func (c *Client) concernedBy(from wire.GUIDPrefix, request rpc.RequestID, objects typeobject.Set) map[*lookup]bool {
	found := map[*lookup]bool{}
	if l := c.byRequest[request]; l != nil && l.peer.Prefix == from {
		found[l] = true
	}
	for id := range objects {
		maps.Copy(found, c.byWanted[wanted{from, id.Group()}])
	}
	return found
}

// HandleReply takes a payload from a participant's reply writer.
//
// Any object that hashes to a wanted identifier counts, whichever request it
// answers: Cyclone DDS 0.10 names its own writer in place of the requester's.
// The request id serves only to recognise a refusal.
func (c *Client) HandleReply(now clock.Time, from wire.GUIDPrefix, payload []byte) error {
	if len(c.lookups[from]) == 0 {
		return nil
	}
	request, objects, err := readReply(payload)
	if err != nil {
		return err
	}
	for l := range c.concernedBy(from, request, objects) {
		before := l.objects.Size()
		err := l.objects.Add(objects)
		c.pending += l.objects.Size() - before
		progress := l.objects.Size() > before
		switch {
		case err != nil:
			c.finish(l, nil, err)
		case progress && len(l.objects.Missing()) == 0:
			t, err := l.objects.Model()
			c.finish(l, t, err)
		case progress && c.pending > maxPending:
			c.finish(l, nil, errBusy)
		case progress:
			c.askAfresh(now, l)
		case request == l.request:
			c.finish(l, nil, ErrRefused)
		}
	}
	return nil
}

func (c *Client) finish(l *lookup, t xtypes.Named, err error) {
	c.drop(l)
	if err == nil {
		c.cache.put(l.id, t, l.objects.Size())
	}
	c.out.Resolved(l.peer.Prefix, l.id, t, err)
}

func (c *Client) drop(l *lookup) {
	c.unlist(l)
	c.pending -= l.objects.Size()
	delete(c.lookups[l.peer.Prefix], l.id)
	if len(c.lookups[l.peer.Prefix]) == 0 {
		delete(c.lookups, l.peer.Prefix)
	}
}

// Cancel ends a lookup that nothing waits for any more, without a result.
func (c *Client) Cancel(from wire.GUIDPrefix, id typeobject.ID) {
	if l := c.lookups[from][id]; l != nil {
		c.drop(l)
	}
}

// Wake returns when to call [Client.Advance] next.
func (c *Client) Wake() clock.Time { return c.wake }

// Advance retries and fails the lookups that are due.
func (c *Client) Advance(now clock.Time) {
	c.wake = clock.Never
	for _, lookups := range c.lookups {
		for _, l := range lookups {
			if now >= l.deadline {
				c.finish(l, nil, ErrTimeout)
				continue
			}
			if now >= l.retry {
				c.ask(now, l)
			}
			c.wake = min(c.wake, l.retry, l.deadline)
		}
	}
}
