package guard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
)

// Connect exchanges the keys of a pair of built-in endpoints.
func (g *Guard) Connect(p *discovery.Participant, t *discovery.BuiltinTopic, local, remote wire.EntityID) bool {
	var rule shield.Rule
	switch t.WriterID {
	case wire.EntitySecureSPDPWriter, wire.EntitySecurePublicationsWriter, wire.EntitySecureSubscriptionsWriter:
		rule.Submessage = g.config.Rule.Discovery
	case wire.EntitySecureLivelinessWriter:
		rule.Submessage = g.config.Rule.Liveliness
	case wire.EntityTypeRequestWriter, wire.EntityTypeReplyWriter:
		if !protectsLookup(p) {
			return true
		}
		rule.Submessage = g.config.Rule.Discovery
	case pulseWriter:
		rule.Submessage = access.Sign
	default:
		return true
	}
	if !p.Local && g.rightsOf(p) == nil {
		return false // keys cannot be sent until the topic for them has matched
	}
	g.conn.AddLocal(t.WriterID, rule)
	g.conn.AddLocal(t.ReaderID, rule)
	ready, _ := g.link(local, wire.GUID{Prefix: p.Data.Prefix, Entity: remote}) // an error leaves it not ready
	return ready
}

// protectsLookup reports whether TypeLookup with p is protected as discovery is. Other vendors' is always plain.
func protectsLookup(p *discovery.Participant) bool { return p.Authenticated && p.Data.ZDDS }

// rightsOf returns nil for a participant that has not authenticated.
func (g *Guard) rightsOf(p *discovery.Participant) *Rights {
	if p.Local {
		return g.config.Rights
	}
	if known := g.peers[p.Data.Prefix]; known != nil && known.member == p {
		return known.rights
	}
	return nil
}

func protectionOf(rule *access.TopicRule) discovery.Protection {
	return discovery.Protection{Discovery: bool(rule.ProtectDiscovery), Liveliness: bool(rule.ProtectLiveliness), Keys: rule.Payload.Encrypts()}
}

// Describe permits a local endpoint, gives it its rule, and announces its protection.
func (g *Guard) Describe(d discovery.Description) (discovery.Protection, error) {
	rule, err := g.permit(g.discovery.Self(), d)
	if err != nil {
		g.count(dropDenied)
		return discovery.Protection{}, fmt.Errorf("%w: %w", discovery.ErrDenied, err)
	}
	e := d.Common()
	e.Security = []wire.Parameter{infoParameter(pidEndpointInfo, rule.Info(), e.Order)}
	if rule.ProtectDiscovery && e.TypeInformation != nil {
		// Cyclone DDS would ask for the type in clear, and not match until it had it.
		e.PrivateTypeInformation, e.TypeInformation = e.TypeInformation, nil
	}
	g.conn.AddLocal(e.GUID.Entity, shield.Rule{Submessage: rule.Submessage, Payload: rule.Payload})
	return protectionOf(rule), nil
}

// Examine disbelieves what had to come by the secure topic and did not. An endpoint that
// is merely not permitted is kept, so that Judge can say why it does not match.
func (g *Guard) Examine(owner *discovery.Participant, d discovery.Description, secureTopic bool) (discovery.Protection, bool) {
	var p discovery.Protection
	if rule, err := g.config.Rule.Topic(d.Common().Topic); err == nil {
		p = protectionOf(rule)
	}
	if p.Discovery && !secureTopic {
		g.count(discovery.DropPlainAnnouncement)
		return p, false
	}
	if p.Discovery = secureTopic; secureTopic && !protectsLookup(owner) {
		d.Common().TypeInformation = nil // so that we do not make it send the type in clear
	}
	return p, true
}

// permit returns the rule for an endpoint's topic, if its owner may have such an endpoint.
func (g *Guard) permit(owner *discovery.Participant, d discovery.Description) (*access.TopicRule, error) {
	if g.expired {
		return nil, g.ownExpiry()
	}
	common := d.Common()
	rule, err := g.config.Rule.Topic(common.Topic)
	if err != nil {
		return nil, err
	}
	if ours, theirs := rule.Info(), infoOf(common.Security, pidEndpointInfo, common.Order); !ours.Agrees(theirs) {
		return nil, fmt.Errorf("its governance protects the topic otherwise (%v, and ours %v); give both the same document", theirs, ours)
	}
	e, rights := asked(d), g.rightsOf(owner)
	switch {
	case rights == nil && (rule.Controls(e.Action) || rule.Submessage != access.None || rule.Payload != access.None):
		return nil, errors.New("the topic is protected, and its participant has not authenticated")
	case !rule.Controls(e.Action):
		return rule, nil
	}
	if e.Tags, err = tagsOf(common.Security, common.Order); err != nil {
		return nil, fmt.Errorf("its data tags: %w", err)
	}
	return rule, rights.Permit(g.config.Domain, e)
}

func asked(d discovery.Description) access.Endpoint {
	if w := d.Publication; w != nil {
		return access.Endpoint{Action: access.Publish, Topic: w.Topic, Partitions: w.QoS.Partitions}
	}
	return access.Endpoint{Action: access.Subscribe, Topic: d.Subscription.Topic, Partitions: d.Subscription.QoS.Partitions}
}

// Judge forbids what permissions do not allow, and holds a match back until its keys have come.
func (g *Guard) Judge(local, other *discovery.Endpoint, otherwise func() discovery.Verdict) discovery.Verdict {
	id, guid := local.Common().GUID.Entity, other.Common().GUID
	_, err := g.permit(other.Owner, other.Description)
	if err == nil {
		if v := otherwise(); v.Standing != discovery.Matched {
			g.conn.Unmatch(id, guid)
			return v
		}
		var ready bool
		if ready, err = g.link(id, guid); ready {
			return discovery.Verdict{Standing: discovery.Matched}
		} else if err == nil {
			return discovery.Verdict{Standing: discovery.Undecided, Reason: "its keys have not come; its participant may not permit the match"}
		}
	}
	g.conn.Unmatch(id, guid)
	g.count(dropDenied)
	return discovery.Verdict{Standing: discovery.Forbidden, Reason: "Security: " + err.Error()}
}

// EndpointChanged forgets the keys of an endpoint that has gone.
func (g *Guard) EndpointChanged(e *discovery.Endpoint, present bool) {
	if guid := e.Common().GUID; !present {
		if g.conn.RemoveRemote(guid); e.Local != nil {
			g.conn.RemoveLocal(guid.Entity)
		}
	}
}

// MayShow gives the type of a protected topic only in secret, and to whoever may use the topic.
func (g *Guard) MayShow(local *discovery.Endpoint, to *discovery.Participant) bool {
	if local == nil {
		return protectsLookup(to) || !slices.ContainsFunc(g.config.Rule.Topics, func(t access.TopicRule) bool { return bool(t.ProtectDiscovery) })
	}
	if !local.Protection.Discovery {
		return true
	}
	topic := local.Common().Topic
	rule, err := g.config.Rule.Topic(topic)
	rights := g.rightsOf(to)
	return err == nil && rights != nil && protectsLookup(to) &&
		(!rule.Controls(access.Publish) || !rule.Controls(access.Subscribe) || rights.MayUse(g.config.Domain, topic))
}
