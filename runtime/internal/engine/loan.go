package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Loan is memory for a value's large sequence, with room on both sides for the rest of its payload.
type Loan struct {
	payload *buffer.Buffer
	room    int // before the sequence
}

// Lend returns size bytes for a sequence that m is yet to get. The loan's Return must follow.
func (w *Writer) Lend(m cdr.Message, size int64) ([]byte, Loan, error) {
	rest := w.config.Format.Size(m) + loanSlack
	if size > int64(w.maxSampleSize) || size+2*int64(rest) > buffer.MaxSize {
		return nil, Loan{}, w.tooLarge(int(min(size+int64(rest), buffer.MaxSize)))
	}
	payload := buffer.Divisible(w.allocate(int(size) + 2*rest))
	// A buffer's capacity ends on a cache line, and the sequence should start on one.
	const cacheLine = 64
	room := rest - (rest-cap(payload.Bytes))&(cacheLine-1)
	return payload.Bytes[room:][:size:size], Loan{payload, room}, nil
}

// Return ends a loan, whether or not it was written.
func (l Loan) Return() { buffer.Put(l.payload) }

// encodeLoaned builds the payload around the loan.
func (w *Writer) encodeLoaned(o *Outgoing) (*buffer.Buffer, error) {
	l := o.Loan
	encoded, err := w.config.Format.AppendAround(l.payload.Bytes, uint32(l.room), o.Message)
	if err != nil {
		return nil, err
	}
	if len(encoded) > w.maxSampleSize {
		return nil, w.tooLarge(len(encoded))
	}
	return buffer.Refer(encoded, l.payload.Owner()), nil
}
