package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// captureBatch is how many calls' packets fit a socket's buffer. Reading after each call would give the server a rest.
const captureBatch = 32

// A capture finds the server's share of each call: the time from its request to its reply, as the kernel stamps them.
type capture struct {
	socket int
	terms  []int64 // the A of each call since the last read
	shares []time.Duration
}

func newCapture() *capture {
	const ipv4 = 0x0008 // ETH_P_IP in network order. A socket for one protocol sees each packet once.
	socket, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK, ipv4)
	check(err)
	check(unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1))
	return &capture{socket: socket}
}

// note is told of each call of a + 1 that has been answered.
func (c *capture) note(a int64) {
	c.terms = append(c.terms, a)
	if len(c.terms) < captureBatch {
		return
	}
	packets := c.read()
	for _, a := range c.terms {
		request, reply := firstWith(packets, a), firstWith(packets, a+1)
		if request != nil && reply != nil {
			c.shares = append(c.shares, reply.at.Sub(request.at))
		}
	}
	c.terms = c.terms[:0]
}

type packet struct {
	data []byte
	at   time.Time
}

func (c *capture) read() (packets []packet) {
	for {
		data, control := make([]byte, 512), make([]byte, 64)
		n, _, _, _, err := unix.Recvmsg(c.socket, data, control, 0)
		if errors.Is(err, unix.EAGAIN) {
			return packets
		}
		check(err)
		stamp := (*unix.Timespec)(unsafe.Pointer(&control[unix.CmsgLen(0)]))
		packets = append(packets, packet{data[:n], time.Unix(stamp.Unix())})
	}
}

func firstWith(packets []packet, value int64) *packet {
	encoded := binary.LittleEndian.AppendUint64(nil, uint64(value))
	for i := range packets {
		if bytes.Contains(packets[i].data, encoded) {
			return &packets[i]
		}
	}
	return nil
}
