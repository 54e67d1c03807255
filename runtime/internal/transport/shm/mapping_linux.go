package shm

import (
	"errors"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

var errNoAddresses = errors.New("the process has mapped too many large samples")

// mapping is a chunk's memory in this process. A program may keep a loan for too long, so its
// addresses are never unmapped. They get blank pages, and later serve a chunk of the same kind.
type mapping struct {
	memory     []byte
	protection int
}

type mappingKind struct{ size, protection int }

// addresses are all that the process has set aside for chunks.
var addresses = struct {
	sync.Mutex
	spare map[mappingKind][][]byte
	count int
	bytes int64
}{spare: map[mappingKind][][]byte{}}

func mapChunk(fd, size, protection int) (mapping, error) {
	memory, err := takeAddresses(mappingKind{size, protection})
	if err != nil {
		return mapping{}, err
	}
	m := mapping{memory, protection}
	if err := m.replace(fd, unix.MAP_SHARED); err != nil {
		m.release()
		return mapping{}, err
	}
	return m, nil
}

func takeAddresses(kind mappingKind) ([]byte, error) {
	addresses.Lock()
	defer addresses.Unlock()
	if spare := addresses.spare[kind]; len(spare) > 0 {
		addresses.spare[kind] = spare[:len(spare)-1]
		return spare[len(spare)-1], nil
	}
	if addresses.count == maxMappings || addresses.bytes+int64(kind.size) > maxMappedBytes {
		return nil, errNoAddresses
	}
	memory, err := unix.Mmap(-1, 0, kind.size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	addresses.count++
	addresses.bytes += int64(kind.size)
	return memory, nil
}

func (m mapping) replace(fd, flags int) error {
	_, err := unix.MmapPtr(fd, 0, unsafe.Pointer(&m.memory[0]), uintptr(len(m.memory)), m.protection, flags|unix.MAP_FIXED)
	return os.NewSyscallError("mmap", err)
}

// release lets the chunk's memory go.
func (m mapping) release() {
	_ = m.replace(-1, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE) // at worst it stays until the next chunk comes
	kind := mappingKind{len(m.memory), m.protection}
	addresses.Lock()
	defer addresses.Unlock()
	addresses.spare[kind] = append(addresses.spare[kind], m.memory)
}

// offsetOf reports where b starts in the mapping, if it lies there.
func (m mapping) offsetOf(b []byte) (offset int, ok bool) {
	at := uintptr(unsafe.Pointer(unsafe.SliceData(b))) - uintptr(unsafe.Pointer(&m.memory[0]))
	return int(at), at < uintptr(len(m.memory))
}
