package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/runtime/dds"
)

const unanswered = "the other end has not answered"

// noTopic is the error of a wait for a topic that ended.
type noTopic struct {
	error
	reason string
}

func (e noTopic) Unwrap() error { return e.error }

// reason says what a wait that ran out was lacking, without what only Go programmers care for.
func reason(err error) string {
	if e, ok := errors.AsType[noTopic](err); ok {
		return e.reason
	}
	if e, ok := errors.AsType[*dds.TimeoutError](err); ok {
		return fmt.Sprintf("no %s of %q: %s", e.Awaited, e.Topic, cmp.Or(e.Reason(), unanswered))
	}
	if errors.Is(err, perf.ErrSilent) {
		return perf.ErrSilent.Error()
	}
	return unanswered
}
