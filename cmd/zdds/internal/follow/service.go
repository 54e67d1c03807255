package follow

import (
	"encoding/binary"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// hasHeader reports whether a writer of a ROS service's topic is on Cyclone DDS. A client may have gone
// by the time that its request is handled, so this goes by the GUID, which starts with the vendor's id.
func hasHeader(writer dds.GUID) bool {
	return binary.BigEndian.Uint16(writer.Prefix[:]) == vendors.Cyclone
}

// afterHeader passes over the client's id and the call's number, which rmw_cyclonedds puts before a request or a reply.
type afterHeader struct{ *dynamic.Value }

func (a afterHeader) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	const encapsulation, header = 4, 16
	if len(payload) < encapsulation+header {
		return cdr.ErrMalformed
	}
	copy(payload[header:], payload[:encapsulation]) // the payload is our own copy
	return a.Value.UnmarshalCDR(payload[header:], m)
}
