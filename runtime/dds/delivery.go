package dds

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/engine"
)

// ErrUndelivered reports samples that a reliable reader may never get: it had not acknowledged
// them when it was lost or given up on, or when their writer closed, or they were written while
// it was away. The error holds an [UndeliveredError] for each such reader.
var ErrUndelivered = errors.New("not acknowledged")

// An UndeliveredError says which reader missed how much. It is [ErrUndelivered].
type UndeliveredError struct {
	// Reader is zero for the sum of all past the first 1,024.
	Reader GUID
	// Count includes disposes, and samples that arrived but whose acknowledgement did not.
	Count int64
}

func (e *UndeliveredError) Error() string {
	return fmt.Sprintf("reader %v: %s %v", e.Reader, counted(int(min(e.Count, 1<<30)), "sample"), ErrUndelivered)
}

func (e *UndeliveredError) Unwrap() error { return ErrUndelivered }

// undeliveredError is nil if nothing is undelivered. The occasion ends each reader's message.
func undeliveredError(u engine.Undelivered, occasion string) error {
	var errs []error
	for _, reader := range u.Readers() {
		errs = append(errs, fmt.Errorf("%w %s", &UndeliveredError{guidOf(reader), u[reader]}, occasion))
	}
	return errors.Join(errs...)
}

func (w *writer) takeUndelivered() error {
	if u := w.core.TakeUndelivered(); len(u) != 0 {
		return undeliveredError(u, "when it was lost, or written while it was away")
	}
	return nil
}

func (w *writer) WaitAcked(ctx context.Context) error {
	err := w.explainUnacked(w.core.WaitAcked(ctx))
	if undelivered := w.takeUndelivered(); undelivered != nil {
		err = errors.Join(err, undelivered)
	}
	return w.fail("waiting for acknowledgements on", err)
}

func (w *writer) Acked() bool { return w.core.Acked() }

func (w *writer) Close() error { return w.close(w.stop) }

// stop waits for the samples, and then for the disposes, within one Linger.
func (w *writer) stop() error {
	linger := w.participant.config.Linger
	deadline := time.Now().Add(linger)
	w.core.StopWrites()
	w.core.WaitStored()
	lacking := w.core.Linger(deadline)
	err := undeliveredError(lacking, fmt.Sprint("within ", max(linger, 0)))
	stored, storeErr := w.core.CloseStore() // its instances outlive it, and so are not disposed
	// A program that asks for no wait cannot expect the disposes to be acknowledged.
	if !stored && w.core.DisposeAll() && err == nil && linger > 0 {
		err = undeliveredError(w.core.Linger(deadline), fmt.Sprintf("within %v; they dispose the writer's instances", linger))
	}
	w.core.Close()
	return errors.Join(w.takeUndelivered(), err, storeErr)
}

// closeWriters closes writers side by side, so that their waits do not add up.
func closeWriters(writers []*writer) error {
	errs := make([]error, len(writers))
	var closing sync.WaitGroup
	for i, w := range writers {
		closing.Go(func() { errs[i] = w.Close() })
	}
	closing.Wait()
	return errors.Join(errs...)
}
