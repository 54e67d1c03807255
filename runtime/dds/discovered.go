package dds

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// ParticipantInfo is what is known of a participant. Its key is GUID.
type ParticipantInfo struct {
	GUID GUID
	// Local marks the participant that gives the information.
	Local      bool
	Name       string
	UserData   []byte
	Vendor     VendorID
	VendorName string
	Protocol   ProtocolVersion
	// Release is its software's major, minor, patch and revision numbers. Only Connext and Fast DDS 3 tell them.
	// Fast DDS 2.12 to 2.14 can be told only from earlier releases, and all show as 2.12.
	Release [4]uint8 `json:",omitzero"`
	// Host, Program and ProcessID are zero unless the participant tells them, among its Properties.
	Host, Program string
	ProcessID     int
	Properties    map[string]string
	Capabilities  Capabilities
	// Lease is the longest outage after which it is still known. Zero means for ever.
	Lease time.Duration

	// The locators are where it says that it receives.
	DiscoveryUnicast, DiscoveryMulticast, DataUnicast, DataMulticast []Locator
	// Route is the way that was chosen for data.
	Route Route
	// LastHeard is when its latest message came.
	LastHeard time.Time
	// Answered says that it has proved that it hears us, so that traffic passes both ways.
	Answered bool
}

// EndpointInfo is what publications and subscriptions have in common. Its key is GUID.
type EndpointInfo struct {
	GUID GUID
	// Local marks an endpoint of the participant that gives the information.
	Local           bool
	Topic, TypeName string
	Keyed           bool
	// HasTypeInformation says that the type is announced by more than its name.
	HasTypeInformation bool
	// Unicast and Multicast are empty if the endpoint uses its participant's locators.
	Unicast, Multicast []Locator
}

// Publication is what is known of a writer. Policies that are not announced, such as Limits, are zero in a remote one.
type Publication struct {
	EndpointInfo
	QoS qos.Writer
	// Representations are the encodings that a zdds writer chooses from for each reader, where the QoS has the
	// one that it prefers. They are zero for a writer that sends all readers the same bytes.
	Representations qos.Representation `json:",omitzero"`
}

// Subscription is what is known of a reader. Policies that are not announced, such as Limits, are zero in a remote one.
type Subscription struct {
	EndpointInfo
	QoS qos.Reader
	// Stalled says that the reader has long been full, and so holds its writers back. Only zdds readers tell this.
	Stalled bool `json:",omitempty"`
}

// Topic is a name and a type that some writer or reader uses. Both are its key.
type Topic struct {
	Name, TypeName string
}

func (p *ParticipantInfo) instance() Instance { return p.GUID.Bytes() }
func (e *EndpointInfo) instance() Instance    { return e.GUID.Bytes() }
func (t *Topic) instance() Instance           { return md5.Sum([]byte(t.Name + "\x00" + t.TypeName)) }

// participantInfo reads what discovery's lock guards, and leaves the rest to its result.
func (p *Participant) participantInfo(of *discovery.Participant) func() ParticipantInfo {
	d, route, local, peer := of.Data, of.Routes.Data, of.Local, of.Peer
	if of.Routes.SharedMemory.Exists() {
		route = of.Routes.SharedMemory
	}
	return func() ParticipantInfo {
		info := ParticipantInfo{
			GUID: guidOf(d.GUID()), Local: local, Name: d.Name, UserData: slices.Clone(d.UserData),
			Vendor: VendorID(d.Vendor), VendorName: vendors.Name(d.Implementation().Vendor),
			Protocol: ProtocolVersion(d.Version), Release: d.Product, Capabilities: Capabilities(d.Endpoints),
			Host: d.Host(), Program: d.Property(vendors.ProgramProperties...), Properties: make(map[string]string),
			DiscoveryUnicast: locatorsOf(d.DiscoveryUnicast), DiscoveryMulticast: locatorsOf(d.DiscoveryMulticast),
			DataUnicast: locatorsOf(d.DataUnicast), DataMulticast: locatorsOf(d.DataMulticast),
			Route: routeOf(route), LastHeard: p.engine.Wall(peer.Heard()), Answered: local || peer.Answered(),
		}
		info.ProcessID, _ = strconv.Atoi(d.Property(vendors.ProcessIDProperties...)) // zero if it is no number
		if d.Lease != wire.Infinite {
			info.Lease = d.Lease
		}
		if local {
			info.LastHeard = time.Now()
		}
		for _, property := range d.Properties {
			info.Properties[property.Name] = property.Value
		}
		return info
	}
}

