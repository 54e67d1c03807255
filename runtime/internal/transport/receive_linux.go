//go:build !zdds_portable

package transport

import (
	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// receiver is the state of Poll. It grows with the traffic, so an idle socket costs little.
type receiver struct {
	messages    []mmsghdr
	slots       []slot
	consecutive int    // calls in a row that found small datagrams
	useRecvmmsg bool   // there has been traffic that could fill the buffer, so offload and overflow matter
	overflows   uint32 // as last reported by the kernel
}

type slot struct {
	control control
	from    sockaddr
	vector  unix.Iovec
	data    []byte
}

func (r *receiver) allocate(count int) {
	r.messages, r.slots = make([]mmsghdr, count), make([]slot, count)
	for i := range r.slots {
		m, s := &r.messages[i], &r.slots[i]
		s.data = make([]byte, slotSize)
		s.vector.Base = &s.data[0]
		s.vector.SetLen(slotSize)
		m.Name, m.Iov, m.Control = &s.from[0], &s.vector, &s.control.bytes()[0]
		m.SetIovlen(1)
	}
}

// prepare returns the messages to fill. A lone datagram is fetched alone, because the
// kernel would look for a second before returning the first.
func (r *receiver) prepare(bulk bool) []mmsghdr {
	if bulk && r.consecutive >= batchAfter && len(r.slots) == 1 {
		r.allocate(receiveBatch)
	}
	messages := r.messages
	if r.consecutive < 2 {
		messages = messages[:1]
	}
	for i := range messages {
		messages[i].Namelen = uint32(len(sockaddr{}))
		messages[i].SetControllen(len(r.slots[i].control.bytes()))
	}
	return messages
}

// Poll returns at once with a lone datagram. Under a backlog it takes several, so that
// the caller answers them together.
func (s *linuxSocket) Poll(receive func([]byte, wire.Locator)) bool {
	s.polled()
	total := s.fetch(receive)
	for count := total; count > 0 && total < pollBatch && (s.consecutive > 1 || !s.Bulk); total += count {
		count = s.fetch(receive)
	}
	if total >= recvmmsgCount && !s.useRecvmmsg {
		s.enableRecvmmsg()
	}
	return total > 0
}

// enableRecvmmsg is put off because it makes each call dearer, and because the kernel patches
// its own code for the first socket that asks for UDP_GRO.
func (s *linuxSocket) enableRecvmmsg() {
	s.open.RLock()
	defer s.open.RUnlock()
	s.useRecvmmsg = true
	if s.Bulk {
		_ = s.setOption(unix.IPPROTO_UDP, unix.UDP_GRO, 1)
	}
}

// fetchPlain takes one datagram by the cheapest call, which tells nothing of offload or overflow.
func (s *linuxSocket) fetchPlain(receive func([]byte, wire.Locator)) int {
	slot := &s.slots[0]
	s.open.RLock()
	length, errno := recvfrom(s.fd, slot.data, &slot.from)
	s.open.RUnlock()
	if errno != 0 {
		s.consecutive = 0
		return 0
	}
	s.consecutive = min(s.consecutive+1, batchAfter)
	if length >= min(recvmmsgSize, s.buffer/64) {
		s.enableRecvmmsg()
	}
	receive(slot.data[:length:length], slot.from.locator())
	return 1
}

// fetch makes one system call, and returns how many messages it gave.
func (s *linuxSocket) fetch(receive func([]byte, wire.Locator)) int {
	if s.slots == nil {
		s.allocate(1)
	}
	if !s.useRecvmmsg {
		return s.fetchPlain(receive)
	}
	messages := s.prepare(s.Bulk)
	s.open.RLock()
	count, _ := mmsg(unix.SYS_RECVMMSG, s.fd, messages)
	s.open.RUnlock()
	s.consecutive = min(s.consecutive+1, batchAfter)
	if count == 0 || messages[0].length >= largeMessage {
		s.consecutive = 0
	}
	for i := range count {
		m, slot := &messages[i], &s.slots[i]
		if total, ok := m.controlValue(&slot.control, unix.SOL_SOCKET, unix.SO_RXQ_OVFL); ok && int32(total-s.overflows) > 0 {
			s.Overflowed(int(total - s.overflows))
			s.overflows = total
		}
		data, from := slot.data[:m.length:m.length], slot.from.locator()
		// With UDP_GRO a message may be many datagrams of one size, and a shorter last one.
		if size, _ := m.controlValue(&slot.control, unix.IPPROTO_UDP, unix.UDP_GRO); size > 0 {
			for ; len(data) > int(size); data = data[size:] {
				receive(data[:size:size], from)
			}
		}
		receive(data, from)
	}
	return count
}
