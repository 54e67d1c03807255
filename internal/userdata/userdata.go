// Package userdata reads the key=value; pairs that ROS 2 puts in USER_DATA.
package userdata

import "strings"

// Value returns the value of a key as it stands, or "". Cyclone's ids begin with a space.
func Value(data []byte, key string) string {
	for pair := range strings.SplitSeq(string(data), ";") {
		if value, ok := strings.CutPrefix(pair, key+"="); ok {
			return value
		}
	}
	return ""
}
