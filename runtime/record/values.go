package record

import (
	"errors"
	"fmt"
	"iter"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// ErrUnknownKey is the error for decoding the end of an instance that is named only by
// its hash, if no value of that instance has been decoded before.
var ErrUnknownKey = errors.New("the change names its instance by a hash that no earlier value has")

// A Decoder decodes the samples of a recording, which it must be given in order. The zero value is ready.
type Decoder struct {
	// keys serves the writers that end an instance by its hash alone, as Fast DDS does.
	keys map[instanceOf][]byte
}

type instanceOf struct {
	writer dds.GUID
	hash   dds.Instance
}

// Decode sets m to a sample's value, or for a dispose or an unregistration, to its key.
func (d *Decoder) Decode(s *Sample, m cdr.Message) error { return d.decode(s, m, false) }

// decode need set only the key members if keyOnly is set.
func (d *Decoder) decode(s *Sample, m cdr.Message, keyOnly bool) (err error) {
	c := s.Channel
	dialect, instance := cdr.Dialect(c.QoS.Layout), instanceOf{c.Writer, s.Instance}
	switch {
	case c.Encoding != cdrEncoding:
		return fmt.Errorf("its encoding is %q, and not CDR", c.Encoding)
	case s.Kind == dds.KindWrite && !keyOnly:
		err = dialect.Unmarshal(s.Payload, m)
	case s.Kind == dds.KindWrite || s.event&eventWithValue != 0:
		err = dialect.UnmarshalKeyMembers(s.Payload, m)
	case !c.Keyed:
		return cdr.UnmarshalKey(nil, m)
	case len(s.Payload) > 0:
		err = dialect.UnmarshalKeyPayload(s.Payload, m, c.keyLayout)
	case d.keys[instance] != nil:
		err = cdr.UnmarshalKey(d.keys[instance], m)
	case !m.CDRType().ShortKey || cdr.UnmarshalKey(s.Instance[:], m) != nil:
		return ErrUnknownKey
	}
	if s.Kind&dds.KindUnregister != 0 {
		delete(d.keys, instance)
	}
	if err != nil || s.Kind != dds.KindWrite || s.Instance == (dds.Instance{}) || d.keys[instance] != nil {
		return err
	}
	key, err := cdr.AppendKey(nil, m)
	if d.keys == nil {
		d.keys = map[instanceOf][]byte{}
	}
	d.keys[instance] = key
	return err
}

// Info describes the sample as a reader would, as far as the recording can. Its Instance is the sample's.
func (s *Sample) Info() dds.SampleInfo {
	info := dds.SampleInfo{
		Valid: s.Kind == dds.KindWrite, State: dds.Alive, Instance: s.Instance, Writer: s.Channel.Writer,
		Sequence: int64(s.Sequence), SourceTime: s.SourceTime, ReceivedTime: s.ReceivedTime,
	}
	if s.Kind&dds.KindDispose != 0 {
		info.State = dds.Disposed
	} else if s.Kind == dds.KindUnregister {
		info.State = dds.NoWriters
	}
	return info
}

// Values yields a topic's samples as values of a generated type, which are yours to keep. As from a reader,
// one whose Info is not Valid tells of an instance's end, and only a topic with a key has those.
// It yields an error for a sample that cannot be decoded, and goes on. After any other error it stops.
func Values[T any, M dds.Message[T]](r *Recording, topic string) iter.Seq2[dds.Sample[T], error] {
	return func(yield func(dds.Sample[T], error) bool) {
		if err := r.checkType(topic, M(new(T)).CDRType()); err != nil {
			yield(dds.Sample[T]{}, err)
			return
		}
		var decoder Decoder
		for s, err := range r.Samples(Selection{Topics: []string{topic}}) {
			var sample dds.Sample[T]
			if err == nil && s.Kind != dds.KindWrite && !s.Channel.Keyed {
				continue
			}
			if err == nil {
				sample.Info, err = s.Info(), decoder.Decode(s, M(&sample.Value))
			}
			if err == nil && s.Channel.Keyed {
				sample.Info.Instance, err = cdr.KeyHash(M(&sample.Value))
			}
			if !yield(sample, err) {
				return
			}
		}
	}
}

// checkType goes by the types' members where both are known, and otherwise by their names.
func (r *Recording) checkType(topic string, wanted *cdr.Type) error {
	channels, err := r.Select(topic)
	own, ownErr := typeobject.Load(wanted)
	onWire, _ := ros2.DDSType(wanted.Name)
	for _, c := range channels {
		if recorded, err := c.Type(); err == nil && ownErr == nil {
			if err := xtypes.Assignable(own.Model, recorded.Model(), xtypes.Consistency{}); err != nil {
				return fmt.Errorf("%s cannot hold the samples of %q: %w", wanted.Name, c.Name(), err)
			}
		} else if c.TypeName != wanted.Name && c.TypeName != onWire {
			return fmt.Errorf("%q has the type %q, and not %s", c.Name(), c.TypeName, wanted.Name)
		}
	}
	return err
}
