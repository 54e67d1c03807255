package keystore

import "time"

const (
	// defaultValidity is SROS 2's.
	defaultValidity = 3650 * 24 * time.Hour
	// backdating allows for slow clocks, and for Fast DDS reading dates as local time.
	backdating = 24 * time.Hour

	// maxNameLength is that of a common name (RFC 5280).
	maxNameLength = 64
	// maxDomain is Cyclone DDS's, which refuses a whole document that names a higher one.
	maxDomain = 230
	// maxEarlierSubjects is how often a participant's rights can change between its restarts.
	maxEarlierSubjects = 32

	// A change takes milliseconds, so lockTimeout lets a script run hundreds at once.
	lockTimeout = time.Minute
	lockRetry   = 20 * time.Millisecond
)
