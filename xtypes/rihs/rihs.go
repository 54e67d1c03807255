// Package rihs computes the ROS Interface Hashing Standard's type hash (REP 2011),
// which ROS 2 nodes announce from Iron on, and the descriptions that it is a hash of.
package rihs

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// Hash returns the hash of a ROS message type: "RIHS01_" and 64 hex digits.
// Types may be named as in IDL (pkg::msg::T) or as on the wire (pkg::msg::dds_::T_).
// It fails for a type that ROS cannot describe, such as one that holds a union.
func Hash(t xtypes.Type) (string, error) {
	descriptions, err := Describe(t)
	if err != nil {
		return "", err
	}
	// The hash is of this exact text, which no JSON encoder of Go's spaces the same way.
	texts := make([]string, len(descriptions))
	for i, d := range descriptions {
		texts[i] = d.hashedText()
	}
	text := fmt.Sprintf(`{"type_description": %s, "referenced_type_descriptions": [%s]}`, texts[0], strings.Join(texts[1:], ", "))
	return fmt.Sprintf("RIHS01_%x", sha256.Sum256([]byte(text))), nil
}

func (d Description) hashedText() string {
	fields := make([]string, len(d.Fields))
	for i, f := range d.Fields {
		fields[i] = fmt.Sprintf(`{"name": %q, "type": {"type_id": %d, "capacity": %d, "string_capacity": %d, "nested_type_name": %q}}`,
			f.Name, f.TypeID, f.Capacity, f.StringCapacity, f.NestedTypeName)
	}
	return fmt.Sprintf(`{"type_name": %q, "fields": [%s]}`, d.Name, strings.Join(fields, ", "))
}
