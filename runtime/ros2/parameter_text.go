package ros2

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// ParseParameterValue reads a value in YAML, as -p and --params-file do: true, 3, 0.5, text, "3" or [1.0, 2.0].
// An empty array is one of integers; see [ConvertParameter].
func ParseParameterValue(text string) (rcl.ParameterValue, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return rcl.ParameterValue{}, err
	}
	if len(document.Content) == 0 {
		return ParameterValue(""), nil
	}
	return parseValue(document.Content[0])
}

func parseValue(n *yaml.Node) (rcl.ParameterValue, error) {
	if n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 {
		return rcl.ParameterValue{}, errors.New(`there is no value; write "" for an empty string`)
	}
	if n.Kind == yaml.ScalarNode {
		return parseScalar(n), nil
	}
	if n.Kind != yaml.SequenceNode {
		return rcl.ParameterValue{}, errors.New("a value cannot be a mapping; quote it if it is text")
	}
	var all rcl.ParameterValue
	for _, element := range n.Content {
		switch v := parseScalar(followAlias(element)); v.Type {
		case rcl.ParameterTypeParameterBool:
			all.BoolArrayValue = append(all.BoolArrayValue, v.BoolValue)
		case rcl.ParameterTypeParameterInteger:
			all.IntegerArrayValue = append(all.IntegerArrayValue, v.IntegerValue)
			all.DoubleArrayValue = append(all.DoubleArrayValue, float64(v.IntegerValue))
		case rcl.ParameterTypeParameterDouble:
			all.DoubleArrayValue = append(all.DoubleArrayValue, v.DoubleValue)
		case rcl.ParameterTypeParameterString:
			all.StringArrayValue = append(all.StringArrayValue, v.StringValue)
		}
	}
	switch len(n.Content) {
	case len(all.IntegerArrayValue):
		return ParameterValue(all.IntegerArrayValue), nil
	case len(all.DoubleArrayValue):
		return ParameterValue(all.DoubleArrayValue), nil
	case len(all.BoolArrayValue):
		return ParameterValue(all.BoolArrayValue), nil
	case len(all.StringArrayValue):
		return ParameterValue(all.StringArrayValue), nil
	}
	return rcl.ParameterValue{}, errors.New("an array must hold only booleans, only numbers or only strings")
}

// The forms that rcl's parser gives a type. It reads numbers with strtol and strtod, so 010 is 8.
var (
	yamlTrue     = regexp.MustCompile(`^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$`)
	yamlFalse    = regexp.MustCompile(`^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$`)
	yamlInteger  = regexp.MustCompile(`^[-+]?(\d+|0[xX][[:xdigit:]]+)$`)
	yamlInfinity = regexp.MustCompile(`^[-+]?\.(inf|Inf|INF)$`)
	yamlNaN      = regexp.MustCompile(`^\.(nan|NaN|NAN)$`)
)

// parseScalar returns a value that is not set for anything but a scalar.
func parseScalar(n *yaml.Node) rcl.ParameterValue {
	text := n.Value
	integer, integerErr := strconv.ParseInt(text, 0, 64)
	double, doubleErr := strconv.ParseFloat(text, 64)
	switch {
	case n.Kind != yaml.ScalarNode:
		return rcl.ParameterValue{}
	case n.Style != 0 && n.ShortTag() == "!!str": // it is quoted or tagged
	case yamlTrue.MatchString(text), yamlFalse.MatchString(text):
		return ParameterValue(yamlTrue.MatchString(text))
	case integerErr == nil && yamlInteger.MatchString(text):
		return ParameterValue(integer)
	case doubleErr == nil && !strings.Contains(text, "_"):
		return ParameterValue(double)
	case yamlInfinity.MatchString(text) && text[0] == '-':
		return ParameterValue(math.Inf(-1))
	case yamlInfinity.MatchString(text):
		return ParameterValue(math.Inf(1))
	case yamlNaN.MatchString(text):
		return ParameterValue(math.NaN())
	}
	return ParameterValue(text)
}

// ConvertParameter gives a value that was written as text the type that its parameter has, where nothing is lost:
// integers become doubles or bytes, and an empty array any array. Any other value is returned as it is.
func ConvertParameter(value rcl.ParameterValue, to uint8) rcl.ParameterValue {
	integers := value.IntegerArrayValue
	switch {
	case value.Type == rcl.ParameterTypeParameterInteger && to == rcl.ParameterTypeParameterDouble:
		return ParameterValue(float64(value.IntegerValue))
	case value.Type != rcl.ParameterTypeParameterIntegerArray:
	case len(integers) == 0 && to >= rcl.ParameterTypeParameterByteArray:
		return rcl.ParameterValue{Type: to}
	case to == rcl.ParameterTypeParameterDoubleArray:
		return ParameterValue(convertAll[float64](integers))
	case to == rcl.ParameterTypeParameterByteArray && !slices.ContainsFunc(integers, func(i int64) bool { return i != int64(byte(i)) }):
		return ParameterValue(convertAll[byte](integers))
	}
	return value
}

func convertAll[T byte | float64](integers []int64) []T {
	converted := make([]T, len(integers))
	for i, v := range integers {
		converted[i] = T(v)
	}
	return converted
}
