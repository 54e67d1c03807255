//go:build !linux

package shm

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Inbox and Outbox exist only on Linux.
type (
	Inbox  struct{ inbox }
	Outbox struct{ outbox }
)

type inbox interface {
	Address() Address
	Poll(func([]byte, wire.Locator)) bool
	Wait() bool
	Spinnable() bool
	Yield()
	Close() error
}

type outbox interface {
	Write(head, body []byte) error
	Started() bool
	Answered() (bool, error)
	Salvage(each func(datagram []byte))
	Check() (idle bool, err error)
	Close()
}

// Listen fails with errors.ErrUnsupported.
func Listen(Options) (*Inbox, error) { return nil, errors.ErrUnsupported }

// Dial fails with errors.ErrUnsupported.
func Dial(Address) (*Outbox, error) { return nil, errors.ErrUnsupported }
