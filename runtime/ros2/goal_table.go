package ros2

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A serverGoal is a goal that a server has accepted.
type serverGoal struct {
	info  action_msgs.GoalInfo
	ctx   context.Context
	stop  context.CancelCauseFunc
	ended chan struct{}

	// The table's lock guards these.
	status     int8
	result     part
	resultSize int64
	endedAt    time.Time // zero while it runs
}

func (g *serverGoal) id() GoalID { return g.info.GoalId.Uuid }

// goalTable holds a server's goals, and publishes their states.
type goalTable struct {
	limit  int
	keep   time.Duration
	status *dds.Writer[action_msgs.GoalStatusArray]

	mu            sync.Mutex
	byID          map[GoalID]*serverGoal
	running, kept []*serverGoal // in the order in which they began, and ended
	keptBytes     int64
	expiry        *time.Timer
	closed        bool
}

// add returns nil if the goal cannot be accepted.
func (t *goalTable) add(ctx context.Context, id GoalID, stamp builtin_interfaces.Time) *serverGoal {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID[id] != nil || len(t.running) >= t.limit {
		return nil
	}
	g := &serverGoal{status: action_msgs.GoalStatusStatusExecuting, ended: make(chan struct{})}
	g.info.GoalId.Uuid, g.info.Stamp = id, stamp
	g.ctx, g.stop = context.WithCancelCause(ctx)
	t.byID[id], t.running = g, append(t.running, g)
	t.publish()
	return g
}

func (t *goalTable) find(id GoalID) *serverGoal {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byID[id]
}

func (t *goalTable) outcome(g *serverGoal) (status int8, result part, ended bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return g.status, g.result, !g.endedAt.IsZero()
}

func (t *goalTable) end(g *serverGoal, result part, err error) {
	var size int64
	if result != nil {
		size = int64(result.SizeCDR(cdr.Format{Encoding: cdr.XCDR1}))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		g.status = action_msgs.GoalStatusStatusSucceeded
	case g.status == action_msgs.GoalStatusStatusCanceling:
		g.status = action_msgs.GoalStatusStatusCanceled
	default:
		g.status = action_msgs.GoalStatusStatusAborted
	}
	g.stop(nil)
	g.result, g.resultSize, g.endedAt = result, size, time.Now()
	t.running = slices.DeleteFunc(t.running, func(other *serverGoal) bool { return other == g })
	t.kept, t.keptBytes = append(t.kept, g), t.keptBytes+size
	t.expire()
	close(g.ended)
}

// expire forgets the results that are too old or too many, and sets the time for the next. The lock is held.
func (t *goalTable) expire() {
	for len(t.kept) > maxKeptResults || len(t.kept) > 0 && t.timeLeft() <= 0 {
		t.keptBytes -= t.kept[0].resultSize
		delete(t.byID, t.kept[0].id())
		t.kept[0], t.kept = nil, t.kept[1:]
	}
	t.publish()
	if t.expiry != nil {
		t.expiry.Stop()
	}
	if len(t.kept) == 0 || t.closed {
		return
	}
	t.expiry = time.AfterFunc(t.timeLeft(), func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.expire()
	})
}

// timeLeft is how much longer the oldest result is kept. The lock is held.
func (t *goalTable) timeLeft() time.Duration {
	keep := t.keep
	if t.keptBytes > maxResultBytes {
		keep = min(keep, leastKeepResults)
	}
	return keep - time.Since(t.kept[0].endedAt)
}

// publish tells of the goals that are running, and of the last that have ended. The lock is held.
func (t *goalTable) publish() {
	var states action_msgs.GoalStatusArray
	for _, g := range slices.Concat(t.kept[max(len(t.kept)-maxListedResults, 0):], t.running) {
		states.StatusList = append(states.StatusList, action_msgs.GoalStatus{GoalInfo: g.info, Status: g.status})
	}
	_ = t.status.Write(context.Background(), &states) // it fails only once it is closed
}

// cancel selects the goal with an id, and those accepted up to a stamp. With neither, it selects all.
func (t *goalTable) cancel(_ context.Context, request *action_msgs.SrvCancelGoalRequest) (*action_msgs.SrvCancelGoalResponse, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	id, stamp := GoalID(request.GoalInfo.GoalId.Uuid), request.GoalInfo.Stamp
	hasID, hasStamp := id != GoalID{}, stamp != builtin_interfaces.Time{}
	response := new(action_msgs.SrvCancelGoalResponse)
	for _, g := range t.running {
		earlier := cmp.Or(cmp.Compare(g.info.Stamp.Sec, stamp.Sec), cmp.Compare(g.info.Stamp.Nanosec, stamp.Nanosec)) <= 0
		if !hasID && !hasStamp || hasID && g.id() == id || hasStamp && earlier {
			g.status = action_msgs.GoalStatusStatusCanceling
			g.stop(ErrCanceled)
			response.GoalsCanceling = append(response.GoalsCanceling, g.info)
		}
	}
	switch {
	case len(response.GoalsCanceling) != 0:
		t.publish()
	case hasID && t.byID[id] == nil:
		response.ReturnCode = action_msgs.SrvCancelGoalResponseErrorUnknownGoalId
	case hasID:
		response.ReturnCode = action_msgs.SrvCancelGoalResponseErrorGoalTerminated
	}
	return response, nil
}

// close waits for the goals that are running, whose contexts have ended.
func (t *goalTable) close() {
	var ended []chan struct{}
	t.mu.Lock()
	for _, g := range t.running {
		ended = append(ended, g.ended)
	}
	t.closed = true
	t.expire()
	t.mu.Unlock()
	awaitClosed(ended)
}
