package ros2

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/zdds-go/zdds/internal/rosnames"
	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

const (
	parametersKey = "ros__parameters"
	// These bound what a file's aliases can multiply.
	maxFileValues, maxFileDepth = 1 << 20, 100
)

// An override is a value that the command line gives a parameter, in place of its default.
type override struct {
	nodes  string // a full name, in which * stands for one part and ** for any number
	name   string
	value  rcl.ParameterValue
	source string
}

// override returns the last one for a node's parameter, or nil.
func (a *arguments) override(node, name string) *override {
	for i := len(a.overrides) - 1; i >= 0; i-- {
		if o := &a.overrides[i]; o.name == name && o.matches(node) {
			return o
		}
	}
	return nil
}

func (o *override) matches(node string) bool {
	pattern := strings.NewReplacer(`/\*\*`, `(/\w+)*`, `/\*`, `/\w+`).Replace(regexp.QuoteMeta(o.nodes))
	matched, _ := regexp.MatchString("^"+pattern+"$", node) // what is not UTF-8 matches nothing
	return matched
}

func (a *arguments) addParameterFile(name string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	f := parameterFile{name: name}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			a.overrides = append(a.overrides, f.overrides...)
			return nil
		}
		if err == nil && len(document.Content) != 0 {
			err = f.readNodes(document.Content[0], "")
		}
		if err != nil {
			return err
		}
	}
}

// A parameterFile maps the parts of nodes' names to ros__parameters, and that maps the parts of parameters' names to values.
type parameterFile struct {
	name          string
	overrides     []override
	values, depth int
}

func (f *parameterFile) readNodes(n *yaml.Node, nodes string) error {
	if n.Kind != yaml.MappingNode && n.Kind != yaml.AliasNode && n.ShortTag() != "!!null" {
		return fmt.Errorf("line %d: a value must be under a node's name and %s, with two underscores", n.Line, parametersKey)
	}
	return f.eachEntry(n, func(key string, value *yaml.Node) error {
		switch {
		case key != parametersKey:
			return f.readNodes(value, nodes+rosnames.Full(strings.TrimSuffix(key, "/")))
		case nodes == "":
			return fmt.Errorf("line %d: %s must be under a node's name, or /** for all", value.Line, parametersKey)
		}
		return f.readParameters(value, nodes, "")
	})
}

func (f *parameterFile) readParameters(n *yaml.Node, nodes, prefix string) error {
	return f.eachEntry(n, func(key string, value *yaml.Node) error {
		if value.Kind == yaml.MappingNode {
			return f.readParameters(value, nodes, prefix+key+".")
		}
		f.values += len(value.Content)
		parsed, err := parseValue(value)
		if err != nil {
			return fmt.Errorf("line %d: %s: %w", value.Line, prefix+key, err)
		}
		f.overrides = append(f.overrides, override{nodes, prefix + key, parsed, fmt.Sprint(f.name, ":", value.Line)})
		return nil
	})
}

// eachEntry follows aliases. It visits what is merged with << first, so that the mapping's own entries win.
func (f *parameterFile) eachEntry(mapping *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && mapping.ShortTag() != "!!null" {
		return fmt.Errorf("line %d: want names and values", mapping.Line)
	}
	f.depth++
	defer func() { f.depth-- }()
	for _, merging := range []bool{true, false} {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			key, value := mapping.Content[i].Value, followAlias(mapping.Content[i+1])
			f.values++
			var err error
			switch {
			case f.values > maxFileValues || f.depth > maxFileDepth:
				return fmt.Errorf("line %d: the file has more than %d values or %d levels", value.Line, maxFileValues, maxFileDepth)
			case merging && key == "<<":
				err = f.merge(value, visit)
			case !merging && key != "<<":
				err = visit(key, value)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// merge visits a mapping, or a list of them in which the first wins.
func (f *parameterFile) merge(n *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	if n.Kind != yaml.SequenceNode {
		return f.eachEntry(n, visit)
	}
	f.values += len(n.Content)
	for _, mapping := range slices.Backward(n.Content) {
		if err := f.eachEntry(followAlias(mapping), visit); err != nil {
			return err
		}
	}
	return nil
}

func followAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
