package web

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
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

// A viewer makes views when they are asked for, and has the doctor check the topics that have changed.
type viewer struct {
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
	of       survey.Topic
	findings []doctor.Finding
}

func (v *viewer) current() *view {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.latest != nil && time.Since(v.made) < viewAge {
		return v.latest
	}
	domain := v.config.Domain
	topics, peers := domain.Topics(), domain.Peers()
	graph := v.rosSnapshot(topics)
	var report doctor.Report
	report.CheckParticipants(peers, v.lastingProblems(), v.config.HaveKeys)
	report.CheckROS(peers, graph, topics, "")
	v.latest = newView(domain.Domain(), peers, topics, graph.Owners(), append(report.Findings, v.topicFindings(topics)...))
	text, _ := json.Marshal(v.latest) // it holds nothing that JSON lacks
	v.latest.Version, v.made = digest(text), time.Now()
	return v.latest
}

// rosSnapshot is empty if there is no ROS, or no right to read its graph.
func (v *viewer) rosSnapshot(topics []survey.Topic) ros2.Snapshot {
	if slices.ContainsFunc(topics, func(t survey.Topic) bool { return t.Name == rosnames.DiscoveryTopic }) {
		if graph, err := v.config.Domain.ROSGraph(); err == nil {
			return graph.Snapshot()
		}
	}
	return ros2.Snapshot{}
}

// lastingProblems are those of participants, but for the ones that are only being discovered.
func (v *viewer) lastingProblems() (lasting []dds.Problem) {
	troubled := map[dds.GUID]time.Time{}
	for _, problem := range v.config.Domain.ParticipantProblems() {
		since, known := v.troubled[problem.Other]
		if !known {
			since = time.Now()
		}
		troubled[problem.Other] = since
		if time.Since(since) >= greetingTime {
			lasting = append(lasting, problem)
		}
	}
	v.troubled = troubled
	return lasting
}

// topicFindings returns those of the last checks, and starts new ones where endpoints have changed since.
func (v *viewer) topicFindings(topics []survey.Topic) (findings []doctor.Finding) {
	var changed []survey.Topic
	checked := make(map[string]check, len(topics))
	for _, t := range topics {
		last := v.checked[t.Name]
		checked[t.Name], findings = last, append(findings, last.findings...)
		if !reflect.DeepEqual(last.of, t) {
			changed = append(changed, t)
		}
	}
	v.checked = checked
	if len(changed) > 0 && !v.checking {
		v.checking = true
		v.start(func() { v.check(changed) })
	}
	return findings
}

func (v *viewer) check(topics []survey.Topic) {
	for batch := range slices.Chunk(topics, checkBatch) {
		var report doctor.Report
		report.CheckPairs(v.ctx, v.config.Domain.Participant, batch)
		report.CheckStalls(v.config.Domain.Participant, batch)
		v.mu.Lock()
		for _, t := range batch {
			others := func(f doctor.Finding) bool { return f.Topic != t.Name }
			v.checked[t.Name] = check{t, slices.DeleteFunc(slices.Clone(report.Findings), others)}
		}
		v.mu.Unlock()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.checking = false
}
