package transport

import "github.com/zdds-go/zdds/runtime/internal/transport/shm"

func (system) OpenInbox(options shm.Options) (Inbox, error) {
	inbox, err := shm.Listen(options)
	if err != nil {
		return nil, err
	}
	return inbox, nil
}

func (system) DialInbox(address shm.Address) (Outbox, error) {
	outbox, err := shm.Dial(address)
	if err != nil {
		return nil, err
	}
	return outbox, nil
}

func (system) NewPool() Pool { return new(shm.Pool) }
