package engine

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Peer is a participant whose messages are accepted. The local one is a peer too.
type Peer struct {
	engine *Engine
	prefix wire.GUIDPrefix
	// Native says that it is zdds, so that its vendor submessages can be read.
	Native bool

	heard    atomic.Int64
	answered atomic.Bool
	asserted atomic.Int64 // its last manual-by-participant assertion
	lapsed   atomic.Int32 // matches in which a writer of its is not alive

	mu     sync.RWMutex
	inlets map[wire.EntityID][]*inlet // by writer; a slice is never changed in place
	proof
}

// AddPeer starts to accept messages from a participant.
func (e *Engine) AddPeer(prefix wire.GUIDPrefix, native bool) *Peer {
	p := &Peer{engine: e, prefix: prefix, Native: native, inlets: make(map[wire.EntityID][]*inlet)}
	p.heard.Store(int64(e.Now()))
	p.revise(func() { p.exempt = prefix == e.Header.Prefix })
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
	p.revise(func() { p.exempt = true })
	p.engine.generation.Add(1)
}

// Heard returns when the last message came from the peer.
func (p *Peer) Heard() clock.Time { return clock.Time(p.heard.Load()) }

// Assert takes a message of the Writer Liveliness Protocol.
func (p *Peer) Assert(manual bool) {
	now := p.engine.Now()
	if p.heard.Store(int64(now)); manual {
		p.asserted.Store(int64(now))
	}
	if p.lapsed.Load() == 0 {
		return
	}
	p.mu.RLock()
	all := slices.Concat(slices.Collect(maps.Values(p.inlets))...)
	p.mu.RUnlock()
	for _, in := range all {
		in.reader.tick(now)
	}
}

func (p *Peer) inletsOf(writer wire.EntityID) []*inlet {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.inlets[writer]
}

func (p *Peer) attach(in *inlet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inlets[in.GUID.Entity] = append(slices.Clip(p.inlets[in.GUID.Entity]), in)
	p.engine.generation.Add(1)
}

func (p *Peer) detach(in *inlet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := in.GUID.Entity
	p.inlets[id] = slices.DeleteFunc(slices.Clone(p.inlets[id]), func(other *inlet) bool { return other == in })
	if len(p.inlets[id]) == 0 {
		delete(p.inlets, id)
	}
	p.engine.generation.Add(1)
}
