package dds

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var errNilValue = errors.New("the value is nil")

// writer is the part of a Writer that does not depend on its type.
type writer struct {
	endpoint
	core   *engine.Writer
	qos    qos.Writer
	format cdr.Format
	// lineage names the writers that had its stored history before.
	lineage durable.Lineage
}

func (w *writer) open(p *Participant, topic string, t topicType, q qos.Writer) error {
	if err := w.init(p, topic, t, q.TypeName, q.OmitTypeInformation, errors.Join(q.Validate(), t.allow(q.Representation), p.config.allow(q.Durability))); err != nil {
		return err
	}
	format, kind := cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.Dialect(q.Layout)}, wire.KindKeylessWriter
	if q.Representation == qos.XCDR2 || q.Representation == 0 && t.Encoding == cdr.XCDR2 {
		w.writesXCDR2, format.Encoding = true, cdr.XCDR2
	}
	if t.Keyed {
		kind = wire.KindKeyedWriter
	}
	w.qos, w.format = q.Clone(), format
	err := p.endpoints.add(kind, func(id wire.EntityID) {
		w.core = p.engine.NewWriter(engine.WriterConfig{ID: id, QoS: w.qos, Scratch: t.scratch, Format: format, Monitor: &w.monitor})
		w.guid, w.common.GUID = w.core.GUID(), w.core.GUID()
		w.local.Writer, w.local.Changed = w.core, w.monitor.pairChanged
		p.endpoints.writers[id] = w
	})
	if err != nil {
		return err
	}
	if err := w.restore(format); err != nil {
		return errors.Join(err, w.Close())
	}
	if err := w.SetQoS(q); err != nil {
		return errors.Join(errors.Unwrap(err), w.Close())
	}
	return nil
}

// content is what is written: a message, or else a raw sample. A nil value has neither.
// With more than four words, Go would copy it through memory, which costs a fifth of a small write.
type content struct {
	message cdr.Message
	raw     *Raw
}

func (w *writer) sendAt(ctx context.Context, c content, at time.Time) error {
	stamp, err := timestampOf(at)
	if err != nil {
		return w.fail("writing", err)
	}
	return w.send(ctx, c, &engine.Outgoing{Attributes: wire.Attributes{Timestamp: stamp}})
}

func (w *writer) sendWith(ctx context.Context, c content, options *WriteOptions) (SampleIdentity, error) {
	attributes, err := options.attributes()
	if err != nil {
		return SampleIdentity{}, w.fail("writing", err)
	}
	if options.Payload != nil && (options.Kind != KindWrite || !w.format.Produces(options.Payload, w.typ.Type)) {
		return SampleIdentity{}, w.fail("writing", errPayload)
	}
	var o engine.Outgoing // a literal would be built and then copied, which stalls the processor
	o.Payload, o.Attributes = options.Payload, attributes
	if err := w.send(ctx, c, &o); err != nil {
		return SampleIdentity{}, err
	}
	return SampleIdentity{guidOf(w.guid), int64(o.Seq)}, nil
}

// send completes o with c, and writes it.
func (w *writer) send(ctx context.Context, c content, o *engine.Outgoing) (err error) {
	o.Message = c.message
	if c.message == nil {
		err = c.raw.describe(o, &w.typ)
	}
	if err == nil {
		err = w.core.Write(ctx, o)
	}
	if err != nil {
		return w.fail("writing", w.explainUnacked(err))
	}
	return nil
}

func (w *writer) QoS() qos.Writer {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.qos.Clone()
}

func (w *writer) SetQoS(q qos.Writer) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	announced := &builtin.Publication{Endpoint: w.common, QoS: q.Clone(), Lineage: w.lineage}
	announced.QoS.Reliability = cmp.Or(q.Reliability, qos.Reliable)
	announced.QoS.Representation = qos.XCDR1
	if w.writesXCDR2 {
		announced.QoS.Representation = qos.XCDR2
	}
	if !w.typ.raw {
		announced.Representations = cmp.Or(q.Representation, w.typ.representations())
	}
	err := ErrClosed
	if !w.closed {
		err = w.qos.ValidateChange(q)
	}
	if err == nil {
		err = w.participant.discovery.Announce(discovery.Description{Publication: announced}, &w.local)
	}
	if err == nil {
		w.qos = q.Clone()
		w.core.SetQoS(w.qos)
	}
	return w.fail("setting the QoS of", err)
}

func (w *writer) WaitMatched(ctx context.Context, n int) error {
	return w.fail("waiting for readers of", w.explain(w.core.WaitMatched(ctx, n), n))
}

func (w *writer) AssertLiveliness() error {
	return w.fail("asserting the liveliness of", w.core.AssertLiveliness())
}
