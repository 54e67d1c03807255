package rpc

import (
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
)

// The keys in USER_DATA by which rmw_cyclonedds pairs a writer with a reader.
const (
	clientKey  = "clientid"
	serviceKey = "serviceid"
)

// unknownSequence is RTPS's SEQUENCENUMBER_UNKNOWN. A request has it beside its client's reader.
const unknownSequence = -1 << 32

// A peer is the participant at the other end.
type peer struct {
	native bool // it is zdds
	header bool // calls are named in the payload
}

func (e *endpoints) lookupPeer(endpoint dds.GUID, c *Config) (_ peer, ok bool) {
	info, ok := e.participant.LookupParticipant(endpoint)
	native := info.Vendor == vendors.ZDDS || info.Local
	return peer{native, c.CycloneHeader && info.Vendor == vendors.Cyclone}, ok
}

// paired reports whether a writer and a reader can belong to one client or server.
func paired(w *dds.Publication, r *dds.Subscription, idKey string) bool {
	return w.GUID.Prefix == r.GUID.Prefix && !r.QoS.Role.Watches() &&
		userdata.Value(w.QoS.UserData, idKey) == userdata.Value(r.QoS.UserData, idKey)
}

func hasID(w *dds.Publication, idKey string) bool { return userdata.Value(w.QoS.UserData, idKey) != "" }
