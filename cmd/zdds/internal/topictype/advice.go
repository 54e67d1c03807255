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
	"github.com/zdds-go/zdds/internal/software"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
)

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

// Caveats says what to know before generating code from t's IDL.
func (t *Type) Caveats(domain *survey.Survey) (caveats []string) {
	model := t.Model()
	if peer, ok := domain.LookupParticipant(t.Source); ok && software.Of(peer).Quirks().Int8AsChar && holdsBytes(model) {
		caveats = append(caveats, "warning: Cyclone DDS 0.10 describes int8 as char and uint8 as octet; check those members, whose bytes are the same either way")
	}
	switch name := model.Declaration().Name; {
	case name == "":
		caveats = append(caveats, fmt.Sprintf("warning: the peer offers the type's layout but not its names, so these are made up; set TypeName to %q in the QoS", t.Name))
	case name != t.Name && !t.ROS:
		caveats = append(caveats, fmt.Sprintf("the topic announces the type as %q; set TypeName to that in the QoS", t.Name))
	}
	return caveats
}

func holdsBytes(t xtypes.Type) bool {
	for part := range xtypes.Reachable(t) {
		if part.Kind() == xtypes.KindChar8 || part.Kind() == xtypes.KindByte {
			return true
		}
	}
	return false
}
