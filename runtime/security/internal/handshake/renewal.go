package handshake

import (
	"crypto/x509"
	"errors"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
)

// A renewal is zdds's own token. It shows an authenticated peer a new certificate and new
// permissions, and proves that the sender has the certificate's key.

var errUnfinished = errors.New("no handshake has finished")

// renewalTranscript ties a renewal to one session and one direction. Its names are no handshake's.
func renewalTranscript(t *token.DataHolder, signer, other *side) []byte {
	return encode(property("renewal.id", t.Value("c.id")), property("renewal.perm", t.Value("c.perm")),
		property("renewal.signer", signer.challenge), property("renewal.other", other.challenge))
}

// Renewal returns a token with the local participant's present credentials.
func (m *Machine) Renewal() (*token.DataHolder, error) {
	if m.finished == nil {
		return nil, errUnfinished
	}
	t := &token.DataHolder{ClassId: token.Renewal, BinaryProperties: []token.BinaryProperty{
		property("c.id", pki.EncodeCertificates(m.local.Identity.Chain...)), property("c.perm", m.local.Permissions),
	}}
	signature, err := m.local.Identity.Sign(renewalTranscript(t, &m.finished.ours, &m.finished.theirs))
	t.BinaryProperties = append(t.BinaryProperties, property("signature", signature))
	return t, err
}

// ReceiveRenewal returns the chain that the peer has proved to be its own, and its permissions, not yet checked.
func (m *Machine) ReceiveRenewal(t *token.DataHolder, wall time.Time) (chain []*x509.Certificate, permissions []byte, err error) {
	if m.finished == nil {
		return nil, nil, errUnfinished
	}
	if len(t.Value("c.id"))+len(t.Value("c.perm")) > MaxMessageSize {
		return nil, nil, errors.New("its renewal is too large")
	}
	chain, err = m.local.chainOf(m.peer, t, wall)
	if err != nil {
		return nil, nil, err
	}
	if !pki.Signed(chain[0], renewalTranscript(t, &m.finished.theirs, &m.finished.ours), t.Value("signature")) {
		return nil, nil, errors.New("its renewal is not signed with the key of its new certificate")
	}
	return chain, t.Value("c.perm"), nil
}

// AbandonRunning drops an unfinished handshake, which holds the local participant's old credentials.
func (m *Machine) AbandonRunning() {
	if m.running != nil {
		m.running, m.promised, m.out = nil, nil, nil
	}
}
