package dds

import (
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/qos"
)

// NewMessageWriter is [NewWriter] for a message whose zero value does not know its type, such as
// one that wraps another. newValue returns a value that does. All that is written must be of that type.
func NewMessageWriter[T any, M Message[T]](p *Participant, topic string, newValue func() *T, q qos.Writer) (*Writer[T], error) {
	return newWriter(p, topic, q, typeOf(M(newValue())), messageContent[T, M])
}

// NewMessageReader is the reader for [NewMessageWriter]. It decodes into the values that it is given,
// and into zero ones for a handler.
func NewMessageReader[T any, M Message[T]](p *Participant, topic string, newValue func() *T, q qos.Reader) (*Reader[T], error) {
	return newReader(p, topic, q, typeOf(M(newValue())), nil, messageTarget[T, M])
}

func messageContent[T any, M Message[T]](v *T) content {
	if v == nil {
		return content{}
	}
	return content{message: M(v)}
}

func messageTarget[T any, M Message[T]](v *T) engine.Target { return engine.Target{Message: M(v)} }
