// Package history holds samples by instance, for a writer until they are acknowledged and
// for a reader until they are taken, and applies the policies that decide which to keep.
//
// It has no lock, clock or goroutine: it is told the time, and says when to call Expire.
package history
