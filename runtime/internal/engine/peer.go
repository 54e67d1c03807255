package engine

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/validation"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Peer is a participant whose messages are accepted. The local one is a peer too.
type Peer struct {
	*validation.Addresses
	// Native says that it is zdds, so that its vendor submessages can be read.
	Native bool

	engine *Engine
	prefix wire.GUIDPrefix

	anySigns       signsOfLife
	protectedSigns signsOfLife // those on the secure liveliness topic, which nobody else can make

	mu      sync.RWMutex
	matches map[wire.EntityID][]*matchedWriter // by writer, in order of reader; a slice is never changed in place
	lapsed  map[*matchedWriter]bool            // those that its next assertion may revive
}

// signsOfLife holds the times of a peer's last message and its last manual-by-participant assertion.
type signsOfLife struct{ heard, asserted atomic.Int64 }

func (s *signsOfLife) note(manual bool, now clock.Time) {
	s.heard.Store(int64(now))
	if manual {
		s.asserted.Store(int64(now))
	}
}

// AddPeer starts to accept messages from a participant.
func (e *Engine) AddPeer(prefix wire.GUIDPrefix, native bool) *Peer {
	p := &Peer{Addresses: e.limiter.Track(), Native: native, engine: e, prefix: prefix, matches: make(map[wire.EntityID][]*matchedWriter)}
	p.anySigns.note(false, e.Now())
	if prefix == e.Header.Prefix {
		p.Exempt()
	}
	e.peers.Store(prefix, p)
	e.generation.Add(1)
	return p
}

// peer returns the peer with a prefix, or nil.
func (e *Engine) peer(prefix wire.GUIDPrefix) *Peer {
	found, _ := e.peers.Load(prefix)
	p, _ := found.(*Peer)
	return p
}

// Remove stops accepting messages from the peer, which has been unmatched.
func (p *Peer) Remove() {
	p.engine.peers.CompareAndDelete(p.prefix, p)
	p.Exempt()
	p.engine.generation.Add(1)
}

// Heard returns when the last message came from the peer.
func (p *Peer) Heard() clock.Time { return clock.Time(p.anySigns.heard.Load()) }

// Assert takes a message of the Writer Liveliness Protocol.
func (p *Peer) Assert(manual, protected bool) {
	now := p.engine.Now()
	p.anySigns.note(manual, now)
	if protected {
		p.protectedSigns.note(manual, now)
	}
	p.mu.RLock()
	lapsed := slices.Collect(maps.Keys(p.lapsed))
	p.mu.RUnlock()
	for _, m := range lapsed {
		m.tick(now)
	}
}

// validated notes that a participant has passed a challenge.
func (e *Engine) validated(prefix wire.GUIDPrefix, at wire.Locator) {
	if p := e.peer(prefix); p != nil {
		p.Validate(at.AddrPort().Addr())
	}
}

func (e *Engine) isValidated(prefix wire.GUIDPrefix, at wire.Locator) bool {
	p := e.peer(prefix)
	return p != nil && p.Has(at.AddrPort().Addr())
}

// answeredFrom takes a neighbour's word for its address. A router does not let in packets that
// claim to be from our own subnet, and whoever is already there can flood it without us.
// So on one network nothing rests on how a vendor answers a challenge.
func (p *Peer) answeredFrom(source wire.Locator) {
	if at := source.AddrPort().Addr(); !p.Has(at) && p.engine.Conn.IsNeighbour(at) {
		p.Validate(at)
	}
}

func (p *Peer) matchesOf(writer wire.EntityID) []*matchedWriter {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.matches[writer]
}

func compareReader(m *matchedWriter, reader wire.EntityID) int {
	return cmp.Compare(m.readerID, reader)
}

// addressed returns those of a writer's matches that a submessage for a reader, or for all, concerns.
func addressed(matches []*matchedWriter, reader wire.EntityID) []*matchedWriter {
	if reader == wire.EntityUnknown || len(matches) == 1 && matches[0].readerID == reader {
		return matches
	}
	if at, found := slices.BinarySearchFunc(matches, reader, compareReader); found {
		return matches[at : at+1]
	}
	return nil
}

func (p *Peer) attach(m *matchedWriter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	matches := p.matches[m.GUID.Entity]
	at, _ := slices.BinarySearchFunc(matches, m.readerID, compareReader)
	p.matches[m.GUID.Entity] = slices.Insert(slices.Clip(matches), at, m)
	p.engine.generation.Add(1)
}

func (p *Peer) detach(m *matchedWriter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := m.GUID.Entity
	p.matches[id] = slices.DeleteFunc(slices.Clone(p.matches[id]), func(other *matchedWriter) bool { return other == m })
	if len(p.matches[id]) == 0 {
		delete(p.matches, id)
	}
	delete(p.lapsed, m)
	p.engine.generation.Add(1)
}

func (p *Peer) setLapsed(m *matchedWriter, lapsed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !lapsed {
		delete(p.lapsed, m)
		return
	}
	if p.lapsed == nil {
		p.lapsed = make(map[*matchedWriter]bool)
	}
	p.lapsed[m] = true
}
