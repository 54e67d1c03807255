package cdr

import (
	"cmp"
	"slices"
	"sync"
)

// smallMap is the size up to which a map's keys are sorted on the stack.
const smallMap = 16

// recentOrders holds sorted keys of larger maps, by their number. A map that is
// written again mostly has the same keys, and checking that is far quicker than sorting.
var recentOrders = sync.Pool{New: func() any { return new([13]any) }}

// SortedKeys returns the keys of m in the order in which they are encoded.
// The result must not be changed.
func SortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return sortedKeys(make([]K, 0, smallMap), m) }

func sortedKeys[K cmp.Ordered, V any](small []K, m map[K]V) []K {
	if len(m) <= smallMap {
		return appendSortedKeys(small, m)
	}
	orders := recentOrders.Get().(*[13]any)
	defer recentOrders.Put(orders)
	order := &orders[len(m)%len(orders)]
	keys, _ := (*order).([]K)
	if len(keys) != len(m) || slices.ContainsFunc(keys, func(k K) bool { _, ok := m[k]; return !ok }) {
		keys = appendSortedKeys(make([]K, 0, len(m)), m)
		*order = keys
	}
	return keys
}

func appendSortedKeys[K cmp.Ordered, V any](keys []K, m map[K]V) []K {
	for k := range m {
		keys = append(keys, k)
	}
	slices.Sort(keys)
	return keys
}
