package dds

import (
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Encoded is a sample, or the key in a notice, that waits to be decoded. Unlike a [Raw]
// one, it comes from a reader that matches by type and knows its writer's layout.
type Encoded struct{ held heldPayload }

// Decode sets m, which may be of any version of the reader's type, such as the writer's own.
func (e *Encoded) Decode(m cdr.Message) error { return m.UnmarshalCDR(e.held.payload, e.held.mode) }

// Size returns the length of the payload, header included.
func (e *Encoded) Size() int { return len(e.held.payload) }

// NewEncodedReader is [NewDynamicReader] for a program that picks each sample's type once it knows the writer.
func NewEncodedReader(p *Participant, topic string, t *dynamic.Type, q qos.Reader) (*Reader[Encoded], error) {
	prototype := t.New()
	announced := typeOf(t.New())
	announced.anyVersion = true
	return newReader(p, topic, q, announced, nil, func(v *Encoded) engine.Target {
		v.held.Message = prototype
		return engine.Target{Message: &v.held}
	})
}

// A heldPayload keeps what it is asked to decode.
type heldPayload struct {
	cdr.Message
	payload []byte
	mode    cdr.Mode
}

func (h *heldPayload) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	h.payload, h.mode = append(h.payload[:0], payload...), m
	return nil
}
