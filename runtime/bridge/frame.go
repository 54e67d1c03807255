package bridge

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A framer makes the messages of a batch, for the main connection or the bulk one.
type framer func(b *batch, s *session, bulk bool) []outgoing

// binaryFramer makes the messages that other bridges read, for one run of the source at an address.
func binaryFramer(source address, writer dds.GUID, run uint64) framer {
	subject, next, history := source.subject(), header{writer: writer.Bytes(), run: run}, newRollups()
	bulkSubject := subject
	if source.class == classBestEffort {
		bulkSubject = address{source.site, classBulk, source.name, source.detail}.subject()
	}
	return func(b *batch, s *session, bulk bool) []outgoing {
		parts := slices.Collect(slices.Chunk(b.body, s.room))
		messages := make([]outgoing, len(parts))
		next.first, next.parts = b.first, uint32(len(parts))
		var generation int
		var marks nats.Header
		if source.class == classDurable {
			var rollup bool
			// On such a server a rollup has importers read again, and a first one has little to clear.
			generation, rollup = history.add(b, !s.rollupSkips)
			marks = durableHeader(run, b.ends(), rollup)
		}
		for i, part := range parts {
			next.part = uint32(i)
			messages[i] = outgoing{subject: subject, header: marks, prefix: new(next), body: part}
			next.index++
			if source.class == classDurable {
				messages[i].subject = fmt.Sprintf("%s~%v~%d~%d", subject, b.last.instance, generation, i)
			} else if bulk {
				messages[i].subject = bulkSubject
			}
		}
		messages[len(messages)-1].samples = b.count
		return messages
	}
}

func durableHeader(run uint64, ended, rollup bool) nats.Header {
	h := nats.Header{headerRun: {strconv.FormatUint(run, 10)}}
	if ended {
		h.Set(headerEnded, "1")
	}
	if rollup {
		h.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	}
	return h
}

// rollups bound the history of large durable instances, which a stream can limit only by count.
// Such an instance alternates between two sets of subjects, and empties each as it turns to it.
// So a reader that lags a little misses nothing.
type rollups struct {
	written map[dds.Instance]int64
	// ended has the time of each end that no value has followed, and pruned that of the last search for old ones.
	ended  map[dds.Instance]time.Duration
	pruned time.Duration
}

func newRollups() *rollups {
	return &rollups{written: make(map[dds.Instance]int64), ended: make(map[dds.Instance]time.Duration)}
}

// add counts a batch. With clearFirst, an instance's first large value clears what an earlier run has left.
func (r *rollups) add(b *batch, clearFirst bool) (generation int, rollup bool) {
	r.prune(b.oldest)
	instance := b.last.instance
	before := r.written[instance]
	if len(b.body) <= bulkBytes && before == 0 {
		return 0, false
	}
	after := before + int64(min(len(b.body), rollupBytes))
	r.written[instance] = after
	delete(r.ended, instance)
	if b.ends() {
		r.ended[instance] = b.oldest
	}
	return int(1 - after/rollupBytes%2), before == 0 && clearFirst || before/rollupBytes != after/rollupBytes
}

// prune forgets the instances that ended long ago.
func (r *rollups) prune(now time.Duration) {
	if now-r.pruned < rememberTime {
		return
	}
	for instance, at := range r.ended {
		if at <= r.pruned {
			delete(r.written, instance)
			delete(r.ended, instance)
		}
	}
	r.pruned = now
}
