package history

import "maps"

// table is a map that gives its memory back as it empties, which Go's own does not.
type table[K comparable, V any] struct {
	entries map[K]V
	peak    int
}

func (t *table[K, V]) put(k K, v V) {
	if t.entries == nil {
		t.entries = make(map[K]V)
	}
	t.entries[k] = v
	t.peak = max(t.peak, len(t.entries))
}

func (t *table[K, V]) delete(k K) {
	delete(t.entries, k)
	if n := len(t.entries); t.peak > 1024 && n < t.peak/8 {
		smaller := make(map[K]V, n)
		maps.Copy(smaller, t.entries)
		t.entries, t.peak = smaller, n
	}
}
