package bridge

import (
	"context"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// A writer writes records to DDS.
type writer struct {
	anyWriter
	write func(context.Context, *record) error
}

// anyWriter is what a dds.Writer does whatever its type.
type anyWriter interface {
	QoS() qos.Writer
	SetQoS(qos.Writer) error
	WaitMatched(context.Context, int) error
	WaitAcked(context.Context) error
	Close() error
}

// localOffer is the QoS of the writer that stands in for an announced one. It lists what it
// takes over, since the rest, such as the limits, is not for another site to decide.
func localOffer(a *announcement) qos.Writer {
	from := &a.QoS
	q := qos.Writer{
		Reliability: from.Reliability, Durability: min(from.Durability, qos.TransientLocal),
		Deadline: from.Deadline, Lifespan: from.Lifespan, LatencyBudget: from.LatencyBudget,
		Liveliness: from.Liveliness, Lease: from.Lease, Ownership: from.Ownership, Strength: from.Strength,
		DestinationOrder: from.DestinationOrder, Presentation: qos.Presentation{Scope: from.Presentation.Scope},
		Partitions: from.Partitions, UserData: from.UserData, TopicData: from.TopicData, GroupData: from.GroupData,
		TypeName: a.TypeName,
		// Instances end when the source says so, and not when this bridge stops.
		NoAutoDispose: true,
	}
	// With a type, the writer suits its encoding to each reader, who may be of another vendor than any
	// at the source. ROS has only one encoding.
	if _, ros := ros2.ROSType(a.TypeName); ros || a.Type == nil {
		q.Representation, q.Layout = from.Representation, from.Layout
	}
	return q
}

func openWriter(p *dds.Participant, topic string, a *announcement, q qos.Writer) (*writer, error) {
	if a.Type == nil {
		w, err := dds.NewRawWriter(p, topic, dds.RawType{Name: a.TypeName, Keyed: a.Keyed}, q)
		var raw dds.Raw
		return &writer{w, func(ctx context.Context, r *record) error {
			raw.Payload, raw.Instance = r.payload, r.instance
			_, err := w.WriteWith(ctx, &raw, dds.WriteOptions{Kind: r.kind, Time: time.Unix(0, r.source)})
			raw.Payload = nil
			return err
		}}, err
	}
	t, err := a.Type.load()
	if err != nil {
		return nil, err
	}
	w, err := dds.NewDynamicWriter(p, topic, t, q)
	if err != nil {
		return nil, err
	}
	typed := &typedWriter{Writer: w, value: t.New(), layout: a.QoS.Layout, format: formatOf(&q)}
	if q.Representation == 0 {
		typed.format.Encoding = typed.value.CDRType().Encoding
	}
	return &writer{w, typed.write}, nil
}

// A typedWriter writes the records of a source that gave its type.
type typedWriter struct {
	*dds.Writer[dynamic.Value]
	// layout is that of the records, and format the writer's own.
	layout qos.Layout
	format cdr.Format
	// While hasKey is set, value has the key of instance.
	value    *dynamic.Value
	instance dds.Instance
	hasKey   bool
}

// write passes on a payload that is in the writer's format, and reads no more of it than the key.
func (w *typedWriter) write(ctx context.Context, r *record) (err error) {
	var payload []byte
	if r.kind == dds.KindWrite && cdr.Dialect(w.layout) == w.format.Dialect && w.format.Produces(r.payload, w.value.CDRType()) {
		payload = r.payload
	}
	switch {
	case payload == nil:
		err = decode(r, w.layout, w.value)
	case !w.hasKey || w.instance != r.instance:
		err = w.format.Dialect.UnmarshalKeyMembers(payload, w.value)
	}
	w.instance, w.hasKey = r.instance, err == nil
	if err == nil {
		_, err = w.WriteWith(ctx, w.value, dds.WriteOptions{Kind: r.kind, Time: time.Unix(0, r.source), Payload: payload})
	}
	return err
}
