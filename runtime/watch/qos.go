package watch

import (
	"regexp"
	"strings"

	"github.com/zdds-go/zdds/runtime/qos"
)

// ReaderFor is the preset of a watcher's reader: the QoS that gets the most from a writer with an offer.
// It holds up to 65,536 samples of each instance, and 512 MiB in all.
func ReaderFor(offer qos.Writer) qos.Reader {
	return qos.Reader{
		Role: qos.Watcher, Reliability: offer.Reliability, Durability: min(offer.Durability, qos.TransientLocal),
		Ownership: offer.Ownership, LatencyBudget: offer.LatencyBudget, Partitions: PartitionNames(offer.Partitions),
		History: qos.KeepLast(1 << 16), Limits: qos.Limits{Samples: qos.Unlimited, Bytes: 512 << 20},
	}
}

var (
	fillPattern = strings.NewReplacer("*", "", "?", "_")
	// charClass finds the first character that a class such as [1-4] allows.
	charClass = regexp.MustCompile(`\[([^]!^])[^]]*]`)
)

// PartitionNames returns a name that matches each of an endpoint's partitions, since a pattern never matches a pattern.
func PartitionNames(partitions []string) []string {
	names := make([]string, max(len(partitions), 1))
	for i, partition := range partitions {
		// Cyclone DDS takes brackets literally, so that name stays.
		names[i] = fillPattern.Replace(partition)
		if names[i] != partition && charClass.MatchString(partition) {
			names = append(names, charClass.ReplaceAllString(names[i], "$1"))
		}
	}
	return names
}
