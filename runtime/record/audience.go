package record

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

const (
	// quietTime is how long discovery must bring no news to count as settled.
	quietTime = 300 * time.Millisecond
	// replyTime is how long a peer is given to notice a newcomer, or to answer it.
	replyTime = 1200 * time.Millisecond
	// maxSettle ends the wait in a domain that keeps changing.
	maxSettle = 5 * time.Second
	// graceTime is what a reader that no writer waits for is given to learn of one, or to take its last samples.
	graceTime = 100 * time.Millisecond
)

func unanswering(r dds.MatchedReader) bool {
	return r.QoS.Reliability == qos.BestEffort || r.QoS.Role.Watches()
}

// openWriters opens those that are not open, and waits until the readers that are there know of them.
func (p *player) openWriters(ctx context.Context) error {
	var opened []*dds.Writer[dds.Raw]
	for _, c := range p.channels {
		if o := p.outlets[c]; o.writer == nil {
			if err := o.open(p.participant); err != nil {
				return err
			}
			opened = append(opened, o.writer)
		}
	}
	if len(opened) == 0 {
		return nil
	}
	if err := sleep(ctx, p.Delay); err != nil {
		return err
	}
	if err := p.settle(ctx); err != nil {
		return err
	}
	answered, cancel := context.WithTimeout(ctx, replyTime)
	defer cancel()
	for _, w := range opened {
		counted := slices.DeleteFunc(w.Status().Readers, func(r dds.MatchedReader) bool { return r.QoS.Role == qos.Watcher })
		if w.WaitMatched(answered, len(counted)) != nil && ctx.Err() == nil {
			p.warn(fmt.Errorf("a reader of %q has not answered, and may miss the first samples", shownName(w.Topic())))
		}
	}
	return ctx.Err()
}

// settle waits until discovery has brought nothing for a while. If no peer is heard, that while is longer.
func (p *player) settle(ctx context.Context) error {
	var known [2]int
	start := time.Now()
	for changed := start; time.Since(start) < maxSettle; {
		peers := p.participant.Participants()
		if now := [2]int{len(peers), len(p.participant.Subscriptions())}; now != known {
			known, changed = now, time.Now()
		}
		answered := len(peers) > 1 && !slices.ContainsFunc(peers, func(p dds.ParticipantInfo) bool { return !p.Answered })
		if quiet := time.Since(changed); quiet >= replyTime || quiet >= quietTime && answered {
			break
		}
		if err := sleep(ctx, quietTime/6); err != nil {
			return err
		}
	}
	return nil
}
