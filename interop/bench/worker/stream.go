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
	for firstKey := range w.threads {
		values := w.values()
		go func() {
			began := time.Now()
			for n, turn := uint32(0), 0; w.rate == 0 || int64(n) < w.count; n++ {
				if w.rate != 0 {
					time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(w.rate))))
				}
				if turn++; turn == len(values) {
					turn = 0
				}
				seq, key, _ := P(values[turn]).Members()
				for k := firstKey; k < w.keys; k += w.threads {
					*seq, *key = n, uint32(k)
					cli.Check(w.writers[k%w.topics].Write(ctx, values[turn]))
				}
			}
		}()
	}
}

// values returns what a flood writes in turn.
func (w *worker[T, P]) values() (values []*T) {
	payloads := cli.Option("payloads", "")
	if payloads == "" {
		return []*T{w.newValue()}
	}
	for payload := range strings.SplitSeq(payloads, ",") {
		v := new(T)
		cli.Check(cdr.Unmarshal(cli.Must(hex.DecodeString(payload)), P(v)))
		values = append(values, v)
	}
	return values
}

func (w *worker[T, P]) store() {
	w.join("Data", "")
	v := w.newValue()
	_, key, _ := P(v).Members()
	for k := range w.keys {
		*key = uint32(k)
		cli.Check(w.writers[0].Write(ctx, v))
	}
}

func (w *worker[T, P]) sink() {
	w.join("", "Data")
	w.receive(func(v *T) {
		seq, key, baggage := P(v).Members()
		next := &w.nextSeq[*key]
		if *next != 0 && *seq != *next || len(*baggage) != w.baggage {
			w.gaps.Add(1)
		}
		*next = *seq + 1
		if w.samples.Add(1) == w.count {
			announce("arrived")
		}
	})
}
