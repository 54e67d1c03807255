package record

import (
	"cmp"
	"context"
	"strings"

	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

// maxDepth bounds the samples of an instance that a replay keeps for late readers.
const maxDepth = 4096

// A replayWriter replays one channel.
type replayWriter struct {
	*Channel
	topic  string
	typ    *dynamic.Type  // nil if it is not known
	key    *dynamic.Value // nil unless the type is known and has a key
	writer *dds.Writer[dds.Raw]
	raw    dds.Raw
	warned bool
}

func newReplayWriter(c *Channel, rename map[string]string) (w *replayWriter, err error) {
	w = &replayWriter{Channel: c, topic: cmp.Or(rename[c.Name()], rename[c.Topic], c.Topic)}
	if w.topic != c.Topic && (strings.HasPrefix(w.topic, "/") || c.Name() != c.Topic && shownName(w.topic) == w.topic) {
		w.topic, err = ros2.DDSTopic(w.topic)
	}
	// A schema is of no use if it contradicts what the writer announced.
	if t, err := c.Type(); err == nil && t.New().CDRType().Keyed == c.Keyed && allows(t.New().CDRType(), c.QoS.Representation) {
		w.typ = t
	}
	if w.typ != nil && c.Keyed {
		w.key = w.typ.New()
	}
	return w, err
}

func allows(t *cdr.Type, r qos.Representation) bool {
	return r == 0 || r == qos.XCDR1 && t.XCDR1 || r == qos.XCDR2 && t.XCDR2
}

// depth is how many samples of an instance a durable writer keeps.
func (w *replayWriter) depth() int {
	if w.QoS.History == qos.KeepAll || w.Keyed && w.key == nil && !w.hashed {
		return maxDepth // in the second case all keys are one instance
	}
	return min(max(w.QoS.History.Depth(), 1), maxDepth)
}

// offer is the recorded QoS, as far as a zdds writer has it. Its history differs where that loses
// no sample: a replay may be faster than its readers.
func (w *replayWriter) offer() qos.Writer {
	q := w.QoS.Clone()
	q.Durability, q.Presentation = min(q.Durability, qos.TransientLocal), qos.Presentation{Scope: q.Presentation.Scope}
	q.History, q.Limits, q.MaxBlockingTime = 0, qos.Limits{}, 0
	if q.Durability != qos.Volatile && w.depth() > 1 {
		q.History = qos.KeepLast(w.depth())
	}
	if q.Representation != qos.XCDR2 && q.Representation != 0 {
		q.Representation = qos.XCDR1
	}
	q.NoAutoDispose = true // the recording has the disposes that there were
	q.TypeName, q.NoSharedMemory = "", false
	_, isROS := rosTypeOf(w.Topic, w.TypeName)
	if isROS && w.Writer == (dds.GUID{}) && w.typ != nil && len(q.UserData) == 0 {
		hash, _ := rihs.Hash(w.typ.Model()) // older bags have none, and later nodes warn of that; after an error it is empty
		q.UserData = typeHashData(hash)
	}
	// Only its hash shows that a definition from elsewhere is the one that a ROS writer had.
	q.OmitTypeInformation = isROS && userdata.AnnouncedHash(q.UserData) == ""
	return q
}

func (w *replayWriter) open(p *dds.Participant) (err error) {
	w.writer, err = dds.NewRawWriter(p, w.topic, dds.RawType{Name: w.TypeName, Keyed: w.Keyed, Type: w.typ}, w.offer())
	return err
}

func (w *replayWriter) write(ctx context.Context, d *Decoder, s *Sample) error {
	w.raw = dds.Raw{Payload: s.Payload, Instance: s.Instance, Key: w.key}
	if w.key != nil {
		if err := d.decode(s, w.key, true); err != nil {
			return err
		}
	}
	_, err := w.writer.WriteWith(ctx, &w.raw, dds.WriteOptions{Kind: s.Kind})
	return err
}

// instance returns a sample's, which is zero if that cannot be told.
func (w *replayWriter) instance(d *Decoder, s *Sample) dds.Instance {
	if w.key == nil || s.event == eventGone || d.decode(s, w.key, true) != nil {
		return s.Instance
	}
	hash, _ := cdr.KeyHash(w.key) // a key that was decoded can be encoded
	return hash
}
