package builtin

import (
	"cmp"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// AppendKey appends the key-only payload that says goodbye for a participant or an endpoint.
// The key hash that goes with it is guid.Bytes().
func AppendKey(b []byte, guid wire.GUID) []byte {
	id, value := pidEndpointGUID, guid.Bytes()
	if guid.Entity == wire.EntityParticipant {
		id = pidParticipantGUID
	}
	b = appendHeader(b, wire.LittleEndian)
	b = wire.Parameter{ID: id, Value: value[:]}.Append(b, wire.LittleEndian)
	return wire.Parameter{ID: wire.PIDSentinel}.Append(b, wire.LittleEndian)
}

// ParseKey returns the participant or endpoint that a key-only or a whole payload is about.
func ParseKey(payload []byte) (wire.GUID, error) {
	list, order, err := parseHeader(payload)
	if err != nil {
		return wire.GUID{}, err
	}
	var endpoint, hash, participant wire.GUID
	if _, err := parseList(list, order, []parameter{
		{pidEndpointGUID, "endpoint GUID", never, func(c *codec) { c.guid(&endpoint) }},
		{wire.PIDKeyHash, "key hash", never, func(c *codec) { c.guid(&hash) }},
		{pidParticipantGUID, "participant GUID", never, func(c *codec) { c.guid(&participant) }},
		{pidDomainTag, "domain tag", never, func(*codec) {}},
	}); err != nil {
		return wire.GUID{}, err
	}
	guid := cmp.Or(endpoint, hash, participant)
	if guid == (wire.GUID{}) {
		return guid, fmt.Errorf("%w: no GUID in a key", wire.ErrMalformed)
	}
	return guid, nil
}
