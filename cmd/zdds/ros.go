package main

import (
	"regexp"
	"strings"

	"github.com/zdds-go/zdds/runtime/ros2"
)

// wireTopic gives a ROS name, which starts with a slash, the form that it has in DDS.
func wireTopic(name string) string {
	if onWire, err := ros2.DDSTopic(name); err == nil && name[0] == '/' {
		return onWire
	}
	return name
}

// wirePatterns is wireTopic for names that may have wildcards.
func wirePatterns(patterns []string) (onWire []string) {
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "/") {
			pattern = "rt" + pattern
		}
		onWire = append(onWire, pattern)
	}
	return onWire
}

var typeHashField = regexp.MustCompile(`(?:^|;)typehash=(RIHS01_[0-9a-f]{64});`)

// hashesDiffer reports whether two ROS endpoints, by their user data, have different definitions of a message.
func hashesDiffer(a, b []byte) bool {
	x, y := typeHashField.FindSubmatch(a), typeHashField.FindSubmatch(b)
	return x != nil && y != nil && string(x[1]) != string(y[1])
}
