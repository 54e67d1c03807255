// Package engine makes writers and readers out of the protocol machines of package rtps and the
// histories of package history. It gives each its lock and its timers, routes submessages to it,
// and makes callers wait. It knows nothing of discovery: built-in and user endpoints are alike
// here, and are told whom to match.
//
// # Goroutines
//
//   - A caller of Write encodes and sends. A caller of Take decodes.
//   - The receive loops of package receive bring datagrams to a messageReceiver, and then run handlers.
//   - The flusher, which is the only goroutine that this package starts, sends the tail of a burst.
//   - Timers run on the workers of package clock, and may block. A writer has two timers,
//     and a reader one for its history and one for each matched writer.
//
// # Locks
//
// They are taken in this order, and no two of one line are held together:
//
//  1. a receive loop's, or discovery's;
//  2. an endpoint's, which guards its history, its machines and its matched writers;
//  3. the bundler's, the flusher's, a WaitSet's, a Peer's, or that of reassembly;
//  4. those of address validation, the transport, the scheduler, the counters and the monitors.
//
// The one exception is that reassembly tries another reader's lock, without waiting for it.
// A receive loop keeps the lock of a reader that has a handler for a run of its changes in one datagram.
// A handler and a filter are called with no lock held. A codec is called under the endpoint's lock
// for a small sample and for a variant of any size, and a monitor always is.
//
// # What may block
//
// A send may wait up to 50 ms for room in a socket or in shared memory, under the endpoint's lock.
// So may whatever needs that lock, but never the scheduler's goroutine. Write, Take and the Wait
// methods wait without any lock, until their context ends.
package engine
