package liveliness

import (
	"cmp"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// lease is that of a local writer, which cannot change it.
type lease struct {
	duration time.Duration
	writer   wire.EntityID
}

// leases are sorted, shortest first.
type leases []lease

func (all leases) search(l lease) (int, bool) {
	return slices.BinarySearchFunc(all, l, func(a, b lease) int {
		return cmp.Or(cmp.Compare(a.duration, b.duration), cmp.Compare(a.writer, b.writer))
	})
}

func (all *leases) add(l lease) {
	if i, found := all.search(l); !found {
		*all = slices.Insert(*all, i, l)
	}
}

func (all *leases) remove(l lease) {
	if i, found := all.search(l); found {
		*all = slices.Delete(*all, i, i+1)
	}
}
