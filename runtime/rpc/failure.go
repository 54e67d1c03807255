package rpc

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// A HandlerError is the error with which a zdds server's handler refused a request.
// Its text is cut at 4 KiB. Other vendors have no way to send or to receive one.
type HandlerError struct{ Text string }

func (e *HandlerError) Error() string { return fmt.Sprintf("the server answered %q", e.Text) }

// A failure takes the place of a reply between zdds participants: a CDR string, in a sample
// whose related identity has the request's number negated.
func failure(cause error) *Raw {
	text := cause.Error()
	if len(text) > maxFailureText {
		text = strings.ToValidUTF8(text[:maxFailureText], "")
	}
	b := binary.LittleEndian.AppendUint32([]byte{0, 1, 0, 0}, uint32(len(text)+1))
	return &Raw{Payload: slices.Concat(b, []byte(text), make([]byte, 4-len(text)%4))}
}

func (e *envelope) failure() error {
	const textAt = encapsulationSize + 4
	if len(e.payload) < textAt {
		return errShort
	}
	size := binary.LittleEndian.Uint32(e.payload[encapsulationSize:])
	if size == 0 || uint64(size) > uint64(len(e.payload)-textAt) {
		return errShort
	}
	return &HandlerError{string(e.payload[textAt:][:size-1])}
}
