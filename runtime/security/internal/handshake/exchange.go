package handshake

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// What follows the + in the class of each token.
const (
	stepAuthRequest = "AuthReq"
	stepRequest     = "Req"
	stepReply       = "Reply"
	stepFinal       = "Final"
)

const challengeSize = 32

// ErrReplayed is for a message that belongs to another handshake, or comes after its own has ended.
var ErrReplayed = errors.New("a handshake message is stale or replayed")

// Outcome is what a handshake proves about a peer.
type Outcome struct {
	Chain []*x509.Certificate
	// Permissions is the signed document, not yet checked.
	Permissions []byte
	// Announcement is the peer's SPDP parameter list, big-endian.
	Announcement []byte
	// Exchange is the key that the two participants now share.
	Exchange transform.Material
}

// side is what one participant contributes to a handshake. Its properties' names end in its number.
type side struct {
	number              string
	hash, dh, challenge []byte
}

func property(name string, value []byte) token.BinaryProperty {
	return token.BinaryProperty{Name: name, Value: value}
}

func (s *side) hashProperty() token.BinaryProperty { return property("hash_c"+s.number, s.hash) }
func (s *side) dhProperty() token.BinaryProperty   { return property("dh"+s.number, s.dh) }
func (s *side) challengeProperty() token.BinaryProperty {
	return property("challenge"+s.number, s.challenge)
}

func encode(list ...token.BinaryProperty) []byte {
	b, err := token.Bare(&token.BinaryProperties{List: list}, wire.BigEndian)
	if err != nil {
		panic(err) // every name is ours or has been decoded
	}
	return b
}

// transcript is what signer signs.
func transcript(signer, other *side) []byte {
	return encode(signer.hashProperty(), signer.challengeProperty(), signer.dhProperty(),
		other.challengeProperty(), other.dhProperty(), other.hashProperty())
}

func hash(claims []token.BinaryProperty) []byte {
	sum := sha256.Sum256(encode(claims...))
	return sum[:]
}

func newToken(step string, properties ...token.BinaryProperty) *token.DataHolder {
	return &token.DataHolder{ClassId: token.IdentityClass + "+" + step, BinaryProperties: properties}
}

func newChallenge() []byte {
	b := make([]byte, challengeSize)
	rand.Read(b)
	return b
}

// exchange is the cryptography of one handshake. Every optional property is sent, because
// Fast DDS needs them, and none is read, because Cyclone DDS leaves them out.
type exchange struct {
	local        *Local
	peer         wire.GUIDPrefix
	key          agreement
	ours, theirs side
	outcome      Outcome
}

// offer makes our side, and returns who we claim to be. Texts end with terminator.
func (x *exchange) offer(number, algorithm, terminator string, challenge []byte) ([]token.BinaryProperty, error) {
	signature, err := pki.SignatureName(x.local.Identity.Chain[0])
	if err != nil {
		return nil, err
	}
	x.key, err = newAgreement(algorithm)
	if err != nil {
		return nil, err
	}
	announcement, err := x.local.Announcement()
	if err != nil {
		return nil, err
	}
	claims := []token.BinaryProperty{
		property("c.id", pki.EncodeCertificates(x.local.Identity.Chain...)),
		property("c.perm", x.local.Permissions),
		property("c.pdata", announcement),
		property("c.dsign_algo", []byte(signature+terminator)),
		property("c.kagree_algo", []byte(algorithm+terminator)),
	}
	x.ours = side{number, hash(claims), x.key.public(), challenge}
	return claims, nil
}

func readSide(number string, t *token.DataHolder) side {
	claims := slices.DeleteFunc(slices.Clone(t.BinaryProperties), func(p token.BinaryProperty) bool {
		return !strings.HasPrefix(p.Name, "c.")
	})
	return side{number, hash(claims), t.Value("dh" + number), t.Value("challenge" + number)}
}

// repeats reports whether t is the message from which x has its peer's side.
func (x *exchange) repeats(t *token.DataHolder) bool {
	s := readSide(x.theirs.number, t)
	return bytes.Equal(s.challenge, x.theirs.challenge) && bytes.Equal(s.dh, x.theirs.dh) && bytes.Equal(s.hash, x.theirs.hash)
}

