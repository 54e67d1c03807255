// Package settle waits until a participant has discovered what is in its domain, and readers have discovered its writers.
package settle

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

const (
	// QuietTime is how long discovery must bring no news to count as settled.
	QuietTime = 300 * time.Millisecond
	// ReplyTime is how long a peer is given to notice a newcomer, and then to answer it.
	ReplyTime = 1200 * time.Millisecond
	// MaxTime ends the wait in a domain that keeps changing.
	MaxTime = 5 * time.Second
)

// A Listener hears of each participant, writer and reader that comes, changes or goes.
type Listener struct {
	participant *dds.Participant
	news        chan struct{}
	readers     []io.Closer
}

// Listen returns a Listener, which lasts until it or its participant is closed.
func Listen(p *dds.Participant) (*Listener, error) {
	l := &Listener{participant: p, news: make(chan struct{}, 1)}
	err := errors.Join(listen(l, dds.NewParticipantReader), listen(l, dds.NewPublicationReader), listen(l, dds.NewSubscriptionReader))
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func listen[T any](l *Listener, open func(*dds.Participant) (*dds.Reader[T], error)) error {
	r, err := open(l.participant)
	if err != nil {
		return err
	}
	l.readers = append(l.readers, r)
	r.OnSample(func(*T, dds.SampleInfo) {
		select {
		case l.news <- struct{}{}:
		default:
		}
	})
	return nil
}

// Close stops listening.
func (l *Listener) Close() {
	for _, r := range l.readers {
		_ = r.Close() // a reader has nothing to lose by closing
	}
}

// Next waits for d, or until there is news, which it reports.
func (l *Listener) Next(ctx context.Context, d time.Duration) (news bool) {
	select {
	case <-l.news:
		return true
	case <-time.After(d):
	case <-ctx.Done():
	}
	return false
}

// Wait returns once least has passed and discovery has been quiet for a while.
// That while is longer if no peer is heard, or one cannot be talked with yet.
func (l *Listener) Wait(ctx context.Context, least time.Duration) error {
	start := time.Now()
	for latest := start; ctx.Err() == nil && time.Since(start) < max(MaxTime, least); {
		if l.Next(ctx, QuietTime) {
			latest = time.Now()
			continue
		}
		if time.Since(start) >= least && (l.allAnswer() || time.Since(latest) >= ReplyTime) {
			break
		}
	}
	return ctx.Err()
}

func (l *Listener) allAnswer() bool {
	d := l.participant.Diagnose()
	return len(d.Peers) > 0 && !slices.ContainsFunc(d.Problems, func(p dds.Problem) bool { return p.Topic == "" })
}
