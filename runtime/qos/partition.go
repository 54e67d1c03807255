package qos

import (
	"path"
	"strings"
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

// forPathMatch bridges two differences from fnmatch: path.Match treats / specially, and
// negates with ^. No partition holds a NUL, so that can stand for /.
var forPathMatch = strings.NewReplacer("/", "\x00", `\[`, `\[`, "[!", "[^")

// splitPartitions sorts plain names from patterns. One with brackets alone is both,
// because Cyclone DDS takes brackets literally.
func splitPartitions(partitions []string) (names map[string]bool, patterns []string) {
	if len(partitions) == 0 {
		partitions = []string{""}
	}
	names = make(map[string]bool)
	for _, p := range partitions {
		if !strings.ContainsAny(p, "*?") {
			names[strings.ReplaceAll(p, "/", "\x00")] = true
		}
		if strings.ContainsAny(p, "*?[") {
			patterns = append(patterns, forPathMatch.Replace(p))
		}
	}
	return names, patterns
}

func anyMatches(patterns []string, names map[string]bool) bool {
	for _, pattern := range patterns {
		for name := range names {
			if matched, _ := path.Match(pattern, name); matched { // a malformed pattern matches nothing
				return true
			}
		}
	}
	return false
}
