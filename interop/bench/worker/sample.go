//go:build interop

package main

import (
	"encoding/binary"
	"time"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/runtime/dds"
)

const (
	page    = 4096
	large   = 64 << 10
	stampAt = 4 // where in its baggage a node's sample has its time
)

// source writes one value again and again.
type source[T any] struct {
	value    *T
	seq, key *uint32
	baggage  *[]byte
	size     int // of the baggage
	loaned   bool
	stamped  bool
}

func (w *worker[T, P]) newSource(v *T, size int) *source[T] {
	s := &source[T]{value: v, size: size, loaned: w.loans}
	s.seq, s.key, s.baggage = P(v).Members()
	*s.baggage = make([]byte, size)
	return s
}

// send fills the value and writes it.
func (s *source[T]) send(w *dds.Writer[T], key, seq uint32) {
	*s.key, *s.seq = key, seq
	if s.loaned {
		cli.Check(dds.WriteLoaned(ctx, w, s.value, s.baggage, s.size, s.fill))
		return
	}
	_ = s.fill() // it cannot fail
	cli.Check(w.Write(ctx, s.value))
}

// fill sets every byte of the baggage, as a sensor would, and marks each page with the sequence number.
func (s *source[T]) fill() error {
	var began int64
	if s.stamped {
		began = time.Now().UnixNano()
	}
	baggage := *s.baggage
	clear(baggage)
	for at := 0; at < len(baggage); at += page {
		baggage[at] = byte(*s.seq)
	}
	if s.stamped {
		binary.NativeEndian.PutUint64(baggage[stampAt:], uint64(began))
	}
	return nil
}

func intact(baggage []byte, seq uint32, size int) bool {
	ok := len(baggage) == size
	for at := 0; at < len(baggage); at += page {
		ok = ok && baggage[at] == byte(seq)
	}
	return ok
}
