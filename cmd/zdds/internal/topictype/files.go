package topictype

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Files are IDL or ROS files and folders. With no Paths, a ROS type is still found
// in the include folders, under AMENT_PREFIX_PATH, or among those that zdds bundles.
type Files struct {
	Paths   []string
	Options idl.Options
}

// A ChoiceError says that the files have no type of the Wanted name, or with none wanted, not just one.
type ChoiceError struct {
	Wanted     string
	Candidates []string
}

func (e *ChoiceError) Error() string {
	return fmt.Sprintf("%q is not one of the %d types in the files", e.Wanted, len(e.Candidates))
}

// Load returns a topic's type: the chosen one, else the one that its endpoints announce, else the only one.
func (f Files) Load(topic, chosen, announced string) (*Type, error) {
	decl, err := f.find(cmp.Or(chosen, announced))
	if err != nil {
		return nil, err
	}
	name := cmp.Or(announced, decl.Name())
	onWire, _ := ros2.DDSType(decl.Name())
	if _, rosTopic := ros2.ROSTopic(topic); rosTopic {
		name = cmp.Or(announced, onWire, name)
	}
	t, err := dynamic.NewType(decl.Type)
	if err != nil {
		return nil, err
	}
	return &Type{Type: t, Name: name, ROS: name == onWire}, nil
}

// ModelOf returns a writer's type, or nil. warn hears of any cause but that the files do not declare it.
func (f Files) ModelOf(w *dds.Publication, warn func(error)) xtypes.Named {
	typ, err := f.Load(w.Topic, "", w.TypeName)
	if err == nil {
		return typ.Model()
	}
	if !errors.As(err, new(*ChoiceError)) {
		warn(err)
	}
	return nil
}

// ROSName returns package/msg/Name for any name of a ROS type, or "". It has two in
// messages, with and without msg, another in IDL and a fourth on the wire.
func ROSName(name string) string {
	onWire, _ := ros2.DDSType(rostype.FullName(name))
	ros, _ := ros2.ROSType(onWire)
	return ros
}

func (f Files) find(name string) (*idl.Decl, error) {
	ros := ROSName(name)
	program, err := f.compile(ros)
	if err != nil {
		return nil, err
	}
	candidates := structsOf(program)
	if name == "" && len(candidates) == 1 {
		name = candidates[0]
	}
	decl := lookUp(program, name)
	if decl == nil {
		return nil, &ChoiceError{cmp.Or(ros, name), candidates}
	}
	return decl, nil
}

// lookUp returns the declaration of the type with any of a name's forms, or nil.
func lookUp(program *idl.Program, name string) *idl.Decl {
	ros := ROSName(name)
	onWire, _ := ros2.DDSType(ros)
	decl := cmp.Or(program.Lookup(strings.TrimPrefix(name, "::")), program.Lookup(strings.ReplaceAll(ros, "/", "::")), program.Lookup(onWire))
	if decl == nil || decl.Type == nil {
		return nil
	}
	return decl
}

func (f Files) compile(rosType string) (*idl.Program, error) {
	program, err := f.load(interfaceOf(rosType))
	if err != nil {
		return nil, fmt.Errorf("the files of the type do not compile:\n%w", err)
	}
	return program, nil
}

// load takes only the one interface from ROS's folders, which are large, if it is there.
func (f Files) load(rosType string) (*idl.Program, error) {
	options := f.Options
	options.Bundled = msgs.Definitions
	if !slices.ContainsFunc(f.Paths, isFile) {
		options.IncludeDirs = slices.Concat(f.Paths, options.IncludeDirs)
		if rosType != "" {
			program, err := idl.Load([]string{rosType}, options)
			if err == nil || isWithinAFile(err) {
				return program, err
			}
		}
	}
	if len(f.Paths) > 0 {
		return idl.Load(f.Paths, options)
	}
	if program, err := idl.Load([]string{rosType}, idl.Options{FS: msgs.Definitions, IncludeDirs: []string{"."}}); err == nil && rosType != "" {
		return program, nil
	}
	return new(idl.Program), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err != nil || !info.IsDir()
}

func isWithinAFile(err error) bool {
	diagnostics, _ := errors.AsType[idl.Diagnostics](err)
	return slices.ContainsFunc(diagnostics, func(d idl.Diagnostic) bool { return d.Pos.Line > 0 })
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
