package survey

import (
	"context"
	"slices"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// ROSSnapshot returns the ROS graph of a domain that has settled. It is empty if there is no ROS, or no right to read it.
func (s *Survey) ROSSnapshot(ctx context.Context, topics []Topic) ros2.Snapshot {
	ofROS := func(t Topic) bool { return t.Name == rosnames.DiscoveryTopic || rosnames.IsService(t.Name) }
	if !slices.ContainsFunc(topics, ofROS) {
		return ros2.Snapshot{}
	}
	graph, err := s.ROSGraph()
	if err != nil {
		return ros2.Snapshot{}
	}
	ctx, cancel := context.WithTimeout(ctx, settle.ReplyTime)
	defer cancel()
	announcers := LookUp(topics, rosnames.DiscoveryTopic).Writers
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

// PartsOf returns the topics that carry a service or an action. A ROS topic of the same name comes first, and gives none.
func PartsOf(graph ros2.Snapshot, topics []Topic, name string) []Topic {
	if len(LookUp(topics, name).Endpoints()) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(topics), func(t Topic) bool { return CarriedBy(graph, t.Name) != rosnames.Full(name) })
}

// CarriedBy returns the service or action of a graph that a topic is part of, or "".
func CarriedBy(graph ros2.Snapshot, topic string) string {
	var found ros2.Interface
	if action, ok := rosnames.ActionOf(topic); ok {
		found, _ = graph.Action(action)
	} else if service, ok := rosnames.ServiceOf(topic); ok {
		found, _ = graph.Service(service)
	}
	return found.Name
}
