// Package partition holds the rule of the Partition policy (DDS 1.4, 2.2.3.13), and an index
// that applies it without trying every pair.
package partition

import (
	"fmt"
	"strings"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

// Share reports whether two endpoints' partitions have one in common.
// A pattern matches names as in POSIX fnmatch, but never another pattern.
func Share(a, b []string) bool {
	var index Index[bool]
	index.Add(a, true)
	return len(index.Sharing(b)) != 0
}

// Describe names an endpoint's partitions in a message.
func Describe(partitions []string) string {
	if len(partitions) == 0 {
		return "the default one"
	}
	return fmt.Sprintf("%q", partitions)
}

// orDefault gives an endpoint that names no partition the one whose name is empty.
func orDefault(partitions []string) []string {
	if len(partitions) == 0 {
		return []string{""}
	}
	return partitions
}

// A partition whose only wildcards are brackets is both a name and a pattern,
// because Cyclone DDS takes brackets literally.

func isName(partition string) bool    { return !strings.ContainsAny(partition, "*?") }
func isPattern(partition string) bool { return strings.ContainsAny(partition, fnmatch.Wildcards) }
