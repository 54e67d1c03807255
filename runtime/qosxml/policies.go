package qosxml

import (
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// policies is a QoS in the making. A field that both sides have is set in both.
type policies struct {
	writer qos.Writer
	reader qos.Reader
	// A history's kind and its depth are inherited separately.
	keepAll bool
	depth   int
}

func (q *policies) setHistory() {
	history := qos.KeepLast(q.depth)
	if q.keepAll {
		history = qos.KeepAll
	}
	q.writer.History, q.reader.History = history, history
}

// A field is an element of a policy that zdds honours.
type field struct {
	sides side
	set   func(value, *policies) error
}

// both returns a field that a writer and a reader each have.
func both[T any](read func(value) (T, error), places func(*qos.Writer, *qos.Reader) (*T, *T)) field {
	return field{bothSides, func(v value, q *policies) (err error) {
		ofWriter, ofReader := places(&q.writer, &q.reader)
		*ofWriter, err = read(v)
		*ofReader = *ofWriter
		return err
	}}
}

// one returns a field that is kept in one place.
func one[T any](sides side, read func(value) (T, error), place func(*policies) *T) field {
	return field{sides, func(v value, q *policies) (err error) {
		*place(q), err = read(v)
		return err
	}}
}

// fields are by the folded names of a policy and its element.
var fields = map[string]field{
	"reliability/kind": both(reliabilities.read, func(w *qos.Writer, r *qos.Reader) (_, _ *qos.Reliability) { return &w.Reliability, &r.Reliability }),
	"durability/kind":  both(durabilities.read, func(w *qos.Writer, r *qos.Reader) (_, _ *qos.Durability) { return &w.Durability, &r.Durability }),
	"liveliness/kind":  both(livelinesses.read, func(w *qos.Writer, r *qos.Reader) (_, _ *qos.Liveliness) { return &w.Liveliness, &r.Liveliness }),
	"ownership/kind":   both(ownerships.read, func(w *qos.Writer, r *qos.Reader) (_, _ *qos.Ownership) { return &w.Ownership, &r.Ownership }),
	"destinationorder/kind": both(orders.read, func(w *qos.Writer, r *qos.Reader) (_, _ *qos.DestinationOrder) {
		return &w.DestinationOrder, &r.DestinationOrder
	}),

	"history/kind":                one(bothSides, keepsAll.read, func(q *policies) *bool { return &q.keepAll }),
	"history/depth":               one(bothSides, value.count, func(q *policies) *int { return &q.depth }),
	"resourcelimits/maxsamples":   both(value.limit, func(w *qos.Writer, r *qos.Reader) (_, _ *int) { return &w.Limits.Samples, &r.Limits.Samples }),
	"resourcelimits/maxinstances": both(value.limit, func(w *qos.Writer, r *qos.Reader) (_, _ *int) { return &w.Limits.Instances, &r.Limits.Instances }),
	"resourcelimits/maxsamplesperinstance": both(value.limit, func(w *qos.Writer, r *qos.Reader) (_, _ *int) {
		return &w.Limits.SamplesPerInstance, &r.Limits.SamplesPerInstance
	}),

	"deadline/period":          both(value.period, func(w *qos.Writer, r *qos.Reader) (_, _ *time.Duration) { return &w.Deadline, &r.Deadline }),
	"liveliness/leaseduration": both(value.period, func(w *qos.Writer, r *qos.Reader) (_, _ *time.Duration) { return &w.Lease, &r.Lease }),
	"latencybudget/duration":   both(value.duration, func(w *qos.Writer, r *qos.Reader) (_, _ *time.Duration) { return &w.LatencyBudget, &r.LatencyBudget }),
	"lifespan/duration":        one(writerSide, value.period, func(q *policies) *time.Duration { return &q.writer.Lifespan }),
	// A reader has this too, and it means nothing there.
	"reliability/maxblockingtime":       one(bothSides, value.delay, func(q *policies) *time.Duration { return &q.writer.MaxBlockingTime }),
	"timebasedfilter/minimumseparation": one(readerSide, value.finite, func(q *policies) *time.Duration { return &q.reader.MinSeparation }),

	"ownershipstrength/value": one(writerSide, value.int32, func(q *policies) *int32 { return &q.writer.Strength }),
	"writerdatalifecycle/autodisposeunregisteredinstances": one(writerSide, value.isFalse, func(q *policies) *bool {
		return &q.writer.NoAutoDispose
	}),
	"readerdatalifecycle/autopurgenowritersamplesdelay": one(readerSide, value.delay, func(q *policies) *time.Duration {
		return &q.reader.PurgeNoWritersAfter
	}),
	"readerdatalifecycle/autopurgedisposedsamplesdelay": one(readerSide, value.delay, func(q *policies) *time.Duration {
		return &q.reader.PurgeDisposedAfter
	}),

	"presentation/accessscope": both(scopes.read, func(w *qos.Writer, r *qos.Reader) (_, _ *qos.AccessScope) {
		return &w.Presentation.Scope, &r.Presentation.Scope
	}),
	"presentation/coherentaccess": both(booleans.read, func(w *qos.Writer, r *qos.Reader) (_, _ *bool) {
		return &w.Presentation.Coherent, &r.Presentation.Coherent
	}),
	"presentation/orderedaccess": both(booleans.read, func(w *qos.Writer, r *qos.Reader) (_, _ *bool) {
		return &w.Presentation.Ordered, &r.Presentation.Ordered
	}),

	"partition/name":  partitions,
	"partition/names": partitions,
	"userdata/value":  both(value.octets, func(w *qos.Writer, r *qos.Reader) (_, _ *[]byte) { return &w.UserData, &r.UserData }),
	"topicdata/value": both(value.octets, func(w *qos.Writer, r *qos.Reader) (_, _ *[]byte) { return &w.TopicData, &r.TopicData }),
	"groupdata/value": both(value.octets, func(w *qos.Writer, r *qos.Reader) (_, _ *[]byte) { return &w.GroupData, &r.GroupData }),

	"representation/value":     {bothSides, setRepresentation},
	"datarepresentation/value": {bothSides, setRepresentation},

	"typeconsistency/kind":                 consistency(disallowsCoercion.read, func(c *qos.TypeConsistency) *bool { return &c.DisallowCoercion }),
	"typeconsistency/ignoresequencebounds": consistency(value.isFalse, func(c *qos.TypeConsistency) *bool { return &c.CheckSequenceBounds }),
	"typeconsistency/ignorestringbounds":   consistency(value.isFalse, func(c *qos.TypeConsistency) *bool { return &c.CheckStringBounds }),
	"typeconsistency/ignoremembernames":    consistency(booleans.read, func(c *qos.TypeConsistency) *bool { return &c.IgnoreMemberNames }),
	"typeconsistency/preventtypewidening":  consistency(booleans.read, func(c *qos.TypeConsistency) *bool { return &c.PreventWidening }),
	"typeconsistency/forcetypevalidation":  consistency(booleans.read, func(c *qos.TypeConsistency) *bool { return &c.RequireTypeInformation }),
}

var partitions = both(value.list, func(w *qos.Writer, r *qos.Reader) (_, _ *[]string) { return &w.Partitions, &r.Partitions })

func consistency(read func(value) (bool, error), place func(*qos.TypeConsistency) *bool) field {
	return one(readerSide, read, func(q *policies) *bool { return place(&q.reader.TypeConsistency) })
}

// knownPolicies are the folded names of the policies that have a field.
var knownPolicies = func() map[string]bool {
	known := map[string]bool{}
	for key := range fields {
		policy, _, _ := strings.Cut(key, "/")
		known[policy] = true
	}
	return known
}()

// The kinds, by [word]. Those of DDS-XML end as in _RELIABILITY_QOS, and Fast DDS's do not.
var (
	reliabilities = choices[qos.Reliability]{"RELIABLE": qos.Reliable, "BEST_EFFORT": qos.BestEffort}
	durabilities  = choices[qos.Durability]{
		"VOLATILE": qos.Volatile, "TRANSIENT_LOCAL": qos.TransientLocal, "TRANSIENT": qos.Transient, "PERSISTENT": qos.Persistent,
	}
	livelinesses = choices[qos.Liveliness]{
		"AUTOMATIC": qos.Automatic, "MANUAL_BY_PARTICIPANT": qos.ManualByParticipant, "MANUAL_BY_TOPIC": qos.ManualByTopic,
	}
	ownerships        = choices[qos.Ownership]{"SHARED": qos.Shared, "EXCLUSIVE": qos.Exclusive}
	orders            = choices[qos.DestinationOrder]{"BY_RECEPTION_TIMESTAMP": qos.ByReception, "BY_SOURCE_TIMESTAMP": qos.BySource}
	scopes            = choices[qos.AccessScope]{"INSTANCE": qos.InstanceScope, "TOPIC": qos.TopicScope, "GROUP": qos.GroupScope, "HIGHEST_OFFERED": qos.InstanceScope}
	keepsAll          = choices[bool]{"KEEP_LAST": false, "KEEP_ALL": true}
	disallowsCoercion = choices[bool]{"DISALLOW_TYPE_COERCION": true, "ALLOW_TYPE_COERCION": false, "AUTO_TYPE_COERCION": false}
	representations   = choices[qos.Representation]{"XCDR": qos.XCDR1, "XCDR1": qos.XCDR1, "XCDR2": qos.XCDR2, "XML": qos.XML, "AUTO": 0}
	booleans          = choices[bool]{"TRUE": true, "YES": true, "1": true, "FALSE": false, "NO": false, "0": false}
)

// setRepresentation has a writer use the first of a list, and a reader accept all.
func setRepresentation(v value, q *policies) error {
	names, err := v.list()
	q.writer.Representation, q.reader.Representation = 0, 0
	automatic := false
	for i, name := range names {
		representation, err := representations.find(v, name)
		if err != nil {
			return err
		}
		if i == 0 {
			q.writer.Representation = representation
		}
		q.reader.Representation |= representation
		automatic = automatic || representation == 0
	}
	if automatic {
		q.reader.Representation = 0
	}
	return err
}

// apply sets the field of a setting, and reports whether zdds has one.
func (q *policies) apply(side side, kind kind, s setting, p *Profiles) (honoured bool, _ error) {
	f := fields[s.key]
	switch {
	case kind == participantKind:
		return false, nil
	case kind == topicKind && s.key != "topicdata/value":
		return false, nil // a topic's other policies reach an endpoint only if its program copies them
	case knownPolicies[s.key]:
		return false, s.errorf("<%s> holds the text %q, where it takes elements such as <kind>", s.Name, s.Text)
	case f.sides&side == 0 || s.file == builtinFile && s.Attr("unknown") != nil:
		return false, nil
	}
	return true, f.set(value{s.place, p}, q)
}
