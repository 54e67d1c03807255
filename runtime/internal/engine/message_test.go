package engine

import (
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// oneBatch is a transport whose only source gives all its datagrams in one poll.
type oneBatch struct {
	transport.Conn
	datagrams [][]byte
	once      sync.Once
	closed    chan struct{}
}

func (b *oneBatch) Sources() []transport.Source { return []transport.Source{b} }

func (b *oneBatch) Close() error {
	close(b.closed)
	return nil
}

func (b *oneBatch) Poll(receive func([]byte, wire.Locator)) (found bool) {
	b.once.Do(func() {
		found = true
		for _, datagram := range b.datagrams {
			receive(datagram, wire.Locator{})
		}
	})
	return found
}

func (b *oneBatch) Wait() bool {
	<-b.closed
	return false
}

func (*oneBatch) Hold() bool      { return false }
func (*oneBatch) Spinnable() bool { return false }
func (*oneBatch) Yield()          {}

func TestWhatFollowsANewcomersAnnouncementWaitsForDiscovery(t *testing.T) {
	header := wire.Header{Version: wire.Version, Prefix: wire.GUIDPrefix{'n'}}
	announcement := (&wire.Data{
		Endpoints:  wire.Endpoints{Reader: wire.EntitySPDPReader, Writer: wire.EntitySPDPWriter},
		Attributes: wire.Attributes{Seq: 1}, Payload: []byte{0, 3, 0, 0, 1, 0, 0, 0},
	}).Append(header.Append(nil))
	// Only a known participant's submessage of an unknown kind is counted, so the count shows what was read.
	marker := wire.AppendSubmessageHeader(header.Append(nil), 0x7f, 0, 0)

	for _, c := range []struct {
		name      string
		datagrams [][]byte
		admitted  bool
		wantRead  uint64
	}{
		{"behind the announcement", [][]byte{announcement, marker, marker}, true, 2},
		{"ahead of it", [][]byte{marker, announcement}, true, 0},
		{"of a participant that is kept out", [][]byte{announcement, marker, announcement, marker}, false, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := New(Config{
				Conn: &oneBatch{datagrams: c.datagrams, closed: make(chan struct{})}, Alarm: clock.RuntimeAlarm(),
				Drops: new(drops.Counters), Log: slog.New(slog.DiscardHandler),
			})
			e.Start(func(a *Announcement) {
				if c.admitted {
					e.AddPeer(a.Header.Prefix, false)
				}
			})
			synctest.Wait()
			counted := map[string]uint64{}
			e.Drops.AddTo(counted)
			if got := counted[string(DropUnknownSubmessage)]; got != c.wantRead {
				t.Errorf("%s: %d datagrams were read, want %d", c.name, got, c.wantRead)
			}
			if err := e.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
