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
	// Fed, in a reader that is fed, takes the place of the others.
	Fed func(*history.Origin)

	contained bool // a panic in the codec is an error
}

func (t *Target) value(payload []byte, dialect cdr.Dialect) error {
	if t.Message == nil {
		*t.Payload = append((*t.Payload)[:0], payload...)
		return nil
	}
	return t.decode(payload, dialect, false)
}

func (t *Target) decode(b []byte, dialect cdr.Dialect, key bool) (err error) {
	returned := !t.contained
	defer contain(&returned, &err)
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
	if r.take(of, into, s) {
		return nil
	}
	return r.until(ctx, func() bool { return r.take(of, into, s) }, nil)
}

// TryTake is like Take, but reports false where that would wait or fail.
func (r *Reader) TryTake(of *wire.KeyHash, into Target, s *history.Sample) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.take(of, into, s)
}

func (r *Reader) instance(of *wire.KeyHash) (i *history.Instance, ok bool) {
	if of == nil {
		return nil, true
	}
	i = r.history.Lookup(*of)
	return i, i != nil
}

// take decodes the oldest sample that can be decoded. It gives up the lock for a large one.
func (r *Reader) take(of *wire.KeyHash, into Target, s *history.Sample) bool {
	for {
		i, ok := r.instance(of)
		took := ok && r.history.Take(i, s, &r.engine.Clock)
		if len(r.blocked) != 0 {
			r.resume(r.engine.Now())
			if _, due := r.publish(); due {
				go r.serve()
			}
		}
		if !took {
			return false
		}
		if r.ready != nil {
			r.signalReady()
		}
		var err error
		if len(s.Payload.Contents()) <= lockedCopy {
			err = into.sample(s)
			r.history.Buffers.Put(s.Payload)
		} else {
			err = r.decodeUnlocked(into, s)
		}
		if s.Payload = nil; err == nil {
			return true
		}
		r.drop(s.Origin.Writer, DropUndecodable, 1, err)
	}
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
			if into := next(); into.sample(s) == nil { // one that fails is counted when it is taken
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
		return i.State(), true
	}
	return 0, false
}

// Ready returns a channel that holds a token while samples are queued, and is closed with the reader.
func (r *Reader) Ready() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ready == nil {
		if r.ready = make(chan struct{}, 1); r.closed {
			close(r.ready)
		} else {
			r.signalReady()
		}
	}
	return r.ready
}

// signalReady reports whether it may have woken a goroutine.
func (r *Reader) signalReady() bool {
	switch {
	case r.ready == nil:
	case r.history.Empty():
		select {
		case <-r.ready:
		default:
		}
	case len(r.ready) == 0:
		r.ready <- struct{}{}
		return true
	}
	return false
}
