package engine

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why a submessage that RTPS does not define is dropped.
const (
	DropUnknownSubmessage drops.Cause = "unknown_submessage"
	DropReliableBatch     drops.Cause = "reliable_batch"
)

var errReliableBatch = errors.New("it is in one of Connext's batches, which zdds cannot acknowledge; " +
	"turn batching off in the writer, or set the reader's Reliability to BestEffort")

// extension takes a known participant's submessage of a kind that RTPS does not define.
func (r *messageReceiver) extension(s *wire.Submessage) error {
	e, vendor := r.engine, vendors.ID(r.header.Vendor)
	switch {
	case vendors.IsAnnotation(vendor, uint8(s.Kind)):
	case s.Kind == wire.KindDataBatch && vendors.SendsBatches(vendor):
		return r.batch(s)
	case s.Kind == wire.KindHeartbeatBatch && vendors.SendsBatches(vendor): // the batches themselves are counted
	case e.Drops.Add(DropUnknownSubmessage, 1):
		e.Log.Warn("a participant sends a kind of submessage that zdds cannot read, and any samples in it are lost; more are only counted",
			"from", r.from, "vendor", vendors.Name(vendor), "kind", fmt.Sprintf("%#02x", uint8(s.Kind)), "counter", DropUnknownSubmessage)
	}
	return nil
}

// batch gives best-effort readers the changes of a batch. How a reliable reader should answer is not published.
func (r *messageReceiver) batch(s *wire.Submessage) error {
	var b wire.DataBatch
	if err := b.Parse(s, r.change.Timestamp); err != nil {
		return err
	}
	for c := new(rtps.Change); b.More(); {
		if err := b.Next(&c.Data); err != nil {
			return err
		}
		found := r.toReaders(c.Endpoints, func(m *matchedWriter) {
			m.assert(r.now)
			if m.Reliable && !m.AckAll {
				m.lose(&candidate{Change: c}, DropReliableBatch, errReliableBatch)
			} else {
				m.HandleData(c, r.now)
			}
		})
		if !found {
			r.engine.Drops.Add(DropUnmatched, 1)
		}
	}
	return nil
}
