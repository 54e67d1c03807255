package engine

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/receive"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Outgoing is a change to be written.
type Outgoing struct {
	// Message is the value, or with a Status, a value that has the key.
	Message cdr.Message
	// Payload and Hash stand in for Message in a writer that has no type. Given both
	// a Message and a Payload, a writer takes only the key from the Message.
	Payload []byte
	Hash    wire.KeyHash
	// Loan, unless zero, may hold one of the Message's sequences.
	Loan Loan

	// Attributes gets its Seq from Write. A zero Timestamp means now.
	wire.Attributes
}

// encodes reports whether the payload is yet to be made from a value.
func (o *Outgoing) encodes() bool { return o.Message != nil && o.Status == 0 && o.Payload == nil }

// Write adds a change to the history, waiting for room if need be, and sends it, unless it
// closely follows others.
func (w *Writer) Write(ctx context.Context, o *Outgoing) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	size := len(o.Payload)
	if o.encodes() {
		size = w.config.Format.Size(o.Message)
	}
	var payload *buffer.Buffer
	if size > min(lockedCopy, w.maxSampleSize) {
		var err error
		payload, err = w.encodeLarge(o, size)
		if err != nil {
			return err
		}
	}
	if w.stored != nil {
		return w.writeStored(ctx, o, payload, size)
	}
	streamed, loop, err := w.write(ctx, o, payload, size)
	// A caller that streams collects its own acknowledgements, which keeps the window open
	// with no other goroutine awake.
	if loop != nil && w.id.IsUser() {
		loop.Poll(streamed)
	}
	return err
}

// encodeLarge encodes with no lock held. size is exact for a raw payload, and an upper bound for a value.
func (w *Writer) encodeLarge(o *Outgoing, size int) (*buffer.Buffer, error) {
	if o.Loan.payload != nil && o.encodes() {
		return w.encodeLoaned(o)
	}
	if size > w.maxSampleSize && o.encodes() {
		// The value may yet fit. It is encoded as far as the limit, and nothing that passes that is copied.
		encoded, err := w.config.Format.AppendWithin(nil, o.Message, uint32(w.maxSampleSize))
		if errors.Is(err, cdr.ErrLimit) {
			return nil, w.tooLarge(size)
		}
		if err != nil {
			return nil, err
		}
		o, size = &Outgoing{Payload: encoded}, len(encoded)
	}
	if size > w.maxSampleSize {
		return nil, w.tooLarge(size)
	}
	payload := w.allocate(size)
	if err := w.encode(payload, o); err != nil {
		buffer.Put(payload)
		return nil, err
	}
	return payload, nil
}

// allocate returns a buffer for a large payload: in shared memory, if readers can take it from there.
func (w *Writer) allocate(size int) *buffer.Buffer {
	w.mu.Lock()
	held, pending := w.history.Held()
	shares := w.sharesMemory && held.Samples-pending.Samples < maxRetainedShared
	w.mu.Unlock()
	if shares {
		if b := w.engine.Conn.Allocate(size); b != nil {
			return b
		}
	}
	return buffer.Get(size)
}

func (w *Writer) tooLarge(size int) error {
	err := fmt.Errorf("%w: about %d bytes, and the limit is %d (Config.Limits.SampleSize)", ErrTooLarge, size, w.maxSampleSize)
	if w.Drops.Add(rtps.DropTooLarge, 1) && w.config.Monitor != nil {
		w.config.Monitor.FirstDrop(w.GUID(), rtps.DropTooLarge, err)
	}
	return err
}

func (w *Writer) encode(payload *buffer.Buffer, o *Outgoing) (err error) {
	if o.encodes() {
		payload.Bytes, err = w.config.Format.Append(payload.Bytes[:0], o.Message)
	} else {
		payload.Bytes = append(payload.Bytes[:0], o.Payload...)
	}
	if err == nil && len(payload.Bytes) > w.maxSampleSize {
		return w.tooLarge(len(payload.Bytes))
	}
	return err
}

