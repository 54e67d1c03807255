package follow

import (
	"slices"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A TypeTest reports whether a reader is not the one that is meant for a writer's type.
type TypeTest func(*dds.Publication, *dds.Subscription) bool

// OfOtherRawTypes is the [TypeTest] of readers that leave samples serialized.
func OfOtherRawTypes(w *dds.Publication, r *dds.Subscription) bool {
	return w.TypeName != r.TypeName || w.Keyed != r.Keyed
}

// Mismatches tells which writers and readers are not meant to match. A watcher has a reader for each
// kind of writer, so a writer's mismatches with the other readers are no news. The zero value expects none.
type Mismatches struct {
	watching atomic.Pointer[watching]
}

type watching struct {
	participant *dds.Participant
	otherTypes  TypeTest
}

// Expect says that the readers of p are a watcher's.
func (m *Mismatches) Expect(p *dds.Participant, otherTypes TypeTest) {
	m.watching.Store(&watching{p, otherTypes})
}

// Expected reports whether policies or types keep a writer from a watcher's reader, or one of the two has gone.
func (m *Mismatches) Expected(writer, reader dds.GUID) bool {
	watcher := m.watching.Load()
	if watcher == nil {
		return false
	}
	writers, readers := watcher.participant.Publications(), watcher.participant.Subscriptions()
	i := slices.IndexFunc(writers, func(w dds.Publication) bool { return w.GUID == writer })
	j := slices.IndexFunc(readers, func(r dds.Subscription) bool { return r.GUID == reader })
	if i < 0 || j < 0 {
		return writer != dds.GUID{} && reader != dds.GUID{}
	}
	offered, requested := writers[i].QoS, readers[j].QoS
	return !qos.SharePartition(offered.Partitions, requested.Partitions) || len(qos.Mismatches(offered, requested)) > 0 ||
		watcher.otherTypes(&writers[i], &readers[j])
}
