package dds

import (
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// NewDynamicWriter makes a writer of a type that is known only at run time.
// It refuses to write a value of another type.
func NewDynamicWriter(p *Participant, topic string, t *dynamic.Type, q qos.Writer) (*Writer[dynamic.Value], error) {
	return newWriter(p, topic, q, typeOf(t.New()), func(v *dynamic.Value) content {
		switch {
		case v == nil:
			return content{}
		case !t.Equal(v.Type()):
			return content{message: misfit{v}}
		}
		return content{message: v}
	})
}

// NewDynamicReader makes a reader of a type that is known only at run time.
// A value that it takes into, such as a zero one, becomes one of that type.
func NewDynamicReader(p *Participant, topic string, t *dynamic.Type, q qos.Reader) (*Reader[dynamic.Value], error) {
	return newReader(p, topic, q, typeOf(t.New()), nil, func(v *dynamic.Value) engine.Target {
		v.Bind(t)
		return engine.Target{Message: v}
	})
}

// A misfit is a value of another type than its writer's.
type misfit struct{ *dynamic.Value }

func (m misfit) MarshalCDR(dst []byte, _ cdr.Mode) ([]byte, error) {
	return dst, fmt.Errorf("%w: %q is not the writer's type", cdr.ErrValue, m.CDRType().Name)
}
