package discovery

import (
	"iter"
	"maps"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Participant is one that discovery knows of. Its fields are locked.
type Participant struct {
	// Data is replaced, never changed, so it may be kept.
	Data  *builtin.Participant
	Local bool
	// Authenticated says that it has proved who it is.
	Authenticated bool
	Peer          *engine.Peer
	Routes        transport.Routes
	HeardFrom     wire.Locator

	endpoints map[wire.EntityID]*Endpoint
	ignored   bool
	seq       wire.SequenceNumber // of its latest announcement
	// missedSince is, if it has been lost before, since when it may have missed an endpoint's disposal.
	missedSince clock.Time
	contact
}

// Endpoints yields the participant's writers and readers, ignored ones too. Locked.
func (p *Participant) Endpoints() iter.Seq[*Endpoint] { return maps.Values(p.endpoints) }

func (p *Participant) incarnation() int64 { return incarnation(p.Data, p.seq) }

// incarnation tells apart the runs of a zdds participant, by the number of an announcement.
func incarnation(data *builtin.Participant, seq wire.SequenceNumber) int64 {
	if !data.ZDDS {
		return 0
	}
	return int64(seq >> incarnationShift)
}

// address is what the transport chooses routes by.
func (p *Participant) address() transport.Peer {
	peer := transport.Peer{Prefix: p.Data.Prefix, Addresses: p.Data.Addresses, HeardFrom: p.HeardFrom}
	// Nobody signs a source, so it cannot draw an authenticated participant away from the addresses that it has signed.
	if p.Authenticated && p.Routes.Discovery.Exists() && !p.Routes.Translated {
		peer.AnswerAtSource = false
	}
	return peer
}

// AnnouncementPort is where the participant reads announcements, or zero if that is its port for discovery. Locked.
func (p *Participant) AnnouncementPort() uint32 {
	if !p.Data.Quirks().SeparateSPDPPort {
		return 0
	}
	return uint32(p.HeardFrom.AddrPort().Port())
}

func (p *Participant) announcementRoute() transport.Route {
	return p.Routes.Discovery.WithPort(p.AnnouncementPort())
}
