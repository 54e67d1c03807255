// Package rostype has what the recorder and the tool both need to tell which ROS type an endpoint has.
package rostype

import (
	"strings"

	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

// FullName gives std_msgs/msg/Header for std_msgs/Header, and any other name as it is.
func FullName(name string) string {
	if strings.Count(name, "/") == 1 {
		return strings.Replace(name, "/", "/msg/", 1)
	}
	return name
}

// HasHash reports whether a model is the definition that a hash is of.
func HasHash(model xtypes.Type, hash string) bool {
	own, err := rihs.Hash(model)
	return err == nil && own == hash
}

// HashesDiffer reports whether two ROS endpoints, by their user data, have different definitions of a message.
func HashesDiffer(a, b []byte) bool {
	x, y := userdata.AnnouncedHash(a), userdata.AnnouncedHash(b)
	return x != "" && y != "" && x != y
}
