//go:build interop

package main

import (
	"context"
	"iter"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/runtime/dds"
)

// totals counts events by kind, and reports those that are no more than a count.
type totals map[dds.EventKind]int64

var countedNames = map[dds.EventKind]string{
	dds.DeadlineMissed: "deadline-missed", dds.LivelinessLost: "liveliness-lost", dds.SampleLost: "sample-lost",
}

func (t totals) matches() int { return int(t[dds.Matched] - t[dds.Unmatched]) }

func (t totals) add(e dds.Event) {
	t[e.Kind] += e.Count
	if name, counted := countedNames[e.Kind]; counted {
		cli.Report("%s total=%d", name, t[e.Kind])
	}
	for _, mismatch := range e.Mismatches {
		cli.Report("incompatible policy=%d", mismatch.Policy)
	}
}

// reportWriter holds a match back until WaitMatched counts it, since only then is the reader sure to get the next sample.
func reportWriter(events iter.Seq2[dds.Event, error], waitMatched func(context.Context, int) error) {
	t := totals{}
	for e, err := range events {
		if err != nil {
			return // the endpoint has closed
		}
		t.add(e)
		switch count := t.matches(); e.Kind {
		case dds.Matched:
			go func() {
				if waitMatched(ctx, count) == nil {
					cli.Report("matched count=%d", count)
				}
			}()
		case dds.Unmatched:
			cli.Report("matched count=%d", count)
		}
	}
}

func reportReader(events iter.Seq2[dds.Event, error]) {
	t := totals{}
	lapsed := map[dds.GUID]bool{}
	for e, err := range events {
		if err != nil {
			return // the endpoint has closed
		}
		switch e.Kind {
		case dds.Matched, dds.Unmatched:
			t.add(e)
			delete(lapsed, e.Other)
			cli.Report("matched count=%d", t.matches())
		case dds.LivelinessLost:
			lapsed[e.Other] = true
		case dds.LivelinessRegained:
			delete(lapsed, e.Other)
		default:
			t.add(e)
			continue
		}
		cli.Report("liveliness alive=%d not-alive=%d", t.matches()-len(lapsed), len(lapsed))
	}
}
