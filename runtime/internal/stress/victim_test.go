package stress

import (
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

var quiet = slog.New(slog.DiscardHandler)

// scene is a victim that trades samples with a friend, and with a third participant
// in whose name a test may forge datagrams.
type scene struct {
	network                *ddstest.Network
	victimHost, forgedHost *ddstest.Host
	victim, forged         *dds.Participant

	fromFriend *dds.Writer[kit.Reading]
	atVictim   *dds.Reader[kit.Reading]
	sent       uint32
}

var victimPrefix, forgedPrefix = wire.GUIDPrefix{0x7a, 0x64, 1}, wire.GUIDPrefix{0x7a, 0x64, 2}

func newScene(t *testing.T, n *ddstest.Network, limits dds.Limits) *scene {
	s := &scene{network: n, victimHost: n.Host(), forgedHost: n.Host()}
	s.victim = kit.Join(t, dds.Config{Network: s.victimHost, GUIDPrefix: dds.GUIDPrefix(victimPrefix), Logger: quiet, Limits: limits, Linger: -1})
	s.forged = kit.Join(t, dds.Config{Network: s.forgedHost, GUIDPrefix: dds.GUIDPrefix(forgedPrefix), Logger: quiet, Linger: -1})
	friend := kit.Join(t, dds.Config{Network: n.Host(), Logger: quiet, Linger: -1})
	s.fromFriend = kit.Must(kit.NewReadingWriter(friend, "friends", qos.Writer{}))
	s.atVictim = kit.Must(kit.NewReadingReader(s.victim, "friends", qos.Reader{}))
	kit.Check(t, s.fromFriend.WaitMatched(t.Context(), 1))
	return s
}

// inject hands the victim a datagram on its discovery port.
func (s *scene) inject(datagram []byte) {
	port := uint16(wire.DiscoveryUnicastPort(0, 0))
	s.network.Inject(netip.AddrPortFrom(s.forgedHost.Addr(), port), netip.AddrPortFrom(s.victimHost.Addr(), port), datagram)
}

// expectFlow checks that a sample from the friend still arrives promptly.
func (s *scene) expectFlow(t *testing.T, size int) {
	t.Helper()
	s.sent++
	ctx, v := kit.Within(t, time.Second), kit.Reading{Seq: s.sent, Data: make([]byte, size)}
	kit.Check(t, s.fromFriend.Write(ctx, &v))
	for v = (kit.Reading{}); v.Seq != s.sent || len(v.Data) != size; {
		_, err := s.atVictim.Take(ctx, &v)
		kit.Check(t, err)
	}
}
