package bridge

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A framer makes the messages of a batch, for the main connection or the bulk one.
type framer func(b *batch, s *session, bulk bool) []outgoing

// binaryFramer makes the messages that other bridges read, for one run of the source at an address.
func binaryFramer(source address, writer dds.GUID, run uint64) framer {
	subject, next, history := source.subject(), header{writer: writer.Bytes(), run: run}, make(rollups)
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
			first := history[b.last.instance] == 0
			generation, rollup = history.add(b)
			// A rollup can make such a server's consumers skip this very value, and a first one has little to clear.
			rollup = rollup && (!first || !s.rollupSkips)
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
// So a reader that lags a little misses nothing. The map has the bytes that each has written.
type rollups map[dds.Instance]int64

func (r rollups) add(b *batch) (generation int, rollup bool) {
	before := r[b.last.instance]
	if len(b.body) <= bulkBytes && before == 0 {
		return 0, false
	}
	after := before + int64(min(len(b.body), rollupBytes))
	r[b.last.instance] = after
	return int(1 - after/rollupBytes%2), before == 0 || before/rollupBytes != after/rollupBytes
}
