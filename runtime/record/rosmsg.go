package record

import (
	"fmt"
	"strings"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
)

var rosPrimitives = map[xtypes.Primitive]string{
	xtypes.Bool: "bool", xtypes.Byte: "byte", xtypes.Float32: "float32", xtypes.Float64: "float64",
	xtypes.Int8: "int8", xtypes.Int16: "int16", xtypes.Int32: "int32", xtypes.Int64: "int64",
	xtypes.Uint8: "uint8", xtypes.Uint16: "uint16", xtypes.Uint32: "uint32", xtypes.Uint64: "uint64",
}

// formatMessage returns a type as a .msg file, followed by those that it uses, as rosbag2 joins them.
// It reports false for a type that such files cannot describe.
func formatMessage(root xtypes.Named) (string, bool) {
	var text strings.Builder
	first, ok := xtypes.Resolve(root).(*xtypes.Struct)
	if !ok {
		return "", false
	}
	queue, seen := []*xtypes.Struct{first}, map[*xtypes.Struct]bool{first: true}
	for i := 0; i < len(queue); i++ {
		t := queue[i]
		name := shortName(t)
		if name == "" || t.Extensibility == xtypes.Mutable || t.Base != nil {
			return "", false
		}
		if i > 0 {
			fmt.Fprintf(&text, "%s\nMSG: %s\n", strings.Repeat("=", 80), name)
		}
		for _, m := range t.Members {
			element, suffix := splitCollection(m.Type)
			spelled := spell(element)
			if spelled == "" || m.Key || m.Optional {
				return "", false
			}
			fmt.Fprintf(&text, "%s%s %s\n", spelled, suffix, m.Name)
			if used, ok := element.(*xtypes.Struct); ok && !seen[used] {
				queue, seen[used] = append(queue, used), true
			}
		}
	}
	return text.String(), true
}

// shortName returns such as std_msgs/Header, or "" for a struct that is no ROS message.
func shortName(t *xtypes.Struct) string {
	onWire, _ := ros2.DDSType(t.Name)
	name, _ := ros2.ROSType(onWire)
	if pkg, message, ok := strings.Cut(name, "/msg/"); ok {
		return pkg + "/" + message
	}
	return ""
}

func splitCollection(t xtypes.Type) (element xtypes.Type, suffix string) {
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Array:
		return xtypes.Resolve(t.Elem.Type), fmt.Sprintf("[%d]", t.Len())
	case *xtypes.Sequence:
		return xtypes.Resolve(t.Elem.Type), "[" + bound(t.Bound) + "]"
	default:
		return t, ""
	}
}

func spell(t xtypes.Type) string {
	switch t := t.(type) {
	case xtypes.Primitive:
		return rosPrimitives[t]
	case *xtypes.Struct:
		return shortName(t)
	case *xtypes.String:
		if t.Wide {
			return "wstring" + bound(t.Bound)
		}
		return "string" + bound(t.Bound)
	}
	return ""
}

func bound(n uint32) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint("<=", n)
}
