// Package parameters turns the values of ROS parameters to and from text.
package parameters

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/ros2"
	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// members are those of a value's JSON form that hold each type.
var members = map[uint8]string{
	rcl.ParameterTypeParameterBool: "bool_value", rcl.ParameterTypeParameterBoolArray: "bool_array_value",
	rcl.ParameterTypeParameterInteger: "integer_value", rcl.ParameterTypeParameterIntegerArray: "integer_array_value",
	rcl.ParameterTypeParameterDouble: "double_value", rcl.ParameterTypeParameterDoubleArray: "double_array_value",
	rcl.ParameterTypeParameterString: "string_value", rcl.ParameterTypeParameterStringArray: "string_array_value",
	rcl.ParameterTypeParameterByteArray: "byte_array_value",
}

// JSON is a value whose JSON form is that of the one member that its type selects.
type JSON rcl.ParameterValue

// MarshalJSON implements [json.Marshaler].
func (v JSON) MarshalJSON() ([]byte, error) {
	whole, err := rcl.ParameterValue(v).MarshalJSON()
	if err != nil {
		return nil, err
	}
	var parts map[string]json.RawMessage
	if err := json.Unmarshal(whole, &parts); err != nil {
		return nil, err
	}
	if members[v.Type] == "" {
		return nil, fmt.Errorf("the value has the unknown type %d", v.Type)
	}
	return parts[members[v.Type]], nil
}

// Set changes a parameter of a node to the value that text stands for.
func Set(ctx context.Context, node *ros2.ParameterClient, name, text string) error {
	// A node may take parameters that it has not declared. If it does not, it says so when one is set.
	described, err := node.Describe(ctx, name)
	if err != nil && !errors.Is(err, ros2.ErrNotSet) {
		return err
	}
	value, err := parse(text, &described)
	if err != nil {
		return fmt.Errorf("%q is not a parameter's value: %w", text, err)
	}
	return node.Set(ctx, rcl.Parameter{Name: name, Value: value})
}

// parse gives text the parameter's type where it can, and else the type that it has in YAML.
func parse(text string, described *rcl.ParameterDescriptor) (value rcl.ParameterValue, err error) {
	// What get prints comes first, since YAML knows neither "NaN" nor base64.
	if json.Valid([]byte(text)) && text != "null" && members[described.Type] != "" {
		if value.UnmarshalJSON(fmt.Appendf(nil, `{"type":%d,%q:%s}`, described.Type, members[described.Type], text)) == nil {
			return value, nil
		}
	}
	quoted := slices.ContainsFunc([]string{`"`, `'`}, func(quote string) bool { return strings.HasPrefix(text, quote) })
	if described.Type == rcl.ParameterTypeParameterString && !described.DynamicTyping && !quoted {
		return ros2.ParameterValue(text), nil
	}
	value, err = ros2.ParseParameterValue(text)
	return ros2.ConvertParameter(value, described.Type), err
}