// encodeKey writes the key in both layouts, unless they agree, and returns where the second begins.
func (w *Writer) encodeKey(payload *buffer.Buffer, m cdr.Message) (bareAt int, err error) {
	b, err := w.config.Format.AppendKeyPayload(payload.Bytes[:0], m, cdr.DeclaredKeys)
	bareAt = len(b)
	if err == nil {
		b, err = w.config.Format.AppendKeyPayload(b, m, cdr.BareKeys)
	}
	payload.Bytes = b
	if err == nil && bytes.Equal(b[:bareAt], b[bareAt:]) {
		payload.Bytes, bareAt = b[:bareAt], 0
	}
	return bareAt, err
}

// write returns the time if it sent a batch of a stream, and where acknowledgements arrive.
func (w *Writer) write(ctx context.Context, o *Outgoing, payload *buffer.Buffer, size int) (streamed clock.Time, from *receive.Loop, err error) {
	w.mu.Lock()
	defer w.mu.Unlock() // the codec may panic
	if payload == nil {
		payload = w.history.Buffers.Get(size)
		err = w.encode(payload, o)
	}
	var i *history.Written
	if err == nil {
		i, err = w.admit(ctx, o, len(payload.Bytes))
	}
	now := w.batch.now(&w.engine.Clock)
	if err == nil {
		size, err = w.add(i, o, payload, now)
	}
	if err != nil {
		w.history.Buffers.Put(payload)
		return 0, nil, err
	}
	w.assert(now)
	if o.Directed() && w.id.IsUser() {
		w.engine.loops.ExpectCall()
	}
	if w.id.IsUser() && w.gather(size, payload.Owner() != nil, now) {
		return 0, nil, nil
	}
	w.transmit(now)
	w.batch.active = w.engine.Now()
	if w.batch.streaming(w.batch.active) {
		return w.batch.active, w.loop, nil
	}
	return 0, nil, nil
}

// add puts a change of an instance, nil if new, in the history, and returns its size.
func (w *Writer) add(i *history.Written, o *Outgoing, payload *buffer.Buffer, now clock.Time) (size int, err error) {
	status, bareAt := o.Status, 0
	if status != 0 && o.Message != nil {
		bareAt, err = w.encodeKey(payload, o.Message)
		if err != nil {
			return 0, err
		}
	} else if status != 0 && len(o.Payload) == 0 && !w.id.IsKeyed() {
		payload.Bytes = append(payload.Bytes, 0, 1, 0, 0) // an empty key: with no hash, peers need one
	}
	// An instance that is unregistered and not known was disposed, and freed since.
	if status&wire.Unregistered != 0 && !w.config.QoS.NoAutoDispose && i != nil {
		status |= wire.Disposed
	}
	if len(w.forms.inUse) != 0 && o.encodes() {
		w.addVariants(payload, o.Message)
	}
	if i == nil {
		hash := o.Hash
		if o.Message != nil && w.hideKeys {
			hash = md5.Sum(w.key)
		} else if o.Message != nil {
			hash = o.Message.CDRType().HashKey(w.key)
		}
		i = w.history.Register(w.key, hash)
		i.Unhashed = o.Message == nil && hash == wire.KeyHash{}
		w.wroteUnhashed = w.wroteUnhashed || i.Unhashed && w.id.IsKeyed()
	}
	a := o.Attributes
	a.Status = status
	if a.Timestamp == 0 {
		a.Timestamp = w.stamp(i, now)
	}
	c := w.history.Add(i, payload, a, now)
	o.Seq, c.BareKeyAt = c.Seq, uint32(bareAt)
	size = len(payload.Bytes)
	if status == 0 {
		w.total.add(size)
	} else {
		w.machine.NoteEnd(c, now)
	}
	return size, nil
}

