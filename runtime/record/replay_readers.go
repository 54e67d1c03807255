package record

import (
	"context"
	"fmt"

	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// notAwaited reports whether WaitAcked leaves a reader out.
func notAwaited(r dds.MatchedReader) bool {
	return r.QoS.Reliability == qos.BestEffort || r.QoS.Role.Watches()
}

// openWriters opens those that are not open, and waits until the readers that are there know of them.
func (p *player) openWriters(ctx context.Context) error {
	var opened []*dds.Writer[dds.Raw]
	for _, c := range p.channels {
		if w := p.writers[c]; w.writer == nil {
			if err := w.open(p.participant); err != nil {
				return err
			}
			opened = append(opened, w.writer)
		}
	}
	if len(opened) == 0 {
		return nil
	}
	if err := pace.Sleep(ctx, p.Delay); err != nil {
		return err
	}
	if err := p.awaitDiscovery(ctx); err != nil {
		return err
	}
	answered, cancel := context.WithTimeout(ctx, settle.ReplyTime)
	defer cancel()
	for _, w := range opened {
		if settle.AwaitReaders(answered, w) != nil && ctx.Err() == nil {
			p.warn(fmt.Errorf("a reader of %q has not answered, and may miss the first samples", shownName(w.Topic())))
		}
	}
	return ctx.Err()
}

func (p *player) awaitDiscovery(ctx context.Context) error {
	discovery, err := settle.Listen(p.participant)
	if err != nil {
		return err
	}
	defer discovery.Close()
	return discovery.Wait(ctx, 0)
}
