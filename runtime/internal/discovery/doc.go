// Package discovery finds participants and their endpoints (RTPS 2.5, 8.5), and matches
// writers with readers.
//
// A [Service] has four parts. Each calls only those before it:
//
//   - The database holds what is known: participants, endpoints and topics. It tells each
//     [Observer] of changes. A [View] is the database less what the user ignores.
//   - The matcher decides which pairs match, and tells the engine's writers and readers.
//   - SEDP (8.5.4) announces local endpoints, and takes in remote ones.
//   - SPDP (8.5.3) announces the participant, takes in the others, and watches their leases.
//
// What a local endpoint leaves unset is settled for each peer: see forms.go for encodings and type
// information, and twin.go for reliability, where the matcher has SEDP announce for it.
//
// Liveliness, type lookup and security add topics of their own with [Service.AddBuiltin].
// All that security needs besides is in security.go.
//
// # Goroutines
//
// The service starts one goroutine that waits for the host's addresses to change, and with
// security one for [Session.Run]. All other work is done for a caller: the engine's receive
// loops bring announcements, its timers bring periods and leases, and users' goroutines add
// and remove endpoints.
//
// # Locks
//
// One lock guards all four parts, and the state of the packages that are built on them. The data
// path never takes it. A method that is marked "Locked" needs it. [Service.Do] takes it, and it is
// held during every call of an [Observer], a [TypeChecker], an [Authorizer] and [Local.Changed].
//
// The order is: a dds endpoint's lock for QoS; then discovery's lock; then the engine's endpoints
// and peers, in the order that package engine gives; and last the locks of the transport, the timers,
// and dds's monitors and log, which call nothing back. So a built-in reader's handler may take
// discovery's lock, because it runs with no lock held, and a monitor may not.
//
// # What may block
//
// Under the lock only a send may wait, briefly, for room in a socket. Built-in writers replace
// old changes instead of waiting for room. Before a goodbye is acted on, the engine takes in what
// has already arrived, and that is done without the lock. [Service.Close] waits for the service's
// goroutines and the engine's.
package discovery
