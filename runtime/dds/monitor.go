package dds

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
)

// logPair logs a mismatch once.
func (e *endpoint) logPair(was, now discovery.Pair) {
	if now.Standing > discovery.Undecided && now.Reason != was.Reason {
		e.log.Warn("a writer and a reader do not match", "other", now.Other.Common().GUID, "reason", now.Reason)
	}
}

// explain adds the reasons for each mismatch to the error of a wait that timed out.
func (e *endpoint) explain(err error) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	var reasons []string
	e.participant.discovery.Do(func() {
		for pair := range e.local.Pairs() {
			if pair.Reason != "" {
				reasons = append(reasons, pair.Reason)
			}
		}
	})
	if len(reasons) == 0 {
		return err
	}
	return fmt.Errorf("%w: %s", err, strings.Join(reasons, "; "))
}

type writerMonitor struct{ writer *writer }

func (m *writerMonitor) pairChanged(was, now discovery.Pair) { m.writer.logPair(was, now) }
func (m *writerMonitor) DeadlineMissed(Instance)             {}
func (m *writerMonitor) LivelinessLost()                     {}

type readerMonitor struct{ reader *reader }

func (m *readerMonitor) pairChanged(was, now discovery.Pair)            { m.reader.logPair(was, now) }
func (m *readerMonitor) DeadlineMissed(Instance)                        {}
func (m *readerMonitor) LivelinessChanged(GUID, bool)                   {}
func (m *readerMonitor) SamplesLost(GUID, int64)                        {}
func (m *readerMonitor) SampleRejected(GUID, Instance, history.Refusal) {}

func (m *readerMonitor) FirstDrop(writer GUID, cause drops.Cause, detail error) {
	m.reader.log.Warn("a sample was dropped; more of the kind are only counted", "writer", writer, "counter", cause, "reason", detail)
}

func (m *readerMonitor) StaysFull() {
	m.reader.log.Warn("a reader stays full and holds its writers back; take its samples, or give it a keep-last history")
}
