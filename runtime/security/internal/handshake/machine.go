// Package handshake is the authentication plugin DDS:Auth:PKI-DH.
//
// A [Machine] authenticates one peer. It has no socket, clock or goroutine: give it what
// arrives with Receive, and call Poll afterwards and at each time that Wake names.
//
// Anyone can forge a message that fails, so no failure ends a handshake, and a finished
// one stands until another has finished.
//
// A Machine belongs to one goroutine, and takes as long as a signature. The [Inbox] is shared
// with those that receive. Its lock is the last of all, and it never blocks.
package handshake

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// Local is the participant that authenticates itself.
type Local struct {
	Prefix      wire.GUIDPrefix
	Identity    *pki.Identity
	Authority   *pki.Authority
	Permissions []byte
	// Announcement returns its SPDP parameter list, big-endian.
	Announcement func() ([]byte, error)
}

// Message is a token to send, and the message that it answers.
type Message struct {
	Class   string
	Token   *token.DataHolder
	Related token.MessageIdentity
	// Sent counts the earlier transmissions of this token.
	Sent int
	// Prompted says that it goes to an authenticated peer for a message that anyone could have sent.
	Prompted bool
}

// Machine authenticates one peer, again if that peer forgets us.
type Machine struct {
	local *Local
	peer  wire.GUIDPrefix

	running, finished *exchange
	// promised is the replier's next challenge, which it names when it asks for a request.
	promised []byte

	out            *Message
	due, sent, end clock.Time
	interval       time.Duration // the least, for a standing offer
	// onDemand says that out is not repeated by itself, and owed is how often it has yet to be sent.
	onDemand bool
	owed     int
}

// New starts to authenticate a peer.
func New(local *Local, peer wire.GUIDPrefix, now clock.Time) (*Machine, error) {
	m := &Machine{local: local, peer: peer, end: now.Add(Timeout)}
	if m.initiates() {
		return m, m.request(now)
	}
	m.promised = newChallenge()
	m.repeat(&Message{Class: token.AuthRequest, Token: newToken(stepAuthRequest, property("future_challenge", m.promised))}, now)
	return m, nil
}

func (m *Machine) initiates() bool { return bytes.Compare(m.local.Prefix[:], m.peer[:]) < 0 }

// repeat sends out until something replaces it, since nothing is acknowledged.
func (m *Machine) repeat(out *Message, now clock.Time) {
	m.out, m.due, m.interval = out, now, 0
	m.onDemand, m.owed = false, 0
}

// limitRepeats is for a message that nothing authentic has asked for.
func (m *Machine) limitRepeats() { m.onDemand, m.owed = true, promptedSends }

// resendSoon sends the latest message soon: the peer has shown that it lacks it.
func (m *Machine) resendSoon(now clock.Time) {
	m.due = min(m.due, max(now, m.sent.Add(leastGap)))
	if m.finished != nil {
		m.owed = max(m.owed, 1)
	}
}

// Wake returns when to call Poll.
func (m *Machine) Wake() clock.Time {
	if m.out == nil {
		return clock.Never
	}
	return min(m.due, m.end)
}

// Poll returns a message to send, if one is due.
func (m *Machine) Poll(now clock.Time) (out Message, ok bool) {
	if now >= m.end {
		m.running, m.promised, m.out = nil, nil, nil
	}
	if m.out == nil || now < m.due {
		return out, false
	}
	out = *m.out
	out.Prompted = m.owed > 0
	m.out.Sent++
	m.owed = max(m.owed-1, 0)
	m.sent, m.due = now, now.Add(max(m.interval, resend.Delay(uint(out.Sent/sendsPerStep))))
	if m.onDemand && m.owed == 0 {
		m.due = clock.Never
	}
	return out, true
}

// Confirm stops the final message from being repeated: the peer has used the shared key.
//
// A replier that never asks for a request would wait for ever once it had forgotten us. If
// offerEvery is not zero, it is sent a request that often, which it ignores until then.
func (m *Machine) Confirm(now clock.Time, offerEvery time.Duration) error {
	if m.running != nil || m.finished == nil {
		return nil
	}
	m.out = nil
	if offerEvery == 0 || !m.initiates() {
		return nil
	}
	err := m.request(now)
	m.due, m.interval, m.end = now.Add(offerEvery), offerEvery, clock.Never
	return err
}

