package rihs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// listItem matches an item of a Python tuple, which is how ROS writes the default of an array or a sequence.
var listItem = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s,()]+`)

// parseList returns nil if it cannot read an item, such as a string with an escape, or if the list does not fit.
func parseList(text string, elem xtypes.Type, id uint8, capacity uint32) xtypes.Value {
	var list xtypes.ListValue
	for _, item := range listItem.FindAllString(text, -1) {
		value := parseDefault(item, elem)
		if _, isString := elem.(*xtypes.String); isString && len(item) >= len(`''`) {
			value = xtypes.StringValue(item[1 : len(item)-1])
		}
		if value == nil || strings.Contains(item, `\`) {
			return nil
		}
		list = append(list, value)
	}
	if n := uint32(len(list)); n == 0 || id == array && n != capacity || id == boundedSequence && n > capacity {
		return nil
	}
	return list
}

// parseDefault returns nil for a default that it cannot read, or an integer that does not fit its type.
func parseDefault(text string, t xtypes.Type) xtypes.Value {
	if elem, id, capacity := collection(t); id != 0 {
		return parseList(text, elem, id, capacity)
	}
	primitive, isPrimitive := t.(xtypes.Primitive)
	_, isString := t.(*xtypes.String)
	switch {
	case isString && text != "":
		return xtypes.StringValue(text)
	case !isPrimitive:
	case primitive == xtypes.Bool:
		if v, err := strconv.ParseBool(text); err == nil {
			return xtypes.BoolValue(v)
		}
	case primitive == xtypes.Float32 || primitive == xtypes.Float64:
		if v, err := strconv.ParseFloat(text, 64); err == nil {
			return xtypes.FloatValue(v)
		}
	case primitive.IsSigned():
		if v, err := strconv.ParseInt(text, 10, 8*primitive.Size()); err == nil {
			return xtypes.IntValue(v)
		}
	default:
		if v, err := strconv.ParseUint(text, 10, 8*primitive.Size()); err == nil {
			return xtypes.UintValue(v)
		}
	}
	return nil
}
