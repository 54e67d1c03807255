// Package survey says what a participant has discovered of its domain.
package survey

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A Survey is a participant that hears of what discovery finds.
type Survey struct {
	*dds.Participant
	Discovery *settle.Listener
	// ROSGraph makes the graph on first use, so that a domain without ROS sees no reader of ROS's.
	ROSGraph func() (*ros2.Graph, error)
}

// New returns a survey that lasts until p is closed.
func New(p *dds.Participant) (*Survey, error) {
	discovery, err := settle.Listen(p)
	if err != nil {
		return nil, err
	}
	return &Survey{p, discovery, sync.OnceValues(func() (*ros2.Graph, error) { return ros2.NewGraph(p) })}, nil
}

// Peers returns the other participants, in order of GUID.
func (s *Survey) Peers() []dds.ParticipantInfo {
	return slices.DeleteFunc(s.Participants(), func(p dds.ParticipantInfo) bool { return p.Local })
}

// ParticipantProblems are about the participants that are heard but cannot be talked with, or not yet.
func (s *Survey) ParticipantProblems() []dds.Problem {
	return slices.DeleteFunc(s.Diagnose().Problems, func(p dds.Problem) bool { return p.Topic != "" })
}

// BlindSpot says why the survey may lack topics, and where to learn more, or is empty.
func (s *Survey) BlindSpot() string {
	cause, advice := s.whyBlind()
	return cause + advice
}

func (s *Survey) whyBlind() (cause, advice string) {
	if n := len(s.ParticipantProblems()); n > 0 {
		return fmt.Sprintf("the topics of %s cannot be seen", shown.Counted(n, "participant")), "; zdds doctor says why"
	}
	if len(s.Peers()) == 0 {
		return fmt.Sprintf("no participant is heard in domain %d", s.Domain()), "; zdds doctor may say why"
	}
	return "", ""
}

// AllHeard returns the peers, and the participants that security keeps out, of which only an address is known.
func (s *Survey) AllHeard() []dds.ParticipantInfo {
	heard := s.Peers()
	for _, problem := range s.ParticipantProblems() {
		if problem.From.IsValid() {
			heard = append(heard, dds.ParticipantInfo{Route: dds.Route{Address: problem.From}})
		}
	}
	return heard
}
