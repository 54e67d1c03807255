package cdr

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
)

type entry[K, V any] struct {
	key   K
	value V
}

// recentOrders holds the sorted keys of some maps of one type, by their number. A map that
// is written again mostly has the same keys, and looking them up is far quicker than sorting.
// Each is a pool of *[]entry, so that the collector frees an order that has gone out of use.
type recentOrders [13]sync.Pool

// ordersByType has a *recentOrders for each type of map.
var ordersByType sync.Map

func orderPool[K comparable, V any](m map[K]V) *sync.Pool {
	t := reflect.TypeFor[map[K]V]()
	found, ok := ordersByType.Load(t)
	if !ok {
		found, _ = ordersByType.LoadOrStore(t, new(recentOrders))
	}
	orders := found.(*recentOrders)
	return &orders[len(m)%len(orders)]
}

// EachEntry visits the entries of m in the order in which they are encoded: that of their keys.
func EachEntry[K cmp.Ordered, V any](m map[K]V, visit func(K, V)) {
	if len(m) == 0 {
		return
	}
	pool := orderPool(m)
	order, ok := pool.Get().(*[]entry[K, V])
	const slack = 1024 // entries; beyond that a small map must not keep a large one's memory alive
	if !ok || cap(*order) > 2*len(m)+slack {
		order = new([]entry[K, V])
	}
	if !lookUp(*order, m) {
		clear(*order)
		*order = appendSorted(slices.Grow((*order)[:0], len(m)), m)
	}
	var zero V
	for i, e := range *order {
		visit(e.key, e.value)
		(*order)[i].value = zero // the pool must not keep the user's values alive
	}
	pool.Put(order)
}

// lookUp gives entries their values in m, and reports whether they are all of m.
func lookUp[K comparable, V any](entries []entry[K, V], m map[K]V) bool {
	ok := len(entries) == len(m)
	for i := 0; ok && i < len(entries); i++ {
		entries[i].value, ok = m[entries[i].key]
	}
	return ok
}

func appendSorted[K cmp.Ordered, V any](entries []entry[K, V], m map[K]V) []entry[K, V] {
	for key, value := range m {
		entries = append(entries, entry[K, V]{key, value})
	}
	slices.SortFunc(entries, func(a, b entry[K, V]) int { return cmp.Compare(a.key, b.key) })
	return entries
}

// EachBoolEntry is [EachEntry] for boolean keys, of which false comes first.
func EachBoolEntry[V any](m map[bool]V, visit func(bool, V)) {
	for _, key := range [...]bool{false, true} {
		if value, ok := m[key]; ok {
			visit(key, value)
		}
	}
}

// TrimMap keeps the first entries of m, as many as its bound allows. each is [EachEntry] or [EachBoolEntry].
func TrimMap[K comparable, V any](m map[K]V, bound uint32, each func(map[K]V, func(K, V))) {
	if uint64(len(m)) <= uint64(bound) {
		return
	}
	var entries []entry[K, V]
	each(m, func(key K, value V) { entries = append(entries, entry[K, V]{key, value}) })
	clear(m)
	for _, e := range entries[:bound] {
		m[e.key] = e.value
	}
}
