package qos

import "github.com/zdds-go/zdds/internal/partition"

// SharePartition reports whether a writer's and a reader's Partitions have one in common.
// A name with wildcards matches as in POSIX fnmatch, but never another with wildcards.
func SharePartition(writer, reader []string) bool { return partition.Share(writer, reader) }
