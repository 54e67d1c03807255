package discovery

import "time"

// Announcing the participant.
const (
	// announcementsPerLease is the least. A lease then outlasts five in a row that are lost.
	announcementsPerLease = 6
	// maxAnnouncePeriod keeps a participant with a long lease easy to find. It is Fast DDS's period.
	maxAnnouncePeriod = 3 * time.Second
	// The first announcements follow each other quickly, in case one is lost. The period then grows
	// threefold, since many participants may start together and each announcement goes to them all.
	firstAnnouncePeriod  = 50 * time.Millisecond
	announcePeriodGrowth = 3
	// localProbeDelay lets the answers to the first multicast come before this host's ports are tried.
	localProbeDelay = 5 * time.Millisecond
	// firstReplyRetry is when our reply to a new participant is repeated, if it has not answered.
	// It is longer than a round trip on a local network.
	firstReplyRetry = 40 * time.Millisecond
	// repliesPerGoodbye spaces the goodbyes to a participant that holds a stale address of ours,
	// so that it has time to forget us and to answer.
	repliesPerGoodbye = 6
	// quietAfterGoodbye is far longer than the millisecond in which Fast DDS forgets a participant, since its host may be busy.
	quietAfterGoodbye = 100 * time.Millisecond

	// An announcement is one UDP datagram, which must also hold the headers.
	maxAnnouncement = 65000
	maxDatagram     = 65504
	// The high bits of our announcements' numbers are the start time in milliseconds, so
	// that a restart shows even if the GUID was chosen and stays the same.
	incarnationShift = 20
)

// Watching other participants.
const (
	// slackPerPeriod divides a period of announcements to give the time by which one may be late.
	slackPerPeriod = 12
	// unvalidatedLease bounds the lease of a participant that anyone may have invented. It outlasts
	// the 30 s at which Cyclone DDS and Connext announce at the slowest.
	unvalidatedLease = 35 * time.Second
	// maxReaderSilence bounds how long a reader that answers nothing holds a writer back, whatever lease it claims.
	maxReaderSilence = 2 * time.Minute
	// reorderingTime is longer than any announcement can be overtaken by a later message.
	reorderingTime = 2 * time.Second
	// restartDelay keeps out a participant that restarts under the same GUID until its last run's
	// packets, which nothing tells from the new ones, have left the network.
	restartDelay = 500 * time.Millisecond
	// A participant is routed to anew when its announcements have come only by another link for this part of its lease.
	linkChangesPerLease = 4
	// maxDisposals is how many closed endpoints are remembered for lost participants. They take about 128 KiB.
	maxDisposals = 4096
	// minRepeatInterval bounds how often they are repeated, however many participants return after an outage.
	minRepeatInterval = time.Second
)

// Refusals by security.
const (
	// maxRefusals keeps invented participants from flooding the log.
	maxRefusals = 256
	// maxReason bounds a reason, which may quote an unknown party's certificate.
	maxReason = 1000
	// refusalMemory is how long a refusal is listed after it was last repeated. It outlasts every vendor's period of announcements.
	refusalMemory = 2 * time.Minute
)
