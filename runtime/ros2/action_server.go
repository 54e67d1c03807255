package ros2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
)

// ActionConfig describes an action's server. The zero value works.
type ActionConfig[Goal any] struct {
	// Accept, unless nil, rejects a goal by returning false. It may be called for several goals at once.
	Accept func(*Goal) bool
	// MaxGoals is how many goals run at once; more are rejected. Zero means 1024.
	MaxGoals int
	// KeepResults is how long a client can still ask for a goal's result. Zero means 15 minutes.
	// At most 65,536 are kept, and while they exceed 64 MiB, the oldest go after 10 s.
	KeepResults time.Duration
}

// An ActionServer carries out the goals of one action.
type ActionServer struct {
	*action
	accept  func(part) bool
	execute func(ctx context.Context, goal part, feedback func(part) error) (part, error)
	goals   goalTable

	feedback                        *dds.Writer[carrier]
	sendGoal, getResult, cancelGoal *rpc.Server
	parts                           []io.Closer // all but sendGoal
	close                           sync.Once
}

// NewActionServer serves an action. Each goal that is accepted gets a goroutine, which calls execute.
//
// Its context ends when a client cancels the goal, with [ErrCanceled] as the cause, or when the server closes.
// If execute returns no error, the goal has succeeded. With an error it is canceled if a client has asked for that,
// and otherwise aborted. The client gets the result in each case; nil stands for an empty one.
func NewActionServer[Goal, Result, Feedback any, G ActionMessage[Goal], R ActionMessage[Result], F ActionMessage[Feedback], H Host](
	in H, typ rosidl.Action[Goal, Result, Feedback], name string, config ActionConfig[Goal],
	execute func(ctx context.Context, goal *Goal, feedback func(*Feedback) error) (*Result, error),
) (*ActionServer, error) {
	a, err := newAction(hostOf(in), typ, name)
	if err != nil {
		return nil, err
	}
	if execute == nil || config.MaxGoals < 0 || config.KeepResults < 0 {
		return nil, fmt.Errorf("ros2: action %s: execute is nil, or a field of the config is negative", a.name)
	}
	s := &ActionServer{action: a}
	s.goals.limit, s.goals.keep = cmp.Or(config.MaxGoals, defaultMaxGoals), cmp.Or(config.KeepResults, defaultKeepResults)
	s.accept = func(goal part) bool { return config.Accept == nil || config.Accept(goal.(G)) }
	s.execute = func(ctx context.Context, goal part, publish func(part) error) (part, error) {
		result, err := execute(ctx, goal.(G), func(feedback *Feedback) error { return publish(partOf[Feedback, F](feedback)) })
		return partOf[Result, R](result), err
	}
	if err := s.open(); err != nil {
		return nil, abandon(err, s.parts...)
	}
	if err := s.host.adopt(s, append(guidsOf(s.sendGoal, s.getResult, s.cancelGoal), s.feedback.GUID(), s.goals.status.GUID())...); err != nil {
		return nil, err
	}
	return s, nil
}

// open makes the service for goals last, since a goal needs all the rest.
func (s *ActionServer) open() error {
	sendGoal, getResult, cancelGoal, err := s.services()
	if err != nil {
		return err
	}
	p := s.host.participant
	s.feedback, err = newWriter(s.host, s.name+rosnames.FeedbackSuffix, QoS{Depth: feedbackDepth}, s.feedbackMessage)
	if err != nil {
		return err
	}
	s.parts = append(s.parts, unreported{s.feedback})
	s.goals.byID = map[GoalID]*serverGoal{}
	s.goals.status, err = newWriter(s.host, s.name+rosnames.StatusSuffix, Latched(), func() *action_msgs.GoalStatusArray { return new(action_msgs.GoalStatusArray) })
	if err != nil {
		return err
	}
	s.parts = append(s.parts, unreported{s.goals.status})
	s.getResult, err = rpc.Serve(p, getResult.name, getResult.config, s.handleResultRequest)
	if err != nil {
		return err
	}
	s.parts = append(s.parts, s.getResult)
	s.cancelGoal, err = rpc.Serve(p, cancelGoal.name, cancelGoal.config, s.goals.cancel)
	if err != nil {
		return err
	}
	s.parts = append(s.parts, s.cancelGoal)
	s.sendGoal, err = rpc.Serve(p, sendGoal.name, sendGoal.config, s.handleGoal)
	return err
}

// Close ends the contexts of the goals that are running, and waits up to 2 s for their results to be sent.
// A second call returns nil.
func (s *ActionServer) Close() (err error) {
	s.close.Do(func() {
		err = s.sendGoal.Close() // its context is the parent of the goals'
		s.goals.close()
		err = errors.Join(err, closeAll(s.parts...))
	})
	return err
}

func (s *ActionServer) handleGoal(ctx context.Context, request *carrier) (*carrier, error) {
	response := s.goalResponse()
	if !s.accept(request.body) {
		return response, nil
	}
	g := s.goals.add(ctx, request.id, s.host.node.now())
	if g == nil {
		s.host.log().Warn("a goal was rejected: its id is in use, or ActionConfig.MaxGoals are running", "action", s.name, "goal", request.id)
		return response, nil
	}
	go s.run(g, request.body)
	response.code, response.body = 1, &g.info.Stamp
	return response, nil
}

func (s *ActionServer) run(g *serverGoal, goal part) {
	result, err := s.execute(g.ctx, goal, func(feedback part) error { return s.publish(g, feedback) })
	if result != nil {
		if typeErr := checkPart(result, s.typ.Result); typeErr != nil {
			result, err = nil, typeErr
		}
	}
	if err != nil && g.ctx.Err() == nil {
		s.host.log().Warn("a goal was aborted", "action", s.name, "goal", g.id(), "error", err)
	}
	// A client stops listening once it has the result, which travels on another topic.
	ctx, cancel := context.WithTimeout(context.Background(), feedbackTime)
	defer cancel()
	_ = s.feedback.WaitAcked(ctx) // a client that lags only misses some feedback
	s.goals.end(g, result, err)
}

func (s *ActionServer) publish(g *serverGoal, feedback part) error {
	if feedback == nil {
		return errors.New("ros2: the feedback is nil")
	}
	if err := checkPart(feedback, s.typ.Feedback); err != nil {
		return err
	}
	return s.feedback.Write(context.Background(), &carrier{typ: s.typ.FeedbackMessage, id: g.id(), body: feedback})
}

// handleResultRequest answers with the status unknown for a goal that never was, or has been forgotten.
func (s *ActionServer) handleResultRequest(ctx context.Context, request *carrier) (*carrier, error) {
	response := s.resultResponse()
	g := s.goals.find(request.id)
	if g == nil {
		return response, nil
	}
	select {
	case <-g.ended:
	case <-ctx.Done():
	}
	status, result, ended := s.goals.outcome(g)
	if !ended {
		return nil, errors.New("the server has closed before the goal has ended")
	}
	response.code = status
	if result != nil {
		response.body = result
	}
	return response, nil
}
