// Package userdata reads and writes the key=value; pairs that ROS 2 puts in USER_DATA.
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

// hashKey is the key under which Iron and later announce a type's hash.
const hashKey = "typehash"

// AnnouncedHash returns the type hash in an endpoint's user data, or "". Humble's have none.
func AnnouncedHash(data []byte) string { return Value(data, hashKey) }

// TypeHash returns the user data that announces a type's hash, which may be "".
// It is never empty, since each Jazzy node on Cyclone DDS warns of an endpoint that has none.
func TypeHash(hash string) []byte {
	if hash == "" {
		return []byte("hashed=no;")
	}
	return []byte(hashKey + "=" + hash + ";")
}
