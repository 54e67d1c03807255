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

const (
	fenceAttempts = 8
	fenceRetry    = 5 * time.Millisecond
)

// fence keeps datagrams in order when a peer moves from UDP to shared memory. Its UDP
// datagrams were in our socket before it offered its segment, so once a mark that we
// send ourselves has come through that socket, the segment may be read.
type fence struct {
	socket Socket
	source Source // the socket, less the marks
	self   Destination
	secret []byte

	issued atomic.Uint32
	mu     sync.Mutex
	waits  map[uint32]chan struct{}
}

func newFence(s *stack) *fence {
	f := &fence{
		socket: s.data, self: Destination{Address: netip.AddrPortFrom(s.loopback, s.data.Port())},
		secret: binary.BigEndian.AppendUint32([]byte("zdds"), rand.Uint32()), waits: map[uint32]chan struct{}{},
	}
	f.source = filter(s.data, func(datagram []byte, _ wire.Locator) bool {
		if len(datagram) != len(f.secret)+4 || !bytes.HasPrefix(datagram, f.secret) {
			return true
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		signal(f.waits[binary.BigEndian.Uint32(datagram[len(f.secret):])])
		return false
	})
	return f
}

// pass returns once what is now in the socket has been received, or soon if UDP is not working.
func (f *fence) pass(done <-chan struct{}) {
	mark, arrived := f.issued.Add(1), make(chan struct{}, 1)
	f.mu.Lock()
	f.waits[mark] = arrived
	f.mu.Unlock()
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.waits, mark)
	}()
	for range fenceAttempts {
		if _, err := f.socket.Send(f.self, []Packet{{Head: binary.BigEndian.AppendUint32(bytes.Clone(f.secret), mark)}}); err != nil {
			return
		}
		select {
		case <-arrived:
			return
		case <-done:
			return
		case <-time.After(fenceRetry):
		}
	}
}
