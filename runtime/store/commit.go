package store

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A batch is the updates that share a commit. The first caller to wait for it commits it, and
// updates join it for as long as the commit before is running. So a lone write waits for nobody.
type batch struct {
	updates map[*history][]durable.Update
	wait    func() error
}

func (h *history) Update(u durable.Update) (wait func() error) {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gathering == nil {
		b := &batch{updates: map[*history][]durable.Update{}}
		b.wait = sync.OnceValue(func() error { return s.commit(b) })
		s.gathering = b
	}
	s.gathering.updates[h] = append(s.gathering.updates[h], u)
	return s.gathering.wait
}

func (s *Store) commit(b *batch) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	s.mu.Lock()
	s.gathering = nil
	s.mu.Unlock()

	for h, updates := range b.updates {
		for _, u := range updates {
			h.unremoved = append(h.unremoved, u.Removed...)
		}
	}
	err := s.update(func(t *table) error {
		for h, updates := range b.updates {
			if err := h.apply(t, updates); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return s.fail(fmt.Errorf("cannot commit: %w", err))
	}
	for h := range b.updates {
		h.unremoved = nil
	}
	return nil
}

func (h *history) apply(t *table, updates []durable.Update) error {
	for _, seq := range h.unremoved {
		if err := t.delete(h.id.changeKey(seq)); err != nil {
			return err
		}
	}
	var owed wire.SequenceNumber
	for _, u := range updates {
		owed = u.Owed
		if u.Added == nil {
			continue
		}
		h.last = u.Added.Seq
		if err := t.put(h.id.changeKey(h.last), encodeChange(u.Added)); err != nil {
			return err
		}
	}
	progress := binary.BigEndian.AppendUint64(nil, uint64(h.last))
	return t.put(h.id.key(progressMark), binary.BigEndian.AppendUint64(progress, uint64(owed)))
}
