package store

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// maxPredecessors is how many earlier writers are remembered and announced. A reader that has
// met none of them, as after that many crashes on starting, is given the whole history again.
const maxPredecessors = 32

// The keys of a history are historyMark, its id, and one of the marks that follow.
const (
	historyMark = 'h'

	changeMark      = 'c' // and the change's number
	descriptionMark = 'd' // a description, in JSON
	progressMark    = 'p' // the last number, and the first that is owed
	secretMark      = 's' // random bytes, from which its writers' proofs are made
	writersMark     = 'w' // the GUIDs of its writers, newest first, each with its first number
)

// historyID is a hash of a topic and a set of partitions.
type historyID [16]byte

func idOf(w *durable.Writer) historyID {
	partitions := slices.Compact(slices.Sorted(slices.Values(w.Partitions)))
	sum := sha256.Sum256([]byte(w.Topic + "\x00" + strings.Join(partitions, "\x00")))
	return historyID(sum[:])
}

func (id historyID) key(mark byte) []byte {
	return append(append(append(make([]byte, 0, 2+len(id)+8), historyMark), id[:]...), mark)
}

func (id historyID) changeKey(seq wire.SequenceNumber) []byte {
	return binary.BigEndian.AppendUint64(id.key(changeMark), uint64(seq))
}

// history implements [durable.History].
type history struct {
	store *Store
	id    historyID
	past  durable.Past
	// The rest is guarded by the store's committing.
	last wire.SequenceNumber
	// unremoved are the changes that a failed commit was to remove.
	unremoved []wire.SequenceNumber
}

// OpenHistory is for participants to call. It migrates the history if the type has changed.
func (s *Store) OpenHistory(w *durable.Writer) (durable.History, error) {
	h := &history{store: s, id: idOf(w)}
	s.mu.Lock()
	taken := s.inUse[h.id]
	s.inUse[h.id] = true
	s.mu.Unlock()
	if taken {
		return nil, s.fail(fmt.Errorf("the history of this topic and these partitions is %w by another writer", ErrLocked))
	}
	err := s.update(func(t *table) error {
		if err := h.describe(t, w); err != nil {
			return err
		}
		return h.succeed(t, w.GUID)
	})
	if err != nil {
		h.Close()
		return nil, s.fail(err)
	}
	return h, nil
}

// succeed reads where earlier writers left off, and adds one to them.
func (h *history) succeed(t *table, writer wire.GUID) error {
	if progress := t.get(h.id.key(progressMark)); progress != nil {
		h.past.Last, h.past.Owed = number(progress), number(progress[8:])
	}
	h.last = h.past.Last
	secret, err := h.secret(t)
	if err != nil {
		return err
	}
	h.past.Seal = proofOf(writer, secret).Seal()
	earlier := t.get(h.id.key(writersMark))
	earlier = earlier[:min(len(earlier), maxPredecessors*identitySize)]
	until := h.last + 1
	for entry := range slices.Chunk(earlier, identitySize) {
		predecessor := identity(entry)
		h.past.Predecessors = append(h.past.Predecessors, durable.Predecessor{
			SampleIdentity: wire.SampleIdentity{Writer: predecessor.Writer, Seq: until}, Proof: proofOf(predecessor.Writer, secret),
		})
		until = predecessor.Seq
	}
	return t.put(h.id.key(writersMark), append(appendIdentity(nil, wire.SampleIdentity{Writer: writer, Seq: h.last + 1}), earlier...))
}

// secret returns the history's secret, which it makes if there is none.
func (h *history) secret(t *table) ([]byte, error) {
	key := h.id.key(secretMark)
	if secret := t.get(key); secret != nil {
		return secret, nil
	}
	secret := []byte(rand.Text())
	return secret, t.put(key, bytes.Clone(secret))
}

func proofOf(writer wire.GUID, secret []byte) durable.Proof {
	guid, mac := writer.Bytes(), hmac.New(sha256.New, secret)
	mac.Write(guid[:])
	return durable.Proof(mac.Sum(nil))
}

// changes passes each of the history's changes to use, in order.
func (h *history) changes(t *table, use func(*durable.Change) error) error {
	prefix := h.id.key(changeMark)
	for key, value := range t.scan(prefix) {
		if err := use(decodeChange(number(key[len(prefix):]), value)); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) Restore(add func(*durable.Change) error) (durable.Past, error) {
	return h.past, h.store.fail(h.store.view(func(t *table) error { return h.changes(t, add) }))
}

func (h *history) Close() {
	h.store.mu.Lock()
	defer h.store.mu.Unlock()
	delete(h.store.inUse, h.id)
}
