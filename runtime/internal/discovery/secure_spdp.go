package discovery

import (
	"context"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Anyone can forge SPDP, so an authenticated participant changes and leaves only by the secure topic.

type secureAnnouncer struct {
	writer *engine.Writer
	seq    wire.SequenceNumber // of its last change
}

func (s *spdp) addSecureTopic() {
	topic := s.matcher.addBuiltin(BuiltinTopic{
		WriterID: wire.EntitySecureSPDPWriter, ReaderID: wire.EntitySecureSPDPReader,
		WriterBit: builtin.SecureParticipantWriter, ReaderBit: builtin.SecureParticipantReader, State: true, Secure: true,
	})
	topic.Reader.OnPayload(s.receiveSecurely)
	s.announcer.secure = &secureAnnouncer{writer: topic.Writer}
}

// writeSecurely does nothing without security.
func (a *announcer) writeSecurely(payload []byte, status wire.Status) {
	if a.secure == nil {
		return
	}
	a.secure.seq++
	// Only a writer that is closed refuses this.
	_ = a.secure.writer.Write(context.Background(), &engine.Outgoing{
		Payload: payload, Hash: a.db.self.Data.GUID().Bytes(), Attributes: wire.Attributes{Status: status},
	})
}

func (a *announcer) secureGoodbye(to wire.GUIDPrefix) []byte {
	guid := a.db.self.Data.GUID()
	e := wire.Endpoints{Reader: wire.EntitySecureSPDPReader, Writer: wire.EntitySecureSPDPWriter}
	d := wire.Data{
		Endpoints: e, Attributes: wire.Attributes{Seq: a.secure.seq + 1, Status: wire.Disposed | wire.Unregistered},
		Payload: builtin.AppendKey(nil, guid), KeyOnly: true,
		InlineQoS: wire.InlineQoS{KeyHash: guid.Bytes(), HasKeyHash: true},
	}
	missed := wire.Gap{Endpoints: e, Start: 1, List: wire.SequenceNumberSet{Base: d.Seq}}
	return d.Append(missed.Append(wire.AppendInfoDst(a.engine.Header.Append(nil), to)))
}

func (s *spdp) receiveSecurely(payload []byte, c *history.Sample) {
	if c.Status != 0 {
		s.engine.Drain()
	}
	s.Do(func() {
		p := s.db.participants[c.Origin.Writer.Prefix]
		if p == nil {
			return
		}
		if c.Status != 0 {
			s.leave(p, wire.MaxSequenceNumber)
			return
		}
		data, err := builtin.ParseParticipant(payload, wire.Header{Version: p.Data.Version, Vendor: p.Data.Vendor}, s.db.self.Data)
		if err != nil || data.Prefix != p.Data.Prefix || data.ZDDS != p.Data.ZDDS {
			s.drop(DropMalformed, "a participant's secure announcement cannot be used", "participant", p.Data.GUID(), "error", err)
			return
		}
		s.update(p, data)
	})
}