// Unproven returns the key of a first handshake that lacks only the final message, or nil.
// Anyone may be at the other end of it.
func (m *Machine) Unproven() *transform.Material {
	if m.initiates() || m.running == nil || m.finished != nil {
		return nil
	}
	return &m.running.outcome.Exchange
}

// Receive takes a message from the peer, and returns an outcome if that finishes a handshake.
// Certificates are checked against wall.
func (m *Machine) Receive(in *token.ParticipantGenericMessage, now clock.Time, wall time.Time) (*Outcome, error) {
	if len(in.MessageData) != 1 {
		return nil, errors.New("a handshake message does not hold one token")
	}
	t := &in.MessageData[0]
	_, step, _ := strings.Cut(t.ClassId, "+")
	switch initiates := m.initiates(); {
	case step == stepAuthRequest && initiates:
		return nil, m.receiveAuthRequest(t.Value("future_challenge"), now)
	case step == stepAuthRequest: // Cyclone DDS asks in either role
		m.resendSoon(now)
		return nil, nil
	case step == stepRequest && !initiates:
		return nil, m.receiveRequest(t, in.MessageIdentity, now, wall)
	case step == stepReply && initiates:
		return m.receiveReply(t, in.MessageIdentity, now, wall)
	case step == stepFinal && !initiates:
		return m.receiveFinal(t)
	}
	return nil, fmt.Errorf("unexpected handshake token %.60q", t.ClassId)
}

func (m *Machine) request(now clock.Time) error {
	x := &exchange{local: m.local, peer: m.peer}
	t, err := x.request()
	if err != nil {
		return err
	}
	m.running, m.end = x, now.Add(Timeout)
	m.repeat(&Message{Class: token.Auth, Token: t}, now)
	return nil
}

// receiveAuthRequest starts again with a replier that has forgotten us. The reply has to bear the
// promised challenge, or anyone could make two participants drop a good session.
func (m *Machine) receiveAuthRequest(promised []byte, now clock.Time) error {
	switch {
	case m.running != nil || m.finished == nil:
		m.resendSoon(now)
		return nil
	case len(promised) != challengeSize || bytes.Equal(promised, m.finished.theirs.challenge):
		return ErrReplayed
	}
	m.promised = promised
	err := m.request(now)
	m.limitRepeats()
	return err
}

func (m *Machine) receiveRequest(t *token.DataHolder, id token.MessageIdentity, now clock.Time, wall time.Time) error {
	if m.running != nil && m.running.repeats(t) {
		m.resendSoon(now)
		return nil
	}
	if m.finished != nil && m.finished.repeats(t) {
		return ErrReplayed
	}
	challenge := m.promised
	if challenge == nil {
		challenge = newChallenge()
	}
	x := &exchange{local: m.local, peer: m.peer}
	reply, err := x.reply(t, challenge, wall)
	if err != nil {
		return err
	}
	m.running = x
	m.repeat(&Message{Class: token.Auth, Token: reply, Related: id}, now)
	if m.finished != nil {
		m.end = now.Add(Timeout)
		m.limitRepeats()
	}
	return nil
}

func (m *Machine) receiveReply(t *token.DataHolder, id token.MessageIdentity, now clock.Time, wall time.Time) (*Outcome, error) {
	if m.running == nil && m.out != nil && m.finished.repeats(t) {
		m.resendSoon(now)
		return nil, nil
	}
	if m.running == nil || !m.running.answers(t) || m.promised != nil && !bytes.Equal(t.Value("challenge2"), m.promised) {
		return nil, ErrReplayed
	}
	final, err := m.running.final(t, wall)
	if err != nil {
		return nil, err
	}
	m.end = now.Add(Timeout)
	m.repeat(&Message{Class: token.Auth, Token: final, Related: id}, now)
	return m.finish(), nil
}

func (m *Machine) receiveFinal(t *token.DataHolder) (*Outcome, error) {
	if m.running == nil || !m.running.answers(t) {
		return nil, ErrReplayed
	}
	if err := m.running.verify(t); err != nil {
		return nil, err
	}
	m.out = nil
	return m.finish(), nil
}

// finish keeps only what was public. Without the private key, nothing can decrypt the session later.
func (m *Machine) finish() *Outcome {
	x := m.running
	m.finished, m.running, m.promised = &exchange{ours: x.ours, theirs: x.theirs}, nil, nil
	return &x.outcome
}
