package qos

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// The reasons for refusing a QoS. The error that wraps one names the field.
var (
	ErrInconsistent = errors.New("inconsistent QoS")
	ErrUnsupported  = errors.New("QoS not supported")
	ErrImmutable    = errors.New("immutable QoS")
)

// Validate reports every field that keeps a writer from being created with w.
func (w Writer) Validate() error {
	var f faults
	f.kinds(w.Reliability, w.Durability, w.Liveliness, w.Ownership, w.DestinationOrder)
	f.known("Layout", w.Layout, w.Layout <= FastDDS3Layout)
	f.history(w.History, w.Limits)
	f.presentation(w.Presentation)
	f.representation(w.Representation)
	if w.Representation == XCDR1|XCDR2 {
		f.add(ErrInconsistent, "Representation is %v, but a writer uses one encoding", w.Representation)
	}
	f.duration("MaxBlockingTime", w.MaxBlockingTime)
	f.duration("BatchDelay", w.BatchDelay)
	f.duration("Deadline", w.Deadline)
	f.duration("Lifespan", w.Lifespan)
	f.duration("LatencyBudget", w.LatencyBudget)
	f.duration("Lease", w.Lease)
	f.text("Partitions", w.Partitions...)
	f.text("TypeName", w.TypeName)
	return errors.Join(f...)
}

// Validate reports every field that keeps a reader from being created with r.
func (r Reader) Validate() error {
	var f faults
	f.kinds(r.Reliability, r.Durability, r.Liveliness, r.Ownership, r.DestinationOrder)
	f.known("Layout", r.Layout, r.Layout <= FastDDS3Layout)
	f.known("Role", r.Role, r.Role <= CountedWatcher)
	f.history(r.History, r.Limits)
	f.presentation(r.Presentation)
	f.representation(r.Representation)
	f.duration("Deadline", r.Deadline)
	f.duration("MinSeparation", r.MinSeparation)
	f.duration("LatencyBudget", r.LatencyBudget)
	f.duration("Lease", r.Lease)
	f.duration("PurgeDisposedAfter", r.PurgeDisposedAfter)
	f.duration("PurgeNoWritersAfter", r.PurgeNoWritersAfter)
	if r.Deadline > 0 && r.Deadline < r.MinSeparation {
		f.add(ErrInconsistent, "Deadline %v is shorter than MinSeparation %v", r.Deadline, r.MinSeparation)
	}
	f.text("Partitions", r.Partitions...)
	f.text("TypeName", r.TypeName)
	return errors.Join(f...)
}

// ValidateChange reports every field that keeps a live writer from going from w to next.
func (w Writer) ValidateChange(next Writer) error {
	return changeError(next.Validate(), []field{
		{"Reliability", w.Reliability != next.Reliability},
		{"Durability", w.Durability != next.Durability},
		{"History", w.History != next.History},
		{"Limits", w.Limits != next.Limits},
		{"MaxBlockingTime", w.MaxBlockingTime != next.MaxBlockingTime},
		{"Liveliness", w.Liveliness != next.Liveliness},
		{"Lease", w.Lease != next.Lease},
		{"Ownership", w.Ownership != next.Ownership},
		{"DestinationOrder", w.DestinationOrder != next.DestinationOrder},
		{"Presentation", w.Presentation != next.Presentation},
		{"Representation", w.Representation != next.Representation},
		{"Layout", w.Layout != next.Layout},
		{"TypeName", w.TypeName != next.TypeName},
		{"OmitTypeInformation", w.OmitTypeInformation != next.OmitTypeInformation},
		{"NoSharedMemory", w.NoSharedMemory != next.NoSharedMemory},
	})
}

