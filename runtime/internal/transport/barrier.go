package transport

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// barrier keeps datagrams in order when a peer moves from UDP to shared memory. Its UDP
// datagrams were in our socket before it offered its segment, so once a marker that we
// send ourselves has come through that socket, the segment may be read.
type barrier struct {
	socket Socket
	source Source // the socket, less the markers
	self   Destination
	prefix []byte // a marker is this, then a serial number

	serial  atomic.Uint32
	mu      sync.Mutex
	waiting map[uint32]chan struct{} // by serial number
}

func newBarrier(s *stack) *barrier {
	b := &barrier{
		socket:  s.data,
		self:    Destination{Address: netip.AddrPortFrom(s.loopback, s.data.Port())},
		prefix:  binary.BigEndian.AppendUint32([]byte("zdds"), rand.Uint32()),
		waiting: map[uint32]chan struct{}{},
	}
	b.source = filter(s.data, b.takeMarker)
	return b
}

// takeMarker sees each datagram of the socket, and keeps all but markers.
func (b *barrier) takeMarker(datagram []byte, _ wire.Locator) (keep bool) {
	if len(datagram) != len(b.prefix)+4 || !bytes.HasPrefix(datagram, b.prefix) {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	signal(b.waiting[binary.BigEndian.Uint32(datagram[len(b.prefix):])])
	return false
}

// wait returns once what is now in the socket has been received, or soon if UDP is not working.
func (b *barrier) wait(done <-chan struct{}) {
	serial := b.serial.Add(1)
	arrived := make(chan struct{}, 1)
	b.mu.Lock()
	b.waiting[serial] = arrived
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.waiting, serial)
	}()
	marker := []Packet{{Head: binary.BigEndian.AppendUint32(bytes.Clone(b.prefix), serial)}}
	for range barrierAttempts {
		if _, err := b.socket.Send(b.self, marker); err != nil {
			return
		}
		select {
		case <-arrived:
			return
		case <-done:
			return
		case <-time.After(barrierRetry):
		}
	}
}
