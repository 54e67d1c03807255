//go:build !linux

package transport

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
)

func (system) OpenInbox(shm.Options) (Inbox, error)  { return nil, errors.ErrUnsupported }
func (system) DialInbox(shm.Address) (Outbox, error) { return nil, errors.ErrUnsupported }
func (system) NewPool() Pool                         { return nil }
