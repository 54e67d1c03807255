package builtin

import (
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// AssertionKind says which of a participant's writers an Assertion is for.
type AssertionKind uint32

// The standard kinds. Any other asserts nothing.
const (
	AssertAutomatic           AssertionKind = 1
	AssertManualByParticipant AssertionKind = 2
)

// Assertion is the message of the Writer Liveliness Protocol: RTPS's ParticipantMessageData.
type Assertion struct {
	Prefix wire.GUIDPrefix
	Kind   AssertionKind
}

// KeyHash returns the assertion's key, which is short enough to be its own hash.
func (a Assertion) KeyHash() wire.KeyHash {
	return wire.KeyHash(wire.BigEndian.AppendUint32(a.Prefix[:], uint32(a.Kind)))
}

// Append appends the assertion as a payload.
func (a Assertion) Append(b []byte) []byte {
	key := a.KeyHash()
	b = append(append(b, 0, 1, 0, 0), key[:]...) // little-endian CDR
	return wire.LittleEndian.AppendUint32(b, 0)  // the length of its data, which means nothing
}

// ParseAssertion reads a payload. Its header is not checked, because the key reads the
// same in either byte order, and Fast DDS 2 calls the message a parameter list.
func ParseAssertion(payload []byte) (Assertion, error) {
	if len(payload) < headerSize+len(wire.KeyHash{}) {
		return Assertion{}, fmt.Errorf("%w: short liveliness message", wire.ErrMalformed)
	}
	key := payload[headerSize:]
	return Assertion{wire.GUIDPrefix(key), AssertionKind(wire.BigEndian.Uint32(key[12:]))}, nil
}
