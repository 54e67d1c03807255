package engine

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// queue is a Conn with one source. Unlike ddstest's it is spinnable, so nothing may wait on it in virtual time.
type queue struct {
	transport.Conn
	transport.Source
	datagrams [][]byte
}

func (q *queue) Sources() []transport.Source { return []transport.Source{q} }
func (q *queue) Spinnable() bool             { return true }
func (q *queue) Yield()                      {}
func (q *queue) WallTime() time.Time         { return time.Now() }
func (q *queue) Close() error                { return nil }

func (q *queue) Poll(receive func([]byte, wire.Locator)) bool {
	datagrams := q.datagrams
	q.datagrams = nil
	for _, d := range datagrams {
		receive(d, wire.Locator{})
	}
	return len(datagrams) != 0
}

func TestQuickTakerKeepsOnlyASourceThatServesNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		e := New(Config{Conn: &q, Alarm: clock.RuntimeAlarm(), Log: slog.Default(), Limits: Limits{SampleSize: 100}})
		defer e.Close()
		p, header := e.pumps[0], wire.Header{Version: wire.Version, Prefix: wire.GUIDPrefix{1}}
		p.spinnable = true // even with one processor
		peer := e.AddPeer(header.Prefix, false)
		subscribe := func(key wire.EntityID) (r *Reader, send func()) {
			r = e.NewReader(ReaderConfig{ID: key<<8 | 0x04, QoS: qos.Reader{}})
			d := wire.Data{Endpoints: wire.Endpoints{Writer: key<<8 | 0x03}, Payload: make([]byte, 8)}
			r.Match(peer, RemoteWriter{RemoteWriter: rtps.RemoteWriter{GUID: wire.GUID{Prefix: header.Prefix, Entity: d.Writer}}})
			return r, func() {
				d.Seq++
				q.datagrams = append(q.datagrams, d.Append(header.Append(nil)))
			}
		}
		quick, sendQuick := subscribe(1)
		_, sendOther := subscribe(2)
		for range 10 * stride {
			sendQuick()
		}
		p.poll()
		keepsSourceAfter := func(pause time.Duration) bool {
			time.Sleep(pause)
			for range 2 * stride {
				if err := quick.Take(t.Context(), nil, Target{Payload: new([]byte)}, new(history.Sample)); err != nil {
					t.Fatal(err)
				}
			}
			return p.visited.Load()
		}
		if !keepsSourceAfter(time.Second) {
			t.Error("a lone taker does not receive for itself")
		}
		if sendOther(); keepsSourceAfter(standAside / 2) {
			t.Error("it keeps the source after meeting another reader's sample")
		}
		if sendQuick(); !p.poll() || keepsSourceAfter(standAside) {
			t.Error("it takes the source again between another reader's samples")
		}
		if !keepsSourceAfter(time.Second) {
			t.Error("it does not return once it is alone")
		}
	})
}
