package samples

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// yamlToJSON returns the JSON form of a sample of type t. The type says what each scalar
// means, so that 1.10 and no stay text in a string. Reading the JSON checks the result.
func yamlToJSON(text []byte, t xtypes.Type, m members) ([]byte, error) {
	if len(text) > MaxYAML {
		return nil, tooLong(MaxYAML)
	}
	if text[0] == '{' {
		text = spaceColons(text)
	}
	var document yaml.Node
	err := yaml.Unmarshal(text, &document)
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		return nil, malformed(text, fault.Mark.Line, "not JSON or YAML: "+fault.Message)
	} else if err != nil {
		return nil, &Error{Problem: err.Error()}
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, malformed(text, 1, `a sample is an object, such as {"x": 1} or x: 1, with a space after that colon`)
	}
	c := converter{root: document.Content[0], rootType: t, members: m, budget: 2 * MaxYAML}
	text, err = cdr.AppendJSON(nil, &c)
	if c.err != nil {
		return nil, c.err
	}
	return text, err
}

// spaceColons lets a flow collection follow a colon directly, as in {linear:{x: 1}}.
// PyYAML takes that, and so ros2 topic pub does.
func spaceColons(flow []byte) []byte {
	var state flowEnd
	spaced := make([]byte, 0, len(flow))
	for i, c := range flow {
		if (c == '{' || c == '[') && state.closer == 0 && state.previous == ':' {
			spaced = append(spaced, ' ')
		}
		state.find(flow[i : i+1])
		spaced = append(spaced, c)
	}
	return spaced
}

// A converter is a [cdr.JSONMessage] that is only ever written.
type converter struct {
	root     *yaml.Node
	rootType xtypes.Type
	members  members
	budget   int // of text, which aliases could multiply without end
	w        *cdr.JSONWriter
	err      error
}

func (*converter) DecodeJSON(*cdr.JSONReader) {}

func (c *converter) EncodeJSON(w *cdr.JSONWriter) {
	c.w = w
	c.value(c.root, c.rootType)
}

func (c *converter) fail(n *yaml.Node, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Line: n.Line, Problem: fmt.Sprintf(format, args...)}
	}
}

func (c *converter) checkPasted(n *yaml.Node) {
	if n.Style == 0 && n.Value != "" && n.Value[0] >= utf8.RuneSelf && pasted.MatchString(n.Value) {
		c.fail(n, "%.40q has curly quotes or a no-break space; use plain ones", n.Value)
	}
}

// value writes n. Its type is nil if the sample's has no place for it.
func (c *converter) value(n *yaml.Node, t xtypes.Type) {
	c.checkPasted(n)
	c.budget -= len(n.Value) + 1
	if c.budget < 0 {
		c.fail(n, "its aliases make the sample larger than %d MiB", MaxYAML>>20)
	}
	if c.err != nil {
		return
	}
	if !c.w.Enter() {
		c.fail(n, "values nest more than %d deep", cdr.MaxDepth)
		return
	}
	defer c.w.Leave()
	switch n.Kind {
	case yaml.AliasNode:
		c.value(n.Alias, t)
	case yaml.MappingNode:
		c.mapping(n, t)
	case yaml.SequenceNode:
		c.sequence(n, elementOf(t))
	default:
		c.scalar(n, t)
	}
}

func (c *converter) mapping(n *yaml.Node, t xtypes.Type) {
	c.w.BeginObject()
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		c.checkPasted(key)
		c.budget -= len(key.Value)
		switch {
		case key.Kind != yaml.ScalarNode:
			c.fail(key, "a member's name must be plain text")
		case key.Style == 0 && value.Value == "" && value.Kind == yaml.ScalarNode && strings.Contains(key.Value, ":"):
			c.fail(key, "in %q, YAML needs a space after the colon", key.Value)
		}
		c.w.Name(key.Value)
		c.value(value, c.members.typeOf(t, key.Value))
	}
	c.w.EndObject()
}

func (c *converter) sequence(n *yaml.Node, element xtypes.Type) {
	if len(n.Content) > echoedLength && n.Content[len(n.Content)-1].Value == ellipsis {
		c.fail(n.Content[len(n.Content)-1], abridged)
	}
	c.w.BeginList()
	for _, item := range n.Content {
		c.value(item, element)
	}
	c.w.EndList()
}

// By default ros2 topic echo cuts lists and strings at this length, and adds an ellipsis.
const (
	echoedLength = 128
	ellipsis     = "..."
	abridged     = "ros2 topic echo has left out part of this value; run it with --full-length and without --no-str"
)

var stringLeftOut = regexp.MustCompile(`^<string length: <\d+>>$`)

func isAbridged(text string) bool {
	return strings.HasSuffix(text, ellipsis) && utf8.RuneCountInString(text) == echoedLength+len(ellipsis) || stringLeftOut.MatchString(text)
}

// scalar writes most values as strings, since the JSON form takes any number or boolean in quotes.
func (c *converter) scalar(n *yaml.Node, t xtypes.Type) {
	quoted := n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		c.w.Null()
	case t == nil:
		c.w.String(n.Value)
	case t.Kind() == xtypes.KindString8 || t.Kind() == xtypes.KindString16:
		if isAbridged(n.Value) {
			c.fail(n, abridged)
		}
		c.w.String(n.Value)
	case t == xtypes.Bool:
		c.w.String(boolean(n.Value))
	case t == xtypes.Byte && (quoted || tag == "!!str") && utf8.RuneCountInString(n.Value) == 1:
		code, _ := utf8.DecodeRuneInString(n.Value) // ros2 topic echo prints a byte as a character
		c.w.Uint(uint64(code))
	case tag == "!!binary":
		c.w.String(strings.Join(strings.Fields(n.Value), ""))
	case tag != "!!int" && tag != "!!float" || layout.IsChar(t) || layout.IsChar(elementOf(t)):
		c.w.String(n.Value)
	case elementOf(t) != nil:
		c.fail(n, "want a list, got %.40s", n.Value) // in quotes, it could pass for base64
	default:
		c.w.String(c.number(n))
	}
}

// boolean follows YAML 1.1, as ROS's tools do, and like them takes 1 and 0.
func boolean(word string) string {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "1":
		return "true"
	case "false", "no", "off", "0":
		return "false"
	}
	return word
}

// number returns a number of YAML in decimal.
func (c *converter) number(n *yaml.Node) string {
	text := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(n.Value, "+")), "_", "")
	digits := strings.TrimPrefix(text, "-")
	if digits == ".inf" || digits == ".nan" {
		return strings.Replace(text, ".", "", 1)
	}
	if n.ShortTag() != "!!int" || len(digits) < 2 || digits[0] != '0' {
		return text
	}
	prefixed, ok := new(big.Int).SetString(text, 0)
	if !ok {
		return text
	}
	if decimal, ok := new(big.Int).SetString(text, 10); ok && decimal.Cmp(prefixed) != 0 {
		c.fail(n, "%s is %v in YAML 1.1 and %v in YAML 1.2; write it without the leading zero", n.Value, prefixed, decimal)
	}
	return prefixed.String()
}
