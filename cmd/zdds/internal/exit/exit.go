// Package exit lets an error choose the tool's exit status.
package exit

import (
	"errors"
	"fmt"
)

// The exit statuses.
const (
	Failure = 1
	// BadCall is for an error in the command line, which may show only once the command runs.
	BadCall = 2
	// Timeout is for what was not found in time.
	Timeout     = 3
	Problems    = 4
	Interrupted = 130
)

type statusError struct {
	text   string
	status int
}

func (e statusError) Error() string { return e.text }

// Errorf returns an error with a status. It wraps no other error.
func Errorf(status int, format string, args ...any) error {
	return statusError{fmt.Sprintf(format, args...), status}
}

// Status returns the status of an error from [Errorf], and otherwise [Failure].
func Status(err error) int {
	if e, ok := errors.AsType[statusError](err); ok {
		return e.status
	}
	return Failure
}
