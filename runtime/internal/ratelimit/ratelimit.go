// Package ratelimit bounds what can be spent on behalf of senders that anyone could invent.
//
// It has no lock, clock or goroutine: its owner guards it and tells it the time.
package ratelimit

import (
	"hash/maphash"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Rate is a steady number of units a second, and the most that may be spent at once.
type Rate struct{ PerSecond, Burst int64 }

func (r Rate) timeFor(units int64) time.Duration {
	return time.Duration(float64(units) / float64(r.PerSecond) * float64(time.Second))
}

// Bucket is a token bucket. The zero value is full.
type Bucket struct{ fullAt clock.Time }

// Take spends units if the bucket has them, and reports whether it did.
func (b *Bucket) Take(r Rate, units int, now clock.Time) bool {
	if !b.Has(r, units, now) {
		return false
	}
	b.fullAt = max(b.fullAt, now).Add(r.timeFor(int64(units)))
	return true
}

// Has reports whether Take would succeed.
func (b *Bucket) Has(r Rate, units int, now clock.Time) bool {
	return max(b.fullAt, now).Sub(now) <= r.timeFor(r.Burst-int64(units))
}

// Refund gives back units that were taken.
func (b *Bucket) Refund(r Rate, units int) { b.fullAt -= clock.Time(r.timeFor(int64(units))) }

// ByAddress shares a few buckets among all addresses, which bounds both the table and the total rate.
type ByAddress [16]Bucket

// seed is random, so that a sender cannot choose an address that shares a victim's bucket.
var seed = maphash.MakeSeed()

// Of returns the bucket of a locator. Clear its port to count a whole host as one.
func (a *ByAddress) Of(l wire.Locator) *Bucket {
	return &a[maphash.Comparable(seed, l)%uint64(len(a))]
}
