package ros2

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
)

// closeAll closes side by side, so that the waits for acknowledgements do not add up.
func closeAll[C io.Closer](closers ...C) error {
	errs := make([]error, len(closers))
	var closing sync.WaitGroup
	for i, c := range closers {
		closing.Go(func() { errs[i] = c.Close() })
	}
	closing.Wait()
	return errors.Join(errs...)
}

// unreported is a writer of the node's own. That some peer died without its last sample is not the program's concern.
type unreported struct{ io.Closer }

func (u unreported) Close() error {
	if err := u.Closer.Close(); !errors.Is(err, dds.ErrUndelivered) {
		return err
	}
	return nil
}

// abandon closes what was made before an error.
func abandon(err error, made ...io.Closer) error { return errors.Join(err, closeAll(made...)) }

// awaitClosed waits until every channel is closed, or for closeTime.
func awaitClosed(channels []chan struct{}) {
	limit, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	for _, c := range channels {
		select {
		case <-c:
		case <-limit.Done():
		}
	}
}
