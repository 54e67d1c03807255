package engine

import (
	"context"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Target is where a sample is decoded: Message, or in a reader that has no type, Payload.
type Target struct {
	Message cdr.Message
	Payload *[]byte
	Hash    *wire.KeyHash // may be nil
	Ends    *wire.Status  // may be nil
	// Fed, in a reader that is fed, takes the place of the others.
	Fed func(*history.Origin)

	recovers bool // a panic in the codec is an error
}

func (t *Target) value(payload []byte, dialect cdr.Dialect) error {
	if t.Message == nil {
		*t.Payload = append((*t.Payload)[:0], payload...)
		return nil
	}
	return t.decode(payload, dialect, false)
}

func (t *Target) decode(b []byte, dialect cdr.Dialect, key bool) (err error) {
	returned := !t.recovers
	defer recoverCodec(&returned, &err)
	if key {
		err = cdr.UnmarshalKey(b, t.Message)
	} else {
		err = dialect.Unmarshal(b, t.Message)
	}
	returned = true
	return err
}

func (t *Target) sample(s *history.Sample) error {
	if t.Fed != nil {
		t.Fed(s.Origin)
		return nil
	}
	if t.Hash != nil {
		*t.Hash = s.Instance.Hash
	}
	if t.Ends != nil {
		*t.Ends = s.Status & (wire.Disposed | wire.Unregistered)
		s.Valid = *t.Ends == 0
	}
	if s.Valid || t.Message == nil {
		return t.value(s.Payload.Contents(), s.Origin.Dialect)
	}
	return t.decode(s.Instance.Key, s.Origin.Dialect, true)
}

// Take waits for the oldest sample of an instance, or of all if that is nil.
func (r *Reader) Take(ctx context.Context, of *wire.KeyHash, into Target, s *history.Sample) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	took := func() bool {
		_, ok := r.take(of, into, s)
		return ok
	}
	if took() {
		return nil
	}
	if of != nil {
		defer r.leaveTakers(*of)
		return r.until(ctx, r.joinTakers(*of), took, nil)
	}
	err := r.until(ctx, &r.takers.ofAll, took, nil)
	if err != nil && !r.history.Empty() {
		r.takers.ofAll.wake(1) // this caller may have been woken for a sample
	}
	return err
}

// TryTake is like Take, but reports false where that would wait or fail.
func (r *Reader) TryTake(of *wire.KeyHash, into Target, s *history.Sample) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, ok := r.take(of, into, s)
	return ok
}

func (r *Reader) instance(of *wire.KeyHash) (i *history.Instance, ok bool) {
	if of == nil {
		return nil, true
	}
	i = r.history.Lookup(*of)
	return i, i != nil
}

// take decodes the oldest sample that can be decoded, and returns the size of its payload.
// It gives up the lock for a large one.
func (r *Reader) take(of *wire.KeyHash, into Target, s *history.Sample) (size int, ok bool) {
	for r.dequeue(of, s) {
		var err error
		size = len(s.Payload.Contents())
		if size <= lockedCopy {
			err = into.sample(s)
			r.history.Buffers.Put(s.Payload)
		} else {
			err = r.decodeUnlocked(into, s)
		}
		s.Payload = nil
		if err != nil || r.undecodable && s.Valid {
			r.noteDecoded(s.Origin.Writer, err)
		}
		if err == nil {
			return size, true
		}
	}
	return 0, false
}

// dequeue removes the oldest sample, and lets a writer that waits have the room.
func (r *Reader) dequeue(of *wire.KeyHash, s *history.Sample) bool {
	i, known := r.instance(of)
	held := r.history.Held().Samples
	took := known && r.history.Take(i, s, &r.engine.Clock)
	if freed := held - r.history.Held().Samples; freed > 0 && r.backlog.needsRoom() {
		var from *history.Instance // nil if expired samples of any instance have gone too
		if took && freed == 1 {
			from = s.Instance
		}
		now := r.engine.Now()
		if from == nil || len(r.backlog.forInstance) == 0 {
			r.backlog.progressAt = now // a large sample may need the room of many
		}
		r.fillRoom(from, now)
		r.publish(nil)
	}
	if r.takers.ready != nil && !r.closed {
		r.signalReady()
	}
	return took
}

func (r *Reader) decodeUnlocked(into Target, s *history.Sample) error {
	r.mu.Unlock()
	defer r.mu.Lock()
	defer buffer.Put(s.Payload)
	return into.sample(s)
}

// Read decodes each queued sample of an instance, or of all if that is nil, and leaves it
// queued. Both functions are called under the reader's lock.
func (r *Reader) Read(of *wire.KeyHash, next func() Target, decoded func(*history.Sample)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.instance(of); ok {
		r.history.Read(i, r.engine.Now(), func(s *history.Sample) {
			into := next()
			if into.sample(s) == nil { // one that fails is counted when it is taken
				decoded(s)
			}
		})
	}
}

// Lookup returns the state of an instance, if the reader knows it.
func (r *Reader) Lookup(hash wire.KeyHash) (state history.InstanceState, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := r.history.Lookup(hash); i != nil {
		return i.State()
	}
	return 0, false
}