// examine checks the peer's side as far as can be done without its signature.
func (x *exchange) examine(number string, t *token.DataHolder, now time.Time) error {
	x.theirs = readSide(number, t)
	if len(x.theirs.challenge) != challengeSize {
		return errors.New("its challenge is malformed")
	}
	chain, err := x.local.chainOf(x.peer, t, now)
	x.outcome = Outcome{Chain: chain, Permissions: t.Value("c.perm"), Announcement: t.Value("c.pdata")}
	return err
}

// chainOf returns the certificates in a peer's token, if they are good for that peer.
func (l *Local) chainOf(peer wire.GUIDPrefix, t *token.DataHolder, now time.Time) ([]*x509.Certificate, error) {
	chain, err := pki.ParseCertificates(t.Value("c.id"))
	if err != nil {
		return nil, fmt.Errorf("its certificate: %w", err)
	}
	if !pki.Owns(chain[0], peer) {
		return nil, fmt.Errorf("its GUID does not fit the certificate of %q", chain[0].Subject)
	}
	_, err = l.Authority.Verify(chain, now)
	return chain, err
}

func (x *exchange) agree(initiator, replier *side) error {
	secret, err := sharedSecret(x.key, x.theirs.dh)
	x.outcome.Exchange = transform.ExchangeMaterial(initiator.challenge, replier.challenge, secret)
	return err
}

// verify checks the signature in t, which proves that the peer owns its certificate.
func (x *exchange) verify(t *token.DataHolder) error {
	if !pki.Signed(x.outcome.Chain[0], transcript(&x.theirs, &x.ours), t.Value("signature")) {
		return fmt.Errorf("its handshake is not signed with the key of %q", x.outcome.Chain[0].Subject)
	}
	return nil
}

// answers reports whether t is meant for this handshake.
func (x *exchange) answers(t *token.DataHolder) bool {
	return bytes.Equal(t.Value("challenge"+x.ours.number), x.ours.challenge)
}

func (x *exchange) signed(step string, properties []token.BinaryProperty) (*token.DataHolder, error) {
	signature, err := x.local.Identity.Sign(transcript(&x.ours, &x.theirs))
	return newToken(step, append(properties, property("signature", signature))...), err
}

func (x *exchange) request() (*token.DataHolder, error) {
	claims, err := x.offer("1", ecdhName, "\x00", newChallenge())
	return newToken(stepRequest, append(claims, x.ours.hashProperty(), x.ours.dhProperty(), x.ours.challengeProperty())...), err
}

func (x *exchange) reply(request *token.DataHolder, challenge []byte, now time.Time) (*token.DataHolder, error) {
	if err := x.examine("1", request, now); err != nil {
		return nil, err
	}
	// Fast DDS refuses a NUL that it did not send, so the initiator sets the style.
	algorithm := request.Text("c.kagree_algo")
	claims, err := x.offer("2", algorithm, string(request.Value("c.kagree_algo")[len(algorithm):]), challenge)
	if err == nil {
		err = x.agree(&x.theirs, &x.ours)
	}
	if err != nil {
		return nil, err
	}
	return x.signed(stepReply, append(claims, x.ours.hashProperty(), x.ours.dhProperty(), x.theirs.hashProperty(),
		x.theirs.dhProperty(), x.theirs.challengeProperty(), x.ours.challengeProperty()))
}

func (x *exchange) final(reply *token.DataHolder, now time.Time) (*token.DataHolder, error) {
	err := x.examine("2", reply, now)
	if err == nil {
		err = x.verify(reply)
	}
	if err == nil {
		err = x.agree(&x.ours, &x.theirs)
	}
	if err != nil {
		return nil, err
	}
	return x.signed(stepFinal, []token.BinaryProperty{x.ours.hashProperty(), x.theirs.hashProperty(),
		x.ours.dhProperty(), x.theirs.dhProperty(), x.ours.challengeProperty(), x.theirs.challengeProperty()})
}
