package dds

import (
	"cmp"
	"context"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// reader is the part of a Reader that does not depend on its type.
type reader struct {
	endpoint
	core *engine.Reader
	qos  qos.Reader
	// unfeed is set in a reader of a built-in topic, which is never announced.
	unfeed func()
}

func (r *reader) open(p *Participant, topic string, t topicType, q qos.Reader, filter *engine.Filter) error {
	if err := errors.Join(r.init(p, topic, t, q.TypeName, q.OmitTypeInformation), q.Validate(), t.allow(q.Representation)); err != nil {
		return err
	}
	kind := wire.KindKeylessReader
	if t.Keyed {
		kind = wire.KindKeyedReader
	}
	r.qos = q.Clone()
	err := p.endpoints.add(kind, func(id wire.EntityID) {
		r.core = p.engine.NewReader(engine.ReaderConfig{ID: id, QoS: r.qos, Scratch: t.scratch, Filter: filter, Monitor: &r.monitor})
		r.guid, r.common.GUID = r.core.GUID(), r.core.GUID()
		r.local.Reader, r.local.Changed = r.core, r.monitor.pairChanged
		p.endpoints.readers[id] = r
	})
	if err != nil {
		return err
	}
	if err = r.SetQoS(q); err != nil {
		return errors.Join(errors.Unwrap(err), r.Close())
	}
	return nil
}

// QoS returns the reader's QoS.
func (r *reader) QoS() qos.Reader {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.qos.Clone()
}

// SetQoS changes the policies that are marked live, and matches the reader anew.
// A change to any other is refused with qos.ErrImmutable.
func (r *reader) SetQoS(q qos.Reader) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	announced := &builtin.Subscription{Endpoint: r.common, QoS: q.Clone()}
	announced.QoS.Representation = cmp.Or(q.Representation, r.typ.representations())
	err := ErrClosed
	if !r.closed {
		err = r.qos.ValidateChange(q)
	}
	if err == nil && r.unfeed == nil {
		err = r.participant.discovery.Announce(discovery.Description{Subscription: announced}, &r.local)
	}
	if err == nil {
		r.qos = q.Clone()
		r.core.SetQoS(r.qos)
	}
	return r.fail("setting the QoS of", err)
}

func (r *reader) take(ctx context.Context, of *Instance, into engine.Target, info *SampleInfo) error {
	var s history.Sample
	if err := r.core.Take(ctx, of, into, &s); err != nil {
		return r.fail("taking from", r.explain(err, 1))
	}
	info.set(&s)
	return nil
}

func (r *reader) tryTake(into engine.Target, info *SampleInfo) bool {
	var s history.Sample
	ok := r.core.TryTake(nil, into, &s)
	if ok {
		info.set(&s)
	}
	return ok
}

// Ready returns a channel, for select, that can be received from while samples are queued.
// Follow a receive with TryTake. The channel is closed with the reader.
func (r *reader) Ready() <-chan struct{} { return r.core.Ready() }

// WaitMatched waits until the reader has n writers. If ctx ends first, the error says what
// stands in the way.
func (r *reader) WaitMatched(ctx context.Context, n int) error {
	if r.unfeed != nil {
		return nil
	}
	return r.fail("waiting for writers of", r.explain(r.core.WaitMatched(ctx, n), n))
}

// Close discards the queued samples, ends every wait and withdraws the reader. It does not
// wait for a handler that is running. A second call returns nil.
func (r *reader) Close() error {
	if !r.markClosed() {
		return nil
	}
	if r.unfeed != nil {
		r.participant.discovery.Do(r.unfeed)
	}
	r.core.Close()
	return r.withdraw()
}
