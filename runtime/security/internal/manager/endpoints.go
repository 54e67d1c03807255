package manager

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
)

// CheckBuiltinMatch exchanges the keys of a pair of built-in endpoints.
func (m *Manager) CheckBuiltinMatch(p *discovery.Participant, t *discovery.BuiltinTopic, local, remote wire.EntityID) bool {
	var rule secureconn.Rule
	switch t.WriterID {
	case wire.EntitySecureSPDPWriter, wire.EntitySecurePublicationsWriter, wire.EntitySecureSubscriptionsWriter:
		rule.Submessage = m.config.Rule.Discovery
	case wire.EntitySecureLivelinessWriter:
		rule.Submessage = m.config.Rule.Liveliness
	case wire.EntityTypeRequestWriter, wire.EntityTypeReplyWriter:
		if !protectsLookup(p) {
			return true
		}
		rule.Submessage = m.config.Rule.Discovery
	case keepaliveWriter:
		rule.Submessage = access.Sign
	default:
		return true
	}
	if !p.Local && m.rightsOf(p) == nil {
		return false // keys cannot be sent until the topic for them has matched
	}
	m.conn.AddLocal(t.WriterID, rule)
	m.conn.AddLocal(t.ReaderID, rule)
	ready, _ := m.link(local, wire.GUID{Prefix: p.Data.Prefix, Entity: remote}) // an error leaves it not ready
	return ready
}

// protectsLookup reports whether TypeLookup with p is protected as discovery is. Other vendors' is always plain.
func protectsLookup(p *discovery.Participant) bool { return p.Authenticated && p.Data.ZDDS }

// rightsOf returns nil for a participant that has not authenticated.
func (m *Manager) rightsOf(p *discovery.Participant) *Rights {
	if p.Local {
		return m.rights
	}
	if known := m.peers[p.Data.Prefix]; known != nil && known.member == p {
		return known.rights
	}
	return nil
}

func protectionOf(rule *access.TopicRule) discovery.Protection {
	return discovery.Protection{Discovery: bool(rule.ProtectDiscovery), Liveliness: bool(rule.ProtectLiveliness), Keys: rule.Payload.Encrypts()}
}

// CheckLocalEndpoint permits a local endpoint, gives it its rule, and announces its protection.
func (m *Manager) CheckLocalEndpoint(d discovery.Description) (discovery.Protection, error) {
	rule, err := m.permit(m.discovery.Self(), d)
	if err != nil {
		m.count(dropDenied)
		return discovery.Protection{}, fmt.Errorf("%w: %w", discovery.ErrDenied, err)
	}
	e := d.Common()
	e.Security = []wire.Parameter{infoParameter(pidEndpointInfo, rule.Info(), e.Order)}
	if rule.ProtectDiscovery && e.TypeInformation != nil {
		// Cyclone DDS would ask for the type in clear, and not match until it had it.
		e.PrivateTypeInformation, e.TypeInformation = e.TypeInformation, nil
	}
	m.conn.AddLocal(e.GUID.Entity, secureconn.Rule{Submessage: rule.Submessage, Payload: rule.Payload})
	return protectionOf(rule), nil
}

// CheckRemoteEndpoint disbelieves what had to come by the secure topic and did not. An endpoint that
// is merely not permitted is kept, so that CheckMatch can say why it does not match.
func (m *Manager) CheckRemoteEndpoint(owner *discovery.Participant, d discovery.Description, secureTopic bool) (discovery.Protection, bool) {
	var p discovery.Protection
	if rule, err := m.config.Rule.Topic(d.Common().Topic); err == nil {
		p = protectionOf(rule)
	}
	if p.Discovery && !secureTopic {
		m.count(discovery.DropPlainAnnouncement)
		return p, false
	}
	p.Discovery = secureTopic
	if secureTopic && !protectsLookup(owner) {
		d.Common().TypeInformation = nil // so that we do not make it send the type in clear
	}
	return p, true
}

