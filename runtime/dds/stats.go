package dds

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
)

// Stats are the figures of a writer or a reader. Counters run from its creation.
type Stats struct {
	// Samples and Bytes count the values that were written, or admitted to a reader's history.
	Samples, Bytes uint64
	// Repairs counts the samples and fragments that a writer sent again.
	Repairs uint64
	// Drops counts what was discarded, by cause. The causes have names such as [DropLost].
	Drops map[string]uint64

	// Queued and QueuedBytes measure the history now.
	Queued, QueuedBytes int
	// Waiting is how many samples a writer has unacknowledged, or a reader holds outside
	// its history until an earlier one comes or there is room.
	Waiting   int
	Instances int
}

// ParticipantStats are the figures of a participant.
type ParticipantStats struct {
	// Writers and Readers are sums over its endpoints. The counters include closed ones.
	Writers, Readers Stats
	// Drops counts all that was discarded, by cause: the above, and what reached no endpoint.
	Drops map[string]uint64
}

// EndpointStats are the figures of one of a participant's writers or readers.
type EndpointStats struct {
	GUID     GUID
	Topic    string
	IsWriter bool
	Stats
}

// EndpointStats returns the figures of each open writer and reader, oldest first.
func (p *Participant) EndpointStats() []EndpointStats {
	writers, readers := p.endpoints.list()
	all := make([]EndpointStats, 0, len(writers)+len(readers))
	for _, w := range writers {
		all = append(all, EndpointStats{guidOf(w.guid), w.topic, true, w.Stats()})
	}
	for _, r := range readers {
		all = append(all, EndpointStats{guidOf(r.guid), r.topic, false, r.Stats()})
	}
	slices.SortFunc(all, func(a, b EndpointStats) int { return a.GUID.toWire().Compare(b.GUID.toWire()) })
	return all
}

func statsOf(s engine.Stats, dropped *drops.Counters) Stats {
	stats := Stats{
		Samples: s.Samples, Bytes: s.Bytes, Repairs: s.Repairs, Drops: make(map[string]uint64),
		Queued: s.Held.Samples, QueuedBytes: s.Held.Bytes, Waiting: s.Waiting, Instances: s.Instances,
	}
	dropped.AddTo(stats.Drops)
	return stats
}

func (w *writer) Stats() Stats { return statsOf(w.core.Stats(), &w.core.Drops) }

func (r *reader) Stats() Stats { return statsOf(r.core.Stats(), &r.core.Drops) }

func (s *Stats) add(other Stats) {
	s.Samples += other.Samples
	s.Bytes += other.Bytes
	s.Repairs += other.Repairs
	s.Queued += other.Queued
	s.QueuedBytes += other.QueuedBytes
	s.Waiting += other.Waiting
	s.Instances += other.Instances
	if s.Drops == nil {
		s.Drops = make(map[string]uint64)
	}
	for cause, n := range other.Drops {
		s.Drops[cause] += n
	}
}

// Stats returns the participant's figures.
func (p *Participant) Stats() ParticipantStats {
	s := p.endpoints.stats()
	var all Stats
	all.add(s.Writers)
	all.add(s.Readers)
	s.Drops = all.Drops
	p.drops.AddTo(s.Drops)
	p.discovery.AddDropsTo(s.Drops)
	return s
}

// stats holds the lock throughout, so that an endpoint that closes is counted once.
func (r *registry) stats() (s ParticipantStats) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.Writers.add(r.retired.Writers)
	s.Readers.add(r.retired.Readers)
	for _, w := range r.writers {
		s.Writers.add(w.Stats())
	}
	for _, reader := range r.readers {
		s.Readers.add(reader.Stats())
	}
	return s
}
