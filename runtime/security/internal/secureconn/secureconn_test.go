package secureconn

import (
	"bytes"
	"slices"
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// unplugged is a transport that nothing is sent to: the tests carry the datagrams.
type unplugged struct{ transport.Conn }

func (unplugged) Sources() []transport.Source { return nil }

var (
	secret = wire.Endpoints{Writer: 0x102, Reader: 0x107}
	shared = wire.Endpoints{Writer: 0x202, Reader: 0x207}
)

// pair has the two writers at one end and the two readers at the other.
type pair struct {
	testing.TB
	from, to *Conn
}

func newPair(t testing.TB, message access.Protection) *pair {
	p := &pair{TB: t}
	for i, c := range []**Conn{&p.from, &p.to} {
		*c = New(unplugged{}, wire.GUIDPrefix{byte(i + 1)}, Config{
			Domain: &access.DomainRule{Message: message}, Drops: new(drops.Counters), Stateless: func(wire.GUIDPrefix, wire.DataFrag) {},
		})
	}
	exchange := transform.ExchangeMaterial(nil, nil, nil)
	key := p.from.AddPeer(p.to.self, Peer{Exchange: &exchange})
	p.to.AddPeer(p.from.self, Peer{Exchange: &exchange})
	p.check(p.to.SetPeerKey(p.from.self, []transform.Material{key}))
	for _, e := range []wire.Endpoints{secret, shared} {
		rule, writer := Rule{access.EncryptWithOrigin, access.Sign}, wire.GUID{Prefix: p.from.self, Entity: e.Writer}
		p.from.AddLocal(e.Writer, rule)
		p.to.AddLocal(e.Reader, rule)
		keys, _, err := p.from.Match(e.Writer, wire.GUID{Prefix: p.to.self, Entity: e.Reader})
		p.check(err)
		p.check(p.to.SetKeys(e.Reader, writer, keys))
		_, _, err = p.to.Match(e.Reader, writer)
		p.check(err)
	}
	return p
}

func (p *pair) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func message(from, to *Conn, submessages []byte) []byte {
	header := wire.Header{Version: wire.Version, Prefix: from.self}
	return append(wire.AppendInfoDst(header.Append(nil), to.self), submessages...)
}

func sample(e wire.Endpoints) []byte {
	return (&wire.Data{Endpoints: e, Attributes: wire.Attributes{Seq: 1}, Payload: []byte("\x00\x01\x00\x00genuine!")}).Append(nil)
}

// delivered returns what the runtime behind c is given for a datagram.
func delivered(c *Conn, datagram []byte) (plain []byte) {
	s := newSource(c, nil)
	s.deliver = func(b []byte, _ wire.Locator) { plain = b }
	s.receive(datagram, wire.Locator{})
	return plain
}

// protectedAs protects any submessage with the keys of a pair of endpoints.
func (p *pair) protectedAs(e wire.Endpoints, submessage []byte) []byte {
	var s wire.Submessage
	_, err := s.Parse(submessage)
	p.check(err)
	path := p.from.pathOf(p.from.peers[p.to.self], ends{e.Writer, e.Reader})
	return path.protect(nil, &s)
}

func TestAKeySpeaksOnlyForItsEndpoint(t *testing.T) {
	p := newPair(t, access.None)
	heartbeat := (&wire.Heartbeat{Endpoints: secret, First: 1, Count: 1}).Append(nil)
	exchange := wire.Endpoints{Writer: VolatileWriter, Reader: VolatileReader}
	for keys, want := range map[wire.Endpoints]bool{secret: true, shared: false, exchange: false} {
		if got := delivered(p.to, message(p.from, p.to, p.protectedAs(keys, heartbeat))); (got != nil) != want {
			t.Errorf("under the keys of %v: %x", keys, got)
		}
	}
}

func TestProtectedTimestampIsPassedOn(t *testing.T) {
	p, stamp := newPair(t, access.None), wire.AppendInfoTS(nil, 1e18)
	got := delivered(p.to, message(p.from, p.to, slices.Concat(p.protectedAs(secret, stamp), p.protectedAs(secret, sample(secret)))))
	if want := message(p.from, p.to, slices.Concat(stamp, sample(secret))); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestKeyExchangeCannotBeReflected(t *testing.T) {
	p := newPair(t, access.Sign)
	protected := p.protectedAs(wire.Endpoints{Writer: VolatileWriter}, sample(wire.Endpoints{Writer: VolatileWriter, Reader: VolatileReader}))
	if delivered(p.to, message(p.from, p.to, protected)) == nil || delivered(p.from, message(p.to, p.from, protected)) != nil {
		t.Error("only the other participant may take it")
	}
}

func TestNothingLeavesForAnEndpointThatIsNotMatched(t *testing.T) {
	p := newPair(t, access.Sign)
	p.from.Unmatch(secret.Writer, wire.GUID{Prefix: p.to.self, Entity: secret.Reader})
	for _, e := range []wire.Endpoints{secret, {Writer: shared.Writer}, {Writer: 0x302, Reader: shared.Reader}} {
		if protected, ok := p.from.ProtectForLater(message(p.from, p.to, sample(e))); ok {
			t.Errorf("%v sends %x", e, protected)
		}
	}
}

// Fast DDS would keep keys that came before its own match, and use them after the next handshake.
func TestAPeerThatSendsKeysFirstGetsOursOnlyInAnswer(t *testing.T) {
	for _, rule := range []Rule{{Submessage: access.Encrypt}, {Payload: access.Encrypt}} {
		p := newPair(t, access.None)
		c, reader := p.from, wire.GUID{Prefix: wire.GUIDPrefix{9}, Entity: secret.Reader}
		c.AddPeer(reader.Prefix, Peer{SendsKeysFirst: true})
		c.AddLocal(secret.Writer, rule)
		expect := func(when string, want int) {
			t.Helper()
			keys, _, err := c.Match(secret.Writer, reader)
			if err != nil || len(keys) != want {
				t.Errorf("%v, %s: %d keys, want %d: %v", rule, when, len(keys), want, err)
			}
		}
		theirs := []transform.Material{transform.NewMaterial(transform.AES256GCM, 90)}

		expect("before its keys", 0)
		p.check(c.SetKeys(secret.Writer, reader, theirs))
		expect("after its keys", 1)
		expect("once they are answered", 0)
		c.Unmatch(secret.Writer, reader)
		expect("at a match that is new only to us", 0)
		c.Unmatch(secret.Writer, reader)
		p.check(c.SetKeys(secret.Writer, reader, theirs))
		expect("at a match that was new to it first", 1)
	}
}

func TestWeakerKeysAreRefused(t *testing.T) {
	p := newPair(t, access.Encrypt)
	signing, encrypting := transform.NewMaterial(transform.AES256GMAC, 90), transform.NewMaterial(transform.AES256GCM, 91)
	writer := wire.GUID{Prefix: p.from.self, Entity: 0x302}
	if p.to.SetPeerKey(p.from.self, []transform.Material{signing}) == nil ||
		p.to.SetKeys(secret.Reader, writer, nil) == nil ||
		p.to.SetKeys(secret.Reader, writer, []transform.Material{encrypting, signing}) == nil { // it proves no origin
		t.Error("a key that protects less than governance says was taken")
	}
}

func TestKeysForUnknownEndpointsAreBounded(t *testing.T) {
	p := newPair(t, access.None)
	p.to.AddLocal(0x307, Rule{})
	reports := 0
	p.to.config.TooManyKeys = func(wire.GUIDPrefix) { reports++ }
	for key := range uint32(maxUnmatched + 100) {
		p.check(p.to.SetKeys(0x307, wire.GUID{Prefix: p.from.self, Entity: wire.UserEntity(key+10, wire.KindKeyedWriter)}, nil))
	}
	if n := len(p.to.peers[p.from.self].remotes); n > maxUnmatched || delivered(p.to, message(p.from, p.to, p.protectedAs(secret, sample(secret)))) == nil {
		t.Errorf("%d endpoints are held, or a matched one is not", n)
	}
	if reports != 1 {
		t.Errorf("the limit was reported %d times", reports)
	}
}

func FuzzReceive(f *testing.F) {
	var pairs []*pair
	for _, protection := range []access.Protection{access.None, access.SignWithOrigin, access.Encrypt} {
		p := newPair(f, protection)
		plain := message(p.from, p.to, append(wire.AppendInfoTS(nil, 1e18), sample(secret)...))
		protected, _ := p.from.ProtectForLater(plain)
		if got := delivered(p.to, protected); !bytes.Equal(got, plain) {
			f.Fatalf("under %v: got %x, want %x", protection, got, plain)
		}
		pairs = append(pairs, p)
		f.Add(plain)
		f.Add(protected)
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		for _, p := range pairs {
			plain := delivered(p.to, datagram)
			for rest := plain[min(len(plain), wire.HeaderSize):]; len(rest) > 0; {
				var s wire.Submessage
				after, err := s.Parse(rest)
				e, _ := endsOf(&s)
				if err != nil || e.from.IsUser() && e.from != wire.EntityUnknown && !bytes.Equal(rest[:len(rest)-len(after)], sample(secret)) {
					t.Fatalf("passed on %x, %v", plain, err)
				}
				rest = after
			}
		}
	})
}

func TestNoTwoPeersGetTheSameKey(t *testing.T) {
	p := newPair(t, access.Encrypt)
	seen := make(map[string]bool)
	for _, prefix := range []wire.GUIDPrefix{{3}, {4}, {4}} { // the last has left and come back
		messageKey := p.from.AddPeer(prefix, Peer{})
		keys, _, err := p.from.Match(secret.Writer, wire.GUID{Prefix: prefix, Entity: secret.Reader})
		p.check(err)
		for _, m := range append(keys, messageKey) {
			seen[string(m.Key)] = true
		}
	}
	if len(seen) != 9 {
		t.Errorf("three peers have %d different keys for message, submessage and payload", len(seen))
	}
}
