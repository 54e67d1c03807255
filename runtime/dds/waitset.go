package dds

import (
	"context"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/engine"
)

// AnyReader is a [Reader] of any type. Programs cannot implement it, since it leads to the reader's history.
type AnyReader interface {
	Topic() string
	untyped() *reader
}

func (r *Reader[T]) untyped() *reader { return r.reader }

// A WaitSet waits for samples at any of many readers, at a cost that does not grow with their number.
// For a few readers, or beside other channels, use [Reader.Ready].
type WaitSet struct {
	participant *Participant
	core        *engine.WaitSet
}

// NewWaitSet returns an empty set for readers of p. It lasts as long as p, so make one and keep it.
func NewWaitSet(p *Participant) *WaitSet { return &WaitSet{p, p.engine.NewWaitSet()} }

// Add has Wait return id when r has samples. A reader can be in one set, and leaves it by closing.
func (s *WaitSet) Add(r AnyReader, id int) error {
	var err error
	switch reader := r.untyped(); {
	case reader.participant != s.participant:
		err = errors.New("it belongs to another participant")
	case !s.core.Add(reader.core, id):
		err = errors.New("it is in one already")
	}
	return r.untyped().fail("adding to a wait set the reader of", err)
}

// Wait returns the id of a reader that has samples. Follow it with TryTake: a reader that has more
// is then returned again, after the others. Wait fails when ctx ends or the participant closes.
func (s *WaitSet) Wait(ctx context.Context) (id int, err error) {
	id, err = s.core.Wait(ctx)
	if err != nil {
		return 0, fmt.Errorf("dds: waiting for samples: %w", err)
	}
	return id, nil
}
