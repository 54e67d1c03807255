package bridge

import (
	"context"
	"errors"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A writer writes records to DDS.
type writer struct {
	anyWriter
	write func(context.Context, *record, dds.WriteOptions) error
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
		return &writer{w, func(ctx context.Context, r *record, options dds.WriteOptions) error {
			raw.Payload, raw.Instance = r.payload, r.instance
			_, err := w.WriteWith(ctx, &raw, options)
			raw.Payload = nil
			return err
		}}, err
	}
	t, err := a.Type.load()
	if err != nil {
		return nil, err
	}
	w, err := dds.NewDynamicWriter(p, topic, t, q)
	value := t.New()
	return &writer{w, func(ctx context.Context, r *record, options dds.WriteOptions) error {
		if err := decode(r, a.QoS.Layout, value); err != nil {
			return err
		}
		if a.QoS.Layout == q.Layout {
			options.Payload = r.payload
		}
		_, err := w.WriteWith(ctx, value, options)
		return err
	}}, err
}

func (w *writer) writeRecord(ctx context.Context, r *record) error {
	err := w.write(ctx, r, dds.WriteOptions{Kind: r.kind, Time: time.Unix(0, r.source)})
	if errors.Is(err, dds.ErrUnknownInstance) {
		return nil // its values were written before this writer's time
	}
	return err
}
