package shm

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"time"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

var (
	errGone    = errors.New("the receiver has gone")
	errStalled = errors.New("the receiver has stopped reading")
)

// Outbox is the sending end of a link. It is for one goroutine at a time.
type Outbox struct {
	segment   segment
	socket    int
	bell      int    // the receiver's, or negative until it has come
	inProcess *Inbox // the receiver, if it is in this process

	at, end    int    // of the next record, and of its block
	serial     uint32 // records written
	inUse      uint64 // a bit for each block
	order      [blocks]uint8
	jumps      uint32 // order[jumps%blocks] is being filled
	released   uint32 // order[released%blocks] is being read
	waitBudget time.Duration
	lent       []*chunk // by slot, those that the receiver has mapped

	lastSerial, lastConsumed uint32 // at the previous Check
	stalls                   int
	burst                    int // counts down to discarding the blocks that a burst touched
}

// Dial offers a new segment to an Inbox. It does not block, and the Outbox is ready at once.
func Dial(a Address) (*Outbox, error) {
	socket, err := connect(a)
	if err != nil {
		return nil, err
	}
	s, file, err := createSegment()
	if err != nil {
		return nil, errors.Join(err, unix.Close(socket))
	}
	defer unix.Close(file)
	o := &Outbox{segment: s, socket: socket, bell: -1, at: blockStart(0), end: blockStart(1), inUse: 1, waitBudget: maxWaitBudget}
	if err := passFile(socket, file); err != nil {
		o.Close()
		return nil, err
	}
	if inbox, ok := inboxes.Load(a); ok {
		o.inProcess = inbox.(*Inbox)
	}
	return o, nil
}

// Write sends head and body as one datagram. After any error but ErrFull the link is broken.
func (o *Outbox) Write(head, body []byte) error {
	length := len(head) + len(body)
	if err := o.reserve(length); err != nil {
		return err
	}
	record := o.segment[o.at+recordHeader:]
	// The receiver is watching the first cache line, and would take it back between two writes. So it comes last.
	first := min(len(head), cacheLine-recordHeader)
	copy(record[first:], head[first:])
	copy(record[len(head):], body)
	copy(record, head[:first])
	return o.send(tagDatagram|uint32(length), length)
}

// reserve makes room for a record with length bytes.
func (o *Outbox) reserve(length int) error {
	if length > MaxDatagram {
		return unix.EMSGSIZE
	}
	if o.at+recordSize(length) >= o.end || o.end-o.at < blockSize-warmBytes && o.segment.word(releasedWord).Load() == o.jumps {
		if err := o.jump(); err != nil {
			return err
		}
	}
	o.clearTag(o.at + recordSize(length))
	return nil
}

// send publishes a record, and wakes the receiver if it sleeps.
func (o *Outbox) send(tag uint32, length int) error {
	o.publish(tag, o.at+recordSize(length))
	if asleep := o.segment.word(asleepWord); asleep.Load() != 0 {
		asleep.Store(0)
		return o.ring()
	}
	return nil
}

func (o *Outbox) clearTag(at int) { binary.NativeEndian.PutUint32(o.segment[at:], 0) }

// publish shows the receiver a record. The tag of the next has been cleared.
func (o *Outbox) publish(tag uint32, next int) {
	binary.NativeEndian.PutUint32(o.segment[o.at+4:], o.serial)
	o.segment.word(o.at).Store(tag)
	o.at = next
	o.serial++
}

func (o *Outbox) ring() error {
	if o.inProcess != nil {
		o.inProcess.wake()
		return nil
	}
	answered, err := o.Answered()
	if answered { // if not, the receiver has yet to look at the segment
		ringBell(o.bell)
	}
	return err
}