// stamp returns the source time of a change that was given none. Where readers order by it,
// it is not before the instance's earlier changes, to which it would lose.
func (w *Writer) stamp(i *history.Written, now clock.Time) wire.Timestamp {
	if w.config.QoS.DestinationOrder == qos.BySource {
		return max(w.timestamp(now), i.Latest())
	}
	return w.timestamp(now)
}

// lookup returns the instance of a change, nil if new, and leaves its key in w.key.
func (w *Writer) lookup(o *Outgoing) (i *history.Written, err error) {
	w.key = w.key[:0]
	switch {
	case !w.id.IsKeyed():
	case o.Message == nil:
		w.key = append(w.key, o.Hash[:]...)
	default:
		w.key, err = cdr.AppendKey(w.key, o.Message)
		if err != nil {
			return nil, err
		}
	}
	return w.history.Lookup(w.key), nil
}

// fits is lookup, and says too which limit, if any, keeps the change out.
func (w *Writer) fits(o *Outgoing, size int) (*history.Written, history.Refusal, error) {
	i, err := w.lookup(o)
	switch {
	case w.closing:
		return nil, history.Admitted, ErrClosed
	case w.denied != nil:
		return nil, history.Admitted, w.denied
	case err != nil:
		return nil, history.Admitted, err
	case o.Directed() && w.id.IsUser() && !w.machine.Has(o.Extras.For[0]):
		return nil, history.Admitted, fmt.Errorf("%w: %v", ErrUnknownReader, o.Extras.For[0])
	case o.Status == wire.Unregistered && i == nil && (w.history.MayHaveFreed() || w.wroteUnhashed):
		return nil, history.Admitted, nil
	case o.Status != 0 && len(o.Payload) != 0 && o.Hash == wire.KeyHash{} && w.id.IsKeyed():
		return i, w.history.Room(i, size), nil // the zero instance stands for every key
	case o.Status == wire.Unregistered && (i == nil || i.Status()&wire.Unregistered != 0):
		return nil, history.Admitted, ErrUnknownInstance
	case o.Status != 0 && i != nil && o.Status&^i.Status() != 0:
		return i, history.Admitted, nil // ending an instance is how room is made
	}
	return i, w.history.Room(i, size), nil
}

var limitNames = [...]string{
	history.TooManySamples: "Samples", history.TooManyBytes: "Bytes",
	history.TooManyInstances: "Instances", history.TooManySamplesOfInstance: "SamplesPerInstance",
}

// discardDelivered keeps a reader that is silent from filling the history with changes for others, which
// would otherwise stay behind its own until its lease ends.
func (w *Writer) discardDelivered(o *Outgoing, i *history.Written) {
	if o.Directed() && i != nil && w.history.Discard(i, w.machine.Delivered) {
		w.waiters.wakeAll()
	}
}

// admit waits until a change fits, and returns its instance, nil if new.
func (w *Writer) admit(ctx context.Context, o *Outgoing, size int) (*history.Written, error) {
	i, refusal, err := w.fits(o, size)
	if refusal != history.Admitted {
		w.endGrace()
		w.discardDelivered(o, i)
		i, refusal, err = w.makeRoom(o, size)
	}
	if refusal == history.Admitted {
		return i, err
	}
	if limit := w.config.QoS.MaxBlockingTime; limit != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	waitErr := w.untilAcked(ctx, func() bool {
		i, refusal, err = w.makeRoom(o, size)
		_, pending := w.history.Held()
		return refusal == history.Admitted || pending.Samples == 0 && !w.history.Expiring()
	})
	switch {
	case errors.Is(waitErr, ErrClosed):
		return nil, waitErr
	case waitErr != nil:
		return nil, fmt.Errorf("%w (Limits.%s), and readers have not made room: %w", ErrFull, limitNames[refusal], waitErr)
	case refusal != history.Admitted:
		return nil, fmt.Errorf("%w (Limits.%s), and no acknowledgement can make room", ErrFull, limitNames[refusal])
	}
	return i, err
}
