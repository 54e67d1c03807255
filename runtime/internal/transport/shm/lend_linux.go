package shm

import (
	"encoding/binary"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
)

// Offer reports whether a payload can be attached to a datagram. It must lie in a Pool, and the
// receiver must take chunks. If that does not have this one yet, it is passed.
func (o *Outbox) Offer(payload *buffer.Buffer) bool {
	c, pooled := payload.Owner().(*chunk)
	if !pooled || o.segment.word(takesChunksWord).Load() != takesChunks {
		return false
	}
	if _, ok := c.offsetOf(payload.Bytes); !ok {
		return false // it outgrew its chunk
	}
	// Room comes first, since a file that is passed must be followed by its record.
	if answered, _ := o.Answered(); !answered || o.reserve(0) != nil {
		return false
	}
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.age = 0
	return !c.retired && (o.loanOf(c) >= 0 || o.lend(c))
}

// loanOf returns an index of c.loans, or a negative number. The pool's lock is held.
func (o *Outbox) loanOf(c *chunk) int {
	return slices.IndexFunc(c.loans, func(l loan) bool { return l.outbox == o })
}

// lend has the receiver map a chunk. The pool's lock is held.
func (o *Outbox) lend(c *chunk) bool {
	slot := slices.Index(o.lent, nil)
	if slot < 0 {
		slot = len(o.lent)
	}
	if slot == chunkSlots || passFile(o.socket, c.fd) != nil {
		return false
	}
	if slot == len(o.lent) {
		o.lent = append(o.lent, nil)
	}
	o.lent[slot] = c
	c.loans = append(c.loans, loan{outbox: o, slot: slot})
	o.publish(tagMap|uint32(slot), o.at+recordSize(0))
	return true
}

// Attach sends a datagram, and with it where a payload lies that Offer has accepted.
func (o *Outbox) Attach(datagram []byte, payload *buffer.Buffer) error {
	length := referenceSize + len(datagram)
	if err := o.reserve(length); err != nil {
		return err
	}
	c := payload.Owner().(*chunk)
	slot, ok := o.noteDue(c)
	if !ok {
		return ErrFull
	}
	offset, _ := c.offsetOf(payload.Bytes)
	record := o.segment[o.at+recordHeader:]
	binary.NativeEndian.PutUint32(record, uint32(slot))
	binary.NativeEndian.PutUint32(record[4:], uint32(offset))
	binary.NativeEndian.PutUint32(record[8:], uint32(len(payload.Bytes)))
	copy(record[referenceSize:], datagram)
	return o.send(tagAttached|uint32(length), length)
}

// noteDue counts a chunk as held for the next record. It fails if the loan has ended since Offer.
func (o *Outbox) noteDue(c *chunk) (slot int, ok bool) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	i := o.loanOf(c)
	if i < 0 {
		return 0, false
	}
	c.loans[i].due = returnValue(o.serial)
	return c.loans[i].slot, true
}

// recall has the receiver unmap the chunks that are retired.
func (o *Outbox) recall() error {
	for slot, c := range o.lent {
		if c == nil || !c.isRetired() {
			continue
		}
		if err := o.reserve(0); err != nil {
			return err
		}
		o.endLoan(slot)
		if err := o.send(tagUnmap|uint32(slot), 0); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(o.lent, func(c *chunk) bool { return c != nil }) {
		o.lent = nil
	}
	return nil
}

func (c *chunk) isRetired() bool {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	return c.retired
}

// endLoan retires a chunk that the receiver may still be reading, since we will not hear when it is done.
func (o *Outbox) endLoan(slot int) {
	c := o.lent[slot]
	if c == nil {
		return
	}
	o.lent[slot] = nil
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	i := o.loanOf(c)
	if c.loans[i].outstanding() {
		c.retire()
	}
	c.loans = slices.Delete(c.loans, i, i+1)
}