// jump moves to the lowest free block, waiting for one if need be.
func (o *Outbox) jump() error {
	for {
		if err := o.reclaim(); err != nil {
			return err
		}
		if o.inUse != 1<<blocks-1 {
			break
		}
		if o.waitBudget <= 0 {
			return ErrFull
		}
		start := time.Now()
		o.segment.word(waitingWord).Store(1)
		sleepOn(o.segment.word(releasedWord), o.released, o.waitBudget)
		o.waitBudget -= time.Since(start)
	}
	o.waitBudget = min(max(o.waitBudget, 0)+waitBudgetPerBlock, maxWaitBudget)
	block := bits.TrailingZeros64(^o.inUse)
	if block >= lightBlocks {
		o.burst = quietChecks
	}
	o.inUse |= 1 << block
	o.jumps++
	o.order[o.jumps%blocks] = uint8(block)
	o.clearTag(blockStart(block))
	o.publish(tagJump|uint32(block), blockStart(block))
	o.end = blockStart(block + 1)
	return nil
}

// reclaim frees the blocks that the receiver has left.
func (o *Outbox) reclaim() error {
	released := o.segment.word(releasedWord).Load()
	if released-o.released > o.jumps-o.released {
		return errCorrupt
	}
	for ; o.released != released; o.released++ {
		o.inUse &^= 1 << o.order[o.released%blocks]
	}
	return nil
}

// Started reports whether the receiver has begun to read.
func (o *Outbox) Started() bool { return o.segment.word(consumedWord).Load() != 0 }

// Answered reports whether the receiver has taken the segment. It fails if that was refused.
func (o *Outbox) Answered() (bool, error) {
	if o.bell >= 0 {
		return true, nil
	}
	bell, err := receiveFile(o.socket)
	if errors.Is(err, unix.EAGAIN) {
		return false, nil
	}
	if err != nil {
		return false, errGone
	}
	if err := claim(bell); err != nil {
		return false, err
	}
	o.bell = bell
	return true, nil
}

// Salvage passes on all that was written, unless the receiver has begun to read it. Only Close may follow.
func (o *Outbox) Salvage(each func(datagram []byte)) {
	if o.Started() {
		return
	}
	s, d := sender{segment: o.segment}, drainer{copyAll: true}
	s.moveTo(0)
	for s.serial < o.serial {
		count, err := d.drain(&s, func(datagram []byte, _ wire.Locator) { each(datagram) })
		if count == 0 || err != nil {
			return
		}
	}
}

// Check finds a receiver that has died or stopped, or has lost its place in a damaged
// segment. It is called about once a second after a Write, until it reports idle.
func (o *Outbox) Check() (idle bool, err error) {
	consumed := o.segment.word(consumedWord).Load()
	stalled := consumed == o.lastConsumed && consumed != o.lastSerial
	idle = consumed == o.serial && o.serial == o.lastSerial
	o.lastConsumed, o.lastSerial = consumed, o.serial
	if hungUp(o.socket) {
		return false, errGone
	}
	if stalled {
		o.stalls++
		if o.stalls >= stalledChecks {
			return false, errStalled
		}
		return false, o.ring()
	}
	o.stalls = 0
	if err := o.reclaim(); err != nil {
		return false, err
	}
	if err := o.recall(); err != nil && !errors.Is(err, ErrFull) {
		return false, err
	}
	if o.burst == 1 && o.released != o.jumps {
		return false, nil
	}
	if o.burst == 1 {
		current := int(o.order[o.jumps%blocks])
		o.segment.discard(lightBlocks, current)
		o.segment.discard(max(lightBlocks, current+1), blocks)
	}
	o.burst = max(o.burst-1, 0)
	return idle && o.burst == 0 && o.lent == nil, nil
}

// Close ends the link. The receiver still gets what was written.
func (o *Outbox) Close() {
	for slot := range o.lent {
		o.endLoan(slot)
	}
	o.segment.unmap()
	_ = unix.Close(o.socket) // nothing is buffered in it
	if o.bell >= 0 {
		_ = unix.Close(o.bell)
	}
}