// ValidateChange reports every field that keeps a live reader from going from r to next.
func (r Reader) ValidateChange(next Reader) error {
	return changeError(next.Validate(), []field{
		{"Reliability", r.Reliability != next.Reliability},
		{"Durability", r.Durability != next.Durability},
		{"History", r.History != next.History},
		{"Limits", r.Limits != next.Limits},
		{"Liveliness", r.Liveliness != next.Liveliness},
		{"Lease", r.Lease != next.Lease},
		{"Ownership", r.Ownership != next.Ownership},
		{"DestinationOrder", r.DestinationOrder != next.DestinationOrder},
		{"Presentation", r.Presentation != next.Presentation},
		{"Representation", r.Representation != next.Representation},
		{"Layout", r.Layout != next.Layout},
		{"TypeConsistency", r.TypeConsistency != next.TypeConsistency},
		{"TypeName", r.TypeName != next.TypeName},
		{"OmitTypeInformation", r.OmitTypeInformation != next.OmitTypeInformation},
		{"KeylessNotices", r.KeylessNotices != next.KeylessNotices},
		{"IgnoreLocal", r.IgnoreLocal != next.IgnoreLocal},
		{"Role", r.Role != next.Role},
	})
}

type field struct {
	name    string
	changed bool
}

func changeError(invalid error, immutable []field) error {
	f := faults{invalid}
	for _, field := range immutable {
		if field.changed {
			f.add(ErrImmutable, "%s cannot change once the endpoint exists", field.name)
		}
	}
	return errors.Join(f...)
}

type faults []error

func (f *faults) add(reason error, format string, args ...any) {
	*f = append(*f, fmt.Errorf("%w: %s", reason, fmt.Sprintf(format, args...)))
}

func (f *faults) known(name string, value fmt.Stringer, known bool) {
	if !known {
		f.add(ErrInconsistent, "%s has no kind %v", name, value)
	}
}

func (f *faults) kinds(r Reliability, d Durability, l Liveliness, o Ownership, order DestinationOrder) {
	f.known("Reliability", r, r <= Reliable)
	f.known("Durability", d, d <= Persistent)
	f.known("Liveliness", l, l <= ManualByTopic)
	f.known("Ownership", o, o <= Exclusive)
	f.known("DestinationOrder", order, order <= BySource)
}

func (f *faults) duration(name string, d time.Duration) {
	if d < 0 {
		f.add(ErrInconsistent, "%s is negative (%v); zero means none", name, d)
	}
}

func (f *faults) text(name string, values ...string) {
	for _, value := range values {
		if strings.Contains(value, "\x00") {
			f.add(ErrInconsistent, "%s holds a NUL character in %q", name, value)
		}
	}
}

func (f *faults) history(h History, l Limits) {
	switch {
	case h < KeepAll:
		f.add(ErrInconsistent, "History needs a depth of at least 1")
	case min(l.Samples, l.Bytes, l.Instances, l.SamplesPerInstance) < 0:
		f.add(ErrInconsistent, "Limits has a negative field (%+v); use qos.Unlimited", l)
	case l.SamplesPerInstance != 0 && h.Depth() > l.SamplesPerInstance:
		f.add(ErrInconsistent, "History %v exceeds Limits.SamplesPerInstance %d", h, l.SamplesPerInstance)
	case l.Samples != 0 && h.Depth() > l.Samples:
		f.add(ErrInconsistent, "History %v exceeds Limits.Samples %d", h, l.Samples)
	case l.Samples != 0 && l.SamplesPerInstance != Unlimited && l.SamplesPerInstance > l.Samples:
		f.add(ErrInconsistent, "Limits.SamplesPerInstance %d exceeds Limits.Samples %d", l.SamplesPerInstance, l.Samples)
	}
}

func (f *faults) presentation(p Presentation) {
	f.known("Presentation.Scope", p.Scope, p.Scope <= GroupScope)
	if p.Coherent {
		f.add(ErrUnsupported, "Presentation.Coherent: zdds has no coherent access")
	}
	if p.Ordered {
		f.add(ErrUnsupported, "Presentation.Ordered: zdds has no ordered access")
	}
}

func (f *faults) representation(r Representation) {
	if r&^(XCDR1|XCDR2) != 0 {
		f.add(ErrUnsupported, "Representation %v: zdds has XCDR1 and XCDR2", r)
	}
}
