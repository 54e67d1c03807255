package topictype

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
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

// Advise names the flag that mends an error in choosing a type.
func (s Source) Advise(err error) error {
	choice, ok := errors.AsType[*ChoiceError](err)
	switch {
	case !ok:
		return err
	case len(s.Paths) == 0:
		return exit.Errorf(exit.BadCall, "--type needs --idl, since %q is not a common ROS type, and no package under AMENT_PREFIX_PATH has it", choice.Wanted)
	case choice.Wanted == "":
		return exit.Errorf(exit.BadCall, "the topic is new; choose its type with --type among %s", shown.Abridged(choice.Candidates))
	}
	return fmt.Errorf("the files of --idl do not declare %q; choose with --type among %s", choice.Wanted, shown.Abridged(choice.Candidates))
}

// WhyMissing says why the network has not given a type.
func WhyMissing(err error) string {
	switch {
	case errors.Is(err, dds.ErrNoTypeInformation):
		return "its peers announce only that name"
	case errors.Is(err, ros2.ErrNoDescription):
		return "no node describes it"
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no peer gave it within %v", FetchTime)
	}
	return cmp.Or(errors.Unwrap(err), err).Error()
}

var shellWord = regexp.MustCompile(`^[\w/][\w/.:-]*$`)

// Unavailable gives the command that supplies a type which the network does not.
func (s Source) Unavailable(topic, typeName string, cause error) error {
	name, files := shown.Topic(topic), "FILE.idl"
	if ros, ok := ros2.ROSType(typeName); ok {
		typeName, files = ros, "/opt/ros/"+cmp.Or(os.Getenv("ROS_DISTRO"), "DISTRO")+"/share"
		files += "    # or any folder that holds the package " + ros[:strings.IndexByte(ros, '/')]
	}
	word := name
	if !shellWord.MatchString(word) {
		word = "'" + shown.Escape(strings.ReplaceAll(word, "'", `'\''`)) + "'"
	}
	command := s.Command
	if !s.TakesNoTopic {
		command += " " + word
	}
	return fmt.Errorf("%q has the type %q, but %s. Give its definition:\n  %s --idl %s", name, typeName, shown.Escape(WhyMissing(cause)), command, files)
}
