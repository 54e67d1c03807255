package engine

import (
	"context"
	"slices"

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

	// InPlace leaves sequences in the payload, which lasts until a handler returns, or a taker calls Return.
	// Reset then zeroes the Message, before a key is decoded that would be written over them.
	InPlace bool
	Reset   func()

	recovers bool // a panic in the codec is an error
}

func (t *Target) value(payload []byte, dialect cdr.Dialect) error {
	switch {
	case t.Message != nil:
		return t.decode(payload, dialect, false)
	case t.InPlace:
		*t.Payload = slices.Clip(payload)
	default:
		*t.Payload = append((*t.Payload)[:0], payload...)
	}
	return nil
}

func (t *Target) decode(b []byte, dialect cdr.Dialect, key bool) (err error) {
	returned := !t.recovers
	defer recoverCodec(&returned, &err)
	switch {
	case key:
		if t.InPlace {
			t.Reset()
		}
		err = cdr.UnmarshalKey(b, t.Message)
	case t.InPlace:
		err = dialect.UnmarshalInPlace(b, t.Message)
	default:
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
		_, ok := r.take(of, &into, s)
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
	_, ok := r.take(of, &into, s)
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
func (r *Reader) take(of *wire.KeyHash, into *Target, s *history.Sample) (size int, ok bool) {
	for r.dequeue(of, s) {
		var err error
		size = len(s.Payload.Contents())
		if size <= lockedCopy {
			err = into.sample(s)
		} else {
			err = r.decodeUnlocked(into, s)
		}
		if err != nil || !into.InPlace {
			r.putBack(s)
		}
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
	if (r.takers.ready != nil || r.takers.member != nil) && !r.closed {
		r.signalReady()
	}
	return took
}

// Return gives back the payload of a sample that was taken in place.
func (r *Reader) Return(s *history.Sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.putBack(s)
}

func (r *Reader) putBack(s *history.Sample) {
	r.history.Buffers.Put(s.Payload)
	s.Payload = nil
}

func (r *Reader) decodeUnlocked(into *Target, s *history.Sample) error {
	r.mu.Unlock()
	returned := false
	defer func() {
		r.mu.Lock()
		if !returned { // the codec has panicked
			r.putBack(s)
		}
	}()
	err := into.sample(s)
	returned = true
	return err
}

// Read decodes the oldest queued samples of an instance, or of all if that is nil, up to a
// limit, and leaves them queued. It holds the lock only to list them.
func (r *Reader) Read(of *wire.KeyHash, limit int, next func(left int) Target, decoded func(*history.Sample)) {
	samples := r.list(of, limit)
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for i := range samples {
			r.putBack(&samples[i])
		}
	}()
	for i := range samples {
		into := next(len(samples) - i)
		if into.sample(&samples[i]) == nil { // one that fails is counted when it is taken
			decoded(&samples[i])
		}
	}
}

// list returns samples whose payloads are held until they are put back.
func (r *Reader) list(of *wire.KeyHash, limit int) []history.Sample {
	var samples []history.Sample
	if of == nil {
		samples = make([]history.Sample, 0, min(limit, r.Stats().Held.Samples))
		clear(samples[:cap(samples)]) // so that its pages do not fault under the lock
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.instance(of); ok {
		samples = r.history.Read(samples, i, limit, r.engine.Now())
	}
	return samples
}

// Current takes all that is queued, unless a handler will, and decodes the latest value of each
// instance that is alive. Both functions are called under the reader's lock.
func (r *Reader) Current(next func(left int) Target, decoded func(*history.Sample)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.KeepCurrent()
	var s history.Sample
	for r.calls.handler.Load() == nil && r.dequeue(nil, &s) {
		r.history.Buffers.Put(s.Payload)
	}
	r.history.Current(r.engine.Now(), func(s *history.Sample, left int) {
		into := next(left)
		err := into.sample(s)
		if err == nil {
			decoded(s)
		}
		if !s.Read && (err != nil || r.undecodable) {
			r.noteDecoded(s.Origin.Writer, err)
		}
	})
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
