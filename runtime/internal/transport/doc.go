// Package transport moves datagrams between participants. It chooses ports, interfaces
// and routes, and knows nothing of what the datagrams hold.
//
// A [Conn] is one participant's sockets and shared memory, on a [Host]: the real machine or one
// of package ddstest. Its owner sends on its own goroutines, and receives by polling each [Source].
//
// # Shared memory
//
// A route to a zdds participant on the same host leads to a link, which starts on UDP. Once it has
// carried enough, it offers the peer a segment and writes there at once. The peer reads the segment
// only after a barrier has shown that it has read the link's earlier UDP datagrams. A link that
// fails turns back to UDP, signals [Conn.Changed], and tries again later.
//
// # Goroutines
//
// A Conn has one that follows the host's interfaces, one that the Host may start to tell it of
// changes, and one for each listed peer that is a DNS name. With shared memory it has a scheduler
// for the links' timers, and those of package shm. Close waits for them all.
//
// # Locks
//
// The order is conn.mu, sharedMemory.mu, link.mu, then a socket's lock. The locks of
// multicastSenders, a barrier and a waiter come last. None of them is held while Poll calls its
// receiver, so the receiver may send.
//
// # What may block
//
// Send waits up to sendTimeout for room in a socket, or about as long for room in a segment, and
// once only for a peer that has stopped. Another Send by the same link waits behind it, as do
// Forget and Close. Flush waits up to startTimeout. Wait blocks until a datagram comes.
package transport
