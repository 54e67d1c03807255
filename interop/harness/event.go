//go:build interop

package harness

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Event is a line that a process printed. A peer's is a word, then NAME=VALUE fields.
type Event string

// Is tells whether the event has every word of the pattern, as "sample key=1 seq=0" has those of "sample seq=0".
func (e Event) Is(pattern string) bool {
	words := strings.Fields(string(e))
	for word := range strings.FieldsSeq(pattern) {
		if !slices.Contains(words, word) {
			return false
		}
	}
	return true
}

// Field returns the value of a field, or "" if there is none.
func (e Event) Field(name string) string {
	for word := range strings.FieldsSeq(string(e)) {
		if value, ok := strings.CutPrefix(word, name+"="); ok {
			return value
		}
	}
	return ""
}

// Int returns the value of a numeric field, or -1 if there is none.
func (e Event) Int(name string) int64 {
	n, err := strconv.ParseInt(e.Field(name), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

// Payload returns a sample of a test's own type, as the peer encoded it again after taking it.
func (e Event) Payload() []byte {
	payload, _ := hex.DecodeString(e.Field("payload"))
	return payload
}
