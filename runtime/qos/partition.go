package qos

import (
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/fnmatch"
)

// SharePartition reports whether a writer's and a reader's Partitions have one in common.
// A name with wildcards matches as in POSIX fnmatch, but never another with wildcards.
func SharePartition(writer, reader []string) bool {
	readerNames, readerPatterns := splitPartitions(reader)
	writerNames, writerPatterns := splitPartitions(writer)
	for name := range writerNames {
		if readerNames[name] {
			return true
		}
	}
	return anyMatches(writerPatterns, readerNames) || anyMatches(readerPatterns, writerNames)
}

// splitPartitions sorts plain names from patterns. One with brackets alone is both,
// because Cyclone DDS takes brackets literally.
func splitPartitions(partitions []string) (names map[string]bool, patterns []string) {
	if len(partitions) == 0 {
		partitions = []string{""}
	}
	names = make(map[string]bool)
	for _, p := range partitions {
		if !strings.ContainsAny(p, "*?") {
			names[p] = true
		}
		if strings.ContainsAny(p, fnmatch.Wildcards) {
			patterns = append(patterns, p)
		}
	}
	return names, patterns
}

func anyMatches(patterns []string, names map[string]bool) bool {
	for _, pattern := range patterns {
		for name := range names {
			if fnmatch.Match(pattern, name) {
				return true
			}
		}
	}
	return false
}
