package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
)

// compilerFlags are those of zddsgen that decide what files mean.
type compilerFlags struct {
	Include       []string `short:"I" sep:"none" placeholder:"DIR" help:"Search this folder for included files and ROS packages."`
	Define        []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Extensibility string   `enum:"final,appendable,mutable" default:"final" help:"What types that state none have: ${enum}."`
}

func (f *compilerFlags) options() idl.Options {
	kinds := map[string]xtypes.Extensibility{"final": xtypes.Final, "appendable": xtypes.Appendable, "mutable": xtypes.Mutable}
	return idl.Options{IncludeDirs: f.Include, Defines: f.Define, Extensibility: kinds[f.Extensibility]}
}

// fileFlags name the files that types come from if not from the network.
type fileFlags struct {
	IDL      []string      `sep:"none" placeholder:"PATH" help:"Take the type from this IDL, XML or .msg file, ROS package or folder of packages."`
	Compiler compilerFlags `embed:""`
}

func (f *fileFlags) files() topictype.Files {
	return topictype.Files{Paths: f.IDL, Options: f.Compiler.options()}
}

// typeFlags also choose a topic's type.
type typeFlags struct {
	fileFlags `embed:""`
	TypeName  string `name:"type" placeholder:"NAME" help:"Use this type of the files, of the common ROS packages, or of those under AMENT_PREFIX_PATH. The default is the one that the topic announces."`
}

// fromFiles reports whether the user has said where the type is.
func (f *typeFlags) fromFiles() bool { return len(f.IDL) > 0 || f.TypeName != "" }

func (f *typeFlags) Validate() error {
	if len(f.IDL) == 0 && f.TypeName != "" && topictype.ROSName(f.TypeName) == "" {
		return errors.New("--type needs --idl, to say where the type is")
	}
	return f.fileFlags.Validate()
}

func (f *fileFlags) Validate() error {
	for _, path := range f.IDL { // they are compiled only once the topic is found, which may be never
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--idl: %w", err)
		}
	}
	return nil
}

// resolve returns the type in the files, or else that of the topic's first endpoint.
func (f *typeFlags) resolve(ctx context.Context, s *session, domain *survey, t *topic) (*topictype.Type, error) {
	var first dds.EndpointInfo
	if endpoints := t.endpoints(); len(endpoints) > 0 {
		first = endpoints[0]
	}
	files := f.files()
	if f.fromFiles() {
		typ, err := files.Load(t.name, f.TypeName, first.TypeName)
		return typ, f.advise(err)
	}
	// A ROS type may be installed or bundled. That comes first if it is the right one, since TypeObjects have no defaults.
	typ, loadErr := files.Load(t.name, "", first.TypeName)
	hashed, hash := t.hashed(first.TypeName)
	nameOnly := hash == "" && !first.HasTypeInformation // as in Humble
	if loadErr == nil && (nameOnly || hashed.GUID == first.GUID && topictype.HasHash(typ.Model(), hash)) {
		return typ, nil
	}
	remote, err := fetchType(ctx, domain, first)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return topictype.FromPeer(remote)
	}
	if hash != "" && (loadErr != nil || !topictype.HasHash(typ.Model(), hash)) {
		var described *topictype.Type
		described, err = domain.describe(ctx, hashed)
		if err == nil || ctx.Err() != nil {
			return described, ctx.Err()
		}
	}
	if errors.As(loadErr, new(*topictype.ChoiceError)) {
		return nil, unavailable(s.name, t.name, first.TypeName, err)
	}
	return typ, loadErr
}

func fetchType(ctx context.Context, domain *survey, of dds.EndpointInfo) (dds.RemoteType, error) {
	ctx, cancel := context.WithTimeout(ctx, topictype.FetchTime)
	defer cancel()
	remote, err := domain.FetchEndpointType(ctx, of.GUID)
	if err != nil && domain.discovery.Wait(ctx, 0) == nil {
		// Another endpoint may offer a type of the same name.
		if other, otherErr := domain.FetchType(ctx, of.Topic); otherErr == nil && other.Name == of.TypeName {
			return other, nil
		}
	}
	return remote, err
}

// advise names the flag that mends an error in choosing a type.
func (f *typeFlags) advise(err error) error {
	choice, ok := errors.AsType[*topictype.ChoiceError](err)
	switch {
	case !ok:
		return err
	case len(f.IDL) == 0:
		return badCall{fmt.Errorf("--type needs --idl, since %q is not a common ROS type, and no package under AMENT_PREFIX_PATH has it", choice.Wanted)}
	case choice.Wanted == "":
		return badCall{fmt.Errorf("the topic is new; choose its type with --type among %s", abridged(choice.Candidates))}
	}
	return fmt.Errorf("the files of --idl do not declare %q; choose with --type among %s", choice.Wanted, abridged(choice.Candidates))
}

func whyNoType(err error) string {
	switch {
	case errors.Is(err, dds.ErrNoTypeInformation):
		return "its peers announce only that name"
	case errors.Is(err, ros2.ErrNoDescription):
		return "no node describes it"
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no peer gave it within %v", topictype.FetchTime)
	}
	return cmp.Or(errors.Unwrap(err), err).Error()
}

var shellWord = regexp.MustCompile(`^[\w/][\w/.:-]*$`)

// unavailable gives the command that supplies a type which the network does not.
func unavailable(command, topic, typeName string, cause error) error {
	name, files := shownTopic(topic), "FILE.idl"
	if ros, ok := ros2.ROSType(typeName); ok {
		typeName, files = ros, "/opt/ros/"+cmp.Or(os.Getenv("ROS_DISTRO"), "DISTRO")+"/share"
		files += "    # or any folder that holds the package " + ros[:strings.IndexByte(ros, '/')]
	}
	word := name
	if !shellWord.MatchString(word) {
		word = "'" + escape(strings.ReplaceAll(word, "'", `'\''`)) + "'"
	}
	if command != "zdds web" { // that takes no topic
		command += " " + word
	}
	return fmt.Errorf("%q has the type %q, but %s. Give its definition:\n  %s --idl %s", name, typeName, escape(whyNoType(cause)), command, files)
}
