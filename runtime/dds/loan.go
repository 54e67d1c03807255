package dds

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// WriteLoaned is [Writer.Write] for a value whose large sequence is filled in place, so that it
// need not be copied. member points to that sequence in v.
//
// It sets the member to n elements of the writer's own memory, calls fill, and unless that fails,
// writes v. The elements hold old data, so fill must set them all, or shorten the member. It may
// change the rest of v too. Afterwards the member is nil, and its memory must not be used again.
func WriteLoaned[T any, E cdr.Number](ctx context.Context, w *Writer[T], v *T, member *[]E, n int, fill func() error) error {
	message := w.content(v).message
	if message == nil || member == nil || n < 0 {
		return w.writer.fail("writing", errors.New("a loan needs a value of a generated type, one of its sequences and a length"))
	}
	*member = nil
	memory, loan, err := w.writer.core.Lend(message, min(int64(n), 1<<32)*int64(binary.Size(E(0))))
	if err != nil {
		return w.writer.fail("writing", err)
	}
	defer func() {
		*member = nil
		loan.Return()
	}()
	*member = cdr.Numbers[E](memory, n)
	if err := fill(); err != nil {
		return err
	}
	if err := w.writer.core.Write(ctx, &engine.Outgoing{Message: message, Loan: loan}); err != nil {
		return w.writer.fail("writing", w.writer.explainUnacked(err))
	}
	return nil
}

// OnLoan is like [Reader.OnSample], but v's sequences of numbers are not copied. They lie in the
// sample as it arrived, which on one host is the writer's own memory. They are valid only during the
// call, and must only be read: a write to one can end the program with a fault.
func (r *Reader[T]) OnLoan(handle func(v *T, info SampleInfo)) { r.setHandler(handle, true) }

// TakeLoans is like [Reader.OnLoan], but calls handle on the caller's goroutine, so handle may take its time.
// It returns handle's first error, or else when ctx ends or the reader closes.
func (r *Reader[T]) TakeLoans(ctx context.Context, handle func(v *T, info *SampleInfo) error) error {
	v := new(T)
	return r.reader.takeLoans(ctx, r.targetInPlace(v), func(info *SampleInfo) error { return handle(v, info) })
}

func (r *reader) takeLoans(ctx context.Context, into engine.Target, handle func(*SampleInfo) error) error {
	var s history.Sample
	var info SampleInfo
	defer func() {
		if s.Payload != nil { // handle has panicked, and a chunk would stay mapped for good
			r.core.Return(&s)
		}
	}()
	for {
		if err := r.core.Take(ctx, nil, into, &s); err != nil {
			return r.fail("taking from", r.explain(err, 1))
		}
		info.set(&s)
		err := handle(&info)
		r.core.Return(&s)
		if err != nil {
			return err
		}
	}
}

func (r *Reader[T]) targetInPlace(v *T) engine.Target {
	into := r.target(v)
	into.InPlace, into.Reset = true, func() {
		var zero T
		*v = zero
		r.target(v) // which may prepare it
	}
	return into
}

func (r *Reader[T]) setHandler(handle func(v *T, info SampleInfo), inPlace bool) {
	if handle == nil {
		r.reader.core.SetHandler(nil)
		return
	}
	v := new(T)
	into := r.targetInPlace(v)
	into.InPlace = inPlace
	r.reader.core.SetHandler(&engine.Handler{Into: into, Call: func(s *history.Sample) {
		var info SampleInfo
		info.set(s)
		handle(v, info)
	}})
}
