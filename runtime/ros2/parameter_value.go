package ros2

import (
	"fmt"
	"slices"

	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// ParameterType is a Go type that a parameter can have. An int travels as an int64.
type ParameterType interface {
	bool | int | int64 | float64 | string | []byte | []bool | []int64 | []float64 | []string
}

// parameterTypeNames are by the constants of rcl_interfaces/msg/ParameterType.
var parameterTypeNames = [...]string{
	"not set", "a bool", "an integer", "a double", "a string", "a byte array", "a bool array", "an integer array", "a double array", "a string array",
}

func parameterTypeName(t uint8) string {
	if int(t) >= len(parameterTypeNames) {
		return fmt.Sprint("of the unknown type ", t)
	}
	return parameterTypeNames[t]
}

// ParameterValue returns a value as ROS sends it. It shares no memory with v.
func ParameterValue[T ParameterType](v T) rcl.ParameterValue {
	switch v := any(v).(type) {
	case bool:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterBool, BoolValue: v}
	case int:
		return ParameterValue(int64(v))
	case int64:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterInteger, IntegerValue: v}
	case float64:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterDouble, DoubleValue: v}
	case string:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterString, StringValue: v}
	case []byte:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterByteArray, ByteArrayValue: slices.Clone(v)}
	case []bool:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterBoolArray, BoolArrayValue: slices.Clone(v)}
	case []int64:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterIntegerArray, IntegerArrayValue: slices.Clone(v)}
	case []float64:
		return rcl.ParameterValue{Type: rcl.ParameterTypeParameterDoubleArray, DoubleArrayValue: slices.Clone(v)}
	}
	return rcl.ParameterValue{Type: rcl.ParameterTypeParameterStringArray, StringArrayValue: slices.Clone(any(v).([]string))}
}

// ParameterAs is the reverse of [ParameterValue]. It fails if the value has another type.
func ParameterAs[T ParameterType](value *rcl.ParameterValue) (v T, err error) {
	if want := ParameterValue(v).Type; value.Type != want {
		return v, fmt.Errorf("the value is %s, not %s", parameterTypeName(value.Type), parameterTypeName(want))
	}
	switch v := any(&v).(type) {
	case *bool:
		*v = value.BoolValue
	case *int:
		*v = int(value.IntegerValue)
		if int64(*v) != value.IntegerValue {
			err = fmt.Errorf("%d does not fit an int", value.IntegerValue)
		}
	case *int64:
		*v = value.IntegerValue
	case *float64:
		*v = value.DoubleValue
	case *string:
		*v = value.StringValue
	case *[]byte:
		*v = slices.Clone(value.ByteArrayValue)
	case *[]bool:
		*v = slices.Clone(value.BoolArrayValue)
	case *[]int64:
		*v = slices.Clone(value.IntegerArrayValue)
	case *[]float64:
		*v = slices.Clone(value.DoubleArrayValue)
	case *[]string:
		*v = slices.Clone(value.StringArrayValue)
	}
	return v, err
}
