package guard

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/handshake"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

const (
	// Handshakes get a quarter of a processor in the long run, and half a second of one at a stretch.
	dutyFactor = 4
	burst      = 2 * time.Second
	// maxPause keeps a turn that the system held up from being paid for many times over.
	maxPause = 100 * time.Millisecond

	lettersPerTurn = 16
)

// worker runs the handshakes.
type worker struct {
	*Guard
	local   handshake.Local
	mailbox *handshake.Mailbox
	wake    chan struct{}
	timer   *clock.Timer

	talking   []*peer // members whose machines have something to send
	lastSeq   wire.SequenceNumber
	paidUntil clock.Time
}

// conversation is the handshake with one peer.
type conversation struct {
	machine  *handshake.Machine
	rejected bool // it proved who it is, and may not join
	identity int64
	seq      wire.SequenceNumber
}

func (w *worker) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *worker) run() {
	for {
		select {
		case <-w.engine.Closing():
			return
		case <-w.wake:
		case <-w.mailbox.Ready:
		}
		began := w.engine.Now()
		w.turn()
		now := w.engine.Now()
		w.paidUntil = min(max(w.paidUntil, began-clock.Time(burst)).Add(dutyFactor*now.Sub(began)), now.Add(maxPause))
		if w.paidUntil > now {
			select {
			case <-w.engine.Closing():
			case <-time.After(w.paidUntil.Sub(now)):
			}
		}
	}
}

func (w *worker) turn() {
	defer w.transmit()
	for range lettersPerTurn {
		letter, ok := w.mailbox.Take()
		if !ok {
			return
		}
		w.receive(letter)
	}
	w.signal()
}

// machineOf returns nil if there is nothing more to say to p.
func (w *worker) machineOf(p *peer) *handshake.Machine {
	if p.machine == nil && !p.rejected {
		var err error
		p.machine, err = handshake.New(&w.local, p.prefix, w.engine.Now())
		if err != nil {
			w.reject(p, err)
		}
	}
	return p.machine
}

// with calls f under the lock, unless p has been forgotten.
func (w *worker) with(p *peer, f func()) {
	w.discovery.Do(func() {
		if w.peers[p.prefix] == p {
			f()
		}
	})
}

// reject keeps a peer waiting in silence, so that it is not tried again at each announcement.
func (w *worker) reject(p *peer, reason error) {
	p.machine, p.rejected = nil, true
	w.with(p, func() {
		w.mailbox.Forget(p.prefix)
		if w.refuse(p, reason.Error()); p.member != nil {
			w.forget(p)
		}
	})
}

func (w *worker) receive(letter handshake.Letter) {
	var in token.ParticipantGenericMessage
	if cdr.Unmarshal(letter.Payload, &in) != nil {
		w.count(shield.DropMalformed)
		return
	}
	var p *peer
	w.discovery.Do(func() {
		if p = w.peers[letter.From]; p != nil && w.addressedToUs(&in) {
			p.answered = true
		} else {
			p = nil // peers send some of these to everyone
		}
	})
	if p == nil || w.machineOf(p) == nil {
		return
	}
	outcome, err := p.machine.Receive(&in, w.engine.Now(), w.conn.WallTime())
	switch {
	case errors.Is(err, handshake.ErrReplayed):
		w.count(dropStaleHandshake)
	case err != nil:
		w.with(p, func() {
			if p.member == nil {
				w.refuse(p, err.Error())
			} else {
				w.count(dropStaleHandshake)
			}
		})
	case outcome != nil:
		w.finish(p, outcome)
	case p.awaitsOnlyFinal():
		w.with(p, func() { p.giveUp = min(p.giveUp, w.engine.Now().Add(p.finalWait)) })
	}
	if !slices.Contains(w.talking, p) {
		w.talking = append(w.talking, p)
	}
}

func (g *Guard) addressedToUs(m *token.ParticipantGenericMessage) bool {
	return wire.GUIDFrom(m.DestinationParticipantGuid).Prefix == g.self
}

func (w *worker) finish(p *peer, outcome *handshake.Outcome) {
	data, rights, err := w.vet(p, outcome)
	if err != nil {
		w.reject(p, fmt.Errorf("it is %q, but %w", outcome.Certificate.Subject, err))
		return
	}
	// Our last message goes first, since the peer cannot read keys before it has that.
	var route transport.Route
	w.with(p, func() { route = p.currentRoute() })
	w.poll(p, route)
	w.with(p, func() { w.enrol(p, data, rights, &outcome.Exchange) })
}

// vet checks what an authenticated peer has signed.
func (w *worker) vet(p *peer, outcome *handshake.Outcome) (*builtin.Participant, *Rights, error) {
	c := &w.config
	local := w.engine.Header
	data, err := builtin.ParseParticipantList(outcome.Announcement, wire.BigEndian, p.claimed,
		&builtin.Participant{Vendor: local.Vendor, Domain: uint32(c.Domain.ID)})
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("its signed announcement cannot be read: %w", err)
	case data.Prefix != p.prefix || data.Vendor != p.claimed.Vendor || int(data.Domain) != c.Domain.ID || data.DomainTag != c.Domain.Tag:
		return nil, nil, errors.New("it signed another GUID, vendor or domain than it announced")
	}
	if err := w.agree(data); err != nil {
		return nil, nil, err
	}
	rights, err := c.RightsOf(outcome.Certificate, outcome.Expiry, outcome.Permissions, w.conn.WallTime())
	if err != nil {
		return nil, nil, fmt.Errorf("its permissions are no good: %w", err)
	}
	if bool(c.Rule.ControlJoin) && !rights.MayJoin(c.Domain) {
		return nil, nil, fmt.Errorf("it has no permission to join %v", c.Domain)
	}
	return data, rights, nil
}
