package shm

// This file and mapping_linux.go hold the package's unsafe code and raw system calls.

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A segment is a page of shared words, then blocks. The sender fills a block with records
// and ends it with a jump to a free one. Unlike a plain ring, this keeps light traffic
// within a few pages, which are in the cache, while a burst has the whole segment.
//
// A record is a tag, its own serial number, and a datagram. The sender clears the next
// record's tag before it sets this one's, so the receiver watches only the tag.
const (
	blocks      = 64
	blockSize   = 132 << 10 // two of the longest records and a jump
	firstBlock  = 4 << 10
	segmentSize = firstBlock + blocks*blockSize

	recordHeader = 8
	cacheLine    = 64

	tagDatagram = 0xda << 24 // plus the length
	tagJump     = 0x1b << 24 // plus the block
	tagValue    = 1<<24 - 1

	// These are only for a receiver that has set takesChunksWord.
	tagMap      = 0xc1 << 24 // plus a slot, for the chunk whose file is next on the socket
	tagUnmap    = 0xc2 << 24 // plus the slot
	tagAttached = 0xc3 << 24 // plus the length of a reference and the datagram that follows it

	referenceSize = 12 // a slot, and the offset and length of a payload in its chunk
	chunkSlots    = 512
	takesChunks   = 0x6b6e6863
	// A chunk's size is a power of two within these.
	minChunk, maxChunk = 64 << 10, 128 << 20
)

// The offsets of the shared words, far enough apart not to be prefetched together.
const (
	asleepWord      = 128 * iota // the receiver wants the doorbell rung
	waitingWord                  // the sender wants waking when a block is released
	releasedWord                 // blocks that the receiver has left
	consumedWord                 // records that the receiver has read
	takesChunksWord              // the receiver sets it to takesChunks, once it has begun to read
	returnedWords                // one for each slot
)

func returnedWord(slot int) int { return returnedWords + 4*slot }

// returnValue is what a receiver puts in a slot's word when it is done with the payloads
// of all records up to one. It is never zero.
func returnValue(serial uint32) uint32 { return serial<<1 | 1 }

var errCorrupt = errors.New("the shared segment has been overwritten")

type segment []byte

func recordSize(length int) int { return (recordHeader + length + cacheLine - 1) &^ (cacheLine - 1) }
func blockStart(block int) int  { return firstBlock + block*blockSize }

func (s segment) word(offset int) *atomic.Uint32 {
	return (*atomic.Uint32)(unsafe.Pointer(&s[offset : offset+4][0]))
}

// createFile returns an anonymous file, which has yet to be sealed.
func createFile(name string, size int) (int, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return 0, os.NewSyscallError("memfd_create", err)
	}
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return 0, errors.Join(os.NewSyscallError("ftruncate", err), unix.Close(fd))
	}
	return fd, nil
}

// seal fixes a file's size, and adds any other seals.
func seal(fd, others int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, others|unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	return os.NewSyscallError("fcntl", err)
}

// sealedSize returns a file's size, or zero if its owner could make reading it fault.
func sealedSize(fd int) int64 {
	var file unix.Stat_t
	var system unix.Statfs_t
	seals, err := unix.FcntlInt(uintptr(fd), unix.F_GET_SEALS, 0)
	err = errors.Join(err, unix.Fstat(fd, &file), unix.Fstatfs(fd, &system))
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 || system.Type != unix.TMPFS_MAGIC {
		return 0
	}
	return file.Size
}

// createSegment returns a new segment and its file, which the caller closes.
func createSegment() (segment, int, error) {
	fd, err := createFile("zdds", segmentSize)
	if err != nil {
		return nil, 0, err
	}
	var s segment
	err = seal(fd, 0)
	if err == nil {
		s, err = mapSegment(fd)
	}
	if err != nil {
		return nil, 0, errors.Join(err, unix.Close(fd))
	}
	return s, fd, nil
}

func mapSegment(fd int) (segment, error) {
	if sealedSize(fd) != segmentSize {
		return nil, errors.New("the file is not a sealed segment")
	}
	s, err := unix.Mmap(fd, 0, segmentSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return s, os.NewSyscallError("mmap", err)
}

func (s segment) unmap() { _ = unix.Munmap(s) } // it cannot fail on a whole mapping

// discard gives the memory of some blocks back to the system, in both processes.
func (s segment) discard(from, to int) {
	page := os.Getpagesize()
	if start, end := (blockStart(from)+page-1)&^(page-1), blockStart(to)&^(page-1); start < end {
		_ = unix.Madvise(s[start:end], unix.MADV_REMOVE) // at worst the memory stays
	}
}

const futexWait, futexWake = 0, 1

// sleepOn waits until the word is woken or does not hold value, or for at most limit.
func sleepOn(word *atomic.Uint32, value uint32, limit time.Duration) {
	timeout := unix.NsecToTimespec(int64(limit))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&timeout)), 0, 0)
}

func wake(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, 1)
}

// ringBell adds one to an event counter. That never blocks, so it bypasses the scheduler.
func ringBell(bell int) {
	one := uint64(1)
	_, _, _ = unix.RawSyscall(unix.SYS_WRITE, uintptr(bell), uintptr(unsafe.Pointer(&one)), unsafe.Sizeof(one)) // Check finds a receiver that has not woken
}

func clearBell(bell uintptr) {
	var count uint64
	_, _, _ = unix.RawSyscall(unix.SYS_READ, bell, uintptr(unsafe.Pointer(&count)), unsafe.Sizeof(count)) // it fails only if it is clear
}

// hungUp reports whether the other end of a socket has closed.
func hungUp(socket int) bool {
	event, noWait := unix.PollFd{Fd: int32(socket)}, unix.Timespec{}
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&event)), 1, uintptr(unsafe.Pointer(&noWait)), 0, 0, 0)
	return event.Revents&unix.POLLHUP != 0
}
