package topictype

import (
	"context"
	"errors"

	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/runtime/dds"
)

// A Source is where a command finds a topic's type: in the files that the user names, or else on the network.
type Source struct {
	Files
	// Name is the type that the user has chosen, or empty for the one that the topic announces.
	Name string
	// Command is the one to suggest with --idl, such as zdds echo. The topic follows it, unless it TakesNoTopic.
	Command      string
	TakesNoTopic bool
}

// FromFiles reports whether the user has said where the type is.
func (s Source) FromFiles() bool { return len(s.Paths) > 0 || s.Name != "" }

// Resolve returns the type in the files, or else that of the topic's first endpoint.
func (s Source) Resolve(ctx context.Context, domain *survey.Survey, t survey.Topic) (*Type, error) {
	var first dds.EndpointInfo
	if endpoints := t.Endpoints(); len(endpoints) > 0 {
		first = endpoints[0]
	}
	if s.FromFiles() {
		typ, err := s.Load(t.Name, s.Name, first.TypeName)
		return typ, s.Advise(err)
	}
	// A ROS type may be installed or bundled. That comes first if it is the right one, since TypeObjects have no defaults.
	typ, loadErr := s.Load(t.Name, "", first.TypeName)
	hashed, hash := firstHashed(t, first.TypeName)
	nameOnly := hash == "" && !first.HasTypeInformation // as in Humble
	if loadErr == nil && (nameOnly || hashed.GUID == first.GUID && rostype.HasHash(typ.Model(), hash)) {
		return typ, nil
	}
	remote, err := fetchType(ctx, domain, first)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return fromPeer(remote)
	}
	if hash != "" && (loadErr != nil || !rostype.HasHash(typ.Model(), hash)) {
		var described *Type
		described, err = fromNode(ctx, domain, hashed)
		if err == nil || ctx.Err() != nil {
			return described, ctx.Err()
		}
	}
	if errors.As(loadErr, new(*ChoiceError)) {
		return nil, s.Unavailable(t.Name, first.TypeName, err)
	}
	return typ, loadErr
}

func fetchType(ctx context.Context, domain *survey.Survey, of dds.EndpointInfo) (dds.RemoteType, error) {
	ctx, cancel := context.WithTimeout(ctx, FetchTime)
	defer cancel()
	remote, err := domain.FetchEndpointType(ctx, of.GUID)
	if err != nil && domain.Discovery.Wait(ctx, 0) == nil {
		// Another endpoint may offer a type of the same name.
		if other, otherErr := domain.FetchType(ctx, of.Topic); otherErr == nil && other.Name == of.TypeName {
			return other, nil
		}
	}
	return remote, err
}
