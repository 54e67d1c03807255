// Package waiting waits for the other end of a command, and tells the user what is missing.
package waiting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/dds"
)

// noteAfter is how long a wait goes on before the user hears of it.
const noteAfter = 2 * time.Second

// A Limit is how long a command waits. A Time of zero is for ever.
type Limit struct {
	Time time.Duration
	Note shown.Note
}

// Context returns a context that ends at the limit.
func (l Limit) Context(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.Time > 0 {
		return context.WithTimeout(ctx, l.Time)
	}
	return context.WithCancel(ctx)
}

// Await calls wait until it succeeds or the limit has passed. The error of
// a wait that runs out says what is missing, and the user hears of it early.
func (l Limit) Await(ctx context.Context, wait func(context.Context) error) error {
	ctx, cancel := l.Context(ctx)
	defer cancel()
	if l.Time == 0 || l.Time > 3*noteAfter {
		early, cancel := context.WithTimeout(ctx, noteAfter)
		defer cancel()
		err := wait(early)
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		l.Note("still waiting: %s", Reason(err))
	}
	err := wait(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return exit.Errorf(exit.Timeout, "gave up after %v: %s", l.Time, Reason(err))
	}
	return err
}

// Missing adds to the error that ended a wait what that wait was lacking.
type Missing struct {
	Err    error
	Reason string
}

func (e Missing) Error() string { return e.Err.Error() }
func (e Missing) Unwrap() error { return e.Err }

// Reason says what a wait that ran out was lacking, without what only Go programmers care for.
func Reason(err error) string {
	const unanswered = "the other end has not answered"
	if e, ok := errors.AsType[Missing](err); ok {
		return e.Reason
	}
	if e, ok := errors.AsType[*dds.TimeoutError](err); ok {
		return fmt.Sprintf("no %s of %q: %s", e.Awaited, e.Topic, cmp.Or(e.Reason(), unanswered))
	}
	return unanswered
}
