package bridge

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A record is one change, or one request or reply. It is encoded as its difference
// from the record before it in the batch, which takes a few bytes in a busy topic.
type record struct {
	kind     dds.ChangeKind
	sequence int64         // the writer's own number
	source   int64         // the source time, in Unix nanoseconds
	taken    time.Duration // when the exporter got it
	instance dds.Instance
	payload  []byte
}

// flagNewInstance says that a key hash follows. The other flags are the kind.
const flagNewInstance = 0x80

// maxSize is the most that append adds.
func (r *record) maxSize() int { return 1 + 4*binary.MaxVarintLen64 + len(r.instance) + len(r.payload) }

// append takes a zero previous record at the start of a batch.
func (r *record) append(b []byte, previous *record) []byte {
	if r.instance == previous.instance {
		b = append(b, byte(r.kind))
	} else {
		b = append(append(b, byte(r.kind)|flagNewInstance), r.instance[:]...)
	}
	b = binary.AppendVarint(b, r.sequence-previous.sequence)
	b = binary.AppendVarint(b, r.source-previous.source)
	b = binary.AppendVarint(b, int64(r.taken-previous.taken))
	b = binary.AppendVarint(b, int64(len(r.payload)))
	return append(b, r.payload...)
}

// parseNext turns r into the record after it, whose payload stays in b.
func (r *record) parseNext(b []byte) (rest []byte, err error) {
	flags, rest := b[0], b[1:]
	r.kind = dds.ChangeKind(flags &^ flagNewInstance)
	if r.kind > dds.KindDisposeAndUnregister {
		return nil, errMalformed
	}
	if flags&flagNewInstance != 0 {
		if len(rest) < len(r.instance) {
			return nil, errMalformed
		}
		r.instance, rest = dds.Instance(rest), rest[len(r.instance):]
	}
	var size int64
	for _, field := range [...]*int64{&r.sequence, &r.source, (*int64)(&r.taken), &size} {
		difference, n := binary.Varint(rest)
		if n <= 0 {
			return nil, errMalformed
		}
		*field += difference
		rest = rest[n:]
	}
	if size < 0 || size > int64(len(rest)) {
		return nil, errMalformed
	}
	r.payload = rest[:size]
	return rest[size:], nil
}

// records yields those of a batch's body, each valid until the next. It ends with the first error.
func records(body []byte) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		var r record
		for rest := body; len(rest) > 0; {
			var err error
			rest, err = r.parseNext(rest)
			if !yield(&r, err) {
				return
			}
		}
	}
}
