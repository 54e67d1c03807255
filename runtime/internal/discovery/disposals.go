package discovery

import (
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// disposals remembers the goodbyes of local endpoints for participants that we gave up on. One that
// kept hearing us never gave up on us, and would otherwise believe in those endpoints for ever.
type disposals struct {
	*common
	recent []disposal                     // oldest first
	lost   map[wire.GUIDPrefix]clock.Time // since when each may have missed one

	// A repetition goes to every participant, so those that return together share one.
	repeatTimer *clock.Timer
	repeatFrom  clock.Time // Never unless one is due
	repeatedAt  clock.Time
}

func newDisposals(c *common) *disposals {
	all := &disposals{common: c, lost: make(map[wire.GUIDPrefix]clock.Time), repeatFrom: clock.Never}
	all.repeatTimer = c.newTimer(all.repeat)
	return all
}

type disposal struct {
	guid   wire.GUID
	topics *sedpTopics
	at     clock.Time
}

func (d *disposal) write() error {
	return d.topics.write(d.guid, builtin.AppendKey(nil, d.guid), wire.Attributes{Status: wire.Disposed | wire.Unregistered})
}

// add disposes of a local endpoint's announcement.
func (all *disposals) add(guid wire.GUID, topics *sedpTopics) error {
	if len(all.recent) == maxDisposals {
		all.recent = all.recent[1:]
	}
	d := disposal{guid, topics, all.engine.Now()}
	all.recent = append(all.recent, d)
	return d.write()
}

// participantLost notes a participant that may still know our endpoints.
func (all *disposals) participantLost(p *Participant) {
	if !p.Peer.Answered() && p.missedSince == 0 {
		return
	}
	if len(all.lost) >= all.config.MaxParticipants {
		clear(all.lost)
	}
	// Our messages may have stopped reaching it up to a lease before its own stopped.
	since := p.Peer.Heard() - clock.Time(PaddedLease(all.config.Local.Lease))
	if p.missedSince != 0 {
		since = min(since, p.missedSince)
	}
	all.lost[p.Data.Prefix] = since
}

// awaits reports whether a participant was lost, and has not been found since.
func (all *disposals) awaits(prefix wire.GUIDPrefix) bool {
	_, lost := all.lost[prefix]
	return lost
}

// participantFound repeats what a participant may have missed, if it was lost.
func (all *disposals) participantFound(p *Participant) {
	since, lost := all.lost[p.Data.Prefix]
	if !lost {
		return
	}
	delete(all.lost, p.Data.Prefix)
	p.missedSince = since
	all.repeatFrom = min(all.repeatFrom, since)
	all.repeatTimer.FireBy(max(all.engine.Now(), all.repeatedAt.Add(minRepeatInterval)))
}

func (all *disposals) repeat(now clock.Time) {
	for _, d := range all.recent {
		if d.at >= all.repeatFrom {
			_ = d.write() // it was written once, and only a closed writer refuses
		}
	}
	all.repeatFrom, all.repeatedAt = clock.Never, now
}
