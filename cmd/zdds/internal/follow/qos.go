package follow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// readerFor returns the QoS that gets the most from a writer. It keeps the last samples,
// and so acknowledges them whether or not they are taken.
func readerFor(w *dds.Publication) qos.Reader {
	const depth = 1 << 16
	return qos.Reader{
		Reliability: w.QoS.Reliability, Durability: min(w.QoS.Durability, qos.TransientLocal),
		Ownership: w.QoS.Ownership, LatencyBudget: w.QoS.LatencyBudget, Partitions: PartitionNames(w.QoS.Partitions),
		History: qos.KeepLast(depth), Limits: qos.Limits{Samples: qos.Unlimited, Bytes: 512 << 20},
	}
}

// A TypeTest reports whether a reader is not the one that is meant for a writer's type.
type TypeTest func(*dds.Publication, *dds.Subscription) bool

// OfOtherKinds reports whether policies or types keep a writer from a reader, as they do from all of
// a [Follower]'s readers but one. It also passes over a writer that has gone.
func OfOtherKinds(p *dds.Participant, writer, reader dds.GUID, otherTypes TypeTest) bool {
	writers, readers := p.Publications(), p.Subscriptions()
	i := slices.IndexFunc(writers, func(w dds.Publication) bool { return w.GUID == writer })
	j := slices.IndexFunc(readers, func(r dds.Subscription) bool { return r.GUID == reader })
	if i < 0 || j < 0 {
		return writer != dds.GUID{} && reader != dds.GUID{}
	}
	offered, requested := writers[i].QoS, readers[j].QoS
	return !qos.SharePartition(offered.Partitions, requested.Partitions) || len(qos.Mismatches(offered, requested)) > 0 ||
		otherTypes(&writers[i], &readers[j])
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
