package handshake

import (
	"bytes"
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func fragment(seq wire.SequenceNumber, number wire.FragmentNumber, size uint32) *wire.DataFrag {
	f := &wire.DataFrag{Data: wire.Data{Attributes: wire.Attributes{Seq: seq}}, First: number, FragmentSize: 1000, SampleSize: size}
	f.Payload = bytes.Repeat([]byte{byte(number)}, min(1000, int(int64(size)-f.Offset())))
	return f
}

func TestRepeatsFillGaps(t *testing.T) {
	m, from := NewInbox(), wire.GUIDPrefix{1}
	if taken, atLimit := m.Put(from, fragment(1, 1, 2500)); taken || atLimit {
		t.Error("took an unexpected sender's fragment")
	}
	m.Expect(from)
	for _, f := range []*wire.DataFrag{fragment(1, 2, 2500), fragment(2, 3, 2500), fragment(2, 1, 2500), fragment(2, 3, 2500)} {
		m.Put(from, f)
	}
	if _, ok := m.Take(); ok {
		t.Fatal("fragments of two messages made one")
	}
	m.Put(from, fragment(2, 2, 2500))
	if l, _ := m.Take(); len(l.Payload) != 2500 || l.Payload[999] != 1 || l.Payload[1000] != 2 || l.Payload[2499] != 3 || m.held != 0 {
		t.Errorf("a message of %d bytes, and %d still held", len(l.Payload), m.held)
	}
}

func TestInboxIsBoundedAndStaysOpen(t *testing.T) {
	m := NewInbox()
	for i := range 100 {
		from := wire.GUIDPrefix{byte(i)}
		m.Expect(from)
		if taken, atLimit := m.Put(from, fragment(1, 1, MaxMessageSize+1)); taken || !atLimit {
			t.Fatalf("a message past the limit: taken %v, reported %v", taken, atLimit)
		}
		displaces := m.held+MaxMessageSize > maxHeld
		if taken, atLimit := m.Put(from, fragment(1, 1, MaxMessageSize)); !taken || atLimit != displaces {
			t.Fatalf("message %d: taken %v, reported %v", i, taken, atLimit)
		}
		for range 10 {
			m.Put(from, &wire.DataFrag{Data: wire.Data{Payload: make([]byte, 100)}})
		}
	}
	if m.held > maxHeld || len(m.queue) != 100*maxQueuedEach {
		t.Errorf("%d bytes in %d messages", m.held, len(m.queue))
	}
}
