package dds

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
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
}

// RawType is all that a raw endpoint knows of its type.
type RawType struct {
	Name  string
	Keyed bool
}

func (t RawType) topicType() topicType {
	return topicType{Type: &cdr.Type{Name: t.Name, Keyed: t.Keyed, Encoding: cdr.XCDR1, XCDR1: true, XCDR2: true}}
}

// NewRawWriter makes a writer of serialized samples. It announces XCDR1 unless the QoS says otherwise.
func NewRawWriter(p *Participant, topic string, t RawType, q qos.Writer) (*Writer[Raw], error) {
	return newWriter(p, topic, q, t.topicType(), func(v *Raw) content { return content{raw: v} })
}

// NewRawReader makes a reader of serialized samples.
func NewRawReader(p *Participant, topic string, t RawType, q qos.Reader) (*Reader[Raw], error) {
	return newReader(p, topic, q, t.topicType(), nil, func(v *Raw) engine.Target {
		return engine.Target{Payload: &v.Payload, Hash: (*wire.KeyHash)(&v.Instance)}
	})
}

func (r *Raw) instance() Instance { return r.Instance }

var errNoHeader = errors.New("the payload is shorter than its four-byte header")

func (r *Raw) describe(o *engine.Outgoing) error {
	if r == nil {
		return errNilValue
	}
	o.Payload, o.Hash = r.Payload, wire.KeyHash(r.Instance)
	if len(r.Payload) < 4 && (o.Status == 0 || len(r.Payload) != 0) {
		return errNoHeader
	}
	return nil
}
