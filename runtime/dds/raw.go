package dds

import (
	"cmp"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Raw is a sample that stays serialized, for recorders and bridges.
type Raw struct {
	// Payload starts with its four-byte header. To dispose or unregister it may be empty,
	// or else holds the serialized key.
	Payload []byte
	// Instance is the key's hash. A raw reader has it only from writers that send one,
	// as zdds and Fast DDS do; the samples of others all fall in the zero instance.
	// A raw writer sends no zero hash with a payload, so that readers find the key there.
	Instance Instance
	// Key is for a writer whose RawType has a Type with a key. It is a value of that type with the
	// sample's key, and takes the place of Instance, and of Payload in a dispose or an unregistration.
	Key *dynamic.Value
}

// RawType is all that a raw endpoint knows of its type.
type RawType struct {
	Name  string
	Keyed bool
	// Type, if it is set, is what a writer announces under that name, so that readers can check and
	// fetch it. It decides whether there is a key. Readers ignore it.
	Type *dynamic.Type
}

func (t RawType) topicType() topicType {
	return topicType{Type: &cdr.Type{Name: t.Name, Keyed: t.Keyed, Encoding: cdr.XCDR1, XCDR1: true, XCDR2: true}}
}

// NewRawWriter makes a writer of serialized samples. It announces the QoS's Representation,
// or else that of t.Type, or else XCDR1.
func NewRawWriter(p *Participant, topic string, t RawType, q qos.Writer) (*Writer[Raw], error) {
	announced := t.topicType()
	if t.Type != nil {
		announced, q.TypeName = typeOf(t.Type.New()), cmp.Or(q.TypeName, t.Name)
	}
	announced.raw = true
	return newWriter(p, topic, q, announced, func(v *Raw) content { return content{raw: v} })
}

// NewRawReader makes a reader of serialized samples.
func NewRawReader(p *Participant, topic string, t RawType, q qos.Reader) (*Reader[Raw], error) {
	return newReader(p, topic, q, t.topicType(), nil, func(v *Raw) engine.Target {
		return engine.Target{Payload: &v.Payload, Hash: (*wire.KeyHash)(&v.Instance)}
	})
}

// A Change is a write, a dispose or an unregistration, as its writer sent it.
type Change struct {
	Raw
	Kind ChangeKind
}

// NewChangeReader makes a raw reader that keeps no instances. It queues every change of every writer,
// up to its Limits, and so tells how each key ends even if the writer sends no hashes. It makes up no
// notice for a writer that goes, and of the QoS it ignores the History's depth. A dispose that comes
// with a value is two changes with one Sequence, and both have the value as their Payload.
func NewChangeReader(p *Participant, topic string, t RawType, q qos.Reader) (*Reader[Change], error) {
	announced := t.topicType()
	announced.verbatim = true
	return newReader(p, topic, q, announced, nil, func(v *Change) engine.Target {
		return engine.Target{Payload: &v.Payload, Hash: (*wire.KeyHash)(&v.Instance), Ends: (*wire.Status)(&v.Kind)}
	})
}

func (r *Raw) instance() Instance { return r.Instance }

var (
	errNoHeader = errors.New("the payload is shorter than its four-byte header")
	errNoKey    = errors.New("Raw.Key is not a value of the writer's type")
)

func (r *Raw) describe(o *engine.Outgoing, t *topicType) error {
	if r == nil {
		return errNilValue
	}
	o.Payload, o.Hash = r.Payload, wire.KeyHash(r.Instance)
	if own, typed := t.scratch.(*dynamic.Value); typed && t.Keyed {
		if r.Key == nil || !own.Type().Equal(r.Key.Type()) {
			return errNoKey
		}
		o.Message = r.Key
		if o.Status != 0 {
			o.Payload = nil
		}
	}
	if len(o.Payload) < 4 && (o.Status == 0 || len(o.Payload) != 0) {
		return errNoHeader
	}
	return nil
}
