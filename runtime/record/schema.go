package record

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// ErrNoSchema says that a topic was recorded as bytes, since nothing gave its type.
var ErrNoSchema = errors.New("the recording has only the name of the type")

// The schema encodings of MCAP's registry that describe CDR, and rosbag2's word for none.
const (
	encodingIDL        = "omgidl"
	encodingROSMessage = "ros2msg"
	encodingROSIDL     = "ros2idl"
	encodingUnknown    = "unknown"
)

// idlFile is what the compiler's messages call a schema.
const idlFile = "schema.idl"

// schemaOf returns the schema of a writer. model is nil if the type is not known.
func schemaOf(w *dds.Publication, model xtypes.Named) mcap.Schema {
	rosName, isROS := rosTypeOf(w.Topic, w.TypeName)
	switch {
	case model == nil && isROS: // rosbag2 needs the name
		return mcap.Schema{Name: rosName, Encoding: encodingUnknown}
	case model == nil:
		return mcap.Schema{}
	}
	if text, ok := formatMessage(model); ok && isROS {
		return mcap.Schema{Name: rosName, Encoding: encodingROSMessage, Data: []byte(text)}
	}
	return mcap.Schema{Name: model.Declaration().Name, Encoding: encodingIDL, Data: []byte(formatIDL(model))}
}

var fromRoot = regexp.MustCompile(`([^\w])::`)

// formatIDL starts no name with "::", which Foxglove cannot parse, unless that would change the type.
func formatIDL(model xtypes.Named) string {
	exact := xtypes.FormatIDL(model)
	plain := fromRoot.ReplaceAllString(exact, "$1")
	if plain == exact {
		return exact
	}
	program, err := idl.Load([]string{idlFile}, idl.Options{FS: fstest.MapFS{idlFile: {Data: []byte(plain)}}})
	if decl := program.Lookup(model.Declaration().Name); err != nil || decl == nil || decl.Type == nil || xtypes.FormatIDL(decl.Type) != exact {
		return exact
	}
	return plain
}

// A schema is compiled when it is first needed.
type schema struct {
	name, encoding, text string
	compiled             func() (*dynamic.Type, error)
}

func newSchema(name, encoding, text string) *schema {
	s := &schema{name: name, encoding: encoding, text: text}
	s.compiled = sync.OnceValues(s.compile)
	return s
}

// defined allows for a ROS message with no fields, whose text is empty.
func (s *schema) defined() bool {
	return s.encoding == encodingROSMessage && (s.text != "" || strings.HasSuffix(s.name, "/Empty")) ||
		s.text != "" && (s.encoding == encodingIDL || s.encoding == encodingROSIDL)
}

// rosSection starts each file in rosbag2's schemas, except the first of ros2msg.
var rosSection = regexp.MustCompile(`(?m)^={3,}\r?\n(?:MSG|IDL|SRV|ACTION): *(\S+)[ \t\r]*$`)

func (s *schema) compile() (*dynamic.Type, error) {
	if !s.defined() {
		return nil, ErrNoSchema
	}
	root, typeName := idlFile, strings.TrimPrefix(s.name, "::")
	files := fstest.MapFS{root: {Data: []byte(s.text)}}
	if s.encoding != encodingIDL {
		root, files = s.rosFiles()
		typeName = strings.ReplaceAll(rostype.FullName(s.name), "/", "::")
	}
	// With files of its own, a schema can include none of this machine's.
	program, err := idl.Load([]string{root}, idl.Options{FS: files, IncludeDirs: []string{"."}})
	if err != nil {
		return nil, fmt.Errorf("the schema of %q does not compile:\n%w", s.name, err)
	}
	if strings.HasSuffix(root, ".srv") {
		return serviceEvent(program, strings.TrimSuffix(root, ".srv"))
	}
	return declared(program, typeName)
}

func declared(program *idl.Program, name string) (*dynamic.Type, error) {
	decl := program.Lookup(name)
	if decl == nil || decl.Type == nil {
		return nil, fmt.Errorf("the schema does not declare %q", name)
	}
	return dynamic.NewType(decl.Type)
}

// rosFiles takes a schema apart into the files that it was joined from.
func (s *schema) rosFiles() (root string, files fstest.MapFS) {
	path := func(name string) string {
		if s.encoding == encodingROSIDL {
			return rostype.FullName(name) + ".idl"
		}
		// The schema of a service's events is the service's own file.
		if strings.Contains(name, "/srv/") {
			return strings.TrimSuffix(name, "_Event") + ".srv"
		}
		return rostype.FullName(name) + ".msg"
	}
	texts := rosSection.Split(s.text, -1)
	files = fstest.MapFS{path(s.name): {Data: []byte(texts[0])}}
	for i, section := range rosSection.FindAllStringSubmatch(s.text, -1) {
		files[path(section[1])] = &fstest.MapFile{Data: []byte(texts[i+1])}
	}
	return path(s.name), files
}

// serviceEvent returns the message that ROS derives from a service for its introspection.
func serviceEvent(program *idl.Program, service string) (*dynamic.Type, error) {
	var parts [2]*cdr.Type
	for i, suffix := range []string{"_Request", "_Response"} {
		t, err := declared(program, strings.ReplaceAll(service, "/", "::")+suffix)
		if err != nil {
			return nil, err
		}
		parts[i] = t.New().CDRType()
	}
	whole, err := rosidl.ServiceType{Name: service, Request: parts[0], Response: parts[1]}.Model()
	if err != nil {
		return nil, err
	}
	return dynamic.NewType(whole.Members[2].Type) // after the request and the response
}
