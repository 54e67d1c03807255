package handshake

import (
	"bytes"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Received is one serialized message.
type Received struct {
	From    wire.GUIDPrefix
	Payload []byte
}

// Inbox puts handshake messages together and queues them, so that the goroutines that
// receive data never wait for a signature. It is safe for concurrent use.
type Inbox struct {
	// Ready signals that Take may have a message.
	Ready chan struct{}

	mu      sync.Mutex
	senders map[wire.GUIDPrefix]*sender
	partial []*sender // oldest first
	queue   []Received
	held    int
	crowded bool // the present Put has run out of room
}

type sender struct {
	queued int

	// The message that is arriving. A repeat under the same number fills its gaps.
	seq          wire.SequenceNumber
	payload      []byte
	fragmentSize uint16
	have         []bool
}

// NewInbox returns an inbox that expects nobody.
func NewInbox() *Inbox {
	return &Inbox{Ready: make(chan struct{}, 1), senders: make(map[wire.GUIDPrefix]*sender)}
}

// Expect starts to take a participant's messages.
func (m *Inbox) Expect(from wire.GUIDPrefix) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.senders[from] == nil {
		m.senders[from] = new(sender)
	}
}

// Forget is the reverse of Expect.
func (m *Inbox) Forget(from wire.GUIDPrefix) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.senders[from]; s != nil {
		m.release(s)
		delete(m.senders, from)
	}
}

func (m *Inbox) release(s *sender) {
	if s.payload != nil {
		m.held -= len(s.payload)
		m.partial = slices.DeleteFunc(m.partial, func(other *sender) bool { return other == s })
		s.payload, s.have = nil, nil
	}
}

// reserve makes room at the expense of the messages that have been incomplete for longest.
func (m *Inbox) reserve(size int) bool {
	m.crowded = m.crowded || m.held+size > maxHeld
	for m.held+size > maxHeld && len(m.partial) > 0 {
		m.release(m.partial[0])
	}
	if m.held+size > maxHeld {
		return false
	}
	m.held += size
	return true
}

// Put takes a message, whose SampleSize is zero, or fragments of one. It reports whether it
// took them, and whether a limit on size cost this message or older ones.
func (m *Inbox) Put(from wire.GUIDPrefix, f *wire.DataFrag) (taken, atLimit bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.senders[from]
	if s == nil || s.queued >= maxQueuedEach {
		return false, false
	}
	if f.SampleSize > MaxMessageSize {
		return false, true
	}
	m.crowded = false
	taken = m.put(from, s, f)
	return taken, m.crowded
}

func (m *Inbox) put(from wire.GUIDPrefix, s *sender, f *wire.DataFrag) bool {
	if f.SampleSize == 0 {
		return m.post(from, s, bytes.Clone(f.Payload))
	}
	size := int(f.SampleSize)
	if s.seq != f.Seq || len(s.payload) != size || s.fragmentSize != f.FragmentSize {
		if f.FragmentSize < minFragment {
			return false
		}
		m.release(s)
		if !m.reserve(size) {
			return false
		}
		s.seq, s.fragmentSize, s.payload = f.Seq, f.FragmentSize, make([]byte, size)
		s.have, m.partial = make([]bool, (size-1)/int(f.FragmentSize)+1), append(m.partial, s)
	}
	copy(s.payload[f.Offset():], f.Payload)
	for i := range f.Fragments() {
		s.have[int(f.First)-1+i] = true
	}
	if slices.Contains(s.have, false) {
		return true
	}
	payload := s.payload
	m.release(s)
	return m.post(from, s, payload)
}

func (m *Inbox) post(from wire.GUIDPrefix, s *sender, payload []byte) bool {
	if !m.reserve(queuedSize(payload)) {
		return false
	}
	s.queued++
	m.queue = append(m.queue, Received{from, payload})
	select {
	case m.Ready <- struct{}{}:
	default:
	}
	return true
}

// queuedSize bounds the number of tiny messages too.
func queuedSize(payload []byte) int { return max(len(payload), 4<<10) }

// Take returns the oldest message, if there is one.
func (m *Inbox) Take() (l Received, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.queue) == 0 {
		return l, false
	}
	l, m.queue[0], m.queue = m.queue[0], Received{}, m.queue[1:]
	m.held -= queuedSize(l.Payload)
	if s := m.senders[l.From]; s != nil {
		s.queued = max(s.queued-1, 0)
	}
	return l, true
}
