//go:build !zdds_portable

package transport

import (
	"net/netip"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// sendSocket is a socket to send from. Datagrams for a host that has gone stay in the send
// buffer for seconds, while the kernel asks for its link-layer address. So a destination that
// finds the common buffer stuck is given a dedicated socket, and holds up no other.
type sendSocket struct {
	fd        int
	congested atomic.Bool // sendTimeout has passed, and nothing has been sent since
}

// Send spreads out a burst that a receive buffer like ours could not hold. Only best-effort
// traffic, which has no window, makes one; without pauses a large sample would always be lost.
func (s *linuxSocket) Send(to Destination, packets []Packet) (dropped int, err error) {
	if len(packets) < 2 || len(packets)*packets[0].size() <= s.buffer {
		return s.sendAll(to, packets)
	}
	for part := max(s.buffer/2/packets[0].size(), 1); len(packets) > 0; {
		n := min(part, len(packets))
		dropped, err = s.sendAll(to, packets[:n])
		if dropped > 0 {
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
			waits++
			if waits == 2 && !to.KeepPort {
				s.dedicate(to.Address.Addr())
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
	from := s.dedicated[to.Address.Addr()]
	if from == nil || to.KeepPort {
		from = &s.sendSocket
	}
	sent, errno = transmit(from.fd, to, packets, segment)
	congested := from.congested.Load()
	switch {
	case errno == 0 && congested:
		from.congested.Store(false)
	case errno != unix.EAGAIN:
	case congested || waits >= int(sendTimeout/roomWait):
		from.congested.Store(true)
		return 0, unix.ENOBUFS
	default:
		limit := unix.NsecToTimespec(int64(roomWait))
		_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(from.fd), Events: unix.POLLOUT}}, &limit, nil)
	}
	return sent, errno
}

// dedicate gives a destination a socket of its own if it has none. Failing that, it keeps the common one.
func (s *linuxSocket) dedicate(to netip.Addr) {
	s.open.Lock()
	defer s.open.Unlock()
	if s.fd < 0 || s.dedicated[to] != nil || s.Address.Addr().IsLoopback() {
		return
	}
	if s.dedicated == nil || len(s.dedicated) == maxDedicated {
		s.closeDedicated()
		s.dedicated = map[netip.Addr]*sendSocket{}
	}
	fd, err := udpSocket(to)
	if err != nil {
		return
	}
	enlarge(fd, unix.SO_SNDBUFFORCE, unix.SO_SNDBUF, s.Binding.Buffer)
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 0) // it is never read
	s.dedicated[to] = &sendSocket{fd: fd}
}

func (s *linuxSocket) closeDedicated() {
	for _, from := range s.dedicated {
		_ = unix.Close(from.fd) // what is queued is still sent
	}
	s.dedicated = nil
}
