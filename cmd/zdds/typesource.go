package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// typeFlags say where a type comes from if not from the network.
type typeFlags struct {
	IDL           []string `sep:"none" placeholder:"PATH" help:"Take the type from this IDL or .msg file, ROS package or folder of packages."`
	Include       []string `short:"I" sep:"none" placeholder:"DIR" help:"Search this folder for included files and ROS packages."`
	Define        []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Extensibility string   `enum:"final,appendable,mutable" default:"final" help:"What types that state none have: ${enum}."`
	TypeName      string   `name:"type" placeholder:"NAME" help:"Use this type of the files. The default is the one that the topic announces."`
}

// A topicType is a type, and the name under which an endpoint announces it.
type topicType struct {
	*dynamic.Type
	name string
	// ros is set if endpoints are to look like those of ROS.
	ros bool
	// source is the endpoint that gave the type, if one did.
	source dds.GUID
}

const fetchTime = 10 * time.Second

// resolve returns the type of a topic, which needs no endpoint if the flags name a type.
func (f *typeFlags) resolve(ctx context.Context, s *session, domain *survey, t *topic) (topicType, error) {
	if len(f.IDL) > 0 {
		return f.load(t)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	remote, err := domain.FetchType(ctx, t.name)
	if errors.Is(err, dds.ErrNoTypeInformation) && domain.settle(ctx, 0) == nil {
		remote, err = domain.FetchType(ctx, t.name) // another endpoint may have come that offers it
	}
	if errors.Is(err, context.Canceled) {
		return topicType{}, err
	} else if err != nil {
		return topicType{}, unavailable(s.name, t, err)
	}
	typ, err := dynamic.NewType(remote.Model)
	_, ros := ros2.ROSType(remote.Name)
	return topicType{typ, remote.Name, ros && remote.Name != remote.Model.Declaration().Name, remote.Endpoint}, err
}

func (f *typeFlags) Validate() error {
	if len(f.IDL) == 0 && f.TypeName != "" {
		return errors.New("--type needs --idl, to say where the type is")
	}
	return nil
}

var shellWord = regexp.MustCompile(`^[\w/][\w/.:-]*$`)

// unavailable gives the command that supplies a type which the network does not.
func unavailable(command string, t *topic, cause error) error {
	name, typeName, files := shownTopic(t.name), t.endpoints()[0].TypeName, "FILE.idl"
	if ros, ok := ros2.ROSType(typeName); ok {
		typeName, files = ros, "/opt/ros/"+cmp.Or(os.Getenv("ROS_DISTRO"), "DISTRO")+"/share"
		files += "    # or any folder that holds the package " + ros[:strings.IndexByte(ros, '/')]
	}
	why := "its peers announce only that name"
	if !errors.Is(cause, dds.ErrNoTypeInformation) {
		why = escape(reason(cause))
	}
	word := name
	if !shellWord.MatchString(word) {
		word = "'" + escape(strings.ReplaceAll(word, "'", `'\''`)) + "'"
	}
	return fmt.Errorf("%q has the type %q, but %s. Give its definition:\n  %s %s --idl %s", name, typeName, why, command, word, files)
}

func (f *typeFlags) load(t *topic) (topicType, error) {
	var announced string
	if endpoints := t.endpoints(); len(endpoints) > 0 {
		announced = endpoints[0].TypeName
	}
	wanted := cmp.Or(f.TypeName, announced)
	// A ROS type has one name in messages, another in IDL and a third on the wire.
	onWire, rosName := ros2.DDSType(wanted)
	ros, _ := ros2.ROSType(onWire)
	program, err := idl.Load(f.files(ros))
	if err != nil {
		return topicType{}, fmt.Errorf("the files of --idl do not compile:\n%w", err)
	}
	decl := cmp.Or(program.Lookup(strings.TrimPrefix(wanted, "::")), program.Lookup(strings.ReplaceAll(ros, "/", "::")), program.Lookup(onWire))
	if decl == nil || decl.Type == nil {
		return topicType{}, fmt.Errorf("the files of --idl do not declare %q; choose with --type among %q", cmp.Or(ros, wanted), structsOf(program))
	}
	typ, err := dynamic.NewType(decl.Type)
	name := cmp.Or(announced, decl.Name())
	if _, rosTopic := ros2.ROSTopic(t.name); announced == "" && rosTopic && rosName {
		name = onWire
	}
	return topicType{Type: typ, name: name, ros: name == onWire}, err
}

// files returns what to compile. Of ROS's folders, which are large, that is one message if it can be found.
func (f *typeFlags) files(rosType string) ([]string, idl.Options) {
	options := idl.Options{
		IncludeDirs: slices.Clone(f.Include), Defines: f.Define,
		Extensibility: map[string]xtypes.Extensibility{"final": xtypes.Final, "appendable": xtypes.Appendable, "mutable": xtypes.Mutable}[f.Extensibility],
	}
	paths := f.IDL
	pkg, inPackage, _ := strings.Cut(rosType, "/")
	for _, dir := range slices.Backward(f.IDL) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return f.IDL, options
		}
		options.IncludeDirs = append(options.IncludeDirs, dir)
		if filepath.Base(dir) != pkg {
			dir = filepath.Join(dir, pkg)
		}
		message := filepath.Join(dir, inPackage+".msg")
		if _, err := os.Stat(message); err == nil {
			paths = []string{message}
		}
	}
	return paths, options
}

func structsOf(program *idl.Program) (names []string) {
	const maxListed = 12
	for _, file := range program.Files {
		for _, decl := range file.Decls {
			if file.Root && decl.Type != nil && decl.Type.Kind() == xtypes.KindStruct {
				names = append(names, decl.Name())
			}
		}
	}
	if len(names) > maxListed {
		names = append(names[:maxListed], "...")
	}
	return names
}

var typeHashField = regexp.MustCompile(`(?:^|;)typehash=(RIHS01_[0-9a-f]{64});`)

// hashesDiffer reports whether two ROS endpoints, by their user data, have different definitions of a message.
func hashesDiffer(a, b []byte) bool {
	x, y := typeHashField.FindSubmatch(a), typeHashField.FindSubmatch(b)
	return x != nil && y != nil && string(x[1]) != string(y[1])
}
