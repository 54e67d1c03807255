// Package wire reads and writes RTPS 2.5 messages.
//
// Each submessage has a Parse method, which takes either byte order and aliases
// its input, and an Append method, which writes little-endian. Neither allocates, except
// for a change that has Extras. Numbers in parentheses are sections of the specification.
package wire

import "errors"

// ErrMalformed reports bytes that are not what they claim to be.
var ErrMalformed = errors.New("malformed RTPS")
