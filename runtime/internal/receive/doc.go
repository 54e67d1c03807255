// Package receive decides which goroutine reads a transport's sources, and which runs the work
// that follows. It knows nothing of DDS: a Consumer interprets the datagrams.
//
// # Goroutines
//
// Each source has a Loop, and each Loop has one goroutine at a time. That takes in a batch of
// datagrams, and then runs the tasks that the Consumer has scheduled, such as a reader's handler.
// It runs them itself, because a hand-off to another goroutine doubles a round trip.
//
// While it runs a task of the user's, it holds no lock and no datagram, so a new goroutine can take
// its place at any moment. Loop.inTask says who receives: the goroutine sets it before the task,
// and whoever clears it goes on receiving. That is the goroutine itself when the task returns in
// time. Otherwise it is one started by Replace, which a caller that is about to block and the
// watchdog both call, and the old goroutine ends when its task returns. A task that has been slow
// gets a goroutine of its own from the start.
//
// A caller that waits for a sample or an acknowledgement may poll the source itself, with Poll or
// PollUntil. The Loop's goroutine sleeps until callers stop. A caller never runs a task, since it
// may hold locks that the task needs.
//
// # Locks
//
// Loop.mu is held while a source is polled and the Consumer is called. It comes before every lock
// that the Consumer takes. Tasks start with no lock held; that of a postponed datagram takes Loop.mu.
//
// # What may block
//
// The Consumer may wait briefly, for a lock or for room to send. A task of the user's may block for
// ever. Any other task must not wait for a datagram, though it may call Drain.
package receive
