package web

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/runtime/dds"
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
	config  *Config
	ctx     context.Context
	running *sync.WaitGroup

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
	var nodes map[dds.GUID]string
	if slices.ContainsFunc(topics, func(t doctor.Topic) bool { return t.Name == "ros_discovery_info" }) {
		nodes = s.config.Nodes()
	}
	s.latest = newView(p.Domain(), peers, topics, nodes, append(s.participantFindings(peers), s.topicFindings(topics)...))
	text, _ := json.Marshal(s.latest) // it holds nothing that JSON lacks
	s.latest.Version, s.made = digest(text), time.Now()
	return s.latest
}

func (s *survey) participantFindings(peers []dds.ParticipantInfo) []doctor.Finding {
	var lasting []dds.Problem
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
	var report doctor.Report
	report.CheckParticipants(peers, lasting, s.config.HaveKeys)
	return report.Findings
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
	if len(changed) > 0 && !s.checking && s.ctx.Err() == nil {
		s.checking = true
		s.running.Go(func() { s.check(changed) })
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
