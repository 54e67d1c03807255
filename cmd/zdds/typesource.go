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

// resolve returns the type of the topic's first endpoint, or if it has none, of the files.
func (f *typeFlags) resolve(ctx context.Context, s *session, domain *survey, t *topic) (topicType, error) {
	var first dds.EndpointInfo
	if endpoints := t.endpoints(); len(endpoints) > 0 {
		first = endpoints[0]
	}
	if len(f.IDL) > 0 {
		return f.load(t.name, first.TypeName)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	remote, err := domain.FetchEndpointType(ctx, first.GUID)
	if err != nil && domain.settle(ctx, 0) == nil {
		// Another endpoint may offer a type of the same name.
		if other, otherErr := domain.FetchType(ctx, t.name); otherErr == nil && other.Name == first.TypeName {
			remote, err = other, nil
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return topicType{}, ctx.Err()
	} else if err != nil {
		return topicType{}, unavailable(s.name, t.name, first.TypeName, err)
	}
	typ, err := dynamic.NewType(remote.Model)
	_, ros := ros2.ROSType(remote.Name)
	return topicType{typ, remote.Name, ros && remote.Name != remote.Model.Declaration().Name, remote.Endpoint}, err
}

func (f *typeFlags) Validate() error {
	if len(f.IDL) == 0 && f.TypeName != "" {
		return errors.New("--type needs --idl, to say where the type is")
	}
	for _, path := range f.IDL { // they are compiled only once the topic is found, which may be never
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--idl: %w", err)
		}
	}
	return nil
}

var shellWord = regexp.MustCompile(`^[\w/][\w/.:-]*$`)

// unavailable gives the command that supplies a type which the network does not.
func unavailable(command, topic, typeName string, cause error) error {
	name, files := shownTopic(topic), "FILE.idl"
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

func (f *typeFlags) load(topic, announced string) (topicType, error) {
	decl, err := f.find(cmp.Or(f.TypeName, announced))
	if err != nil {
		return topicType{}, err
	}
	name := cmp.Or(announced, decl.Name())
	onWire, _ := ros2.DDSType(decl.Name())
	if _, rosTopic := ros2.ROSTopic(topic); rosTopic {
		name = cmp.Or(announced, onWire, name)
	}
	typ, err := dynamic.NewType(decl.Type)
	return topicType{Type: typ, name: name, ros: name == onWire}, err
}

// find compiles the files, and returns the type of that name, or with none, their only one.
func (f *typeFlags) find(name string) (*idl.Decl, error) {
	// A ROS type has one name in messages, another in IDL and a third on the wire.
	onWire, _ := ros2.DDSType(name)
	ros, _ := ros2.ROSType(onWire)
	program, err := idl.Load(f.files(ros))
	if err != nil {
		return nil, fmt.Errorf("the files of --idl do not compile:\n%w", err)
	}
	candidates := structsOf(program)
	if name == "" && len(candidates) != 1 {
		return nil, badCall{fmt.Errorf("the topic is new; choose its type with --type among %s", abridged(candidates))}
	} else if name == "" {
		name = candidates[0]
	}
	decl := cmp.Or(program.Lookup(strings.TrimPrefix(name, "::")), program.Lookup(strings.ReplaceAll(ros, "/", "::")), program.Lookup(onWire))
	if decl == nil || decl.Type == nil {
		return nil, fmt.Errorf("the files of --idl do not declare %q; choose with --type among %s", cmp.Or(ros, name), abridged(candidates))
	}
	return decl, nil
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
	for _, file := range program.Files {
		for _, decl := range file.Decls {
			if file.Root && decl.Type != nil && decl.Type.Kind() == xtypes.KindStruct && !decl.Type.Declaration().Nested {
				names = append(names, decl.Name())
			}
		}
	}
	return names
}
