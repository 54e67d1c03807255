package shm

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxSenders bounds an Inbox's descriptors, and on 32 bits its address space.
	maxSenders       = 16 << (bits.UintSize / 64 * 5)
	handshakeTimeout = time.Second
	acceptRetry      = 100 * time.Millisecond
)

func (a Address) socketName() string { return "@zdds/" + hex.EncodeToString(a[:]) }

func sameUser(socket int) bool {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && peer.Uid == uint32(os.Geteuid())
}

// connect does not wait: a Unix socket is connected as soon as it is in the listener's queue.
func connect(a Address) (int, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return 0, os.NewSyscallError("socket", err)
	}
	err = unix.Connect(socket, &unix.SockaddrUnix{Name: a.socketName()})
	if errors.Is(err, unix.ECONNREFUSED) || err == nil && !sameUser(socket) {
		err = ErrUnreachable
	}
	if err != nil {
		return 0, errors.Join(err, unix.Close(socket))
	}
	return socket, nil
}

func (in *Inbox) accept() {
	for {
		conn, err := in.listener.AcceptUnix()
		if err != nil { // out of descriptors, unless closed
			select {
			case <-in.life.Done():
				return
			case <-time.After(acceptRetry):
				continue
			}
		}
		in.workers.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(in.life, func() { conn.Close() })()
			if err := in.welcome(conn); err != nil && in.life.Err() == nil {
				in.Refused(err)
			}
		})
	}
}

// welcome takes a sender's segment, and moves its socket from Go's poller to the Inbox's own.
func (in *Inbox) welcome(conn *net.UnixConn) (err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	s := &sender{}
	if err := raw.Control(func(fd uintptr) { s.socket, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	in.count.Add(1)
	switch {
	case !sameUser(s.socket):
		err = errors.New("the sender is another user")
	case in.count.Load() > maxSenders:
		err = fmt.Errorf("there are already %d senders", maxSenders)
	default:
		s.segment, err = receiveSegment(conn)
	}
	if err == nil {
		in.Admit()
		err = in.add(s)
	}
	if err != nil {
		in.release(s)
	}
	return err
}

func receiveSegment(conn *net.UnixConn) (segment, error) {
	if err := conn.SetReadDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, err
	}
	control := make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	var files []int
	if items, _ := unix.ParseSocketControlMessage(control[:length]); len(items) > 0 {
		files, _ = unix.ParseUnixRights(&items[0])
	}
	for _, file := range files {
		defer unix.Close(file)
	}
	if len(files) != 1 {
		return nil, errors.New("the sender offered no segment")
	}
	return mapSegment(files[0])
}
