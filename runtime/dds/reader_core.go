package dds

import (
	"cmp"
	"context"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/filter"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// reader is the part of a Reader that does not depend on its type.
type reader struct {
	endpoint
	core *engine.Reader
	qos  qos.Reader
	// filter is qos.Filter compiled, or nil.
	filter *filter.Filter
	// unfeed is set in a reader of a built-in topic, which is never announced.
	unfeed func()
}

func (r *reader) open(p *Participant, topic string, t topicType, q qos.Reader, keep *engine.Filter) error {
	if err := r.init(p, topic, t, q.TypeName, q.OmitTypeInformation, errors.Join(q.Validate(), t.allow(q.Representation))); err != nil {
		return err
	}
	kind := wire.KindKeylessReader
	if t.Keyed {
		kind = wire.KindKeyedReader
	}
	r.qos, r.monitor.stallChanged = q.Clone(), r.announceStall
	err := p.endpoints.add(kind, func(id wire.EntityID) {
		r.core = p.engine.NewReader(engine.ReaderConfig{ID: id, QoS: r.qos, Scratch: t.scratch, AnyVersion: t.anyVersion, Verbatim: t.verbatim, Filter: keep, Monitor: &r.monitor})
		r.guid, r.common.GUID = r.core.GUID(), r.core.GUID()
		r.local.Reader, r.local.Changed = r.core, r.monitor.pairChanged
		p.endpoints.readers[id] = r
	})
	if err != nil {
		return err
	}
	if err := r.SetQoS(q); err != nil {
		return errors.Join(errors.Unwrap(err), r.Close())
	}
	return nil
}

func (r *reader) QoS() qos.Reader {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.qos.Clone()
}

func (r *reader) SetQoS(q qos.Reader) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := ErrClosed
	if !r.closed {
		err = r.qos.ValidateChange(q)
	}
	var f *filter.Filter
	if err == nil {
		f, err = r.local.CompileFilter(q.Filter)
	}
	if err == nil && r.unfeed == nil {
		r.core.SetContentFilter(f) // before any writer can match
		err = r.announce(q, f)
		if err != nil {
			r.core.SetContentFilter(r.filter)
		}
	}
	if err == nil {
		r.qos, r.filter = q.Clone(), f
		r.core.SetQoS(r.qos)
	}
	return r.fail("setting the QoS of", err)
}

func (r *reader) announce(q qos.Reader, f *filter.Filter) error {
	announced := &builtin.Subscription{Endpoint: r.common, QoS: q.Clone(), Stalled: r.core.Stalled()}
	announced.QoS.Representation = cmp.Or(q.Representation, r.typ.representations())
	announceFilter(announced, f)
	return r.participant.discovery.Announce(discovery.Description{Subscription: announced}, &r.local)
}

func (r *reader) take(ctx context.Context, of *Instance, into engine.Target, info *SampleInfo) error {
	var s history.Sample
	if err := r.core.Take(ctx, (*wire.KeyHash)(of), into, &s); err != nil {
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

// lookup finds the instance of a value, which is either message or has an instance method.
func (r *reader) lookup(value any, message cdr.Message) (i Instance, state InstanceState, ok bool) {
	if message == nil {
		i = value.(interface{ instance() Instance }).instance()
	} else if hash, err := cdr.KeyHash(message); err == nil {
		i = hash
	} else {
		return i, state, false // no sample can have a key that breaks its bounds
	}
	found, ok := r.core.Lookup(wire.KeyHash(i))
	return i, InstanceState(found), ok
}

func (r *reader) Ready() <-chan struct{} { return r.core.Ready() }

func (r *reader) WaitMatched(ctx context.Context, n int) error {
	if r.unfeed != nil {
		return nil
	}
	return r.fail("waiting for writers of", r.explain(r.core.WaitMatched(ctx, n), n))
}

func (r *reader) Close() error {
	return r.close(func() error {
		if r.unfeed != nil {
			r.participant.discovery.Do(r.unfeed)
		}
		r.core.Close()
		return nil
	})
}
