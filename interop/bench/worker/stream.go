//go:build interop

package main

import (
	"encoding/hex"
	"strings"
	"time"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Each key has its own sequence, its own topic and its own writing goroutine.

// flood writes without end, or with a rate, count samples of each key.
func (w *worker[T, P]) flood() {
	work := time.Duration(cli.Number("work", 0))
	for firstKey := range w.threads {
		values := w.values()
		go func() {
			began := time.Now()
			for n, turn := uint32(0), 0; w.rate == 0 || int64(n) < w.wanted; n++ {
				if w.rate != 0 {
					time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(w.rate))))
				}
				turn++
				if turn == len(values) {
					turn = 0
				}
				for k := firstKey; k < w.keys; k += w.threads {
					if work != 0 {
						for until := time.Since(began) + work; time.Since(began) < until; {
						}
					}
					values[turn].send(w.writers[k%w.topics], uint32(k), n)
				}
			}
		}()
	}
}

// values returns what a flood writes in turn.
func (w *worker[T, P]) values() (values []*source[T]) {
	payloads := cli.Option("payloads", "")
	if payloads == "" {
		return []*source[T]{w.newSource(new(T), w.baggage)}
	}
	for payload := range strings.SplitSeq(payloads, ",") {
		v := new(T)
		cli.Check(cdr.Unmarshal(cli.Must(hex.DecodeString(payload)), P(v)))
		values = append(values, w.newSource(v, w.baggage))
	}
	return values
}

func (w *worker[T, P]) store() {
	w.join("Data", "")
	s := w.newSource(new(T), w.baggage)
	for k := range w.keys {
		s.send(w.writers[0], uint32(k), 0)
	}
}

func (w *worker[T, P]) sink() {
	w.join("", "Data")
	w.receive(w.check)
}

func (w *worker[T, P]) check(v *T) {
	seq, key, baggage := P(v).Members()
	w.count(*seq, *key, intact(*baggage, *seq, w.baggage) || w.unmarked && len(*baggage) == w.baggage)
}

func (w *worker[T, P]) count(seq, key uint32, intact bool) {
	next := &w.nextSeq[key]
	if *next != 0 && seq != *next || !intact {
		w.gaps.Add(1)
	}
	*next = seq + 1
	if w.samples.Add(1) == w.wanted {
		announce("arrived")
	}
}
