package discovery

import (
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// These fill in what RTPS calls a reader proxy and a writer proxy, from what a peer announces.

// matchReader gives a local writer a reader, and returns the route to it.
func (m *matcher) matchReader(local, other *Endpoint, result MatchResult) transport.Route {
	owner, routes, requested := other.Owner, m.routesTo(other), &other.Subscription.QoS
	quirks := owner.Data.Quirks()
	r := rtps.RemoteReader{
		GUID: other.Subscription.GUID, Route: routes.Data, Multicast: routes.Multicast, Incarnation: owner.incarnation(),
		Reliable: isReliable(local, other), Durable: requested.Durability != qos.Volatile,
		Encoding: rtps.Encoding{Native: owner.Data.ZDDS, BareKeys: quirks.BareKeys, HashOnlyKeys: quirks.HashOnlyKeys},
	}
	// By then one side would have given up on the other, had the network been at fault.
	// A reader in this participant runs whenever the writer does, so it is never given up on.
	if !owner.Local {
		r.MaxSilence = max(m.config.Local.Lease, min(owner.Data.Lease, maxReaderSilence))
	}
	r.StartsAtHeartbeat, r.SharesStream = quirks.SkipsToFirstHeartbeat && !r.Durable, quirks.SharesStream
	r.Watcher, r.Uncounted = requested.Role.Watches(), requested.Role == qos.Watcher
	r.AnswersLate, r.RepairsEarly, r.OneFragment = quirks.AnswersLate, quirks.RepairsSlowly, quirks.MiscountsFragments
	r.AnswersOnlyFromOne, r.AsksForNextFragment = quirks.AnswersOnlyFromOne, quirks.AsksForNextFragment
	r.Form, r.Filter = sampleForm(local, other), filterFor(local, other, result.OtherVersion)
	if quirks.NeedsLegacyRelated {
		r.RelatedIn = wire.BothRelated
	}
	if routes.SharedMemory.Exists() && !local.Publication.QoS.NoSharedMemory {
		r.Route, r.Multicast = routes.SharedMemory, transport.Route{}
	}
	local.Local.Writer.Match(r)
	return r.Route
}

// matchWriter gives a local reader a writer, and returns the route to it.
func (m *matcher) matchWriter(local, other *Endpoint, result MatchResult) transport.Route {
	owner, routes, requested := other.Owner, m.routesTo(other), &local.Subscription.QoS
	quirks := owner.Data.Quirks()
	w := engine.RemoteWriter{
		QoS: other.Publication.QoS, Address: routes.Data.Locator, Incarnation: owner.incarnation(), Lineage: other.Publication.Lineage,
		HiddenKeys: other.Protection.Keys, Ignored: other.ignored || result.OneSided, OtherVersion: result.OtherVersion, LegacyRelated: quirks.SendsLegacyRelated,
	}
	if owner.Authenticated {
		w.AuthenticatedAt = owner.foundAt
		w.ProtectedLiveliness = other.Protection.Liveliness && (!quirks.PlainAssertions || w.QoS.Liveliness == qos.ManualByTopic)
	}
	w.RemoteWriter = rtps.RemoteWriter{
		GUID: other.Publication.GUID, Route: routes.Data, Reliable: isReliable(other, local), Native: owner.Data.ZDDS,
		AskedFromZero: quirks.AskedFromZero, IgnoresFinalRequests: quirks.IgnoresFinalRequests, MayWithhold: mayWithhold(other, local),
		SkipHistory: quirks.OffersHistoryToVolatileReaders && requested.Durability == qos.Volatile && w.QoS.Durability != qos.Volatile,
	}
	w.Filtered = requested.Filter.Expression != ""
	w.KnowsReaderAs = facing(local, other).Subscription.GUID.Entity
	if quirks.BareKeys {
		w.KeyLayout = cdr.BareKeys
	}
	if routes.SharedMemory.Exists() {
		w.Route = routes.SharedMemory
	}
	local.Local.Reader.Match(owner.Peer, w)
	return w.Route
}

// routesTo returns the routes to an endpoint, which are its participant's unless it has locators of its own.
func (m *matcher) routesTo(e *Endpoint) transport.Routes {
	common := e.Common()
	if len(common.Unicast)+len(common.Multicast) == 0 {
		return e.Owner.Routes
	}
	address := e.Owner.address()
	address.DataMulticast = common.Multicast
	if len(common.Unicast) != 0 {
		address.DataUnicast = common.Unicast
	}
	return m.engine.Conn.Routes(address)
}
