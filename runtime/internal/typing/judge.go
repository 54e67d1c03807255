package typing

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// A question is all but the other type that decides whether two types agree.
type question struct {
	local      typeobject.ID
	localReads bool
	xtypes.Consistency
}

var (
	errAwaited = errors.New("the peer's type is being fetched")
	errOmitted = errors.New("one of the two announces only its type's name")
)

// JudgeTypes implements discovery.TypeJudge. Types decide where both are known, and otherwise their names.
func (s *Service) JudgeTypes(writer, reader *discovery.Endpoint) discovery.Verdict {
	local, other := reader, writer
	if local.Local == nil {
		local, other = writer, reader
	}
	names := discovery.ByName{}.JudgeTypes(writer, reader)
	required := reader.Subscription.QoS.TypeConsistency.RequireTypeInformation
	if peer := other.Owner.Data; !peer.ZDDS && (len(local.Common().TypeInformation) == 0 || peer.Quirks().MatchesByTypeName) {
		// The peer goes by names, and a match needs both sides. Its type is still checked,
		// unless it would not know of our refusal or the user chose the name to match it.
		if names.Standing != discovery.Matched || !required && (peer.Quirks().MatchesByTypeName || s.renamed(local)) {
			return names
		}
	}
	err := s.compare(local, other, consistency(writer, reader))
	mismatch, differs := errors.AsType[*xtypes.Mismatch](err)
	switch {
	case err == nil:
		return discovery.Verdict{Standing: discovery.Matched}
	case differs:
		return discovery.Verdict{Standing: discovery.InconsistentType, Reason: fmt.Sprintf(
			"the reader's type %q cannot be read from the writer's %q: %v", reader.Common().TypeName, writer.Common().TypeName, mismatch)}
	case errors.Is(err, errAwaited):
		return discovery.Verdict{Standing: discovery.Undecided, Reason: err.Error()}
	case required:
		return discovery.Verdict{Standing: discovery.InconsistentType, Reason: fmt.Sprintf(
			"TypeConsistency: the reader requires type information, and %v", err)}
	}
	return names
}

// renamed reports whether a local endpoint goes by another name than its type's.
func (s *Service) renamed(local *discovery.Endpoint) bool {
	ids, ok := announced(local)
	return ok && s.locals[ids.Complete].Model.Declaration().Name != local.Common().TypeName
}

func consistency(writer, reader *discovery.Endpoint) xtypes.Consistency {
	policy := reader.Subscription.QoS.TypeConsistency
	return xtypes.Consistency{
		DisallowCoercion: policy.DisallowCoercion, IgnoreMemberNames: policy.IgnoreMemberNames, PreventWidening: policy.PreventWidening,
		CheckSequenceBounds: policy.CheckSequenceBounds, CheckStringBounds: policy.CheckStringBounds,
		XCDR1:      writer.Publication.QoS.Representation != qos.XCDR2,
		Int8AsChar: peerOf(writer.Owner).Quirks.OldObjects || peerOf(reader.Owner).Quirks.OldObjects,
	}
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
		return errOmitted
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
