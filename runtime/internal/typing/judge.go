package typing

import (
	"bytes"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typematch"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// A question is all but the other type that decides whether two types agree.
type question struct {
	local      typeobject.ID
	localReads bool
	xtypes.Consistency
}

var errAwaited = errors.New("the peer's type is being fetched")

// JudgeTypes implements discovery.TypeJudge.
func (s *Service) JudgeTypes(writer, reader *discovery.Endpoint) discovery.Verdict {
	local, other := reader, writer
	if local.Local == nil {
		local, other = writer, reader
	}
	pair := typematch.Pair{
		Writer: s.party(writer), Reader: s.party(reader),
		Policy: typematch.Policy(reader.Subscription.QoS.TypeConsistency), XCDR2: writer.Publication.QoS.Representation == qos.XCDR2,
		WideEnums: writer.Publication.QoS.Layout != qos.StandardLayout,
	}
	var compared error
	refusal := pair.Judge(func() error {
		compared = s.compare(local, other, pair.Consistency())
		return compared
	})
	switch {
	case errors.Is(compared, errAwaited):
		return discovery.Verdict{Standing: discovery.Undecided, Reason: compared.Error()}
	case refusal != nil:
		return discovery.Verdict{Standing: discovery.InconsistentType, Reason: refusal.Cause + "; " + refusal.Mend}
	}
	return discovery.Verdict{Standing: discovery.Matched}
}

func (s *Service) party(e *discovery.Endpoint) typematch.Endpoint {
	return typematch.Endpoint{
		TypeName: e.Common().TypeName, Visibility: s.visibility(e), Keyed: e.Common().GUID.Entity.IsKeyed(), ZDDS: e.Owner.Data.ZDDS,
		MatchesByName: e.Owner.Data.Quirks().MatchesByTypeName, Int8AsChar: peerOf(e.Owner).Quirks.OldObjects,
	}
}

func (s *Service) visibility(e *discovery.Endpoint) typematch.Visibility {
	switch common := e.Common(); {
	case len(common.TypeInformation) > 0:
		return typematch.Public
	case len(common.PrivateTypeInformation) == 0:
		return typematch.NameOnly
	case e.Local == nil:
		return typematch.Private // why makes no difference to us, who see it
	}
	ids, _ := announced(e)
	return typematch.VisibilityOf(e.Common().TypeName, s.locals[ids.Complete].Model)
}

// compare returns nil if the types agree, a *xtypes.Mismatch if they do not, and
// otherwise why that is not known.
func (s *Service) compare(local, other *discovery.Endpoint, c xtypes.Consistency) error {
	if own := information(local.Common()); len(own) > 0 && bytes.Equal(own, information(other.Common())) {
		return nil
	}
	ours, haveOurs := announced(local)
	theirs, haveTheirs := announced(other)
	if !haveOurs || !haveTheirs {
		return typematch.ErrNameOnly
	}
	if ours.Minimal == theirs.Minimal || ours.Complete == theirs.Complete {
		return nil
	}
	q := question{ours.Complete, local.Subscription != nil, c}
	if l := s.locals[theirs.Complete]; l != nil && other.Local != nil {
		return s.answer(q, l.Model)
	}
	r := s.track(other, preferred(theirs))
	if verdict, ok := r.verdicts[q]; ok {
		return verdict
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
	r.verdicts[q] = s.answer(q, model)
	return r.verdicts[q]
}

func (s *Service) answer(q question, other xtypes.Named) error {
	if q.localReads {
		return xtypes.Assignable(s.locals[q.local].Model, other, q.Consistency)
	}
	return xtypes.Assignable(other, s.locals[q.local].Model, q.Consistency)
}
