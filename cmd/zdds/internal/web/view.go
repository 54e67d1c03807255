package web

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A view is the domain at one moment, as the page gets it. It never changes.
type view struct {
	Version      string        `json:"version"`
	Domain       int           `json:"domain"`
	Participants int           `json:"participants"`
	Owners       []ownerView   `json:"owners"`
	Topics       []*topicView  `json:"topics"`
	Findings     []findingView `json:"findings"`

	byID map[string]*topicView
}

// An owner is a ROS node, or else a participant.
type ownerView struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	IsNode bool   `json:"node,omitempty"`
	// Program is that of its participant.
	Program string `json:"program"`
	Vendor  string `json:"vendor"`
	Host    string `json:"host,omitempty"`
}

type topicView struct {
	// ID stands for the name, which may be too long for a URL, or no valid text.
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	// Internal marks what every ROS node has, and the topics that carry services and actions.
	Internal bool           `json:"internal,omitempty"`
	Writers  []endpointView `json:"writers"`
	Readers  []endpointView `json:"readers"`

	source survey.Topic
}

type endpointView struct {
	GUID dds.GUID `json:"guid"`
	// Owner indexes the view's.
	Owner   int  `json:"owner"`
	Watcher bool `json:"watcher,omitempty"`
	Stalled bool `json:"stalled,omitempty"`
}

type findingView struct {
	doctor.Finding
	TopicID   string     `json:"topic,omitempty"`
	Endpoints []dds.GUID `json:"endpoints,omitempty"`
}

func digest(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}

func isInternal(topic string) bool {
	name, _ := rosnames.TopicOf(topic)
	_, ofAction := rosnames.ActionOf(topic)
	return topic == rosnames.DiscoveryTopic || name == "/rosout" || name == "/parameter_events" || ofAction || rosnames.IsService(topic)
}

// holdsRequests reports whether a topic is that of a service's requests. A client may take any reader of it for a server.
func holdsRequests(topic string) bool {
	return rosnames.IsRequests(topic) || !strings.HasPrefix(topic, rosnames.TopicPrefix) && strings.HasSuffix(topic, "_Request")
}

// A viewBuilder gives each owner its index.
type viewBuilder struct {
	*view
	peers   map[dds.GUID]dds.ParticipantInfo
	nodes   map[dds.GUID]string
	indexOf map[string]int
	owning  map[dds.GUID]bool // the participants that have an owner
}

func newView(domain int, peers []dds.ParticipantInfo, topics []survey.Topic, nodes map[dds.GUID]string, findings []doctor.Finding) *view {
	b := viewBuilder{
		view:  &view{Domain: domain, Participants: len(peers), Owners: []ownerView{}, Topics: []*topicView{}, Findings: []findingView{}, byID: map[string]*topicView{}},
		peers: map[dds.GUID]dds.ParticipantInfo{}, nodes: nodes, indexOf: map[string]int{}, owning: map[dds.GUID]bool{},
	}
	for _, p := range peers {
		b.peers[p.GUID] = p
	}
	for _, t := range topics {
		b.addTopic(t)
	}
	for _, p := range peers {
		if !b.owning[p.GUID] {
			b.owner(p.GUID)
		}
	}
	for _, f := range findings {
		entry := findingView{Finding: f, Endpoints: slices.Compact(slices.SortedFunc(slices.Values(f.Endpoints), dds.GUID.Compare))}
		if f.Topic != "" {
			entry.TopicID = digest([]byte(f.Topic))
		}
		b.Findings = append(b.Findings, entry)
	}
	return b.view
}

func (b *viewBuilder) addTopic(t survey.Topic) {
	entry := &topicView{
		ID: digest([]byte(t.Name)), Name: shown.Topic(t.Name), Internal: isInternal(t.Name),
		Writers: []endpointView{}, Readers: []endpointView{}, source: t,
	}
	types := map[string]bool{}
	for _, w := range t.Writers {
		entry.Writers = append(entry.Writers, endpointView{GUID: w.GUID, Owner: b.owner(w.GUID)})
		types[w.TypeName] = true
	}
	for _, r := range t.Readers {
		entry.Readers = append(entry.Readers, endpointView{r.GUID, b.owner(r.GUID), r.QoS.Role != qos.Consumer, r.Stalled})
		types[r.TypeName] = true
	}
	names := slices.Sorted(maps.Keys(types))
	for i := range names {
		names[i] = shown.Type(names[i])
	}
	entry.Type = strings.Join(names, ", ")
	b.Topics, b.byID[entry.ID] = append(b.Topics, entry), entry
}

func (b *viewBuilder) owner(endpoint dds.GUID) int {
	node, p := b.nodes[endpoint], b.peers[endpoint.Participant()]
	id := endpoint.Prefix.String() + node
	if _, known := b.indexOf[id]; !known {
		b.indexOf[id], b.owning[p.GUID] = len(b.Owners), true
		b.Owners = append(b.Owners, ownerView{id, cmp.Or(node, shown.Program(p)), node != "", shown.Process(p), p.VendorName, p.Host})
	}
	return b.indexOf[id]
}
