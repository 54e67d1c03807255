package security

import "time"

const (
	// maxFileSize is far above any real revocation list, and keeps a wrong path from filling memory.
	maxFileSize = 16 << 20
	// maxCredentialsSize limits a participant's certificates and permissions, so that they fit
	// in a handshake message.
	maxCredentialsSize = 240 << 10

	// A file's expiry is warned of during the last quarter of its life, and at most a month
	// ahead. So a fleet that renews short-lived files in good time hears nothing.
	warningFraction = 4
	longestWarning  = 30 * 24 * time.Hour
)
