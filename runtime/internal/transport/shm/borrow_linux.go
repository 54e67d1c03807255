package shm

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
)

// borrowed is a sender's chunk, mapped for reading. Its sender's mu guards it.
type borrowed struct {
	mapping
	sender   *sender
	slot     int
	buffers  int    // that refer to it
	due      uint32 // what tells the sender that we are done
	recalled bool   // it has left its slot, and the segment may be gone
}

// borrow maps the chunk whose file the sender has passed.
func (s *sender) borrow(slot int) error {
	if slot >= chunkSlots || slot < len(s.chunks) && s.chunks[slot] != nil {
		return errCorrupt
	}
	fd, err := 0, errors.New("the sender's socket is closed")
	s.link.Control(func(socket uintptr) { fd, err = receiveFile(int(socket)) })
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	// Only a few sizes are allowed, so that a peer cannot use up our addresses with odd ones.
	size := sealedSize(fd)
	if size < minChunk || size > maxChunk || size&(size-1) != 0 {
		return errors.New("the file is not a sealed chunk")
	}
	m, err := mapChunk(fd, int(size), unix.PROT_READ)
	if err != nil {
		return err
	}
	for len(s.chunks) <= slot {
		s.chunks = append(s.chunks, nil)
	}
	s.chunks[slot] = &borrowed{mapping: m, sender: s, slot: slot}
	return nil
}

// attachment returns the payload that the present record refers to, or nil if that makes no sense.
func (s *sender) attachment(reference []byte) *buffer.Buffer {
	slot, offset, length := binary.NativeEndian.Uint32(reference), binary.NativeEndian.Uint32(reference[4:]), binary.NativeEndian.Uint32(reference[8:])
	if slot >= uint32(len(s.chunks)) || s.chunks[slot] == nil {
		return nil
	}
	c := s.chunks[slot]
	if uint64(offset)+uint64(length) > uint64(len(c.memory)) {
		return nil
	}
	payload := buffer.Refer(c.memory[offset:][:length:length], c)
	s.mu.Lock()
	defer s.mu.Unlock()
	c.due = returnValue(s.serial)
	return payload
}

// recall empties a slot. Its chunk stays mapped for as long as buffers refer to it.
func (s *sender) recall(slot int) {
	if slot >= len(s.chunks) || s.chunks[slot] == nil {
		return
	}
	c := s.chunks[slot]
	s.chunks[slot] = nil
	s.mu.Lock()
	defer s.mu.Unlock()
	c.recalled = true
	if c.buffers == 0 {
		c.release()
	}
}

// Acquire implements buffer.Owner.
func (c *borrowed) Acquire() {
	c.sender.mu.Lock()
	defer c.sender.mu.Unlock()
	c.buffers++
}

// Release implements buffer.Owner.
func (c *borrowed) Release() {
	c.sender.mu.Lock()
	defer c.sender.mu.Unlock()
	c.buffers--
	switch {
	case c.buffers > 0:
	case c.recalled:
		c.release()
	default:
		c.sender.segment.word(returnedWord(c.slot)).Store(c.due)
	}
}
