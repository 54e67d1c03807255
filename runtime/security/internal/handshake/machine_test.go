package handshake

import (
	"bytes"
	"errors"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/pki/pkitest"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// pair is an initiator and a replier, whose messages the test carries.
type pair struct {
	testing.TB
	now                clock.Time
	initiator, replier *Machine
	offerEvery         time.Duration
}

func newPair(t testing.TB) *pair {
	ca := pkitest.NewCA("ca")
	var locals [2]*Local
	for i, name := range []string{"a", "b"} {
		id := ca.Issue(name)
		locals[i] = &Local{
			Prefix: pki.Prefix(id.Chain[0], wire.GUIDPrefix{}), Identity: &id.Identity, Authority: pki.NewAuthority(ca.Chain),
			Permissions: []byte("permissions"), Announcement: func() ([]byte, error) { return []byte("data"), nil },
		}
	}
	p := &pair{TB: t, now: 1}
	p.initiator, p.replier = p.start(locals[0], locals[1].Prefix), p.start(locals[1], locals[0].Prefix)
	if p.replier.initiates() {
		p.initiator, p.replier = p.replier, p.initiator
	}
	return p
}

func (p *pair) start(local *Local, peer wire.GUIDPrefix) *Machine {
	m, err := New(local, peer, p.now)
	if err != nil {
		p.Fatal(err)
	}
	return m
}

func (p *pair) next(m *Machine) *token.DataHolder {
	p.Helper()
	p.now = max(p.now, m.Wake())
	out, ok := m.Poll(p.now)
	if !ok {
		p.Fatal("nothing to send")
	}
	return out.Token
}

func (p *pair) give(m *Machine, t *token.DataHolder) (*Outcome, error) {
	return m.Receive(&token.ParticipantGenericMessage{MessageData: []token.DataHolder{*t}}, p.now, time.Now())
}

func (p *pair) pass(from, to *Machine) (*token.DataHolder, *Outcome) {
	p.Helper()
	t := p.next(from)
	outcome, err := p.give(to, t)
	if err != nil {
		p.Fatal(err)
	}
	return t, outcome
}

// finish runs a handshake from its request, and returns the three tokens and the shared key.
func (p *pair) finish() (tokens [3]*token.DataHolder, key []byte) {
	p.Helper()
	var first, second *Outcome
	tokens[0], _ = p.pass(p.initiator, p.replier)
	tokens[1], first = p.pass(p.replier, p.initiator)
	tokens[2], second = p.pass(p.initiator, p.replier)
	if first == nil || second == nil || !cmp.Equal(first.Exchange, second.Exchange) || string(first.Permissions) != "permissions" {
		p.Fatalf("outcomes %+v and %+v", first, second)
	}
	if err := p.initiator.Confirm(p.now, p.offerEvery); err != nil {
		p.Fatal(err)
	}
	return tokens, first.Exchange.Key
}

func TestHandshakeEndsQuietly(t *testing.T) {
	p := newPair(t)
	p.finish()
	if p.initiator.Wake() != clock.Never || p.replier.Wake() != clock.Never {
		t.Error("a finished handshake still has work")
	}
}

func TestUnansweredHandshakeGivesUp(t *testing.T) {
	m, sent := newPair(t).initiator, 0
	var now clock.Time
	for ; m.Wake() != clock.Never; sent++ {
		now = m.Wake()
		m.Poll(now)
	}
	if sent < 20 || sent > 50 || now.Sub(1) != Timeout {
		t.Errorf("%d requests in %v", sent, now.Sub(1))
	}
}

func TestAlteredTokensFinishNothing(t *testing.T) {
	signed := [][]string{
		{"c.id", "c.perm", "c.pdata", "c.dsign_algo", "c.kagree_algo", "dh1", "challenge1"},
		{"c.id", "c.perm", "c.pdata", "c.dsign_algo", "c.kagree_algo", "dh2", "challenge1", "challenge2", "signature"},
		{"challenge2", "signature"},
	}
	for step, names := range signed {
		for _, name := range names {
			p := newPair(t)
			from, to := p.initiator, p.replier
			var err error
			for i := 0; i < 3 && err == nil; i++ {
				sent := new(p.next(from).Clone())
				if value := sent.Value(name); i == step {
					value[len(value)/2] ^= 1
				}
				_, err = p.give(to, sent)
				from, to = to, from
			}
			if err == nil || p.replier.finished != nil {
				t.Errorf("step %d passes with another %s", step, name)
			}
		}
	}
}

func TestForgeryDoesNotEndAHandshake(t *testing.T) {
	p := newPair(t)
	p.pass(p.initiator, p.replier)
	reply := new(p.next(p.replier).Clone())
	reply.Value("signature")[9] ^= 1
	if _, err := p.give(p.initiator, reply); err == nil || !strings.Contains(err.Error(), "not signed") {
		t.Fatal(err)
	}
	p.finish()
}

func TestReplayFinishesNothing(t *testing.T) {
	p := newPair(t)
	tokens, _ := p.finish()
	for i, to := range []*Machine{p.replier, p.initiator, p.replier} {
		if _, err := p.give(to, tokens[i]); !errors.Is(err, ErrReplayed) {
			t.Errorf("token %d: %v", i, err)
		}
	}
	fresh := p.start(p.replier.local, p.replier.peer)
	if _, err := p.give(fresh, tokens[0]); err != nil {
		t.Fatal(err)
	}
	final := new(tokens[2].Clone())
	copy(final.Value("challenge2"), p.next(fresh).Value("challenge2"))
	for _, final := range []*token.DataHolder{tokens[2], final} {
		if outcome, err := p.give(fresh, final); outcome != nil || err == nil {
			t.Errorf("a recorded handshake gives %v, %v", outcome, err)
		}
	}
}

func TestEitherSideMayForget(t *testing.T) {
	p := newPair(t)
	_, first := p.finish()
	p.initiator = p.start(p.initiator.local, p.initiator.peer)
	_, second := p.finish()
	p.replier = p.start(p.replier.local, p.replier.peer)
	p.pass(p.replier, p.initiator)
	_, third := p.finish()
	if bytes.Equal(first, second) || bytes.Equal(second, third) {
		t.Error("a key is used again")
	}
}

func TestStandingRequestReachesAReplierThatNeverAsks(t *testing.T) {
	p := newPair(t)
	p.offerEvery = time.Minute
	p.finish()
	began := p.now
	p.next(p.initiator)
	p.next(p.initiator)
	if p.now.Sub(began) != 2*time.Minute {
		t.Errorf("two offers in %v", p.now.Sub(began))
	}
	p.now = p.initiator.Wake()
	p.replier = p.start(p.replier.local, p.replier.peer)
	p.finish()
}

func TestAnOutsiderCannotForceANewSession(t *testing.T) {
	p := newPair(t)
	p.finish()
	ask := func(challenge []byte) {
		if _, err := p.give(p.initiator, newToken(stepAuthRequest, property("future_challenge", challenge))); err != nil {
			t.Fatal(err)
		}
	}
	ask(newChallenge())
	p.pass(p.initiator, p.replier)
	reply := p.next(p.replier)
	ask(reply.Value("challenge2"))
	if outcome, err := p.give(p.initiator, reply); outcome != nil || !errors.Is(err, ErrReplayed) {
		t.Errorf("got %v, %v", outcome, err)
	}
}

func TestReplyFollowsTheInitiatorsAlgorithmAndStyle(t *testing.T) {
	p := newPair(t)
	x := p.initiator.running
	claims, err := x.offer("1", "DH+MODP-2048-256", "", newChallenge())
	if err != nil {
		t.Fatal(err)
	}
	p.initiator.out.Token = newToken(stepRequest, append(claims, x.ours.dhProperty(), x.ours.challengeProperty())...)
	tokens, _ := p.finish()
	if got := string(tokens[1].Value("c.kagree_algo")) + " " + string(tokens[1].Value("c.dsign_algo")); got != "DH+MODP-2048-256 ECDSA-SHA256" {
		t.Errorf("replied with %q", got)
	}
}

func TestMODP(t *testing.T) {
	key := modpKey{big.NewInt(1)}
	for _, y := range []*big.Int{new(big.Int), one, big.NewInt(2), new(big.Int).Sub(modpPrime, one), new(big.Int).Add(modpPrime, modpGenerator)} {
		if _, err := key.output(y.Bytes()); err == nil {
			t.Errorf("took %x", y)
		}
	}
	y := new(big.Int).Set(modpGenerator)
	for y.BitLen() > 2040 {
		y.Mod(y.Mul(y, modpGenerator), modpPrime)
	}
	if output, err := key.output(y.Bytes()); err != nil || len(output) != 255 {
		t.Errorf("an output with a leading zero has %d bytes, %v", len(output), err)
	}
}

func FuzzMessage(f *testing.F) {
	recorded := newPair(f)
	ask := recorded.next(recorded.replier)
	tokens, _ := recorded.finish()
	for _, t := range append(tokens[:], ask) {
		b, err := cdr.Marshal(&token.ParticipantGenericMessage{MessageData: []token.DataHolder{*t}}, cdr.XCDR1)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var in token.ParticipantGenericMessage
		if cdr.Unmarshal(b, &in) != nil {
			return
		}
		p := &pair{TB: t, now: 1}
		for _, old := range []*Machine{recorded.initiator, recorded.replier} {
			m := p.start(old.local, old.peer)
			for range 2 {
				if outcome, _ := m.Receive(&in, 1, time.Now()); outcome != nil {
					t.Fatal("a message finishes a handshake whose challenge it cannot know")
				}
			}
		}
	})
}

func TestARenewalCountsOnlyInItsOwnSessionAndDirection(t *testing.T) {
	p := newPair(t)
	p.finish()
	renewal, err := p.initiator.Renewal()
	if err != nil {
		t.Fatal(err)
	}
	if _, permissions, err := p.replier.ReceiveRenewal(renewal, time.Now()); err != nil || string(permissions) != "permissions" {
		t.Errorf("got %q, %v", permissions, err)
	}
	if _, _, err := p.initiator.ReceiveRenewal(renewal, time.Now()); err == nil {
		t.Error("a reflected one counts")
	}
	p.initiator = p.start(p.initiator.local, p.initiator.peer)
	p.finish()
	if _, _, err := p.replier.ReceiveRenewal(renewal, time.Now()); err == nil {
		t.Error("that of an earlier session counts")
	}
}
