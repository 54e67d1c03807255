package layout

import "github.com/zdds-go/zdds/xtypes"

// OptionalTail is [cdr.Type.OptionalTail]. Jazzy added a float32 to the end of Range
// under the same name, in which zero means unknown, and Humble's nodes send none.
func OptionalTail(t xtypes.Named) int {
	s, ok := t.(*xtypes.Struct)
	if !ok || s.Name != "sensor_msgs::msg::Range" || s.Extensibility != xtypes.Final || len(s.Members) == 0 {
		return 0
	}
	if last := s.Members[len(s.Members)-1]; last.Name != "variance" || last.Type != xtypes.Float32 {
		return 0
	}
	return 4
}
