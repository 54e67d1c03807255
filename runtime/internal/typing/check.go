package typing

import (
	"bytes"
	"errors"

	"github.com/zdds-go/zdds/internal/matching"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typematch"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// A question holds all that decides whether two types agree, except the other endpoint's type.
type question struct {
	local      typeobject.ID
	localReads bool
	xtypes.Consistency
}

var errAwaited = errors.New("the peer's type is being fetched")

// CheckTypes implements discovery.TypeChecker.
func (s *Service) CheckTypes(writer, reader *discovery.Endpoint) discovery.MatchResult {
	local, other := reader, writer
	if local.Local == nil {
		local, other = writer, reader
	}
	w := matching.Writer{Endpoint: forMatching(writer), QoS: writer.OfferTo(reader)}
	r := matching.Reader{Endpoint: forMatching(reader), QoS: &reader.Subscription.QoS}
	var compared error
	conflict := matching.TypeConflict(w, r, func(c xtypes.Consistency) error {
		compared = s.compare(local, other, c)
		return compared
	})
	switch {
	case errors.Is(compared, errAwaited):
		return discovery.MatchResult{State: discovery.Pending, Reason: compared.Error()}
	case conflict != nil:
		oneSided := other.Owner.Data.Quirks().MatchesByTypeName && w.TypeName == r.TypeName && w.Keyed == r.Keyed
		return discovery.MatchResult{State: discovery.InconsistentType, Reason: conflict.String(), OneSided: oneSided}
	}
	return discovery.MatchResult{State: discovery.Matched, OtherVersion: differ(writer, reader)}
}

// differ reports whether two endpoints announce types, and those are not the same.
func differ(a, b *discovery.Endpoint) bool {
	if bytes.Equal(information(a.Common()), information(b.Common())) {
		return false
	}
	ofA, haveA := announced(a)
	ofB, haveB := announced(b)
	return haveA && haveB && ofA.Minimal != ofB.Minimal && ofA.Complete != ofB.Complete
}

func forMatching(e *discovery.Endpoint) matching.Endpoint {
	return matching.Endpoint{
		TypeName: e.Common().TypeName, Keyed: e.Common().GUID.Entity.IsKeyed(),
		Visibility: visibility(e), Implementation: e.Owner.Data.Implementation(), Features: e.Common().Features,
	}
}

func visibility(e *discovery.Endpoint) typematch.Visibility {
	switch common := e.Common(); {
	case len(common.TypeInformation) > 0:
		return typematch.Public
	case len(common.PrivateTypeInformation) == 0:
		return typematch.NameOnly
	case e.Local == nil:
		return typematch.Private // why makes no difference to us, who see it
	default:
		return typematch.VisibilityOf(common.TypeName, common.Type.Model)
	}
}

// compare returns nil if the types agree, a *xtypes.Mismatch if they do not, and
// otherwise why that is not known.
func (s *Service) compare(local, other *discovery.Endpoint, c xtypes.Consistency) error {
	if own := information(local.Common()); len(own) > 0 && bytes.Equal(own, information(other.Common())) {
		return nil
	}
	ours := local.Common().Type
	theirs, haveTheirs := announced(other)
	if ours == nil || !haveTheirs {
		return typematch.ErrNameOnly
	}
	if ours.Minimal == theirs.Minimal || ours.Complete == theirs.Complete {
		return nil
	}
	q := question{ours.Complete, local.Subscription != nil, c}
	if other.Local != nil {
		return q.answer(ours.Model, other.Common().Type.Model)
	}
	r := s.track(other, preferred(theirs))
	if answer, ok := r.answers[q]; ok {
		return answer
	}
	if r.failure != nil {
		return r.failure
	}
	model, err := s.lookUp(other.Owner, r.key.id)
	if err != nil {
		return err
	}
	if model == nil {
		return errAwaited
	}
	r.answers[q] = q.answer(ours.Model, model)
	return r.answers[q]
}

func (q question) answer(local, other xtypes.Named) error {
	if q.localReads {
		return xtypes.Assignable(local, other, q.Consistency)
	}
	return xtypes.Assignable(other, local, q.Consistency)
}
