package rtps

import (
	"math"

	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// usualFragment fits an Ethernet frame. A route with longer datagrams takes several
	// fragments in each, so that a change of route seldom changes the size.
	usualFragment = 1344
	// fragmentOverhead allows for a key hash and a status.
	fragmentOverhead = wire.DataFragOverhead + 32
	allFragments     = wire.FragmentNumber(math.MaxUint32)
)

// position is a place in a writer's stream.
type position struct {
	seq wire.SequenceNumber
	// fragment is how many fragments of the change lie before the place.
	fragment wire.FragmentNumber
}

func (p position) before(q position) bool {
	return p.seq < q.seq || p.seq == q.seq && p.fragment < q.fragment
}

func fragmentSize(route *transport.Route) int {
	return max(min(usualFragment, (capacity(route)-fragmentOverhead)&^3), 4)
}

func (r *readerProxy) describe(d *wire.Data, c *history.Change) {
	d.Seq, d.Payload, d.Status, d.KeyOnly = c.Seq, c.Payload.Contents(), c.Status, c.Status != 0
	d.KeyHash, d.HasKeyHash = c.Instance.Hash, d.Writer.IsKeyed()
	switch {
	case d.KeyOnly && r.HashOnlyKeys:
		d.Payload = nil
	case c.BareKeyAt == 0:
	case r.BareKeys:
		d.Payload = d.Payload[c.BareKeyAt:]
	default:
		d.Payload = d.Payload[:c.BareKeyAt]
	}
}

// change packs the fragments of d that follow the first from, up to number until, or all of d
// as DATA if it fits a datagram. It stops once budget bytes are spent, and returns the bytes
// and the place that it reached.
func (o *Outbox) change(d *wire.Data, t wire.Timestamp, from, until wire.FragmentNumber, budget int) (spent int, reached position) {
	room := capacity(&o.route)
	if size := d.Size(); size <= room {
		o.data(d, size, t)
		return size + wire.InfoTSSize, position{seq: d.Seq + 1}
	}
	size := fragmentSize(&o.route)
	total := wire.FragmentNumber((len(d.Payload) + size - 1) / size)
	perDatagram := wire.FragmentNumber(max((room-fragmentOverhead)/size, 1))
	f := wire.DataFrag{Data: *d, FragmentSize: uint16(size), SampleSize: uint32(len(d.Payload))}
	for until = min(until, total); from < until && spent < budget; {
		end := min(from+perDatagram, until)
		f.First, f.Payload = from+1, d.Payload[int(from)*size:min(int(end)*size, len(d.Payload))]
		o.fragments(&f, t)
		spent, from = spent+f.Size(), end
	}
	if from >= total {
		return spent, position{seq: d.Seq + 1}
	}
	return spent, position{d.Seq, from}
}

// Once sends a change that no writer holds, to a participant, or to all if its prefix is zero.
func (o *Outbox) Once(route *transport.Route, to wire.GUIDPrefix, d *wire.Data, t wire.Timestamp) {
	if route.Exists() {
		o.address(route, to)
		o.change(d, t, 0, allFragments, math.MaxInt)
	}
}
