package manager

import (
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A limit bounds what peers can make a participant hold or send.
type limit struct {
	counter drops.Cause
	effect  string
}

const (
	dropHandshakeLimit     drops.Cause = "security_handshake_limit"
	dropHandshakeSizeLimit drops.Cause = "security_handshake_size_limit"
	dropHandshakeRateLimit drops.Cause = "security_handshake_rate_limit"
	dropKeyLimit           drops.Cause = "security_key_limit"
)

var (
	waitingLimit = limit{dropHandshakeLimit, "too many handshakes are unfinished, so the oldest was given up"}
	sizeLimit    = limit{dropHandshakeSizeLimit, "a handshake message was too large, or too many were waiting to be read"}
	rateLimit    = limit{dropHandshakeRateLimit, "an address has been sent too many handshake messages, so one was withheld"}
	keyLimit     = limit{dropKeyLimit, "a participant sent too many keys for endpoints that do not match, so those were forgotten"}
)

// exceed counts a refusal at a limit, and logs the first.
func (m *Manager) exceed(l limit, by wire.GUIDPrefix) {
	first := m.config.Drops.Add(l.counter, 1)
	if first {
		m.discovery.Log().Warn(l.effect+"; more are only counted", "participant", by, "counter", l.counter)
	}
}