func (p *Participant) endpointInfo(e *builtin.Endpoint) EndpointInfo {
	return EndpointInfo{
		GUID: guidOf(e.GUID), Local: e.GUID.Prefix == p.engine.Header.Prefix,
		Topic: e.Topic, TypeName: e.TypeName, Keyed: e.GUID.Entity.IsKeyed(),
		HasTypeInformation: len(e.TypeInformation)+len(e.PrivateTypeInformation) > 0,
		Unicast:            locatorsOf(e.Unicast), Multicast: locatorsOf(e.Multicast),
	}
}

func (p *Participant) publication(w *builtin.Publication) Publication {
	return Publication{p.endpointInfo(&w.Endpoint), w.QoS.Clone(), w.Representations}
}

func (p *Participant) subscription(r *builtin.Subscription) Subscription {
	return Subscription{p.endpointInfo(&r.Endpoint), r.QoS.Clone(), r.Stalled}
}

// Info returns what the participant announces of itself. It is zero after Close.
func (p *Participant) Info() ParticipantInfo {
	info, _ := p.LookupParticipant(p.GUID())
	return info
}

// LookupParticipant returns the participant that has, or is, a GUID, such as a sample's Writer.
func (p *Participant) LookupParticipant(guid GUID) (info ParticipantInfo, ok bool) {
	p.discovery.Do(func() {
		if found := p.discovery.View().Participant(guid.toWire().Prefix); found != nil {
			info, ok = p.participantInfo(found)(), true
		}
	})
	return info, ok
}

// Participants returns the domain's participants, this one included, in order of GUID.
func (p *Participant) Participants() (all []ParticipantInfo) {
	p.discovery.Do(func() {
		for found := range p.discovery.View().Participants() {
			all = append(all, p.participantInfo(found)())
		}
	})
	slices.SortFunc(all, func(a, b ParticipantInfo) int { return a.GUID.Compare(b.GUID) })
	return all
}

// descriptions returns every endpoint's, in order of GUID.
func (p *Participant) descriptions() (all []discovery.Description) {
	p.discovery.Do(func() {
		for _, e := range p.discovery.View().Endpoints() {
			all = append(all, e.Description)
		}
	})
	slices.SortFunc(all, func(a, b discovery.Description) int { return a.Common().GUID.Compare(b.Common().GUID) })
	return all
}

// Publications returns the domain's writers, local ones included, in order of GUID.
func (p *Participant) Publications() (all []Publication) {
	for _, d := range p.descriptions() {
		if d.Publication != nil {
			all = append(all, p.publication(d.Publication))
		}
	}
	return all
}

// Subscriptions returns the domain's readers, local ones included, in order of GUID.
func (p *Participant) Subscriptions() (all []Subscription) {
	for _, d := range p.descriptions() {
		if d.Subscription != nil {
			all = append(all, p.subscription(d.Subscription))
		}
	}
	return all
}

func topicOf(d discovery.Description) Topic { return Topic{d.Common().Topic, d.Common().TypeName} }

// Topics returns the topics that the domain's writers and readers use, in order of name.
func (p *Participant) Topics() (all []Topic) {
	for _, d := range p.descriptions() {
		all = append(all, topicOf(d))
	}
	slices.SortFunc(all, func(a, b Topic) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.TypeName, b.TypeName)) })
	return slices.Compact(all)
}

// SetUserData announces data in place of Config.UserData.
func (p *Participant) SetUserData(data []byte) error {
	return p.change("setting user data", func() error { return p.discovery.SetUserData(data) })
}

// change calls apply under discovery's lock.
func (p *Participant) change(doing string, apply func() error) error {
	err := ErrClosed
	p.discovery.Do(func() { err = apply() })
	if err != nil {
		return fmt.Errorf("dds: %s: %w", doing, err)
	}
	return nil
}
