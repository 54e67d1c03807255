package web

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

const (
	// viewAge is how long one view serves all requests.
	viewAge = 800 * time.Millisecond
	// greetingTime is how long a new participant may take to answer before that is a problem.
	greetingTime = 3 * time.Second
	// checkBatch is how many topics the doctor is given at once, since it has a fixed time to fetch their types.
	checkBatch = 200
)

// A survey makes views when they are asked for, and has the doctor check the topics that have changed.
type survey struct {
	config *Config
	*tasks

	mu       sync.Mutex
	latest   *view
	made     time.Time
	checked  map[string]check // by topic
	checking bool
	// troubled says since when each participant has had a problem.
	troubled map[dds.GUID]time.Time
}

type check struct {
	of       doctor.Topic
	findings []doctor.Finding
}

func (s *survey) current() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil && time.Since(s.made) < viewAge {
		return s.latest
	}
	p := s.config.Participant
	topics := topicsOf(p)
	peers := slices.DeleteFunc(p.Participants(), func(p dds.ParticipantInfo) bool { return p.Local })
	graph := s.rosSnapshot(topics)
	var report doctor.Report
	report.CheckParticipants(peers, s.lastingProblems(), s.config.HaveKeys)
	report.CheckROS(peers, graph, topics, "")
	s.latest = newView(p.Domain(), peers, topics, graph.Owners(), append(report.Findings, s.topicFindings(topics)...))
	text, _ := json.Marshal(s.latest) // it holds nothing that JSON lacks
	s.latest.Version, s.made = digest(text), time.Now()
	return s.latest
}

// rosSnapshot is empty if there is no ROS, or no right to read its graph.
func (s *survey) rosSnapshot(topics []doctor.Topic) ros2.Snapshot {
	if slices.ContainsFunc(topics, func(t doctor.Topic) bool { return t.Name == rosnames.DiscoveryTopic }) {
		if graph, err := s.config.Graph(); err == nil {
			return graph.Snapshot()
		}
	}
	return ros2.Snapshot{}
}

// lastingProblems are those of participants, but for the ones that are only being discovered.
func (s *survey) lastingProblems() (lasting []dds.Problem) {
	troubled := map[dds.GUID]time.Time{}
	for _, problem := range s.config.Participant.Diagnose().Problems {
		if problem.Topic != "" {
			continue
		}
		since, known := s.troubled[problem.Other]
		if !known {
			since = time.Now()
		}
		troubled[problem.Other] = since
		if time.Since(since) >= greetingTime {
			lasting = append(lasting, problem)
		}
	}
	s.troubled = troubled
	return lasting
}

// topicFindings returns those of the last checks, and starts new ones where endpoints have changed since.
func (s *survey) topicFindings(topics []doctor.Topic) (findings []doctor.Finding) {
	var changed []doctor.Topic
	checked := make(map[string]check, len(topics))
	for _, t := range topics {
		last := s.checked[t.Name]
		checked[t.Name], findings = last, append(findings, last.findings...)
		if !reflect.DeepEqual(last.of, t) {
			changed = append(changed, t)
		}
	}
	s.checked = checked
	if len(changed) > 0 && !s.checking {
		s.checking = true
		s.start(func() { s.check(changed) })
	}
	return findings
}

func (s *survey) check(topics []doctor.Topic) {
	for batch := range slices.Chunk(topics, checkBatch) {
		var report doctor.Report
		report.CheckPairs(s.ctx, s.config.Participant, batch)
		report.CheckStalls(s.config.Participant, batch)
		s.mu.Lock()
		for _, t := range batch {
			others := func(f doctor.Finding) bool { return f.Topic != t.Name }
			s.checked[t.Name] = check{t, slices.DeleteFunc(slices.Clone(report.Findings), others)}
		}
		s.mu.Unlock()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checking = false
}
