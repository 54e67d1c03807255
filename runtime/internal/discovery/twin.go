package discovery

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A reader whose reliability is BestAvailable is announced as reliable, which zdds writers know to
// look past. Other vendors' best-effort writers refuse it, and let no reader change that policy.
// So a participant that has such a writer is also told of a twin: the same reader, best effort,
// under another id. The twin is in no database, and pairs and samples are the reader's own.

// MaxEntityKey is the largest key of a local endpoint's id. Those above it are twins'.
const MaxEntityKey = wire.MaxEntityKey >> 1

// twin is the best-effort announcement of a local reader.
type twin struct {
	Endpoint
	shownTo []wire.GUID // participants
}

// isReliable reports whether lost samples are sent again in a pair that matches.
func isReliable(writer, reader *Endpoint) bool {
	return writer.Publication.QoS.Reliability != qos.BestEffort && reader.Subscription.QoS.Reliability != qos.BestEffort
}

func needsTwin(local, other *Endpoint) bool {
	return local.Subscription != nil && local.Subscription.QoS.Reliability == qos.BestAvailable &&
		other.Publication.QoS.Reliability == qos.BestEffort && !other.Owner.Data.ZDDS && other.Local == nil
}

// facing returns a local endpoint as another knows it: its twin, if that is needed and exists.
func facing(local, other *Endpoint) *Endpoint {
	if t := local.Local.twin; t != nil && needsTwin(local, other) {
		return &t.Endpoint
	}
	return local
}

// describeTwin gives a reader a twin, or brings the one that it has up to date.
func (m *matcher) describeTwin(reader *Endpoint) error {
	s := *reader.Subscription
	s.GUID.Entity |= wire.UserEntity(MaxEntityKey+1, 0)
	s.QoS.Reliability = qos.BestEffort
	d := Description{Subscription: &s}
	protection, err := m.authorizer.CheckLocalEndpoint(d)
	if err != nil {
		return err
	}
	if reader.Local.twin == nil {
		reader.Local.twin = new(twin)
	}
	reader.Local.twin.Endpoint = Endpoint{Description: d, Protection: protection, Owner: reader.Owner, Local: reader.Local}
	return nil
}

// checkWithTwin is check for a pair that needs one. Only a writer that can match is shown it.
func (m *matcher) checkWithTwin(reader, writer *Endpoint) MatchResult {
	if reader.Local.twin == nil {
		if err := m.describeTwin(reader); err != nil {
			return MatchResult{State: Forbidden, Reason: err.Error()}
		}
	}
	t, to := reader.Local.twin, writer.Owner.Data.GUID()
	to.Entity = wire.EntityUnknown
	result := m.authorizer.CheckMatch(&t.Endpoint, writer, func() MatchResult { return m.compare(writer, reader) })
	if writer.ignored || result.State != Matched && result.State != Pending || slices.Contains(t.shownTo, to) {
		return result
	}
	// The list is made anew, since the last announcement holds the old one.
	t.shownTo = slices.DeleteFunc(append(slices.Clone(t.shownTo), to), func(p wire.GUID) bool { return m.db.participants[p.Prefix] == nil })
	_ = m.announceTwin(t) // the reader's own announcement is no smaller, and only a closed writer refuses
	return result
}

func (s *sedp) announceTwin(t *twin) error {
	if len(t.shownTo) == 0 {
		return nil
	}
	payload, err := t.append(nil)
	if err != nil {
		return err
	}
	return s.topicsFor(t.Protection).write(t.Subscription.GUID, payload, wire.Attributes{Extras: &wire.Extras{For: t.shownTo}})
}

// updateTwin follows a change of a local endpoint's description.
func (s *sedp) updateTwin(d Description, local *Local) error {
	if local.twin == nil {
		return nil
	}
	if err := s.matcher.describeTwin(&Endpoint{Description: d, Owner: s.db.self, Local: local}); err != nil {
		return err
	}
	return s.announceTwin(local.twin)
}

// withdrawTwin follows the removal of a local endpoint.
func (s *sedp) withdrawTwin(local *Local) error {
	t := local.twin
	if t == nil {
		return nil
	}
	s.authorizer.EndpointChanged(&t.Endpoint, false)
	if len(t.shownTo) == 0 {
		return nil
	}
	return s.disposals.add(t.Subscription.GUID, s.topicsFor(t.Protection))
}
