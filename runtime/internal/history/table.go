package history

import (
	"bytes"
	"hash/maphash"
)

// keyed is a pointer to something that holds its own key.
type keyed[V any] interface {
	*V
	key() []byte
}

// table finds instances by key. Unlike a Go map it gives its memory back as it empties,
// and among very many entries a lookup costs one cache miss, where a map's costs three.
// It probes linearly, and is at most half full.
type table[V any, P keyed[V]] struct {
	slots []slot[P] // a power of two of them, or none
	count int
}

type slot[P any] struct {
	hash  uint
	value P
}

const fewestSlots = 8

// seed is random, so that a peer cannot choose keys that collide.
var seed = maphash.MakeSeed()

func hashOf(key []byte) uint { return uint(maphash.Bytes(seed, key)) }

func (t *table[V, P]) mask() uint { return uint(len(t.slots) - 1) }

func (t *table[V, P]) get(key []byte) P {
	if t.count == 0 {
		return nil
	}
	hash := hashOf(key)
	for at := hash; ; at++ {
		if s := t.slots[at&t.mask()]; s.value == nil || s.hash == hash && bytes.Equal(s.value.key(), key) {
			return s.value
		}
	}
}

// add inserts a value whose key is not in the table.
func (t *table[V, P]) add(value P) {
	t.count++
	if 2*t.count > len(t.slots) {
		t.resize(max(2*len(t.slots), fewestSlots))
	}
	t.place(slot[P]{hashOf(value.key()), value})
}

func (t *table[V, P]) place(s slot[P]) {
	at := s.hash
	for t.slots[at&t.mask()].value != nil {
		at++
	}
	t.slots[at&t.mask()] = s
}

func (t *table[V, P]) resize(slots int) {
	old := t.slots
	t.slots = make([]slot[P], slots)
	for _, s := range old {
		if s.value != nil {
			t.place(s)
		}
	}
}

// remove deletes a value that is in the table.
func (t *table[V, P]) remove(value P) {
	mask := t.mask()
	hole := hashOf(value.key()) & mask
	for t.slots[hole].value != value {
		hole = (hole + 1) & mask
	}
	// Move back each entry whose search would otherwise stop at the hole.
	for at := (hole + 1) & mask; t.slots[at].value != nil; at = (at + 1) & mask {
		if (at-t.slots[at].hash)&mask >= (at-hole)&mask {
			t.slots[hole], hole = t.slots[at], at
		}
	}
	t.slots[hole] = slot[P]{}
	const worthShrinking = 4096
	t.count--
	if len(t.slots) >= worthShrinking && 16*t.count < len(t.slots) {
		t.resize(len(t.slots) / 4)
	}
}

// all returns the values, in no order. The table may change while they are visited.
func (t *table[V, P]) all() []P {
	values := make([]P, 0, t.count)
	for _, s := range t.slots {
		if s.value != nil {
			values = append(values, s.value)
		}
	}
	return values
}
