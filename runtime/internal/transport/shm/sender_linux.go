package shm

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/poller"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// sender is the receiving end of a link. Its place in the segment is kept privately.
type sender struct {
	segment segment
	link    *poller.File // its socket
	removed chan struct{}
	ended   atomic.Bool  // its socket has closed
	watched atomic.Int32 // at, for Wait to read

	at, end          int // of the next record, and of its block
	serial, released uint32
	chunks           []*borrowed // by slot

	mu sync.Mutex // for its chunks, which are released on any goroutine
}

func (s *sender) pending() bool {
	return s.segment.word(int(s.watched.Load())).Load() != 0 || s.ended.Load()
}

func (s *sender) moveTo(block int) { s.at, s.end = blockStart(block), blockStart(block+1) }

// drainer reads segments.
type drainer struct {
	copyAll  bool
	private  []byte // its copy of a datagram
	attached *buffer.Buffer
}

// Attached returns the payload that came with the datagram which Poll is passing on, or nil.
func (d *drainer) Attached() *buffer.Buffer { return d.attached }

// drain returns how many records it read.
func (d *drainer) drain(s *sender, receive func([]byte, wire.Locator)) (count int, err error) {
	for total := 0; count < drainRecords && total < drainBytes; count++ {
		tag := s.segment.word(s.at).Load()
		if tag == 0 {
			break
		}
		value := int(tag & tagValue)
		switch kind := tag &^ tagValue; {
		case binary.NativeEndian.Uint32(s.segment[s.at+4:]) != s.serial:
			return count, errCorrupt
		case kind == tagDatagram && value <= MaxDatagram && s.at+recordSize(value) < s.end:
			s.segment.word(s.at + recordSize(value)).Load() // the next tag is fetched along with the datagram
			datagram := s.segment[s.at+recordHeader:][:value:value]
			if value < inPlace || d.copyAll {
				d.private = append(d.private[:0], datagram...)
				datagram = d.private[:value:value]
			}
			receive(datagram, wire.Locator{Kind: LocatorKind})
			s.at += recordSize(value)
			total += value
		case kind == tagAttached && value >= referenceSize && value <= MaxDatagram && s.at+recordSize(value) < s.end:
			d.private = append(d.private[:0], s.segment[s.at+recordHeader:][:value]...)
			d.attached = s.attachment(d.private)
			if d.attached == nil {
				return count, errCorrupt
			}
			receive(d.private[referenceSize:value:value], wire.Locator{Kind: LocatorKind})
			s.at += recordSize(value)
			total += len(d.attached.Bytes)
			buffer.Put(d.attached)
			d.attached = nil
		case kind == tagMap && !d.copyAll && s.at+recordSize(0) < s.end:
			if err := s.borrow(value); err != nil {
				return count, err
			}
			s.at += recordSize(0)
		case kind == tagUnmap && s.at+recordSize(0) < s.end:
			s.recall(value)
			s.at += recordSize(0)
		case kind == tagJump && value < blocks:
			s.moveTo(value)
			s.releaseBlock()
		default:
			return count, errCorrupt
		}
		s.serial++
	}
	s.watched.Store(int32(s.at))
	s.segment.word(consumedWord).Store(s.serial)
	if s.serial == uint32(count) && count > 0 && !d.copyAll {
		s.segment.word(takesChunksWord).Store(takesChunks)
	}
	return count, nil
}

func (s *sender) releaseBlock() {
	s.watched.Store(int32(s.at)) // the old block may be rewritten from here on
	s.released++
	released, waiting := s.segment.word(releasedWord), s.segment.word(waitingWord)
	released.Store(s.released)
	if waiting.Load() != 0 {
		waiting.Store(0)
		wake(released)
	}
}
