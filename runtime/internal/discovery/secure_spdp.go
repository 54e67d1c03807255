package discovery

import (
	"context"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// DropPlainAnnouncement counts goodbyes and endpoints that had to come by a secure topic and did not.
const DropPlainAnnouncement drops.Cause = "security_plain_announcement"

// Anyone can forge SPDP, so an authenticated participant changes and leaves only by the secure topic.

func (s *Service) announceSecurely(payload []byte, status wire.Status) {
	if s.secureSPDP != nil {
		s.secureSeq++
		// Only a writer that is closed refuses this.
		_ = s.secureSPDP.Writer.Write(context.Background(), &engine.Outgoing{Payload: payload, Hash: s.self.Data.GUID().Bytes(), Attributes: wire.Attributes{Status: status}})
	}
}

// SecureGoodbye returns a message, outside any history, that makes an authenticated participant forget us. Locked.
func (s *Service) SecureGoodbye(to wire.GUIDPrefix) []byte {
	guid := s.self.Data.GUID()
	e := wire.Endpoints{Reader: wire.EntitySecureSPDPReader, Writer: wire.EntitySecureSPDPWriter}
	d := wire.Data{
		Endpoints: e, Attributes: wire.Attributes{Seq: s.secureSeq + 1, Status: wire.Disposed | wire.Unregistered}, Payload: builtin.AppendKey(nil, guid), KeyOnly: true,
		InlineQoS: wire.InlineQoS{KeyHash: guid.Bytes(), HasKeyHash: true},
	}
	missed := wire.Gap{Endpoints: e, Start: 1, List: wire.SequenceNumberSet{Base: d.Seq}}
	return d.Append(missed.Append(wire.AppendInfoDst(s.engine.Header.Append(nil), to)))
}

func (s *Service) heardSecurely(payload []byte, c *history.Sample) {
	if c.Status != 0 {
		s.engine.Drain()
	}
	s.Do(func() {
		p := s.participants[c.Origin.Writer.Prefix]
		if p == nil {
			return
		}
		if c.Status != 0 {
			s.leave(p, wire.MaxSequenceNumber)
			return
		}
		data, err := builtin.ParseParticipant(payload, wire.Header{Version: p.Data.Version, Vendor: p.Data.Vendor}, s.self.Data)
		if err != nil || data.Prefix != p.Data.Prefix || data.ZDDS != p.Data.ZDDS {
			s.drop(DropMalformed, "a participant's secure announcement cannot be used", "participant", p.Data.GUID(), "error", err)
			return
		}
		s.update(p, data)
	})
}
