package record

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

// maxDepth bounds the samples of an instance that a replay keeps for late readers.
const maxDepth = 4096

// An outlet replays one channel.
type outlet struct {
	*Channel
	topic  string
	typ    *dynamic.Type  // nil if it is not known
	key    *dynamic.Value // nil unless the type is known and has a key
	writer *dds.Writer[dds.Raw]
	raw    dds.Raw
	warned bool
}

func newOutlet(c *Channel, rename map[string]string) (o *outlet, err error) {
	o = &outlet{Channel: c, topic: cmp.Or(rename[c.Name()], rename[c.Topic], c.Topic)}
	if o.topic != c.Topic && (strings.HasPrefix(o.topic, "/") || c.Name() != c.Topic && shownName(o.topic) == o.topic) {
		o.topic, err = ros2.DDSTopic(o.topic)
	}
	// A schema is of no use if it contradicts what the writer announced.
	if t, err := c.Type(); err == nil && t.New().CDRType().Keyed == c.Keyed && allows(t.New().CDRType(), c.QoS.Representation) {
		o.typ = t
	}
	if o.typ != nil && c.Keyed {
		o.key = o.typ.New()
	}
	return o, err
}

func allows(t *cdr.Type, r qos.Representation) bool {
	return r == 0 || r == qos.XCDR1 && t.XCDR1 || r == qos.XCDR2 && t.XCDR2
}

// depth is how many samples of an instance a durable writer keeps.
func (o *outlet) depth() int {
	if o.QoS.History == qos.KeepAll || o.Keyed && o.key == nil && !o.hashed {
		return maxDepth // in the second case all keys are one instance
	}
	return min(max(o.QoS.History.Depth(), 1), maxDepth)
}

// offer is the recorded QoS, as far as a zdds writer has it. Its history differs where that loses
// no sample: a replay may be faster than its readers.
func (o *outlet) offer() qos.Writer {
	q := o.QoS.Clone()
	q.Durability, q.Presentation = min(q.Durability, qos.TransientLocal), qos.Presentation{Scope: q.Presentation.Scope}
	q.History, q.Limits, q.MaxBlockingTime = 0, qos.Limits{}, 0
	if q.Durability != qos.Volatile && o.depth() > 1 {
		q.History = qos.KeepLast(o.depth())
	}
	if q.Representation != qos.XCDR2 && q.Representation != 0 {
		q.Representation = qos.XCDR1
	}
	q.NoAutoDispose = true // the recording has the disposes that there were
	q.TypeName, q.NoSharedMemory = "", false
	_, isROS := rosTypeOf(o.Topic, o.TypeName)
	if isROS && o.Writer == (dds.GUID{}) && o.typ != nil && len(q.UserData) == 0 {
		hash, _ := rihs.Hash(o.typ.Model()) // older bags have none, and later nodes warn of that; after an error it is empty
		q.UserData = typeHashData(hash)
	}
	// Only its hash shows that a definition from elsewhere is the one that a ROS writer had.
	q.OmitTypeInformation = isROS && rostype.AnnouncedHash(q.UserData) == ""
	return q
}

func (o *outlet) open(p *dds.Participant) (err error) {
	o.writer, err = dds.NewRawWriter(p, o.topic, dds.RawType{Name: o.TypeName, Keyed: o.Keyed, Type: o.typ}, o.offer())
	return err
}

func (o *outlet) write(ctx context.Context, d *Decoder, s *Sample) error {
	o.raw = dds.Raw{Payload: s.Payload, Instance: s.Instance, Key: o.key}
	if o.key != nil {
		if err := d.decode(s, o.key, true); err != nil {
			return err
		}
	}
	_, err := o.writer.WriteWith(ctx, &o.raw, dds.WriteOptions{Kind: s.Kind})
	return err
}

// instance returns a sample's, which is zero if that cannot be told.
func (o *outlet) instance(d *Decoder, s *Sample) dds.Instance {
	if o.key == nil || s.event == eventGone || d.decode(s, o.key, true) != nil {
		return s.Instance
	}
	hash, _ := cdr.KeyHash(o.key) // a key that was decoded can be encoded
	return hash
}

// A latch gathers what durable writers hold when a replay starts in the middle.
type latch struct {
	held  map[*Channel]map[dds.Instance][]heldSample
	count int
}

type heldSample struct {
	*Sample
	order int
}

func (l *latch) add(s *Sample, instance dds.Instance, depth int) {
	if l.held == nil {
		l.held = map[*Channel]map[dds.Instance][]heldSample{}
	}
	if l.held[s.Channel] == nil || s.event == eventGone {
		l.held[s.Channel] = map[dds.Instance][]heldSample{}
	}
	instances := l.held[s.Channel]
	if s.Kind != dds.KindWrite && (instance != dds.Instance{} || depth < maxDepth) {
		delete(instances, instance)
		return
	}
	kept := *s
	kept.Payload = slices.Clone(s.Payload)
	l.count++
	samples := append(instances[instance], heldSample{&kept, l.count})
	instances[instance] = samples[max(len(samples)-depth, 0):]
}

// samples returns them in their order.
func (l *latch) samples() (samples []*Sample) {
	var all []heldSample
	for _, instances := range l.held {
		all = append(all, slices.Concat(slices.Collect(maps.Values(instances))...)...)
	}
	slices.SortFunc(all, func(a, b heldSample) int { return cmp.Compare(a.order, b.order) })
	for _, s := range all {
		samples = append(samples, s.Sample)
	}
	return samples
}
