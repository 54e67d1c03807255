package shm

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/poller"
)

func (a Address) socketAddress() unix.Sockaddr {
	return &unix.SockaddrUnix{Name: "@zdds/" + hex.EncodeToString(a[:])}
}

func unixSocket() (int, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return 0, os.NewSyscallError("socket", err)
	}
	return socket, claim(socket)
}

func sameUser(socket int) bool {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && peer.Uid == uint32(os.Geteuid())
}

// connect does not wait: a Unix socket is connected as soon as it is in the listener's queue.
func connect(a Address) (int, error) {
	socket, err := unixSocket()
	if err != nil {
		return 0, err
	}
	err = unix.Connect(socket, a.socketAddress())
	if errors.Is(err, unix.ECONNREFUSED) || err == nil && !sameUser(socket) {
		err = ErrUnreachable
	}
	if err != nil {
		return 0, errors.Join(err, unix.Close(socket))
	}
	return socket, nil
}

func bind(a Address) (*poller.File, error) {
	socket, err := unixSocket()
	if err != nil {
		return nil, err
	}
	err = unix.Bind(socket, a.socketAddress())
	if err == nil {
		err = unix.Listen(socket, maxSenders)
	}
	if err != nil {
		return nil, errors.Join(os.NewSyscallError("listen", err), unix.Close(socket))
	}
	return poller.Adopt(socket, "inbox")
}

func (in *Inbox) accept() {
	for {
		var socket int
		var err error
		open := in.listener.Park(func(listener uintptr) bool {
			socket, _, err = unix.Accept4(int(listener), unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
			return !errors.Is(err, unix.EAGAIN)
		})
		if !open {
			return
		}
		if err == nil {
			in.workers.Go(func() { in.serve(socket) })
			continue
		}
		select {
		case <-in.ctx.Done():
		case <-time.After(acceptRetry):
		}
	}
}

// serve admits a sender, and waits for its end or its removal.
func (in *Inbox) serve(socket int) {
	if err := claim(socket); err != nil {
		in.Refused(err)
		return
	}
	link, err := poller.Adopt(socket, "sender")
	if err != nil {
		in.Refused(err)
		return
	}
	s := &sender{link: link, removed: make(chan struct{})}
	defer s.link.Close()
	stop := context.AfterFunc(in.ctx, s.link.Interrupt)
	defer stop()
	if err := in.handshake(s, socket); err != nil {
		in.count.Add(-1)
		if in.ctx.Err() == nil {
			in.Refused(err)
		}
		return
	}
	err = passFile(socket, in.bellFD)
	in.Admit()
	in.add(s)
	// A sender that cannot ring, mostly because it has gone, ends with what it has written.
	if err == nil {
		s.link.Park(func(uintptr) bool { return hungUp(socket) })
	}
	s.ended.Store(true)
	in.bell.Interrupt()
	// The socket may hold the files of chunks that have yet to be read.
	select {
	case <-s.removed:
	case <-in.ctx.Done():
	}
}

// handshake counts a sender, and maps its segment.
func (in *Inbox) handshake(s *sender, socket int) (err error) {
	count := in.count.Add(1)
	if count > maxSenders {
		return fmt.Errorf("there are already %d senders", maxSenders)
	}
	if !sameUser(socket) {
		return errors.New("the sender is another user")
	}
	timeout := time.AfterFunc(handshakeTimeout, s.link.Interrupt)
	defer timeout.Stop()
	var file int
	err = errors.New("the sender offered no segment in time")
	s.link.Park(func(uintptr) bool {
		received, failure := receiveFile(socket)
		if errors.Is(failure, unix.EAGAIN) {
			return false
		}
		file, err = received, failure
		return true
	})
	if err != nil {
		return err
	}
	defer unix.Close(file)
	s.segment, err = mapSegment(file)
	return err
}

func passFile(socket, file int) error {
	return os.NewSyscallError("sendmsg", unix.Sendmsg(socket, []byte{version}, unix.UnixRights(file), nil, unix.MSG_NOSIGNAL))
}

// receiveFile does not wait.
func receiveFile(socket int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, os.NewSyscallError("recvmsg", err)
	}
	var files []int
	if items, _ := unix.ParseSocketControlMessage(control[:length]); len(items) > 0 {
		files, _ = unix.ParseUnixRights(&items[0])
	}
	if len(files) == 1 {
		return files[0], nil
	}
	for _, file := range files {
		_ = unix.Close(file)
	}
	return 0, errors.New("the peer passed no file")
}
