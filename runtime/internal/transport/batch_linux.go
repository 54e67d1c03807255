//go:build !zdds_portable

package transport

import (
	"encoding/binary"
	"sync"

	"golang.org/x/sys/unix"
)

// batch is the arguments of one sendmmsg.
type batch struct {
	to       sockaddr
	messages [sendBatch]mmsghdr
	controls [sendBatch]control
	packets  [sendBatch]int // how many each message carries
	vectors  [8 * maxSegments]unix.Iovec
	used     int // of vectors
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// segmentable returns how many of the first packets the kernel can cut from one message:
// some of one size, and perhaps a shorter one.
func segmentable(packets []Packet) int {
	size := packets[0].size()
	n, total := 1, size
	for n < min(len(packets), maxSegments) && packets[n-1].size() == size {
		next := packets[n].size()
		total += next
		if next > size || next == 0 || total > maxDatagram {
			break
		}
		n++
	}
	return n
}

// fill returns messages for as many of the first packets as fit.
func (b *batch) fill(to Destination, packets []Packet, segment bool) []mmsghdr {
	n := 0
	for ; n < sendBatch && len(packets) > 0 && b.used+2*maxSegments <= len(b.vectors); n++ {
		m, first := &b.messages[n], b.used
		*m = mmsghdr{Msghdr: unix.Msghdr{Name: &b.to[0], Namelen: uint32(len(b.to)), Iov: &b.vectors[first]}}
		b.packets[n] = 1
		if segment {
			b.packets[n] = segmentable(packets)
		}
		for _, p := range packets[:b.packets[n]] {
			b.gather(first, p.Head)
			b.gather(first, p.Body)
		}
		m.SetIovlen(b.used - first)
		if b.packets[n] > 1 {
			binary.NativeEndian.PutUint16(m.addControl(&b.controls[n], unix.IPPROTO_UDP, unix.UDP_SEGMENT, 2), uint16(packets[0].size()))
		}
		m.addSource(&b.controls[n], to)
		packets = packets[b.packets[n]:]
	}
	return b.messages[:n]
}

// addSource has m leave by the interface and from the address that to names, if any.
func (m *mmsghdr) addSource(c *control, to Destination) {
	switch {
	case to.Source.Is4():
		info := m.addControl(c, unix.IPPROTO_IP, unix.IP_PKTINFO, unix.SizeofInet4Pktinfo)
		binary.NativeEndian.PutUint32(info, uint32(to.Interface))
		*(*[4]byte)(info[4:]) = to.Source.As4()
	case to.Source.Is6():
		info := m.addControl(c, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, unix.SizeofInet6Pktinfo)
		*(*[16]byte)(info) = to.Source.As16()
		binary.NativeEndian.PutUint32(info[16:], uint32(to.Interface))
	}
}

// gather adds data to the message whose vectors start at first.
func (b *batch) gather(first int, data []byte) {
	if len(data) == 0 {
		return
	}
	if b.used > first && follows(&b.vectors[b.used-1], data) {
		last := &b.vectors[b.used-1]
		last.SetLen(int(last.Len) + len(data))
		return
	}
	b.vectors[b.used].Base = &data[0]
	b.vectors[b.used].SetLen(len(data))
	b.used++
}

// transmit makes one system call, and returns how many packets it sent.
func transmit(fd int, to Destination, packets []Packet, segment bool) (sent int, errno unix.Errno) {
	if len(packets) == 1 && len(packets[0].Body) == 0 && !to.Source.IsValid() {
		var address sockaddr
		address.set(to)
		if errno := sendto(fd, packets[0].Head, address[:]); errno != 0 {
			return 0, errno
		}
		return 1, 0
	}
	b := batches.Get().(*batch)
	b.to.set(to)
	messages, errno := mmsg(unix.SYS_SENDMMSG, fd, b.fill(to, packets, segment))
	for _, count := range b.packets[:messages] {
		sent += count
	}
	clear(b.vectors[:b.used])
	b.used = 0
	batches.Put(b)
	return sent, errno
}
