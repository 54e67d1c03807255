package secureconn

import (
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// replayWindow takes each of a key's nonces once, as IPsec does (RFC 6479). It works for zdds
// senders, whose nonces count up; Fast DDS's are random. A nil window takes everything.
// It is safe for concurrent use.
type replayWindow struct {
	mu      sync.Mutex
	started bool
	newest  uint64
	seen    [replayWindowWords]uint64 // a ring of bits
}

func (p *peer) newWindow() *replayWindow {
	if !p.CountsNonces {
		return nil
	}
	return new(replayWindow)
}

// check is for an envelope that has been verified.
func (w *replayWindow) check(e *transform.Envelope) drops.Cause {
	if w == nil {
		return accepted
	}
	fresh := w.add(e.Counter())
	if !fresh {
		return DropReplayed
	}
	return accepted
}

// add notes a counter, and reports whether it is new. One that is too old to tell is not.
func (w *replayWindow) add(counter uint64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.started {
		w.started, w.newest = true, counter
	}
	// Counters start anywhere and wrap, so only differences mean anything.
	wordsAhead := int64(counter&^63-w.newest&^63) / 64
	if wordsAhead <= -replayWindowWords {
		return false
	}
	for i := range min(wordsAhead, replayWindowWords) {
		w.seen[(w.newest/64+1+uint64(i))%replayWindowWords] = 0
	}
	if wordsAhead > 0 {
		w.newest = counter
	}
	word, bit := &w.seen[counter/64%replayWindowWords], uint64(1)<<(counter%64)
	fresh := *word&bit == 0
	*word |= bit
	return fresh
}
