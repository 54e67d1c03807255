package discovery

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// announcePeriod is the time between the announcements of a participant with some lease.
// A lease is a whole number of periods, so that an outage of a lease costs no more of them than that.
func announcePeriod(lease time.Duration) time.Duration {
	periods := max(announcementsPerLease, (lease-1)/maxAnnouncePeriod+1)
	return max(lease/periods, 1)
}

// PaddedLease is the longest silence that an outage shorter than a lease can cause.
// The outage may begin just before an announcement, when the last is already a period old.
// There is slack for that announcement to be late, and for the answer to a probe.
func PaddedLease(lease time.Duration) time.Duration {
	period := announcePeriod(lease)
	padding := period + 2*(period/slackPerPeriod)
	return min(lease, wire.Infinite-padding) + padding
}

// contact is SPDP's state for one remote participant.
type contact struct {
	timer   *clock.Timer
	foundAt clock.Time
	// A reply is our announcement, sent to this participant alone until it answers.
	replies uint
	replyAt clock.Time
	// otherLinkSince is since when it has been heard, but not from HeardFrom.
	otherLinkSince clock.Time
	ownAddresses
}

// startContact replies to a new participant, and starts to watch its lease.
func (s *spdp) startContact(p *Participant) {
	p.foundAt = s.engine.Now()
	p.timer = s.newTimer(func(now clock.Time) { s.checkContact(p, now) })
	s.reply(p, p.foundAt)
	p.timer.FireBy(p.replyAt)
}

func (s *spdp) reply(p *Participant, now clock.Time) {
	if p.holdsStaleAddress && p.replies%repliesPerGoodbye == 0 {
		s.announcer.sayGoodbyeTo(p.announcementRoute(), p.Data.Prefix)
	} else {
		s.announcer.announceTo(p.announcementRoute(), p.Data.Prefix)
	}
	retry := backoff.Exponential{First: firstReplyRetry, Max: s.announcer.steadyPeriod}
	p.replyAt = now.Add(retry.Delay(p.replies))
	p.replies++
}

// checkContact watches a participant's lease, and repeats our reply until it answers.
func (s *spdp) checkContact(p *Participant, now clock.Time) {
	if !s.db.has(p) {
		return
	}
	// Nobody could be heard while this process was paused.
	silentSince := max(p.Peer.Heard(), s.engine.Resumed())
	next := silentSince.Add(p.timeout())
	if now >= next {
		if !p.ignored {
			s.Log().Info("participant lost: its lease ran out", "guid", p.Data.GUID(), "lease", p.Data.Lease)
		}
		s.remove(p, engine.Lost)
		return
	}
	if !p.Peer.Receives(p.Routes.Discovery) {
		if now >= p.replyAt {
			s.reply(p, now)
		}
		next = min(next, p.replyAt)
	} else if p.Data.Lease != wire.Infinite {
		probeAt := s.probe(p, silentSince, now)
		next = min(next, probeAt)
	}
	p.timer.FireBy(next)
}

// probe asks a participant for a sign of life once in each period that passes without one, and
// returns when to look again. Other vendors announce themselves less often than we do (Cyclone DDS
// after 8 s of a lease of 10 s), so their silence would not tell when an outage began or ended.
// The last probe leaves after any outage that is shorter than the lease, and before the timeout.
func (s *spdp) probe(p *Participant, silentSince, now clock.Time) clock.Time {
	period := announcePeriod(p.Data.Lease)
	first := silentSince.Add(period + period/slackPerPeriod)
	if now < first {
		return first
	}
	s.sedp.solicit(p)
	return now.Add(period - now.Sub(first)%period)
}

// timeout is how long a participant may be silent.
func (p *Participant) timeout() time.Duration {
	if p.Peer.Answered() {
		return PaddedLease(p.Data.Lease)
	}
	return min(PaddedLease(p.Data.Lease), unvalidatedLease)
}
