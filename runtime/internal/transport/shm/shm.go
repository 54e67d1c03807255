// Package shm carries datagrams between processes of one user on one Linux host.
//
// Each direction has a segment of its own. The sender makes it, as a sealed anonymous file,
// and passes it over an abstract Unix socket, so nothing outlives the two processes. The
// receiver answers with its doorbell, to ring when it sleeps, and the socket then tells each
// of the other's end. Neither side trusts what the other writes in the segment.
//
// A large sample lies in a chunk of the sender's [Pool], and the segment only says where. A chunk
// is a file too, which is passed to each receiver once, and which that can only read.
//
// An Inbox has a goroutine that accepts senders, and one for each sender, which takes its segment
// and then waits for its end. An Outbox has none. The order of locks is Inbox.polling, then
// Inbox.mu, then a sender's or a Pool's, and only the first is held while Poll calls its receiver.
// Inbox.Wait blocks until a datagram comes, and Outbox.Write for up to maxWaitBudget if the segment is full.
package shm

import (
	"crypto/rand"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// LocatorKind marks datagrams that came by shared memory. It is never sent.
const LocatorKind wire.LocatorKind = 0x7a640001

const (
	// MaxDatagram is the length of the longest datagram.
	MaxDatagram = 65504
	// Capacity is how many bytes a segment holds, with room to spare for padding.
	Capacity = 4 << 20
)

// Address names an Inbox: a version of the layout, then random bytes.
type Address [16]byte

const version = 1

// NewAddress returns an address that no Inbox has.
func NewAddress() Address {
	a := Address{version}
	rand.Read(a[1:])
	return a
}

// ParseAddress reports whether b is an address in a version that we speak.
func ParseAddress(b []byte) (a Address, ok bool) {
	length := copy(a[:], b)
	return a, length == len(a) && a[0] == version
}

// Options are an Inbox's dealings with its owner.
type Options struct {
	// CopyAll never passes a datagram in place, and takes no chunks.
	CopyAll bool
	// Admit is called before a new segment is first read, and may block.
	Admit func()
	// Refused is told why a sender was turned away or cut off.
	Refused func(error)
}

var (
	// ErrFull says that a datagram was dropped because the receiver is behind.
	ErrFull = errors.New("the receiver is not keeping up")
	// ErrUnreachable says that an Inbox is gone, in another network namespace, or another user's.
	ErrUnreachable = errors.New("the receiver is not this user's on this host")
)
