package rtps

import (
	"math"

	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const allFragments = wire.FragmentNumber(math.MaxUint32)

// position is a place in a writer's stream.
type position struct {
	seq wire.SequenceNumber
	// fragment is how many fragments of the change lie before the place.
	fragment wire.FragmentNumber
}

func (p position) before(q position) bool {
	return p.seq < q.seq || p.seq == q.seq && p.fragment < q.fragment
}

func (r *readerProxy) describe(d *wire.Data, c *history.Change) {
	d.Attributes, d.Payload, d.KeyOnly = c.Attributes, c.Payload.Contents(), c.Status != 0
	d.KeyHash, d.HasKeyHash = c.Instance.Hash, d.Writer.IsKeyed()
	d.RelatedIn = r.RelatedIn
	switch {
	case c.Instance.Unhashed && len(d.Payload) != 0:
		d.HasKeyHash = false
	case d.KeyOnly && r.HashOnlyKeys:
		d.Payload = nil
	case r.Form != nil:
		d.Payload = r.Form.payload(c)
	case c.BareKeyAt == 0:
	case r.BareKeys:
		d.Payload = d.Payload[c.BareKeyAt:]
	default:
		d.Payload = d.Payload[:c.BareKeyAt]
	}
}

// cut says how a change is divided, and which of its fragments to send.
type cut struct {
	// native allows a fragment size of the sample's own, which RTPS does not promise to others.
	native bool
	// single puts one fragment in each submessage.
	single bool
	// The fragments that follow the first from are sent, up to number until, or until
	// budget bytes are spent.
	from, until wire.FragmentNumber
	budget      int
}

// logged is like change for d, which describes a change of the log. A payload that lies in shared memory stays there.
func (o *Outbox) logged(d *wire.Data, of *history.Change, c cut) (spent int, reached position) {
	if of.Payload != nil && of.Payload.Owner() != nil && len(d.Payload) != 0 && c.from == 0 {
		if spent, ok := o.attach(d, of.Payload); ok {
			return spent, position{seq: d.Seq + 1}
		}
	}
	return o.change(d, c)
}

// change packs part of d, or all of it as DATA if that fits a datagram (8.4.14.1). It returns the bytes
// that it spent and the place that it reached.
func (o *Outbox) change(d *wire.Data, c cut) (spent int, reached position) {
	room := capacity(&o.route)
	if size := d.Size(); size <= room {
		o.data(d, size)
		return size + wire.InfoTSSize, position{seq: d.Seq + 1}
	}
	overhead := wire.DataFragOverhead + d.InlineSize()
	size := max(min(usualFragment, (room-max(fragmentOverhead, overhead))&^3), 4)
	fine := c.native && size > fineFragment && len(d.Payload) <= fineSample
	if fine {
		size = fineFragment
	}
	total := wire.FragmentNumber((len(d.Payload) + size - 1) / size)
	f := wire.DataFrag{Data: *d, FragmentSize: uint16(size), SampleSize: uint32(len(d.Payload))}
	for until := min(c.until, total); c.from < until && spent < c.budget; {
		fit := max((room-overhead)/size, 1)
		if left := (o.left() - wire.InfoTSSize - overhead) / size; fine && left > 0 {
			fit = left
		}
		if c.single {
			fit = 1
		}
		end := min(c.from+wire.FragmentNumber(fit), until)
		f.First, f.Payload = c.from+1, d.Payload[int(c.from)*size:min(int(end)*size, len(d.Payload))]
		o.fragments(&f, !fine && len(f.Payload) >= gatherSize && len(f.Payload)%4 == 0)
		spent, c.from = spent+f.Size(), end
	}
	if c.from >= total {
		return spent, position{seq: d.Seq + 1}
	}
	return spent, position{d.Seq, c.from}
}

// Once sends a change that no writer holds, to a participant, or to all if its prefix is zero.
func (o *Outbox) Once(route *transport.Route, to wire.GUIDPrefix, d *wire.Data) {
	if route.Exists() {
		o.address(route, to)
		o.change(d, cut{until: allFragments, budget: math.MaxInt})
	}
}
