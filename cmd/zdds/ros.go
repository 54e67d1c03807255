package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// wireTopic gives a ROS name, which starts with a slash, the form that it has in DDS.
func wireTopic(name string) string {
	if onWire, err := ros2.DDSTopic(name); err == nil && name[0] == '/' {
		return onWire
	}
	return name
}

// wirePatterns is wireTopic for names that may have wildcards.
func wirePatterns(patterns []string) (onWire []string) {
	for _, pattern := range patterns {
		onWire = append(onWire, rosnames.Pattern(pattern))
	}
	return onWire
}

// hashed returns the first endpoint of a type that announces a hash of it, and the hash, if there is one.
func (t *topic) hashed(typeName string) (_ dds.EndpointInfo, hash string) {
	for _, w := range t.writers {
		if hash := topictype.AnnouncedHash(w.QoS.UserData); hash != "" && w.TypeName == typeName {
			return w.EndpointInfo, hash
		}
	}
	for _, r := range t.withoutWatchers().readers {
		if hash := topictype.AnnouncedHash(r.QoS.UserData); hash != "" && r.TypeName == typeName {
			return r.EndpointInfo, hash
		}
	}
	return dds.EndpointInfo{}, ""
}

// describe asks an endpoint's node for its type.
func (s *survey) describe(ctx context.Context, e dds.EndpointInfo) (*topictype.Type, error) {
	graph, err := s.rosGraph()
	if err != nil {
		return nil, err
	}
	return topictype.FromNode(ctx, graph, e)
}

// rosSnapshot returns the ROS graph of a domain that has settled. It is empty if there is no ROS, or no right to read it.
func (s *survey) rosSnapshot(ctx context.Context, topics []*topic) ros2.Snapshot {
	ofROS := func(t *topic) bool { return t.name == rosnames.DiscoveryTopic || rosnames.IsService(t.name) }
	if !slices.ContainsFunc(topics, ofROS) {
		return ros2.Snapshot{}
	}
	graph, err := s.rosGraph()
	if err != nil {
		return ros2.Snapshot{}
	}
	ctx, cancel := context.WithTimeout(ctx, settle.ReplyTime)
	defer cancel()
	announcers := lookUp(topics, rosnames.DiscoveryTopic).writers
	// A participant may have no node just now, so the wait can run out.
	snapshot, _ := graph.Wait(ctx, func(now ros2.Snapshot) bool {
		heard := map[dds.GUID]bool{}
		for _, n := range now.Nodes {
			heard[n.Participant] = true
		}
		return !slices.ContainsFunc(announcers, func(w dds.Publication) bool { return !heard[w.GUID.Participant()] })
	})
	return snapshot
}

// partsOf returns the topics that carry a service or an action. A ROS topic of the same name comes first, and gives none.
func partsOf(graph ros2.Snapshot, topics []*topic, name string) []*topic {
	if len(lookUp(topics, name).endpoints()) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(topics), func(t *topic) bool { return carriedBy(graph, t.name) != rosnames.Full(name) })
}

// refuseCalls keeps pub from a service's topic on Cyclone DDS, whose readers would take the start of a sample for a header.
func refuseCalls(domain *survey, t *topic) error {
	service, ok := rosnames.ServiceOf(t.name)
	onCyclone := func(r dds.Subscription) bool {
		owner, _ := domain.LookupParticipant(r.GUID)
		return owner.Vendor == vendors.Cyclone
	}
	if ok && slices.ContainsFunc(t.readers, onCyclone) {
		return badCall{fmt.Errorf("%q is part of a ROS service, whose nodes would misread a plain sample; use zdds call %s", t.name, service)}
	}
	return nil
}

// carriedBy returns the service or action of a graph that a topic is part of, or "".
func carriedBy(graph ros2.Snapshot, topic string) string {
	var found ros2.Interface
	if action, ok := rosnames.ActionOf(topic); ok {
		found, _ = graph.Action(action)
	} else if service, ok := rosnames.ServiceOf(topic); ok {
		found, _ = graph.Service(service)
	}
	return found.Name
}
