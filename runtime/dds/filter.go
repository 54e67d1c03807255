package dds

import (
	"fmt"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/filter"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// CompileFilter returns a content filter as a test of values that no reader has judged, such as recorded ones.
// The values must be of prototype's type. The test is not safe for concurrent use.
func CompileFilter(source qos.Filter, prototype cdr.Message) (passes func(cdr.Message) (bool, error), _ error) {
	t := typeOf(prototype)
	f, err := t.filterCompiler()(source)
	if err != nil {
		return nil, err
	}
	var payload []byte
	var sample filter.Sample
	return func(v cdr.Message) (_ bool, err error) {
		if f == nil {
			return true, nil
		}
		payload, err = cdr.Format{Encoding: t.Encoding}.Append(payload[:0], v)
		if err != nil {
			return false, err
		}
		sample.Reset(payload, cdr.Standard)
		passed, _ := f.Passes(&sample)
		return passed, nil
	}, nil
}

// filterCompiler returns a function that compiles content filters for the type, and gives nil for
// an empty one. The type's model is loaded when it is first needed.
func (t topicType) filterCompiler() func(qos.Filter) (*filter.Filter, error) {
	var once sync.Once
	var model xtypes.Named
	return func(source qos.Filter) (*filter.Filter, error) {
		if source.Expression == "" {
			return nil, nil
		}
		once.Do(func() {
			if d, err := typeobject.Load(t.Type); err == nil {
				model = d.Model
			}
		})
		if model == nil {
			return nil, fmt.Errorf("%w: Filter needs a generated or dynamic type, whose members are known", qos.ErrUnsupported)
		}
		return filter.Compile(source, t.Type, model)
	}
}

// announceFilter puts a filter, which may be nil, in a reader's announcement. Other vendors are
// shown it only if their writers cannot then withhold something that the reader needs.
func announceFilter(s *builtin.Subscription, f *filter.Filter) {
	s.QoS.Filter = qos.Filter{}
	if f != nil {
		s.QoS.Filter.Expression = f.Canonical
		s.PrivateFilter = !f.Portable || filter.NeedsEveryWrite(&s.QoS)
	}
}