// permit returns the rule for an endpoint's topic, if its owner may have such an endpoint.
func (m *Manager) permit(owner *discovery.Participant, d discovery.Description) (*access.TopicRule, error) {
	if m.denied != nil {
		return nil, m.denied
	}
	common := d.Common()
	rule, err := m.config.Rule.Topic(common.Topic)
	if err != nil {
		return nil, err
	}
	if ours, theirs := rule.Info(), infoOf(common.Security, pidEndpointInfo, common.Order); !ours.Agrees(theirs) {
		return nil, fmt.Errorf("its governance protects the topic otherwise (%v, and ours %v); give both the same document", theirs, ours)
	}
	e, rights := asked(d), m.rightsOf(owner)
	switch {
	case rights == nil && (rule.Controls(e.Action) || rule.Submessage != access.None || rule.Payload != access.None):
		return nil, errors.New("the topic is protected, and its participant has not authenticated")
	case !rule.Controls(e.Action):
		return rule, nil
	}
	e.Tags, err = tagsOf(common.Security, common.Order)
	if err != nil {
		return nil, fmt.Errorf("its data tags: %w", err)
	}
	return rule, rights.Permit(m.config.Domain, e)
}

func asked(d discovery.Description) access.Endpoint {
	if w := d.Publication; w != nil {
		return access.Endpoint{Action: access.Publish, Topic: w.Topic, Partitions: w.QoS.Partitions}
	}
	return access.Endpoint{Action: access.Subscribe, Topic: d.Subscription.Topic, Partitions: d.Subscription.QoS.Partitions}
}

// CheckMatch forbids what permissions do not allow, and holds a match back until its keys have come.
func (m *Manager) CheckMatch(local, other *discovery.Endpoint, otherwise func() discovery.MatchResult) discovery.MatchResult {
	id, guid := local.Common().GUID.Entity, other.Common().GUID
	_, err := m.permit(local.Owner, local.Description) // its grant may have changed since it was made
	if err == nil {
		_, err = m.permit(other.Owner, other.Description)
	}
	if err == nil {
		if v := otherwise(); v.State != discovery.Matched {
			m.conn.Unmatch(id, guid)
			return v
		}
		var ready bool
		ready, err = m.link(id, guid)
		if ready {
			return discovery.MatchResult{State: discovery.Matched}
		}
		if err == nil {
			return discovery.MatchResult{State: discovery.Pending, Reason: "its keys have not come; its participant may not permit the match"}
		}
	}
	m.conn.Unmatch(id, guid)
	m.count(dropDenied)
	return discovery.MatchResult{State: discovery.Forbidden, Reason: "Security: " + err.Error()}
}

// EndpointChanged forgets the keys of an endpoint that has gone.
func (m *Manager) EndpointChanged(e *discovery.Endpoint, present bool) {
	if present {
		m.checkWriter(e) // it may have moved to a partition that it is allowed
		return
	}
	guid := e.Common().GUID
	m.conn.RemoveRemote(guid)
	if e.Local != nil {
		m.conn.RemoveLocal(guid.Entity)
	}
}

// MayShow gives the type of a protected topic only in secret, and to whoever may use the topic.
func (m *Manager) MayShow(local *discovery.Endpoint, to *discovery.Participant) bool {
	if local == nil {
		return protectsLookup(to) || !slices.ContainsFunc(m.config.Rule.Topics, func(t access.TopicRule) bool { return bool(t.ProtectDiscovery) })
	}
	if !local.Protection.Discovery {
		return true
	}
	topic := local.Common().Topic
	rule, err := m.config.Rule.Topic(topic)
	rights := m.rightsOf(to)
	return err == nil && rights != nil && protectsLookup(to) &&
		(!rule.Controls(access.Publish) || !rule.Controls(access.Subscribe) || rights.MayUse(m.config.Domain, topic))
}
