package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A survey hears of what discovery finds.
type survey struct {
	*dds.Participant
	discovery *settle.Listener
	// rosGraph is made on first use, so that a domain without ROS sees no reader of ROS's.
	rosGraph func() (*ros2.Graph, error)
}

func newSurvey(p *dds.Participant) (*survey, error) {
	discovery, err := settle.Listen(p)
	if err != nil {
		return nil, err
	}
	return &survey{p, discovery, sync.OnceValues(func() (*ros2.Graph, error) { return ros2.NewGraph(p) })}, nil
}

func (s *session) survey() (*survey, error) {
	p, err := s.join()
	if err != nil {
		return nil, err
	}
	return newSurvey(p)
}

func (s *survey) peers() []dds.ParticipantInfo {
	return slices.DeleteFunc(s.Participants(), func(p dds.ParticipantInfo) bool { return p.Local })
}

// participantProblems are about the participants that are heard but cannot be talked with, or not yet.
func (s *survey) participantProblems() []dds.Problem {
	return slices.DeleteFunc(s.Diagnose().Problems, func(p dds.Problem) bool { return p.Topic != "" })
}

// blindSpot says why the survey may lack topics, and where to learn more, or is empty.
func (s *survey) blindSpot() string {
	cause, advice := s.whyBlind()
	return cause + advice
}

func (s *survey) whyBlind() (cause, advice string) {
	if n := len(s.participantProblems()); n > 0 {
		return fmt.Sprintf("the topics of %s cannot be seen", counted(n, "participant")), "; zdds doctor says why"
	}
	if len(s.peers()) == 0 {
		return fmt.Sprintf("no participant is heard in domain %d", s.Domain()), "; zdds doctor may say why"
	}
	return "", ""
}

// A topic is the remote writers and readers that use one name.
type topic struct {
	name    string // on the wire
	writers []dds.Publication
	readers []dds.Subscription
}

func (t *topic) endpoints() (all []dds.EndpointInfo) {
	for _, w := range t.writers {
		all = append(all, w.EndpointInfo)
	}
	for _, r := range t.readers {
		all = append(all, r.EndpointInfo)
	}
	return all
}

// withoutWatchers leaves out the readers that suit themselves to any writer.
func (t *topic) withoutWatchers() *topic {
	consumers := slices.DeleteFunc(slices.Clone(t.readers), func(r dds.Subscription) bool { return r.QoS.Role.Watches() })
	return &topic{t.name, t.writers, consumers}
}

// topics returns the domain's topics in order of the names that are shown.
func (s *survey) topics() []*topic {
	byName := make(map[string]*topic)
	of := func(name string) *topic {
		if byName[name] == nil {
			byName[name] = &topic{name: name}
		}
		return byName[name]
	}
	for _, w := range s.Publications() {
		if !w.Local {
			of(w.Topic).writers = append(of(w.Topic).writers, w)
		}
	}
	for _, r := range s.Subscriptions() {
		if !r.Local {
			of(r.Topic).readers = append(of(r.Topic).readers, r)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *topic) int {
		return cmp.Or(cmp.Compare(shownTopic(a.name), shownTopic(b.name)), cmp.Compare(a.name, b.name))
	})
}

// lookUp returns the topic with a DDS or ROS name. One that nobody uses has no endpoints.
func lookUp(topics []*topic, name string) *topic {
	for _, wanted := range []string{name, wireTopic(name)} {
		if i := slices.IndexFunc(topics, func(t *topic) bool { return t.name == wanted }); i >= 0 {
			return topics[i]
		}
	}
	return &topic{name: wireTopic(name)}
}

// awaitTopic waits until a topic has a writer, or if that is not needed, a reader.
func (s *survey) awaitTopic(ctx context.Context, name string, needWriter bool) (*topic, error) {
	for {
		topics := s.topics()
		t := lookUp(topics, name)
		switch {
		case len(t.writers) > 0 || len(t.readers) > 0 && !needWriter:
			return t, nil
		case ctx.Err() != nil:
			cause, advice := s.absence(t, topics)
			return nil, noTopic{ctx.Err(), cause + advice}
		}
		s.discovery.Next(ctx, time.Hour)
	}
}

// absence describes the surroundings of a topic that has no writer. advice, which may be empty, points to the doctor.
func (s *survey) absence(t *topic, topics []*topic) (cause, advice string) {
	name, peers := shownTopic(t.name), len(s.peers())
	if len(t.readers) > 0 {
		return fmt.Sprintf("%q has %s but no writer", name, counted(len(t.readers), "reader")), ""
	}
	if blind, advice := s.whyBlind(); blind != "" {
		return fmt.Sprintf("there is no %q: %s", name, blind), advice
	}
	var alike, others []string
	for _, other := range topics {
		if shown := shownTopic(other.name); strings.Contains(strings.ToLower(other.name), strings.ToLower(name)) {
			alike = append(alike, shown)
		} else {
			others = append(others, shown)
		}
	}
	return fmt.Sprintf("there is no %q among %s in domain %d; the topics are %s",
		name, counted(peers, "participant"), s.Domain(), abridged(append(alike, others...))), ""
}
