package builtin

import (
	"fmt"
	"strings"
)

// EndpointSet says which built-in endpoints a participant has.
type EndpointSet uint32

// The members of an EndpointSet, from RTPS 2.5, XTypes 1.3 and DDS-Security 1.2.
const (
	ParticipantWriter EndpointSet = 1 << iota
	ParticipantReader
	PublicationsWriter
	PublicationsReader
	SubscriptionsWriter
	SubscriptionsReader
	_
	_
	_
	_
	LivelinessWriter
	LivelinessReader
	TypeRequestWriter
	TypeRequestReader
	TypeReplyWriter
	TypeReplyReader
	SecurePublicationsWriter
	SecurePublicationsReader
	SecureSubscriptionsWriter
	SecureSubscriptionsReader
	SecureLivelinessWriter
	SecureLivelinessReader
	StatelessWriter
	StatelessReader
	VolatileSecureWriter
	VolatileSecureReader
	SecureParticipantWriter
	SecureParticipantReader
	TopicsWriter
	TopicsReader
)

// topicNames has an entry for each pair of bits: a topic's writer, then its reader.
var topicNames = [16]string{
	"participant", "publications", "subscriptions", "", "", "liveliness", "type-request", "type-reply",
	"secure-publications", "secure-subscriptions", "secure-liveliness", "stateless", "volatile-secure",
	"secure-participant", "topics",
}

// Has reports whether s includes all of members.
func (s EndpointSet) Has(members EndpointSet) bool { return s&members == members }

// Names lists the members, such as "publications-writer".
func (s EndpointSet) Names() []string {
	var names []string
	for bit := range 32 {
		switch topic := topicNames[bit/2]; {
		case !s.Has(1 << bit):
		case topic == "":
			names = append(names, fmt.Sprintf("bit-%d", bit))
		case bit%2 == 0:
			names = append(names, topic+"-writer")
		default:
			names = append(names, topic+"-reader")
		}
	}
	return names
}

func (s EndpointSet) String() string { return strings.Join(s.Names(), ",") }

// MarshalText gives the same text as String.
func (s EndpointSet) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
