package dds

import (
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A SampleIdentity names one sample throughout a domain.
type SampleIdentity struct {
	Writer   GUID
	Sequence int64
}

// set and put convert in place, for the reason that [SampleInfo.set] gives.
func (id *SampleIdentity) set(from *wire.SampleIdentity) {
	id.Writer.Prefix = GUIDPrefix(from.Writer.Prefix)
	id.Writer.Entity, id.Sequence = EntityID(from.Writer.Entity), int64(from.Seq)
}

func (id *SampleIdentity) put(to *wire.SampleIdentity) {
	to.Writer.Prefix = wire.GUIDPrefix(id.Writer.Prefix)
	to.Writer.Entity, to.Seq = wire.EntityID(id.Writer.Entity), wire.SequenceNumber(id.Sequence)
}

// ChangeKind says what a write does to its instance.
type ChangeKind uint8

// The kinds of change. All but the first use only the value's key, as Dispose and Unregister do.
// The numbers are the flags of RTPS.
const (
	KindWrite ChangeKind = iota
	KindDispose
	KindUnregister
	KindDisposeAndUnregister // whatever NoAutoDispose says
)

// WriteOptions are what [Writer.WriteWith] can add to a sample. The zero value adds nothing.
type WriteOptions struct {
	Kind ChangeKind
	// Time is the source timestamp, from 1970 to 2106. Zero means the present.
	Time time.Time
	// Related names the sample that this one answers. Readers find it in SampleInfo.Related.
	Related SampleIdentity
	// Original names the sample that this one passes on. Readers find it in SampleInfo.Original.
	Original SampleIdentity
	// To is the one reader that gets the sample. If that is not matched, the write fails with
	// [ErrUnknownReader]. The sample takes its place in the writer's history like any other.
	To GUID
	// Payload is the sample, already encoded in the writer's Representation and Layout. The value then
	// need only have the key. It spares a program that passes samples on from decoding them.
	Payload []byte
}

var errPayload = errors.New("WriteOptions.Payload must be a value, in the writer's Representation and little-endian")

func (o *WriteOptions) attributes() (a wire.Attributes, err error) {
	if o.Kind > KindDisposeAndUnregister {
		return a, errors.New("WriteOptions.Kind is no kind of change")
	}
	a.Status = wire.Status(o.Kind)
	if !o.Time.IsZero() {
		a.Timestamp, err = timestampOf(o.Time)
	}
	switch {
	case o.To != GUID{}:
		a.Extras = wire.ExtrasFor(o.To.toWire())
	case o.Related != SampleIdentity{} || o.Original != SampleIdentity{}:
		a.Extras = new(wire.Extras)
	default:
		return a, err
	}
	o.Related.put(&a.Extras.Related)
	o.Original.put(&a.Extras.Original)
	return a, err
}

func timestampOf(t time.Time) (wire.Timestamp, error) {
	if t.Before(wire.TimeZero.Time()) || t.After(wire.MaxTimestamp.Time()) {
		return 0, fmt.Errorf("timestamp %v is outside 1970 to 2106", t)
	}
	return wire.TimestampOf(t), nil
}
