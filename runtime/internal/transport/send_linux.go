//go:build !zdds_portable

package transport

import (
	"net/netip"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxLanes = 128
	// burstPause is about what a receiver needs to wake and empty a small buffer.
	burstPause = 100 * time.Microsecond
	// roomWait is short because poll reports room only once half of the buffer is free.
	roomWait = time.Millisecond
)

// lane is a socket to send from. Datagrams for a neighbour that has gone stay in the send
// buffer for seconds, while the kernel looks for it. So a destination that finds the common
// buffer stuck is given a lane of its own, and the dead do not hold up the living.
type lane struct {
	fd        int
	congested atomic.Bool // patience has run out, and nothing has been sent since
}

// Send spreads out a burst that a receive buffer like ours could not hold. Only best-effort
// traffic, which has no window, makes one; without pauses a large sample would always be lost.
func (s *linuxSocket) Send(to Destination, packets []Packet) (dropped int, err error) {
	if len(packets) < 2 || len(packets)*packets[0].size() <= s.buffer {
		return s.sendAll(to, packets)
	}
	for part := max(s.buffer/2/packets[0].size(), 1); len(packets) > 0; {
		n := min(part, len(packets))
		if dropped, err = s.sendAll(to, packets[:n]); dropped > 0 {
			return dropped + len(packets) - n, err
		}
		packets = packets[n:]
		pause := unix.NsecToTimespec(int64(burstPause)) // Go's own sleep would take a millisecond
		_ = unix.Nanosleep(&pause, nil)
	}
	return 0, nil
}

func (s *linuxSocket) sendAll(to Destination, packets []Packet) (dropped int, err error) {
	for segment, waits := s.segment, 0; len(packets) > 0; {
		sent, errno := s.attempt(to, packets, segment, waits)
		packets = packets[sent:]
		switch {
		case errno == 0:
			waits = 0
		case errno == unix.EAGAIN:
			if waits++; waits == 2 {
				s.addLane(to.Address.Addr())
			}
		case segment && (errno == unix.EIO || errno == unix.EINVAL || errno == unix.EMSGSIZE):
			segment = false // this route cannot offload, or its MTU has shrunk
			s.Oversized()
		default:
			return len(packets), errno
		}
	}
	return 0, nil
}

// attempt sends some of the packets, or else waits a little for room and returns EAGAIN.
func (s *linuxSocket) attempt(to Destination, packets []Packet, segment bool, waits int) (sent int, errno unix.Errno) {
	s.open.RLock()
	defer s.open.RUnlock()
	l := s.lanes[to.Address.Addr()]
	if l == nil {
		l = &s.lane
	}
	sent, errno = transmit(l.fd, to, packets, segment)
	switch congested := l.congested.Load(); {
	case errno == 0 && congested:
		l.congested.Store(false)
	case errno != unix.EAGAIN:
	case congested || waits >= int(sendPatience/roomWait):
		l.congested.Store(true)
		return 0, unix.ENOBUFS
	default:
		limit := unix.NsecToTimespec(int64(roomWait))
		_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLOUT}}, &limit, nil)
	}
	return sent, errno
}

// addLane gives a destination a lane if it has none. Failing that, it keeps the common one.
func (s *linuxSocket) addLane(to netip.Addr) {
	s.open.Lock()
	defer s.open.Unlock()
	if s.fd < 0 || s.lanes[to] != nil || s.Address.Addr().IsLoopback() {
		return
	}
	if s.lanes == nil || len(s.lanes) == maxLanes {
		s.closeLanes()
		s.lanes = map[netip.Addr]*lane{}
	}
	if fd, err := udpSocket(to); err == nil {
		enlarge(fd, unix.SO_SNDBUFFORCE, unix.SO_SNDBUF, s.Binding.Buffer)
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 0) // it is never read
		s.lanes[to] = &lane{fd: fd}
	}
}

func (s *linuxSocket) closeLanes() {
	for _, l := range s.lanes {
		_ = unix.Close(l.fd) // what is queued is still sent
	}
	s.lanes = nil
}
