package transform

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

var content = append(wire.AppendSubmessageHeader(nil, wire.KindData, 0, 16), "sixteen bytes..."...)

func protected(s *Sender, level Level, b []byte) []byte {
	b, open := s.Begin(b, level)
	return s.End(append(b, content...), open)
}

func opened(r *Receiver, level Level, b []byte) ([]byte, bool) {
	var e Envelope
	if _, ok := e.Parse(b, level); !ok || r.receiver != nil && !r.ProvesOrigin(&e) {
		return nil, false
	}
	return r.Open(&e)
}

func eachTransform(t *testing.T, test func(*testing.T, *Sender, Level)) {
	for kind := AES128GMAC; kind <= AES256GCM; kind++ {
		for _, level := range []Level{Payload, Submessage, Message} {
			s := NewSender(NewMaterial(kind, 7))
			t.Run(fmt.Sprintf("kind %d level %#x", kind, level), func(t *testing.T) { test(t, s, level) })
			if level != Payload {
				t.Run(fmt.Sprintf("kind %d level %#x origin", kind, level), func(t *testing.T) { test(t, s.WithOrigin(8), level) })
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	eachTransform(t, func(t *testing.T, s *Sender, level Level) {
		b := protected(s, level, nil)
		if hidden := !bytes.Contains(b, content); hidden != s.material.Kind.Encrypts() {
			t.Errorf("hidden is %v", hidden)
		}
		if len(b) > len(content)+level.Overhead() {
			t.Errorf("%d bytes exceed the stated overhead", len(b))
		}
		if got, ok := opened(NewReceiver(s.Material()), level, b); !ok || !bytes.Equal(got, content) {
			t.Errorf("opened %q, %v", got, ok)
		}
	})
}

// Some framing bits are outside the tag, but none may change what is delivered.
func TestNoFlippedBitChangesTheContent(t *testing.T) {
	eachTransform(t, func(t *testing.T, s *Sender, level Level) {
		b, r, passed := protected(s, level, nil), NewReceiver(s.Material()), 0
		for bit := range 8 * len(b) {
			flipped := bytes.Clone(b)
			flipped[bit/8] ^= 1 << (bit % 8)
			if got, ok := opened(r, level, flipped); ok {
				passed++
				if !bytes.Equal(got, content) {
					t.Fatalf("bit %d gives %q", bit, got)
				}
			}
		}
		if passed > 32 {
			t.Errorf("%d bits can change unnoticed", passed)
		}
	})
}

func TestPayloadPaddedAfterItsTag(t *testing.T) {
	for _, kind := range []Kind{AES256GMAC, AES256GCM} {
		for size := 1; size <= 4; size++ {
			s := NewSender(NewMaterial(kind, 1))
			b, open := s.Begin(nil, Payload)
			b = append(s.End(append(b, content[:size]...), open), make([]byte, 4-size)...)
			if got, ok := opened(NewReceiver(s.Material()), Payload, b); !ok || !bytes.Equal(got, content[:size]) {
				t.Errorf("kind %d, %d bytes: %q, %v", kind, size, got, ok)
			}
		}
	}
}

func TestOneReceiverCannotPoseAsTheSenderToAnother(t *testing.T) {
	s := NewSender(NewMaterial(AES256GCM, 1))
	insider, victim := s.WithOrigin(2).Material(), s.WithOrigin(3).Material()
	insider.ReceiverID = victim.ReceiverID
	if _, ok := opened(NewReceiver(victim), Submessage, protected(NewSender(insider), Submessage, nil)); ok {
		t.Error("a forgery by another receiver passed")
	}
}

func TestSessionsRotateAndNoncesNeverRepeat(t *testing.T) {
	s := NewSender(NewMaterial(AES128GCM, 1))
	s.nonces.used.Store(1<<sessionBits - 50)
	r, senders := NewReceiver(s.Material()), []*Sender{s, s.WithOrigin(2)}
	nonces, sessions := map[[nonceSize]byte]bool{}, map[sessionID]bool{}
	var messages [][]byte
	for i := range 100 {
		b := protected(senders[i%2], Submessage, nil)
		nonces[[nonceSize]byte(b[12:])], sessions[sessionID(b[12:])] = true, true
		messages = append(messages, b)
	}
	if len(nonces) != 100 || len(sessions) != 2 {
		t.Errorf("%d nonces in %d sessions", len(nonces), len(sessions))
	}
	for i := range messages { // out of order, across the change of session
		if _, ok := opened(r, Submessage, messages[i*37%100]); !ok {
			t.Fatalf("message %d does not open", i*37%100)
		}
	}
}

func TestReflectionIsRecognised(t *testing.T) {
	m := ExchangeMaterial([]byte("one"), []byte("two"), []byte("secret"))
	ours, theirs := NewSender(m), NewSender(m)
	protected(theirs, Submessage, nil)
	var e Envelope
	if _, ok := e.Parse(protected(ours, Submessage, nil), Submessage); !ok || !ours.Made(&e) || theirs.Made(&e) {
		t.Error("the two users of a key are not told apart")
	}
}

func TestNothingAllocates(t *testing.T) {
	eachTransform(t, func(t *testing.T, s *Sender, level Level) {
		r, b := NewReceiver(s.Material()), make([]byte, 0, 256)
		if n := testing.AllocsPerRun(10, func() { opened(r, level, protected(s, level, b)) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func FuzzMaterial(f *testing.F) {
	for _, s := range []*Sender{NewSender(NewMaterial(AES128GMAC, 1)), NewSender(NewMaterial(AES256GCM, 1)).WithOrigin(2)} {
		f.Add(s.material.Marshal())
	}
	f.Add(make([]byte, 44))
	f.Fuzz(func(t *testing.T, b []byte) {
		m, err := ParseMaterial(b)
		if err != nil || m.Kind == None {
			return
		}
		again, err := ParseMaterial(m.Marshal())
		if diff := cmp.Diff(m, again); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		if _, ok := opened(NewReceiver(m), Message, protected(NewSender(m), Message, nil)); !ok {
			t.Fatal("accepted material is unusable")
		}
	})
}

func FuzzEnvelope(f *testing.F) {
	var receivers []*Receiver
	for _, kind := range []Kind{AES256GMAC, AES256GCM} {
		m := Material{Kind: kind, ID: 1, Salt: make([]byte, 32), Key: make([]byte, 32)}
		receivers = append(receivers, NewReceiver(m))
		for _, level := range []Level{Payload, Submessage, Message} {
			f.Add(protected(NewSender(m), level, nil))
		}
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		for _, r := range receivers {
			for _, level := range []Level{Payload, Submessage, Message} {
				if got, ok := opened(r, level, bytes.Clone(b)); ok && !bytes.Equal(got, content) {
					t.Fatalf("forged %q", got)
				}
			}
		}
	})
}
