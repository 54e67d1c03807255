package perf

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

const (
	// lostAfter is how long a ping may go unanswered.
	lostAfter  = 2 * time.Second
	sweepEvery = 100 * time.Millisecond
)

// A link is the writer and the reader at one end of a ping-pong.
type link struct {
	*dds.Writer[KeyedSeq]
	incoming *dds.Reader[KeyedSeq]
}

func openLink(p *dds.Participant, o *Options, out, in string) (l link, err error) {
	l.Writer, err = NewKeyedSeqWriter(p, o.topic("ZDDSPerf", out), qos.Writer{Reliability: o.reliability()})
	if err != nil {
		return l, err
	}
	l.incoming, err = NewKeyedSeqReader(p, o.topic("ZDDSPerf", in), qos.Reader{Reliability: o.reliability()})
	return l, err
}

func (l link) waitMatched(ctx context.Context, n int) error {
	return cmp.Or(l.WaitMatched(ctx, n), l.incoming.WaitMatched(ctx, n))
}

// Pong sends each sample of [Ping] back, and counts them.
func Pong(ctx context.Context, p *dds.Participant, o Options) error {
	l, err := openLink(p, &o, "Pong", "Ping")
	if err != nil {
		return err
	}
	if err := o.await(ctx, l.waitMatched); err != nil {
		return err
	}
	var m meter
	return m.run(ctx, &o, func(ctx context.Context) error {
		l.incoming.OnSample(func(sample *KeyedSeq, info dds.SampleInfo) {
			if !info.Valid {
				_ = l.Unregister(ctx, sample) // it may never have been answered
			} else if l.Write(ctx, sample) == nil {
				m.mu.Lock()
				m.count(sample)
				m.mu.Unlock()
			}
		})
		return idle(ctx)
	})
}

// Ping times round trips to [Pong]. With no Gap, each answer starts the next.
func Ping(ctx context.Context, p *dds.Participant, o Options) error {
	l, err := openLink(p, &o, "Ping", "Pong")
	if err != nil {
		return err
	}
	if err := o.await(ctx, l.waitMatched); err != nil {
		return err
	}
	time.Sleep(sweepEvery) // for the pong's writer to learn of our reader, which we cannot see
	pinger := pinger{link: l, key: rand.Uint32(), chained: o.Gap == 0, epoch: time.Now(), sent: make(map[uint32]time.Duration)}
	return pinger.run(ctx, &o, func(ctx context.Context) error { return pinger.ping(ctx, &o) })
}

type pinger struct {
	link
	meter
	key     uint32 // tells its answers from those to others
	chained bool
	epoch   time.Time

	// The meter's lock guards these.
	sent  map[uint32]time.Duration // when each unanswered ping left
	next  uint32
	swept time.Duration
}

func (p *pinger) ping(ctx context.Context, o *Options) error {
	p.incoming.OnSample(func(sample *KeyedSeq, info dds.SampleInfo) {
		if !info.Valid || sample.Keyval != p.key {
			return
		}
		first := p.recordAnswer(sample, time.Since(p.epoch))
		if first && p.chained {
			_ = p.send(ctx, sample) // it will count as lost
		}
	})
	pacer, sample := pace.Pacer{Slack: catchUp}, o.sample(p.key)
	for pacer.Wait(ctx, cmp.Or(o.Gap, sweepEvery)) == nil {
		p.expire()
		if err := p.send(ctx, sample); err != nil {
			return err
		}
	}
	return nil
}

// send sends the next ping, unless a chained one is on its way.
func (p *pinger) send(ctx context.Context, sample *KeyedSeq) error {
	p.mu.Lock()
	if p.chained && len(p.sent) > 0 {
		p.mu.Unlock()
		return nil
	}
	sample.Seq = p.next
	p.next++
	p.sent[sample.Seq] = time.Since(p.epoch)
	p.mu.Unlock()
	return p.Write(ctx, sample)
}

// recordAnswer records the first answer to a ping.
func (p *pinger) recordAnswer(sample *KeyedSeq, now time.Duration) (first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	left, first := p.sent[sample.Seq]
	if first {
		delete(p.sent, sample.Seq)
		p.count(sample)
		p.current.trips.record(now - left)
	}
	return first
}

// expire gives up on old pings.
func (p *pinger) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Since(p.epoch)
	if now-p.swept >= sweepEvery {
		before := len(p.sent)
		maps.DeleteFunc(p.sent, func(_ uint32, left time.Duration) bool { return now-left >= lostAfter })
		p.current.lost, p.swept = p.current.lost+uint64(before-len(p.sent)), now
	}
}
